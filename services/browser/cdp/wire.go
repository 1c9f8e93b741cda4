package cdp

import (
	"bytes"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"
)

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
			w.running.Done()
			return nil, err
		}
		w.heard.Store(true)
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
		detached.deliver(&Detached{})
		detached.Release()
	}
	if create := events[method]; create != nil && session != nil {
		decoded := create()
		// A field whose type has changed is left empty, and the rest of the event still counts.
		_, _ = json.Parse([]byte(params.Raw), decoded, json.DontMatchCaseInsensitiveStructFields)
		session.deliver(decoded)
	}
}

// deliver keeps a fault in one session's handler from stopping the others. What that session knows can no longer be
// trusted, so its target counts as crashed.
func (s *Session) deliver(event Event) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("an event's handler panicked", "event", fmt.Sprintf("%T", event), "stack", string(debug.Stack()))
			if _, again := event.(*Crashed); !again && s != s.conn.Root {
				s.deliver(&Crashed{})
			}
		}
	}()
	s.handler(event)
}
