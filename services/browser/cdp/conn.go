// Package cdp speaks the DevTools protocol, and alone imports rod. Calls are sent in order without waiting for each
// other, and typed events are handled before any later reply.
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

// Socket carries whole messages. Send may be called from several goroutines at once.
type Socket interface {
	Send(message []byte) error
	Read() ([]byte, error)
}

// Conn is a connection to a browser.
type Conn struct {
	// Root is the browser's own session.
	Root *Session

	socket Socket
	lastID atomic.Int64

	// For the watchdog.
	unanswered atomic.Int64
	heard      atomic.Bool
	asked      chan struct{}

	mu       sync.Mutex
	sessions map[string]*Session
	calls    map[int64]*Call // those that have not ended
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
func Open(socket Socket, handler Handler) *Conn {
	c := &Conn{socket: socket, asked: make(chan struct{}, 1), sessions: map[string]*Session{}, calls: map[int64]*Call{}}
	c.Root = c.register(context.Background(), "", handler)
	c.Root.Go(c.read)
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
	done    chan struct{}
	result  []byte
	err     error
	release func()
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
	c, id := s.conn, s.conn.lastID.Add(1)
	answered := c.expectAnswer()
	call := &Call{done: make(chan struct{})}
	c.mu.Lock()
	c.calls[id] = call
	abandon := context.AfterFunc(ctx, func() { c.finish(id, nil, s.explain(ctx.Err())) })
	call.release = func() {
		abandon()
		answered()
		finished()
	}
	c.mu.Unlock()

	message, err := json.Marshal(outgoing{ID: id, Session: s.id, Method: request.ProtoReq(), Params: request})
	if err = cmp.Or(err, context.Cause(c.Root.life)); err != nil {
		c.finish(id, nil, err)
	} else if err := c.socket.Send(message); err != nil {
		c.finish(id, nil, s.explain(err))
	}
	return call
}

// finish ends a call, unless it has ended.
func (c *Conn) finish(id int64, result []byte, err error) {
	c.mu.Lock()
	call := c.calls[id]
	delete(c.calls, id)
	c.mu.Unlock()
	if call != nil {
		call.result, call.err = result, err
		call.release()
		close(call.done)
	}
}

func (s *Session) explain(err error) error {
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
type Refusal struct {
	Message string `json:"message"`
}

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
