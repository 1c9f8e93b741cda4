package page

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	// dragSteps is enough moves, and nudge enough pixels, to pass the threshold at which a page or the browser starts a drag.
	dragSteps = 5
	nudge     = 8
	// leastStep is the browser's own threshold. Each move takes a frame, so a short way has fewer.
	leastStep    = 4
	mostAims     = 3
	longestPause = time.Second
	timerSlack   = 50 * time.Millisecond
)

// DragEnd is where a drag ends: on an element or at one Side of it, "before" or "after", and then an Offset away.
type DragEnd struct {
	Element *dom.Node
	Side    string
	Offset  Point
	// Refind is called if the element has gone.
	Refind func() (*dom.Node, error)
}

// Drag presses at a point, lets carry move the pointer, and lets go: where it began, if carry fails.
func (m Mouse) Drag(from Point, carry func() error) error {
	if err := m.MoveTo(from); err != nil {
		return err
	}
	err := cmp.Or(m.Press("left"), m.linger())
	if err == nil {
		err = carry()
	}
	if err != nil {
		return cmp.Or(err, m.MoveTo(from), m.Release("left"))
	}
	return cmp.Or(m.pause(), m.Release("left"))
}

// pause lets the page catch up in the middle of a drag.
func (m Mouse) pause() error {
	defer m.extend()
	m.since = time.Now().Add(longestPause - settleLimit)
	return m.settle()
}

// linger is a pause that also outlasts the timer of an item that lifts only when it is held, and a list's animations.
func (m Mouse) linger() error {
	if due := m.tab.DueIn(m.ctx, longestPause); due > 0 {
		_ = m.tab.group.await(m.ctx, time.Now().Add(due+timerSlack), nil, m.tab.interrupted) // the pause reports what cut it short
	}
	return m.pause()
}

// DragOnto drags an item from a point on it.
func (m Mouse) DragOnto(item *dom.Node, from Point, end DragEnd) error {
	return m.Drag(from, func() (err error) {
		if end.Element == item && end.Side == "" {
			return m.MoveTo(Point{from.X + end.Offset.X, from.Y + end.Offset.Y})
		}
		// The drag must have begun before the page scrolls under it.
		if err := cmp.Or(m.MoveTo(Point{from.X + nudge, from.Y + nudge}), m.pause()); err != nil {
			return err
		}
		if !end.Element.Live() {
			if end.Element, err = end.Refind(); err != nil {
				return err
			}
		}
		// A list that makes room as the item comes may move the end past the pointer.
		for range mostAims {
			if passed, err := m.carryTo(end); err != nil || !passed {
				return err
			}
		}
		return nil
	})
}

func (m Mouse) carryTo(end DragEnd) (passed bool, err error) {
	v, err := m.tab.Mirror.viewOf(end.Element)
	if err != nil {
		return false, err
	}
	spot, err := m.tab.ask(m.ctx, v.call("dropSpot", end.Element.ID, end.Side))
	if err := cmp.Or(err, problemOf(end.Element, spot)); err != nil {
		return false, err
	}
	project, err := m.tab.Layout.projection(m.ctx, v)
	if err != nil {
		return false, err
	}
	inFrame := pointOf(spot)
	at := project(inFrame)
	if err := m.MoveTo(Point{at.X + end.Offset.X, at.Y + end.Offset.Y}); err != nil || end.Side == "" {
		return false, err
	}
	if err := m.linger(); err != nil {
		return false, err
	}
	reply, err := m.tab.ask(m.ctx, v.call("hasPassed", end.Element.ID, end.Side, inFrame.X, inFrame.Y))
	return reply.Bool(), err
}

// MoveTo moves the mouse, and with a button held drags.
func (m Mouse) MoveTo(to Point) error {
	p := &m.tab.pointer
	if p.held == "" {
		return m.deliver(m.move(to, nil)) // the page takes a move with a frame, so no other is owed
	}
	m.frame = true
	from := p.at
	steps := min(max(math.Round(max(math.Abs(to.X-from.X), math.Abs(to.Y-from.Y))/leastStep), 1), dragSteps)
	for step := 1.0; step <= steps; step++ {
		at := Point{from.X + (to.X-from.X)*step/steps, from.Y + (to.Y-from.Y)*step/steps}
		if err := m.dragTo(at); err != nil {
			return err
		}
	}
	// Some pages look for a drop target only on the move after the one that arrives.
	return m.dragTo(to)
}

func (m Mouse) dragTo(at Point) error {
	t := m.tab
	p := &t.pointer
	if p.dragging != nil {
		p.at = at
		return m.dragEvent("dragOver", p.dragging)
	}
	if err := m.deliver(m.move(at, nil)); err != nil {
		return err
	}
	t.group.mu.Lock()
	p.dragging, t.drag = t.drag, nil
	t.group.mu.Unlock()
	if p.dragging != nil {
		return m.dragEvent("dragEnter", p.dragging)
	}
	return nil
}

func (m Mouse) dragEvent(kind string, data any) error {
	err := m.deliver(m.send(cdp.Raw{Method: "Input.dispatchDragEvent", Params: map[string]any{
		"type": kind, "x": m.tab.pointer.at.X, "y": m.tab.pointer.at.Y, "data": data,
	}}))
	return err
}

// Press holds a button down where the mouse is.
func (m Mouse) Press(button Button) error {
	// The browser would hand a native drag to the window system, which has no part in our input.
	m.tab.session.Send(cdp.InputSetInterceptDrags{Enabled: true})
	return m.deliver(m.press(button, 1, nil))
}

// Release lets go of a button, and drops what is being dragged.
func (m Mouse) Release(button Button) error {
	defer m.tab.session.Send(cdp.InputSetInterceptDrags{})
	p := &m.tab.pointer
	if data := p.dragging; data != nil {
		p.held, p.dragging, p.droppedOn = "", nil, m.tab.Mirror.views()
		return errors.Join(m.dragEvent("dragOver", data), m.dragEvent("drop", data))
	}
	return m.deliver(m.release(button, 1, nil))
}

// DropRefused reports, once, whether a native drag has ended on something that certainly did not take it.
func (t *Tab) DropRefused(ctx context.Context) bool {
	views := t.pointer.droppedOn
	t.pointer.droppedOn = nil
	refused := len(views) > 0
	for _, v := range views {
		if v.late || t.Dialogs.Blocked() != nil {
			return false
		}
		taken, err := t.ask(ctx, v.call("takeDrop"))
		refused = refused && err == nil && !taken.Bool()
	}
	return refused
}

// Drop drops files and data from outside the page at a point.
func (m Mouse) Drop(at Point, uploads []*pb.File, data map[string]string) error {
	paths, err := m.stage(uploads)
	if err != nil {
		return err
	}
	return m.dropPaths(at, paths, data)
}

func (m Mouse) dropPaths(at Point, paths []string, data map[string]string) error {
	const anyOperation = 1 | 2 | 16
	drag := cdp.InputDragData{Items: []*cdp.InputDragDataItem{}, Files: paths, DragOperationsMask: anyOperation}
	for kind, text := range data {
		drag.Items = append(drag.Items, &cdp.InputDragDataItem{MIMEType: kind, Data: text})
	}
	m.tab.pointer.at = at
	return errors.Join(m.dragEvent("dragEnter", drag), m.dragEvent("dragOver", drag), m.dragEvent("drop", drag))
}
