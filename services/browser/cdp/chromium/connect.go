package chromium

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/coder/websocket"
)

const connectTimeout = 30 * time.Second

// Connect reaches a running browser at an http(s):// or ws(s):// DevTools endpoint. The context bounds
// only the connecting, and Close leaves the browser running.
func Connect(ctx context.Context, endpoint string) (*Browser, error) {
	if !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" {
		return nil, errors.New("the CDP endpoint is not a URL like http://localhost:9222")
	}
	// Hosted browsers carry their key in the user, path or query.
	name := address.Scheme + "://" + address.Host

	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := dial(ctx, address)
	if err != nil {
		var urlErr *url.Error
		if errors.As(err, &urlErr) {
			err = urlErr.Err
		}
		return nil, fmt.Errorf("cannot connect to a browser at %s (was it started with --remote-debugging-port?): %w", name, err)
	}
	conn.SetReadLimit(maxReadBytes)
	dir, err := newRunDir(os.TempDir())
	if err != nil {
		_ = conn.CloseNow()
		return nil, err
	}
	return &Browser{link: &socket{conn: conn, name: name}, name: name, dir: dir, closed: make(chan struct{})}, nil
}

func dial(ctx context.Context, address *url.URL) (*websocket.Conn, error) {
	target := address.String()
	switch address.Scheme {
	case "ws", "wss":
	case "http", "https":
		var err error
		if target, err = socketURL(ctx, address); err != nil {
			return nil, err
		}
	default:
		return nil, errors.New("the scheme must be http, https, ws or wss")
	}
	conn, _, err := websocket.Dial(ctx, target, nil) //nolint:bodyclose // Dial owns the response's body.
	return conn, err
}

// socketURL asks a DevTools HTTP server where its browser's WebSocket is.
func socketURL(ctx context.Context, address *url.URL) (string, error) {
	if !strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/json/version") {
		address = address.JoinPath("json", "version")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var version struct {
		URL string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil || version.URL == "" {
		return "", fmt.Errorf("/json/version answered with status %d and no DevTools address", response.StatusCode)
	}
	return version.URL, nil
}

// socket is the link to a browser that someone else started.
type socket struct {
	conn *websocket.Conn
	name string
}

func (s *socket) send(message []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), sendTimeout)
	defer cancel()
	return s.lost(s.conn.Write(ctx, websocket.MessageText, message))
}

func (s *socket) read() ([]byte, error) {
	_, message, err := s.conn.Read(context.Background())
	return message, s.lost(err)
}

func (s *socket) lost(err error) error {
	if err == nil {
		return nil
	}
	s.close()
	return fmt.Errorf("lost the connection to the browser at %s: %w", s.name, err)
}

func (s *socket) close() { _ = s.conn.CloseNow() }
