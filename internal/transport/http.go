package transport

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

// HealthPath answers an HTTP server's probes, which need no token.
const HealthPath = "/healthz"

// HTTPServer serves one path under the same rules as the gRPC servers: loopback or a token, and TLS if configured.
type HTTPServer struct {
	// URL is where the path is served.
	URL string

	server   *http.Server
	listener net.Listener
}

// ListenHTTP opens the address. Requests are answered once Serve is called.
func (s Security) ListenHTTP(ctx context.Context, address, path string, handler http.Handler) (*HTTPServer, error) {
	config, err := s.ServerTLS()
	if err != nil {
		return nil, err
	}
	listener, err := s.Listen(ctx, address)
	if err != nil {
		return nil, err
	}
	scheme := "http://"
	if config != nil {
		scheme, listener = "https://", tls.NewListener(listener, config)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+HealthPath, func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		if !s.Allows(r.Header.Get("Authorization")) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "Send the server's --auth-token as `Authorization: Bearer TOKEN`.", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
	return &HTTPServer{
		URL:      scheme + listener.Addr().String() + path,
		listener: listener,
		server: &http.Server{
			Handler:           mux,
			ReadHeaderTimeout: 10 * time.Second,
			IdleTimeout:       5 * time.Minute,
			ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		},
	}, nil
}

// Serve answers requests until ctx ends. Those in progress then have `grace` to finish.
func (h *HTTPServer) Serve(ctx context.Context, grace time.Duration) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	defer func() { _ = h.server.Close() }()
	failed := make(chan error, 1)
	serving.Go(func() { failed <- h.server.Serve(h.listener) })
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	_ = h.server.Shutdown(ctx)
	return nil
}
