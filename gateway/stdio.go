package gateway

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pagesift/pagesift/client"
)

const (
	// lastCallsTimeout is how long the calls already read may take once the input has ended.
	lastCallsTimeout = 5 * time.Second
	// queueTimeout only matters for a malformed call that the SDK drops without a word.
	queueTimeout = time.Second
)

// ServeStdio serves one client, until its input or ctx ends.
func (g *Gateway) ServeStdio(ctx context.Context, in io.ReadCloser, out io.Writer) error {
	session := g.Client.NewSession()
	defer session.Close()
	ordered := &orderedTransport{stopping: ctx.Done(), unanswered: map[jsonrpc.ID]bool{}, changed: make(chan struct{}, 1)}
	writer := &sharedWriter{out: out}
	reader := &messageReader{Closer: in, lines: bufio.NewReader(in), refuse: func(id string, cause error) {
		_, _ = fmt.Fprintf(writer, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id, jsonrpc.CodeParseError, cause)
	}}
	ordered.Transport = &mcp.IOTransport{Reader: reader, Writer: writer}
	server := g.newServer(func(callCtx context.Context, over *mcp.CallToolRequest, request client.Request) client.Result {
		request.Receipt, request.Queued = ordered.receipt.Load(), ordered.queued
		return run(callCtx, ctx, session, over, request)
	})
	if g.Roots != nil {
		g.Roots.UseRoots(rootsOf(ctx, server))
	}
	err := server.Run(ctx, ordered)
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// sharedWriter keeps whole writes apart, and leaves closing to the stream's owner.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *sharedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(data)
}

func (*sharedWriter) Close() error { return nil }

// orderedTransport keeps tool calls in the order they were sent. The SDK gives each its own goroutine, so the next
// message is read only when a call has joined the session's queue, or been answered without getting that far.
// It also holds back the end of the input, on which the SDK would drop the requests of a shell pipeline unanswered.
type orderedTransport struct {
	mcp.Transport
	mcp.Connection
	stopping <-chan struct{}
	changed  chan struct{}
	receipts receipts
	// receipt is that of the call that has yet to join the queue.
	receipt atomic.Pointer[client.Receipt]

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]bool
	unqueued   jsonrpc.ID
}

func (t *orderedTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *orderedTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	t.await(queueTimeout, func() bool { return !t.unanswered[t.unqueued] })
	message, err := t.Connection.Read(ctx)
	if errors.Is(err, io.EOF) {
		t.await(lastCallsTimeout, func() bool { return len(t.unanswered) == 0 })
	}
	request, _ := message.(*jsonrpc.Request)
	switch {
	case request == nil:
	case request.Method == callMethod:
		t.receipt.Store(t.receipts.open("", request.ID))
	case request.Method == cancelMethod:
		t.receipts.cancel("", request.Params)
	}
	if request != nil && request.IsCall() && request.Method != "subscriptions/listen" {
		t.update(func() {
			t.unanswered[request.ID] = true
			if t.unqueued = (jsonrpc.ID{}); request.Method == callMethod {
				t.unqueued = request.ID
			}
		})
	}
	return message, err
}

func (t *orderedTransport) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer t.update(func() { delete(t.unanswered, response.ID) })
	}
	return t.Connection.Write(ctx, message)
}

func (t *orderedTransport) queued() {
	t.update(func() { t.unqueued = jsonrpc.ID{} })
}

func (t *orderedTransport) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// await is for Read alone.
func (t *orderedTransport) await(limit time.Duration, holds func() bool) {
	for timeout := time.After(limit); ; {
		t.mu.Lock()
		done := holds()
		t.mu.Unlock()
		if done {
			return
		}
		select {
		case <-t.changed:
		case <-t.stopping:
			return
		case <-timeout:
			return
		}
	}
}
