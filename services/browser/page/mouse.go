package page

import (
	"errors"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Mouse moves and presses the pointer.
type Mouse struct{ *Act }

// pointer is the mouse's state between actions.
type pointer struct {
	at       Point
	held     Button
	dragging json.RawMessage // the data of a native drag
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
		Type: kind, X: p.at.X, Y: p.at.Y, Modifiers: modifiers.bits(), ClickCount: count,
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

// Aim returns where in the tab's viewport an element can be reached.
func (m Mouse) Aim(n *dom.Node) (Point, error) {
	return m.aim(n, false)
}

func (m Mouse) aim(n *dom.Node, guarded bool) (Point, error) {
	t := m.tab
	v, spot, err := m.onElement(n, guarded, "aim", guarded)
	if err != nil {
		return Point{}, err
	}
	if spot.Get("scrolled").Bool() && !m.Attempt.Centre {
		// One frame brings the scroll event, and the next whatever its handlers put off until then.
		for range 2 {
			if _, err := t.ask(m.ctx, v.call("nextFrame")); err != nil {
				return Point{}, err
			}
		}
		return Point{}, ErrScrolled
	}
	if v.frame != t.main && m.Attempt.Centre {
		// Outer frames in other processes scroll later, and the browser routes input by what was last drawn.
		for _, drawn := range []*view{t.main.view, v, t.main.view} {
			if _, err := t.ask(m.ctx, drawn.call("nextFrame")); err != nil {
				return Point{}, err
			}
		}
	}
	project, err := t.Layout.projection(m.ctx, v)
	if err != nil {
		return Point{}, err
	}
	at := project(Point{spot.Get("x").Num, spot.Get("y").Num})
	if v.frame != t.main && !m.Attempt.Centre {
		if hit, err := t.ask(m.ctx, t.main.view.call("frameAt", at.X, at.Y)); err != nil || !hit.Bool() {
			return at, errors.Join(err, ErrMissed)
		}
	}
	return at, nil
}

// ErrMissed means that the pointer did not reach an element that its own frame had in view.
var ErrMissed = errors.New("the pointer could not reach the target")

// ClickOn clicks an element. A press that would land on anything else is swallowed, and is Do's error.
func (m Mouse) ClickOn(n *dom.Node, click Click) error {
	guarded := n.Tag != "iframe" && n.Tag != "frame" && n.Tag != "embed" && n.Tag != "object"
	at, err := m.aim(n, guarded)
	if err != nil {
		return err
	}
	target, err := m.tab.Mirror.viewOf(n)
	if err != nil {
		return err
	}
	if guarded {
		m.verify = func() error { return m.checkLanding(n, target) }
	}
	return m.ClickAt(at, click)
}

func (m Mouse) checkLanding(n *dom.Node, target *view) error {
	// A document that did not report has been left or stopped, by the click.
	if landed, reported := m.landed[target]; !reported || landed < 0 {
		return nil
	}
	for v, landed := range m.landed {
		if landed > 0 {
			return covered(n, v.doc.Node(landed))
		}
	}
	if target.frame == m.tab.main { // there is no other frame that it could have gone to, so a second press might repeat it
		return errors.New("the page did not take the click; if a request has opened the browser's own login prompt, navigating closes it")
	}
	return ErrMissed
}
