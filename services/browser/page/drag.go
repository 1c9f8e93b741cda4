package page

import (
	"errors"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
)

// dragSteps is enough moves to pass any threshold at which a page or the browser starts a drag.
const dragSteps = 5

// MoveTo moves the mouse, and with a button held drags.
func (m Mouse) MoveTo(to Point) error {
	m.frame = true
	p := &m.tab.pointer
	if p.held == "" {
		err := m.deliver(m.move(to, nil))
		return err
	}
	from := p.at
	for step := 1.0; step <= dragSteps; step++ {
		at := Point{from.X + (to.X-from.X)*step/dragSteps, from.Y + (to.Y-from.Y)*step/dragSteps}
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
		p.held, p.dragging = "", nil
		return errors.Join(m.dragEvent("dragOver", data), m.dragEvent("drop", data))
	}
	return m.deliver(m.release(button, 1, nil))
}

// Drop drops files and data from outside the page at a point.
func (m Mouse) Drop(at Point, uploads []*pb.File, data map[string]string) error {
	paths, err := m.tab.stage(uploads)
	if err != nil {
		return err
	}
	const anyOperation = 1 | 2 | 16
	drag := cdp.InputDragData{Items: []*cdp.InputDragDataItem{}, Files: paths, DragOperationsMask: anyOperation}
	for kind, text := range data {
		drag.Items = append(drag.Items, &cdp.InputDragDataItem{MIMEType: kind, Data: text})
	}
	m.tab.pointer.at = at
	return errors.Join(m.dragEvent("dragEnter", drag), m.dragEvent("dragOver", drag), m.dragEvent("drop", drag))
}
