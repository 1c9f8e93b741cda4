package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/catalog"
)

const (
	// sessionlessRevision is the first MCP revision without sessions. Revisions are dates, so they sort as text.
	sessionlessRevision = "2026-07-28"
	maxSessionName      = 200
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

	sessions   *client.Named[clientKey]
	deliveries deliveries
	// watchers wait for MCP sessions to end.
	watchers sync.WaitGroup
}

// clientKey keeps one MCP session's names apart from another's. The ID is empty for a sessionless client.
type clientKey struct{ id, name string }

// NewHTTPHandler returns a handler that ends a session after `idle` without a call. Zero means 30 minutes.
func (g *Gateway) NewHTTPHandler(idle time.Duration) *HTTPHandler {
	h := &HTTPHandler{gateway: g, idle: cmp.Or(idle, 30*time.Minute)}
	h.sessions = client.NewNamed[clientKey](g.Client, h.idle)
	h.closing, h.close = context.WithCancel(context.Background())
	h.server = g.newServer(h.dispatch, catalog.Text("session", "Only if a reply gave one"))
	server := func(*http.Request) *mcp.Server { return h.server }
	listed := len(g.AllowedHosts) > 0
	stateful := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{SessionTimeout: h.idle, DisableLocalhostProtection: listed})
	sessionless := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{
		Stateless: true, PropagateRequestCancellation: true, DisableLocalhostProtection: listed,
	})
	// The SDK checks the Host unless there is a list, and this the Origin.
	h.handler = http.NewCrossOriginProtection().Handler(h.deliveries.watch(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !g.allowsHost(r.Host):
			http.Error(w, "The request's Host is not among the server's --allowed-hosts.", http.StatusForbidden)
		case r.Method == http.MethodGet:
			// All that the server says belongs to a call, so a standing stream would only hold up a shutdown.
			w.Header().Set("Allow", "POST, DELETE")
			http.Error(w, "This is an MCP endpoint; give its URL to an MCP client.", http.StatusMethodNotAllowed)
		case r.Header.Get("Mcp-Protocol-Version") >= sessionlessRevision:
			sessionless.ServeHTTP(w, r)
		case r.Header.Get("Mcp-Session-Id") == "" && h.isFull():
			http.Error(w, fmt.Sprintf("The server already has %d clients.", client.MaxSessions), http.StatusServiceUnavailable)
		default:
			stateful.ServeHTTP(w, r)
		}
	})))
	return h
}

func (h *HTTPHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.handler.ServeHTTP(w, r) }

func (h *HTTPHandler) isFull() bool {
	count := 0
	for range h.server.Sessions() {
		count++
	}
	return count >= client.MaxSessions
}

// Close cancels the calls in progress and ends every session.
func (h *HTTPHandler) Close() {
	h.close()
	for session := range h.server.Sessions() {
		_ = session.Close()
	}
	h.sessions.Close()
	h.watchers.Wait()
}

func (h *HTTPHandler) dispatch(ctx context.Context, over *mcp.CallToolRequest, request client.Request) client.Result {
	response := h.deliveries.of(over)
	defer response.answered.Store(true)
	request.Receipt = response.receipt
	name, isText := request.Args["session"].(string)
	if !isText && request.Args["session"] != nil || len(name) > maxSessionName {
		return client.Failure(fmt.Errorf("session must be a string of at most %d bytes", maxSessionName))
	}
	delete(request.Args, "session")
	key := clientKey{over.Session.ID(), name}
	if key == (clientKey{}) {
		// Sharing one default session would mix clients up.
		if err := h.gateway.Client.Check(request.Tool, request.Args); err != nil {
			return client.Failure(err)
		}
		key.name = strings.ToLower(rand.Text()[:16])
	}
	session, isNew, leave, err := h.sessions.Enter(key)
	if err != nil {
		return client.Failure(err)
	}
	defer leave()
	if isNew && key.id != "" {
		h.watchers.Go(func() {
			_ = over.Session.Wait()
			h.sessions.End(key)
		})
	}
	result := run(ctx, h.closing, session, over, request)
	if isNew && key.name != "" {
		result.Preface = strings.TrimSpace(fmt.Sprintf("New session: pass session %q on every later call.\n%s", key.name, result.Preface))
	}
	return result
}
