// Package clienttest gives tests a client of the real stages, and a page to use it on.
package clienttest

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/cmd/pagesift/pipeline"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser"
	"github.com/pagesift/pagesift/services/filter/jq"
)

//go:embed page.html
var page []byte

// A package's tests share one browser, and each has sessions of its own.
var (
	Stages  *pipeline.Pipeline
	PageURL string
)

// Main is the package's TestMain.
func Main(m *testing.M) {
	jq.RunWorkerIfAsked()
	guard, err := files.New("", false)
	if err == nil {
		Stages, err = pipeline.Open(pipeline.Config{Browser: browser.Config{Headless: true, Files: guard}})
	}
	if err != nil {
		log.Fatal(err)
	}
	defer Stages.Close()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) }))
	defer site.Close()
	PageURL = site.URL + "/page.html"
	m.Run()
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// New returns a client that offers every tool, and works in a temporary directory.
func New(t *testing.T, adjust ...func(*client.Config)) *client.Client {
	t.Helper()
	t.Chdir(t.TempDir())
	guard, err := files.New("out", false)
	Must(t, err)
	config := client.Config{
		Browser: Stages.Browser, Filter: Stages.Filter, Files: guard, Capabilities: catalog.Capabilities(), ActionTimeout: 20 * time.Second,
	}
	for _, change := range adjust {
		change(&config)
	}
	c, err := client.New(config)
	Must(t, err)
	return c
}

// Agent makes calls and checks their replies.
type Agent struct {
	*testing.T
	Call func(ctx context.Context, name string, arguments catalog.Args) client.Result
}

// OnPage returns a session that has opened the test page.
func OnPage(t *testing.T, adjust ...func(*client.Config)) (Agent, *client.Session) {
	t.Helper()
	session := New(t, adjust...).NewSession()
	t.Cleanup(session.Close)
	a := Agent{t, session.Call}
	a.Open()
	return a, session
}

// Open loads the test page.
func (a Agent) Open(wants ...string) {
	a.Helper()
	a.OK("navigate", fmt.Sprintf(`{"url": %q}`, PageURL), append(wants, "Standing heading")...)
}

// OK expects a success. Its text must hold each wanted string, and none of those that start with "!".
func (a Agent) OK(tool, arguments string, wants ...string) client.Result {
	a.Helper()
	return a.expect(false, tool, arguments, wants)
}

// Fails is OK for a failure.
func (a Agent) Fails(tool, arguments string, wants ...string) client.Result {
	a.Helper()
	return a.expect(true, tool, arguments, append(wants, "!rpc error"))
}

func (a Agent) expect(failed bool, tool, arguments string, wants []string) client.Result {
	a.Helper()
	var parsed catalog.Args
	if arguments != "" {
		Must(a.T, json.Unmarshal([]byte(arguments), &parsed))
	}
	result := a.Call(a.Context(), catalog.Prefix+tool, parsed)
	if result.Failed != failed {
		a.Fatalf("%s %s: failed is %v:\n%s", tool, arguments, result.Failed, result)
	}
	for _, want := range wants {
		if text, unwanted := strings.CutPrefix(want, "!"); strings.Contains(result.String(), text) == unwanted {
			a.Fatalf("%s %s: want %q:\n%s", tool, arguments, want, result)
		}
	}
	return result
}

// AwaitSessions waits until the browser has so many sessions.
func AwaitSessions(t *testing.T, want int32) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		browser, err := Stages.Browser.Describe(t.Context(), &pb.DescribeRequest{})
		Must(t, err)
		if browser.GetSessions() == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the browser has %d sessions, want %d", browser.GetSessions(), want)
		}
	}
}
