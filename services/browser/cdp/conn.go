// Package cdp speaks the DevTools protocol, and alone imports rod. It adds to rod's client what an action needs: calls
// that are sent in order without waiting for each other, and typed events that are handled before any later reply.
package cdp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	rod "github.com/go-rod/rod/lib/cdp"
)

// ErrDetached is the result of calls to a target that has gone.
var ErrDetached = errors.New("the page has gone")

// ErrLost is the result of calls to a browser that has gone.
var ErrLost = errors.New("the browser has gone")

// callLimit ends a call of Send or Do that Chromium never answers.
const callLimit = 30 * time.Second

var errSilent = fmt.Errorf("the browser did not answer within %v", callLimit)

// Handler receives a session's events, one at a time and in order. No reply is read until it returns,
// so it may start calls but not wait for them.
type Handler func(Event)

// Conn is a connection to a browser.
type Conn struct {
	// Root is the browser's own session.
	Root *Session

	client *rod.Client
	socket rod.WebSocketable
	order  sync.Mutex    // held from starting a call until it has been sent
	sent   chan struct{} // one value for each call

	// For the watchdog.
	unanswered atomic.Int64
	heard      atomic.Bool
	asked      chan struct{}

	mu       sync.Mutex
	sessions map[string]*Session
	ended    bool
	running  sync.WaitGroup
}

// Session addresses one target.
type Session struct {
	conn    *Conn
	id      string
	handler Handler
	life    context.Context
	end     context.CancelCauseFunc
}

// Open starts reading from the socket, until that fails. To end the connection, close the socket and call Wait.
func Open(socket rod.WebSocketable, handler Handler) *Conn {
	c := &Conn{client: rod.New(), socket: socket, sent: make(chan struct{}), asked: make(chan struct{}, 1), sessions: map[string]*Session{}}
	c.Root = c.register(context.Background(), "", handler)
	c.running.Add(1) // rod's reader
	c.client.Start((*wire)(c))
	c.Root.Go(c.watch)
	return c
}

// Wait returns once the socket has failed and all of the connection's goroutines have ended.
func (c *Conn) Wait() {
	<-c.Root.life.Done()
	c.mu.Lock()
	c.ended = true
	c.mu.Unlock()
	c.running.Wait()
}

// Go runs what a Handler must not wait for. The work must end with the session. It is dropped once the connection has ended.
func (s *Session) Go(work func()) (started bool) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	if !s.conn.ended {
		s.conn.running.Go(work)
	}
	return !s.conn.ended
}

// Attach returns the session with the ID that Target.attachedToTarget gave. It ends with s, or on Release.
func (s *Session) Attach(id string, handler Handler) *Session {
	return s.conn.register(s.life, id, handler)
}

func (c *Conn) register(parent context.Context, id string, handler Handler) *Session {
	s := &Session{conn: c, id: id, handler: handler}
	s.life, s.end = context.WithCancelCause(parent)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions[id] = s
	context.AfterFunc(s.life, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.sessions[id] == s {
			delete(c.sessions, id)
		}
	})
	return s
}

// Release fails the session's calls and stops its events.
func (s *Session) Release() { s.end(ErrDetached) }

// Life is done, with the cause, once the session has ended.
func (s *Session) Life() context.Context { return s.life }

// Call is a request that has been sent.
type Call struct {
	done   chan struct{}
	result []byte
	err    error
}

// Start sends a request after every one started before it. Its reply is kept for as long as the session lives.
func (s *Session) Start(request Request) *Call { return s.start(s.life, request, func() {}) }

// Send is Start for requests whose replies do not matter.
func (s *Session) Send(requests ...Request) {
	for _, request := range requests {
		ctx, cancel := context.WithTimeout(s.life, callLimit)
		s.start(ctx, request, cancel)
	}
}

func (s *Session) start(ctx context.Context, request Request, finished func()) *Call {
	c, call := s.conn, &Call{done: make(chan struct{})}
	finish := func(result []byte, err error) *Call {
		call.result, call.err = result, err
		finished()
		close(call.done)
		return call
	}
	params, err := json.Marshal(request) // rod would panic on a NaN
	if err = cmp.Or(err, context.Cause(c.Root.life)); err != nil {
		return finish(nil, err)
	}
	c.order.Lock()
	defer c.order.Unlock()
	if !s.Go(func() {
		defer c.expectAnswer()()
		result, err := c.client.Call(ctx, s.id, request.ProtoReq(), json.RawMessage(params))
		finish(result, s.explain(err))
	}) {
		return finish(nil, context.Cause(c.Root.life))
	}
	<-c.sent
	return call
}

func (s *Session) explain(err error) error {
	if refusal, ok := errors.AsType[*rod.Error](err); ok {
		return &Refusal{refusal.Message}
	}
	if err == nil {
		return nil
	}
	return cmp.Or(context.Cause(s.life), fmt.Errorf("%w: %w", ErrLost, err))
}

// Do sends a request and waits for its reply.
func (s *Session) Do(ctx context.Context, request Request) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callLimit, errSilent)
	defer cancel()
	return s.Start(request).Wait(ctx)
}

// Done is closed once the reply has come.
func (c *Call) Done() <-chan struct{} { return c.done }

// Finished reports whether the reply has come.
func (c *Call) Finished() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// Wait returns the reply, or the cause of the context's end. It can be called again.
func (c *Call) Wait(ctx context.Context) (Reply, error) {
	if !c.Finished() {
		select {
		case <-c.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return c.result, c.err
}

// Refusal is Chromium's own answer to a request that it would not carry out.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return "the browser refused: " + r.Message }

// Raw is a request that rod's generated types lack, or lack a field of.
type Raw struct {
	Method string
	Params map[string]any
}

// ProtoReq implements Request.
func (r Raw) ProtoReq() string { return r.Method }

// MarshalJSON writes the parameters.
func (r Raw) MarshalJSON() ([]byte, error) {
	if r.Params == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(r.Params)
}
