package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
	"github.com/pagesift/pagesift/services/browser/engine"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBorrowedBrowserIsLeftAsItWas(t *testing.T) {
	ran := make(chan struct{}, 1)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/theirs":
			_, _ = io.WriteString(w, `<script>navigator.serviceWorker.register('/worker.js')</script>`)
		case "/worker.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, `fetch('/ran')`)
		case "/ran":
			ran <- struct{}{}
		}
	}))
	defer site.Close()

	profile := t.TempDir()
	owner := engine.New(chromium.Options{Headless: true, UserDataDir: profile, Args: []string{"--remote-debugging-port=0"}}, "")
	defer owner.Close()
	running, err := owner.Browser(t.Context())
	must(t, err)
	_, err = running.Root.Do(t.Context(), cdp.TargetSetAutoAttach{Flatten: true})
	must(t, err)
	active, err := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
	must(t, err)
	service, err := New(Config{CDPEndpoint: "127.0.0.1:" + strings.Fields(string(active))[0]})
	must(t, err)
	defer service.Close()
	navigate := &pb.Action{Kind: &pb.Action_Navigate{Navigate: &pb.Navigate{Url: strings.Replace(site.URL, "127.0.0.1", "localhost", 1) + "/ours"}}}
	_, err = service.Act(t.Context(), &pb.ActRequest{Action: navigate})
	must(t, err)

	_, err = running.Root.Do(t.Context(), cdp.TargetCreateTarget{URL: site.URL + "/theirs"})
	must(t, err)
	select {
	case <-ran:
	case <-time.After(20 * time.Second):
		t.Error("the worker of a tab that is not ours was left paused")
	}

	service.Close()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		targets, err := running.Root.Do(t.Context(), cdp.TargetGetTargets{})
		must(t, err)
		if strings.Contains(string(targets), "/theirs") && !strings.Contains(string(targets), "/ours") {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the tabs that are left: %s", string(targets))
		}
	}
}
