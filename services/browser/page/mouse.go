package page

import (
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Mouse moves and presses the pointer.
type Mouse struct{ *Act }

// pointer is the mouse's state between actions.
type pointer struct {
	at        Point
	held      Button
	dragging  json.RawMessage // the data of a native drag
	droppedOn []*view         // the documents that may have taken its drop
}

// Button is a mouse button. The zero value is none.
type Button string

var buttonBits = map[Button]int{"left": 1, "right": 2, "middle": 4}

// ParseButton reads a button's name, which defaults to left.
func ParseButton(name string) (Button, error) {
	if name == "" {
		return "left", nil
	}
	if buttonBits[Button(name)] == 0 {
		return "", fault.Invalid("the button is %s, but must be left, right or middle", snapshot.Quote(name))
	}
	return Button(name), nil
}

// Click is how a button is clicked.
type Click struct {
	Button    Button
	Count     int
	Modifiers Modifiers
	Hold      time.Duration
}

func (m Mouse) event(kind cdp.InputDispatchMouseEventType, button Button, count int, modifiers Modifiers) *cdp.Call {
	p := &m.tab.pointer
	event := cdp.InputDispatchMouseEvent{
		Type: kind, X: p.at.X, Y: p.at.Y, Modifiers: modifiers.on(m.Keyboard().onMac()).bits(), ClickCount: count,
		Button: cdp.InputMouseButton(button), Buttons: new(buttonBits[p.held]),
	}
	if p.held != "" {
		event.Force = 0.5
	}
	return m.send(event)
}

func (m Mouse) move(to Point, modifiers Modifiers) *cdp.Call {
	m.tab.pointer.at = to
	return m.event(cdp.InputDispatchMouseEventTypeMouseMoved, m.tab.pointer.held, 0, modifiers)
}

func (m Mouse) press(button Button, count int, modifiers Modifiers) *cdp.Call {
	m.tab.pointer.held = button
	return m.event(cdp.InputDispatchMouseEventTypeMousePressed, button, count, modifiers)
}

func (m Mouse) release(button Button, count int, modifiers Modifiers) *cdp.Call {
	m.tab.pointer.held = ""
	return m.event(cdp.InputDispatchMouseEventTypeMouseReleased, button, count, modifiers)
}

// ClickAt sends a click's events without waiting between them. A move sent alone would wait for the next frame.
func (m Mouse) ClickAt(at Point, click Click) error {
	m.Keyboard().hold(click.Modifiers)
	last := m.move(at, click.Modifiers)
	for count := 1; count <= click.Count; count++ {
		m.press(click.Button, count, click.Modifiers)
		if click.Hold > 0 {
			_ = m.tab.group.await(m.ctx, time.Now().Add(click.Hold), nil, m.tab.interrupted) // the button is released however the wait ends
		}
		last = m.release(click.Button, count, click.Modifiers)
	}
	err := m.deliver(last)
	m.Keyboard().release(click.Modifiers)
	return err
}
