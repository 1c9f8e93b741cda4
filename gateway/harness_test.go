package gateway

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/pipeline"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser"
	"github.com/pagesift/pagesift/services/filter/jq"
)

// The tests share one browser, and each has sessions of its own.
var (
	stages  *pipeline.Pipeline
	pageURL string
)

func TestMain(m *testing.M) {
	jq.RunWorkerIfAsked()
	page, err := os.ReadFile("testdata/page.html")
	var guard *files.Guard
	if err == nil {
		guard, err = files.New("", false)
	}
	if err == nil {
		stages, err = pipeline.Open(pipeline.Config{Browser: browser.Config{Headless: true, Files: guard}})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer stages.Close()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) }))
	defer site.Close()
	pageURL = site.URL + "/page.html"
	m.Run()
}

// newGateway works in a temporary directory.
func newGateway(t *testing.T, adjust ...func(*Config)) *Gateway {
	t.Helper()
	t.Chdir(t.TempDir())
	guard, err := files.New("out", false)
	must(t, err)
	config := Config{Browser: stages.Browser, Filter: stages.Filter, Files: guard, Capabilities: Capabilities(), ActionTimeout: 20 * time.Second}
	for _, change := range adjust {
		change(&config)
	}
	g, err := New(config)
	must(t, err)
	return g
}

// An agent makes calls and checks their replies.
type agent struct {
	*testing.T
	call func(ctx context.Context, name string, arguments args) Result
}

// onPage returns a session that has opened the test page.
func onPage(t *testing.T, adjust ...func(*Config)) (agent, *Session) {
	t.Helper()
	session := newGateway(t, adjust...).NewSession()
	t.Cleanup(session.Close)
	a := agent{t, session.Call}
	a.open()
	return a, session
}

func (a agent) open(wants ...string) {
	a.Helper()
	a.ok("navigate", fmt.Sprintf(`{"url": %q}`, pageURL), append(wants, "Standing heading")...)
}

// ok expects a success. Its text must hold each wanted string, and none of those that start with "!".
func (a agent) ok(tool, arguments string, wants ...string) Result {
	a.Helper()
	return a.expect(false, tool, arguments, wants)
}

func (a agent) fails(tool, arguments string, wants ...string) {
	a.Helper()
	a.expect(true, tool, arguments, append(wants, "!rpc error"))
}

func (a agent) expect(failed bool, tool, arguments string, wants []string) Result {
	a.Helper()
	result := a.call(a.Context(), toolPrefix+tool, parse(a.T, arguments))
	if result.Failed != failed {
		a.Fatalf("%s %s: failed is %v:\n%s", tool, arguments, result.Failed, result.Text)
	}
	for _, want := range wants {
		if text, unwanted := strings.CutPrefix(want, "!"); strings.Contains(result.Text, text) == unwanted {
			a.Fatalf("%s %s: want %q:\n%s", tool, arguments, want, result.Text)
		}
	}
	return result
}

func awaitSessions(t *testing.T, want int32) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		browser, err := stages.Browser.Describe(t.Context(), &pb.DescribeRequest{})
		must(t, err)
		if browser.GetSessions() == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the browser has %d sessions, want %d", browser.GetSessions(), want)
		}
	}
}
