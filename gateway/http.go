package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// sessionlessRevision is the first MCP revision without sessions. Revisions are dates, so they sort as text.
	sessionlessRevision = "2026-07-28"
	// maxClients bounds both MCP sessions and named ones. The browser has its own, lower limit on those with pages.
	maxClients     = 1000
	maxSessionName = 200
)

// HTTPHandler serves MCP over streamable HTTP, to clients with and without MCP sessions.
// It refuses requests that a web page makes; authentication is the caller's.
type HTTPHandler struct {
	gateway *Gateway
	idle    time.Duration
	server  *mcp.Server
	handler http.Handler

	closing context.Context
	close   context.CancelFunc

	mu      sync.Mutex
	clients map[clientKey]*client
}

// clientKey keeps one MCP session's names apart from another's. The ID is empty for a sessionless client.
type clientKey struct{ id, name string }

type client struct {
	session *Session
	active  int
	expiry  *time.Timer
}

// NewHTTPHandler returns a handler that ends a session after `idle` without a call. Zero means 30 minutes.
func (g *Gateway) NewHTTPHandler(idle time.Duration) *HTTPHandler {
	h := &HTTPHandler{gateway: g, idle: cmp.Or(idle, 30*time.Minute), clients: map[clientKey]*client{}}
	h.closing, h.close = context.WithCancel(context.Background())
	h.server = g.newServer(h.dispatch, text("session", "Only if a reply gave one"))
	server := func(*http.Request) *mcp.Server { return h.server }
	stateful := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{SessionTimeout: h.idle})
	sessionless := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
	// The SDK checks the Host, and this the Origin.
	h.handler = http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodGet:
			// All that the server says belongs to a call, so a standing stream would only hold up a shutdown.
			w.Header().Set("Allow", "POST, DELETE")
			http.Error(w, "This is an MCP endpoint; give its URL to an MCP client.", http.StatusMethodNotAllowed)
		case r.Header.Get("Mcp-Protocol-Version") >= sessionlessRevision:
			sessionless.ServeHTTP(w, r)
		case r.Header.Get("Mcp-Session-Id") == "" && h.isFull():
			http.Error(w, fmt.Sprintf("The server already has %d clients.", maxClients), http.StatusServiceUnavailable)
		default:
			stateful.ServeHTTP(w, r)
		}
	}))
	return h
}

func (h *HTTPHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.handler.ServeHTTP(w, r) }

func (h *HTTPHandler) isFull() bool {
	count := 0
	for range h.server.Sessions() {
		count++
	}
	return count >= maxClients
}

// Close cancels the calls in progress and ends every session.
func (h *HTTPHandler) Close() {
	h.close()
	for session := range h.server.Sessions() {
		_ = session.Close()
	}
	h.end(func(clientKey, *client) bool { return true })
}

func (h *HTTPHandler) dispatch(ctx context.Context, request *mcp.CallToolRequest, given args) Result {
	name, isText := given["session"].(string)
	if !isText && given["session"] != nil || len(name) > maxSessionName {
		return failure(fmt.Errorf("session must be a string of at most %d bytes", maxSessionName))
	}
	delete(given, "session")
	key := clientKey{request.Session.ID(), name}
	if key == (clientKey{}) {
		// Sharing one default session would mix clients up.
		if err := h.gateway.Check(request.Params.Name, given); err != nil {
			return failure(err)
		}
		key.name = strings.ToLower(rand.Text()[:16])
	}
	c, isNew, err := h.enter(key, request.Session)
	if err != nil {
		return failure(err)
	}
	defer h.leave(c)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.closing, cancel)()
	result := c.session.Call(ctx, request.Params.Name, given)
	if isNew && key.name != "" {
		result.Text = joinLines(fmt.Sprintf("New session: pass session %q on every later call.", key.name), result.Text)
	}
	return result
}

// enter finds or makes a client, and keeps it from expiring until leave.
func (h *HTTPHandler) enter(key clientKey, over *mcp.ServerSession) (c *client, isNew bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing.Err() != nil {
		return nil, false, errors.New("the server is shutting down")
	}
	c = h.clients[key]
	if isNew = c == nil; isNew {
		if len(h.clients) >= maxClients {
			return nil, false, fmt.Errorf("the server already has %d sessions", maxClients)
		}
		c = &client{session: h.gateway.NewSession()}
		h.clients[key] = c
		c.expiry = time.AfterFunc(h.idle, func() {
			h.end(func(_ clientKey, other *client) bool { return other == c && c.active == 0 })
		})
		if key.id != "" {
			go func() {
				_ = over.Wait()
				h.end(func(other clientKey, _ *client) bool { return other == key })
			}()
		}
	}
	c.active++
	return c, isNew, nil
}

func (h *HTTPHandler) leave(c *client) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c.active--
	c.expiry.Reset(h.idle)
}

// end closes the clients that it is told to pick.
func (h *HTTPHandler) end(picks func(clientKey, *client) bool) {
	var ended []*client
	h.mu.Lock()
	for key, c := range h.clients {
		if picks(key, c) {
			c.expiry.Stop()
			delete(h.clients, key)
			ended = append(ended, c)
		}
	}
	h.mu.Unlock()
	for _, c := range ended {
		c.session.Close()
	}
}
