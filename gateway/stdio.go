package gateway

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStdio serves one client, until its input or ctx ends.
func (g *Gateway) ServeStdio(ctx context.Context, in io.ReadCloser, out io.Writer) error {
	session := g.NewSession()
	defer session.Close()
	ordered := &orderedTransport{Transport: &mcp.IOTransport{Reader: in, Writer: unclosed{out}}}
	server := g.newServer(func(callCtx context.Context, request *mcp.CallToolRequest, given args) Result {
		callCtx, cancel := context.WithCancel(callCtx)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		return session.call(callCtx, request.Params.Name, given, func() { ordered.release(nil) })
	})
	err := server.Run(ctx, ordered)
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// orderedTransport keeps calls in the order they were sent. The SDK gives each its own goroutine, so the next
// message is read only when a call has joined the session's queue, or been answered without getting that far.
type orderedTransport struct {
	mcp.Transport
	mcp.Connection
	free chan struct{}

	mu      sync.Mutex
	pending *jsonrpc.ID
	waiting bool // belongs to Read
}

func (t *orderedTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *orderedTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	if t.waiting {
		// The SDK drops some malformed calls without a word, so the wait has an end.
		select {
		case <-t.free:
		case <-time.After(time.Second):
		}
	}
	message, err := t.Connection.Read(ctx)
	request, _ := message.(*jsonrpc.Request)
	if t.waiting = request != nil && request.IsCall() && request.Method == "tools/call"; t.waiting {
		t.mu.Lock()
		t.pending, t.free = &request.ID, make(chan struct{})
		t.mu.Unlock()
	}
	return message, err
}

func (t *orderedTransport) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		t.release(&response.ID)
	}
	return t.Connection.Write(ctx, message)
}

// release lets Read go on, if the pending call has the given ID. Nil stands for any.
func (t *orderedTransport) release(id *jsonrpc.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pending != nil && (id == nil || *id == *t.pending) {
		t.pending = nil
		close(t.free)
	}
}
