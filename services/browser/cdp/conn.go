// Package cdp speaks the DevTools protocol, and alone imports rod. It adds to rod's client what an action needs: calls
// that are sent in order without waiting for each other, and typed events that are handled before any later reply.
package cdp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	rod "github.com/go-rod/rod/lib/cdp"
	fastjson "github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"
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

	mu       sync.Mutex
	sessions map[string]*Session
}

// Session addresses one target.
type Session struct {
	conn    *Conn
	id      string
	handler Handler
	life    context.Context
	end     context.CancelCauseFunc
}

// Open starts reading from the socket, until that fails.
func Open(socket rod.WebSocketable, handler Handler) *Conn {
	c := &Conn{client: rod.New(), socket: socket, sent: make(chan struct{}), sessions: map[string]*Session{}}
	c.Root = c.register(context.Background(), "", handler)
	c.client.Start((*wire)(c))
	return c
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
	call := &Call{done: make(chan struct{})}
	params, err := json.Marshal(request) // rod would panic on a NaN
	if err != nil {
		call.err = err
		close(call.done)
		finished()
		return call
	}
	s.conn.order.Lock()
	defer s.conn.order.Unlock()
	go func() {
		defer close(call.done)
		defer finished()
		call.result, call.err = s.conn.client.Call(ctx, s.id, request.ProtoReq(), json.RawMessage(params))
		var refusal *rod.Error
		if errors.As(call.err, &refusal) {
			call.err = &Refusal{refusal.Message}
		} else if call.err != nil && s.life.Err() != nil {
			call.err = context.Cause(s.life)
		} else if call.err != nil {
			call.err = fmt.Errorf("%w: %w", ErrLost, call.err)
		}
	}()
	<-s.conn.sent
	return call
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

// wire is the socket as rod sees it: replies only.
type wire Conn

func (w *wire) Send(message []byte) error {
	defer func() { w.sent <- struct{}{} }()
	return w.socket.Send(message)
}

func (w *wire) Read() ([]byte, error) {
	for {
		message, err := w.socket.Read()
		if err != nil {
			w.Root.end(fmt.Errorf("%w: %w", ErrLost, err))
			return nil, err
		}
		if bytes.HasPrefix(message, []byte(`{"id":`)) || gjson.GetBytes(message, "id").Exists() {
			if !gjson.ValidBytes(message) { // rod would panic
				continue
			}
			return message, nil
		}
		w.dispatch(gjson.ParseBytes(message))
	}
}

func (w *wire) dispatch(event gjson.Result) {
	method, params := event.Get("method").Str, event.Get("params")
	w.mu.Lock()
	session, detached := w.sessions[event.Get("sessionId").Str], (*Session)(nil)
	if method == "Target.detachedFromTarget" {
		detached = w.sessions[params.Get("sessionId").Str]
	}
	w.mu.Unlock()
	if detached != nil && detached != w.Root {
		detached.handler(&Detached{})
		detached.Release()
	}
	if create := events[method]; create != nil && session != nil {
		decoded := create()
		// A field whose type has changed is left empty, and the rest of the event still counts.
		_, _ = fastjson.Parse([]byte(params.Raw), decoded, fastjson.DontMatchCaseInsensitiveStructFields)
		session.handler(decoded)
	}
}
