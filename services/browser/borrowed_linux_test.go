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

// lend starts a browser as somebody else's.
func lend(t *testing.T) (running *engine.Browser, endpoint string) {
	profile := t.TempDir()
	owner := engine.New(chromium.Options{Headless: true, UserDataDir: profile, Args: []string{"--remote-debugging-port=0"}}, "")
	t.Cleanup(owner.Close)
	running, err := owner.Browser(t.Context())
	must(t, err)
	_, err = running.Root.Do(t.Context(), cdp.TargetSetAutoAttach{Flatten: true})
	must(t, err)
	active, err := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
	must(t, err)
	return running, "127.0.0.1:" + strings.Fields(string(active))[0]
}

func TestUploadToABorrowedBrowser(t *testing.T) {
	_, endpoint := lend(t)
	received := make(chan string, 1)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			received <- r.URL.RawQuery + " " + string(body)
		}
		_, _ = io.WriteString(w, `<!doctype html><input type="file" onchange="fetch('?' + event.isTrusted, {method: 'POST', body: files[0]})">`)
	}))
	defer site.Close()
	t.Chdir(t.TempDir())
	// The second folder is another one for each process, as if the browser were on another machine.
	for temporary, want := range map[string]string{t.TempDir(): "true \xff\x00é", "/proc/self/cwd": "false \xff\x00é"} {
		t.Setenv("TMPDIR", temporary)
		service, err := New(Config{CDPEndpoint: endpoint})
		must(t, err)
		var session string
		for _, action := range []*pb.Action{
			{Kind: &pb.Action_Navigate{Navigate: &pb.Navigate{Url: site.URL}}},
			{Kind: &pb.Action_Click{Click: &pb.Click{Target: "input"}}},
			{Kind: &pb.Action_FileUpload{FileUpload: &pb.FileUpload{Files: []*pb.File{{Name: "a.bin", Data: []byte("\xff\x00é")}}}}},
		} {
			reply, err := service.Act(t.Context(), &pb.ActRequest{Session: session, Action: action})
			must(t, err)
			session = reply.GetSession()
		}
		select {
		case got := <-received:
			if got != want {
				t.Errorf("with files in %s the server got %q, want %q", temporary, got, want)
			}
		case <-time.After(10 * time.Second):
			t.Errorf("with files in %s the server got nothing", temporary)
		}
		service.Close()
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

	running, endpoint := lend(t)
	service, err := New(Config{CDPEndpoint: endpoint})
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
