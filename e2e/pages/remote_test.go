package pages_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

// A remote makes a page change by itself between two calls. The page loads /remote.js for it.
type remote struct {
	orders chan string
	done   chan struct{}
}

func newRemote() *remote { return &remote{make(chan string), make(chan struct{}, 1)} }

func (m *remote) beside(site http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /remote.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = fmt.Fprint(w, `new EventSource('/remote').onmessage = ({ data }) => data && ((0, eval)(data), navigator.sendBeacon('/remote'))`)
	})
	mux.HandleFunc("POST /remote", func(http.ResponseWriter, *http.Request) { m.done <- struct{}{} })
	mux.HandleFunc("GET /remote", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for order := ""; r.Context().Err() == nil; {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", order)
			_ = http.NewResponseController(w).Flush()
			select {
			case order = <-m.orders:
			case <-r.Context().Done():
			}
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/remote" || r.URL.Path == "/remote.js" {
			mux.ServeHTTP(w, r)
		} else {
			site.ServeHTTP(w, r)
		}
	})
}

// run returns once the page has run a script.
func (m *remote) run(t *testing.T, script string) {
	t.Helper()
	for orders, late := m.orders, time.After(30*time.Second); ; orders = nil {
		select {
		case orders <- script:
		case <-m.done:
			return
		case <-late:
			t.Fatalf("the page did not run %s", script)
		}
	}
}
