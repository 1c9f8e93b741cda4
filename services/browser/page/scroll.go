package page

import (
	"fmt"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// Scroll scrolls the nearest scroller at or around an element, or without one the page, and says where that left it.
func (a *Act) Scroll(n *dom.Node, direction string, pixels float64) (string, error) {
	id := 0
	if n == nil {
		_, n = a.tab.Mirror.Tree()
	} else {
		id = n.ID
	}
	a.Begin()
	v, err := a.tab.Mirror.viewOf(n)
	if err != nil {
		return "", err
	}
	a.frame = true
	reply, err := a.tab.ask(a.ctx, v.call("scroll", id, direction, pixels))
	from, to, end := reply.Get("from").Int(), reply.Get("to").Int(), reply.Get("range").Int()
	switch {
	case end <= 1:
		return "There is nothing to scroll that way.", err
	case from == to:
		return fmt.Sprintf("It cannot scroll further: at %d of %d px.", to, end), err
	}
	return fmt.Sprintf("Scrolled to %d of %d px.", to, end), err
}

// Wheel turns the wheel where the mouse is.
func (m Mouse) Wheel(deltaX, deltaY float64) error {
	m.frame = true
	at := m.tab.pointer.at
	if err := m.deliver(m.send(cdp.InputDispatchMouseEvent{
		Type: cdp.InputDispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: deltaX, DeltaY: deltaY,
	})); err != nil {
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
