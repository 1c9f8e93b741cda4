package cdp

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"
)

type outgoing struct {
	ID      int64   `json:"id"`
	Session string  `json:"sessionId,omitempty"`
	Method  string  `json:"method"`
	Params  Request `json:"params"`
}

// incoming is a reply if it has an ID, and else an event.
type incoming struct {
	ID      int64           `json:"id"`
	Result  json.RawMessage `json:"result"`
	Error   *Refusal        `json:"error"`
	Session string          `json:"sessionId"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

func (c *Conn) read() {
	for {
		data, err := c.socket.Read()
		if err != nil {
			c.Root.end(fmt.Errorf("%w: %w", ErrLost, err))
			return
		}
		c.heard.Store(true)
		switch message, err := As[incoming](data, nil); {
		case err != nil:
		case message.ID == 0:
			c.dispatch(&message)
		case message.Error != nil:
			c.finish(message.ID, nil, message.Error)
		default:
			c.finish(message.ID, message.Result, nil)
		}
	}
}

func (c *Conn) dispatch(event *incoming) {
	c.mu.Lock()
	session, detached := c.sessions[event.Session], (*Session)(nil)
	if event.Method == "Target.detachedFromTarget" {
		detached = c.sessions[gjson.GetBytes(event.Params, "sessionId").Str]
	}
	c.mu.Unlock()
	if detached != nil && detached != c.Root {
		detached.deliver(&Detached{})
		detached.Release()
	}
	if create := events[event.Method]; create != nil && session != nil {
		decoded := create()
		// A field whose type has changed is left empty, and the rest of the event still counts.
		_, _ = json.Parse(event.Params, decoded, json.DontMatchCaseInsensitiveStructFields)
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
