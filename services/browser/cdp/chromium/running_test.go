package chromium

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// The server answers as a browser that asks its user about each connection.
func TestConnectByProfile(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case "/devtools/browser/allowed":
			if conn, err := websocket.Accept(w, r, nil); err == nil {
				_ = conn.CloseNow()
			}
		case "/devtools/browser/refused":
			w.WriteHeader(http.StatusForbidden)
		case "/devtools/browser/unanswered":
			<-r.Context().Done()
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	port, profile := strings.TrimPrefix(server.URL, "http://127.0.0.1:"), t.TempDir()
	note := func(content string) {
		if err := os.WriteFile(filepath.Join(profile, "DevToolsActivePort"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	note(port + "\r\n/devtools/browser/allowed\r\n")
	b, err := Connect(t.Context(), "remote-debugging://chrome?userDataDir="+filepath.ToSlash(profile), Options{})
	if err != nil || b.Close() != nil || requests.Load() != 1 {
		t.Fatalf("%d requests, %v", requests.Load(), err)
	}
	for content, want := range map[string]string{
		"": "edge://inspect/#remote-debugging", port + "\n/devtools/browser/gone": "no longer listens",
		port + "\n/devtools/browser/refused": "did not allow", port + "\n/devtools/browser/unanswered": "choose Allow",
	} {
		note(content)
		timeout := map[bool]time.Duration{true: 100 * time.Millisecond}[strings.HasSuffix(content, "unanswered")]
		_, err := Connect(t.Context(), "msedge", Options{UserDataDir: profile, ConnectTimeout: timeout})
		wantError(t, err, want)
	}
	_, err = Connect(t.Context(), server.URL, Options{})
	wantError(t, err, "--cdp-endpoint chrome")
}

func TestConnectSendsHeaders(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "open" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path == "/json/version" {
			_, _ = w.Write([]byte(`{"webSocketDebuggerUrl": "ws://` + r.Host + `/socket"}`))
		} else if conn, err := websocket.Accept(w, r, nil); err == nil {
			_ = conn.CloseNow()
		}
	}))
	defer server.Close()
	if b, err := Connect(t.Context(), server.URL, Options{ConnectHeader: http.Header{"X-Key": {"open"}}}); err != nil || b.Close() != nil {
		t.Error(err)
	}
}

func TestEdgeIsSoughtWithoutItsVariable(t *testing.T) {
	t.Setenv("ProgramFiles(x86)", "")
	t.Setenv("SystemDrive", "D:")
	edge, _ := channelNamed("msedge")
	if list := edge.executables("windows"); !slices.Contains(list, filepath.Join(`D:\Program Files (x86)`, "Microsoft", "Edge", "Application", "msedge.exe")) {
		t.Errorf("got %q", list)
	}
}
