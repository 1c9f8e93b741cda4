package chromium

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/coder/websocket"
)

const connectTimeout = 30 * time.Second

// Connect reaches a running browser: at an http(s):// or ws(s):// DevTools endpoint, or a person's own by its channel.
// The context bounds only the connecting, and Close leaves the browser running.
func Connect(ctx context.Context, endpoint string, o Options) (*Browser, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(o.ConnectTimeout, connectTimeout))
	defer cancel()
	conn, name, err := dial(ctx, endpoint, o)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(maxReadBytes)
	dir, err := newRunDir(os.TempDir())
	if err != nil {
		_ = conn.CloseNow()
		return nil, err
	}
	return &Browser{link: &socket{conn: conn, name: name}, name: name, dir: dir, closed: make(chan struct{})}, nil
}

func dial(ctx context.Context, endpoint string, o Options) (conn *websocket.Conn, name string, err error) {
	if name, profile, ok := personal(endpoint); ok {
		conn, err = dialPersonal(ctx, name, cmp.Or(profile, o.UserDataDir))
		return conn, name, err
	}
	if !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" {
		return nil, "", errors.New("the CDP endpoint is not a URL like http://localhost:9222, or chrome, chromium or msedge")
	}
	// Hosted browsers carry their key in the user, path or query.
	name = address.Scheme + "://" + address.Host
	if conn, err = dialURL(ctx, address, o.ConnectHeader); err != nil {
		if urlErr, ok := errors.AsType[*url.Error](err); ok {
			err = urlErr.Err
		}
		return nil, "", fmt.Errorf("cannot connect to a browser at %s: %w; start it with --remote-debugging-port and --user-data-dir, "+
			"or for your everyday browser give --cdp-endpoint chrome", name, err)
	}
	return conn, name, nil
}

func dialURL(ctx context.Context, address *url.URL, header http.Header) (*websocket.Conn, error) {
	target := address.String()
	switch address.Scheme {
	case "ws", "wss":
	case "http", "https":
		var err error
		if target, err = socketURL(ctx, address, header); err != nil {
			return nil, err
		}
	default:
		return nil, errors.New("the scheme must be http, https, ws or wss")
	}
	options := &websocket.DialOptions{HTTPHeader: header, Host: header.Get("Host")}
	conn, _, err := websocket.Dial(ctx, target, options) //nolint:bodyclose // Dial owns the response's body.
	return conn, err
}

// socketURL asks a DevTools HTTP server where its browser's WebSocket is.
func socketURL(ctx context.Context, address *url.URL, header http.Header) (string, error) {
	if !strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/json/version") {
		address = address.JoinPath("json", "version")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	maps.Copy(request.Header, header)
	request.Host, request.Close = header.Get("Host"), true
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
