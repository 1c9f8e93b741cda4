package page

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	// Some pages move by one notch for each event, whatever its size.
	wheelNotch  = 100.0
	mostNotches = 10
	// wheelLeap is a turn towards an end.
	wheelLeap = 20000
	// wheelFor bounds the turning towards an end that nothing measures.
	wheelFor = 3 * time.Second
)

var directions = map[string]Point{"down": {0, 1}, "bottom": {0, 1}, "up": {0, -1}, "top": {0, -1}, "right": {1, 0}, "left": {-1, 0}}

// Scroll scrolls the nearest scroller at or around an element, or without one the page, and says where that left it.
func (a *Act) Scroll(n *dom.Node, direction string, pixels float64) (string, error) {
	id := 0
	switch {
	case n == nil:
		_, n = a.tab.Mirror.Tree()
	case len(n.Children) == 1 && n.Children[0].Doc != n.Doc: // a frame
		n = n.Children[0]
	default:
		id = n.ID
	}
	a.Begin()
	v, err := a.tab.Mirror.viewOf(n)
	if err != nil {
		return "", err
	}
	a.frame = true
	reply, err := a.tab.ask(a.ctx, v.call("scroll", id, direction, pixels, false))
	if reply.Get("wheel").Exists() {
		said, err := a.Mouse().scrollByWheel(v, reply, direction)
		v.call("endWheeling")
		if said != "" || err != nil {
			return said, err
		}
		if reply, err = a.tab.ask(a.ctx, v.call("scroll", id, direction, pixels, true)); err != nil {
			return "", err
		}
	}
	from, to, end := reply.Get("from").Int(), reply.Get("to").Int(), reply.Get("range").Int()
	switch {
	case end <= 1:
		return "There is nothing to scroll that way.", err
	case from == to:
		return fmt.Sprintf("It cannot scroll further: at %d of %d px.", to, end), err
	}
	return fmt.Sprintf("Scrolled to %d of %d px.", to, end), err
}

// Leaf scrolls a scroller by a screenful or to an end, and reports whether it moved.
func (a *Act) Leaf(scroller *dom.Node, direction string) (bool, error) {
	a.Begin()
	v, err := a.tab.Mirror.viewOf(scroller)
	if err != nil {
		return false, err
	}
	a.frame = true
	reply, err := a.tab.ask(a.ctx, v.call("scroll", scroller.ID, direction, 0, true))
	return reply.Get("from").Int() != reply.Get("to").Int(), err
}

// scrollByWheel is for content that the page moves by script. It says nothing if the page ignores the wheel.
func (m Mouse) scrollByWheel(v *view, plan gjson.Result, direction string) (string, error) {
	project, err := m.tab.Layout.projection(m.ctx, v)
	if err != nil {
		return "", err
	}
	step := plan.Get("wheel.step").Num
	notches := min(math.Ceil(step/wheelNotch), mostNotches)
	turn := func(pixels, notches float64) (taken, moved bool, err error) {
		for range int(notches) {
			// The browser loses count of wheel events that it merges, so each is awaited.
			if err := m.deliver(m.turnWheel(directions[direction].X*pixels/notches, directions[direction].Y*pixels/notches)); err != nil {
				return false, false, err
			}
		}
		if err := cmp.Or(m.awaitCompositor(), m.awaitCompositor()); err != nil {
			return false, false, err
		}
		outcome, err := m.tab.ask(m.ctx, v.call("wheelOutcome"))
		return outcome.Get("taken").Bool(), outcome.Get("moved").Bool(), err
	}
	if err := cmp.Or(m.MoveTo(project(pointOf(plan.Get("wheel")))), m.awaitCompositor()); err != nil || notches == 0 {
		return "", err
	}
	taken, moved, err := turn(step, notches)
	switch {
	case err != nil || (!taken && !moved):
		return "", err
	case direction != "top" && direction != "bottom":
		return fmt.Sprintf("Turned the mouse wheel by %.0f px.", step), nil
	}
	for deadline := time.Now().Add(wheelFor); moved && err == nil; _, moved, err = turn(wheelLeap, mostNotches) {
		if m.extend(); time.Now().After(deadline) {
			return "Turned the mouse wheel, but the end has not come yet.", nil
		}
	}
	return "Turned the mouse wheel until nothing moved.", err
}

func (m Mouse) turnWheel(deltaX, deltaY float64) *cdp.Call {
	at := m.tab.pointer.at
	return m.send(cdp.InputDispatchMouseEvent{Type: cdp.InputDispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: deltaX, DeltaY: deltaY})
}

// Wheel turns the wheel where the mouse is.
func (m Mouse) Wheel(deltaX, deltaY float64) error {
	m.frame = true
	if err := m.deliver(m.turnWheel(deltaX, deltaY)); err != nil {
		return err
	}
	return m.awaitCompositor()
}

// awaitCompositor lets a scroll that the compositor made reach the page.
func (a *Act) awaitCompositor() error {
	a.tab.Mirror.views()
	err := a.deliver(a.tab.main.view.call("nextFrame"))
	if isGone(err) {
		return nil
	}
	return err
}
