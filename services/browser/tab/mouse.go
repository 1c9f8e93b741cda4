package tab

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// dragSteps is enough moves to pass any threshold at which a page or the browser starts a drag.
const dragSteps = 5

// pointer is the mouse's state between actions.
type pointer struct {
	at       Point
	held     Button
	dragging gjson.Result // the data of a native drag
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

func (t *Tab) mouse(kind proto.InputDispatchMouseEventType, button Button, count int, modifiers Modifiers) *devtools.Call {
	p := &t.pointer
	event := proto.InputDispatchMouseEvent{
		Type: kind, X: p.at.X, Y: p.at.Y, Modifiers: modifiers.bits(), ClickCount: count,
		Button: proto.InputMouseButton(button), Buttons: new(buttonBits[p.held]),
	}
	if p.held != "" {
		event.Force = 0.5
	}
	return t.session.Start(event)
}

func (t *Tab) move(to Point, modifiers Modifiers) *devtools.Call {
	t.pointer.at = to
	return t.mouse(proto.InputDispatchMouseEventTypeMouseMoved, t.pointer.held, 0, modifiers)
}

func (t *Tab) press(button Button, count int, modifiers Modifiers) *devtools.Call {
	t.pointer.held = button
	return t.mouse(proto.InputDispatchMouseEventTypeMousePressed, button, count, modifiers)
}

func (t *Tab) release(button Button, count int, modifiers Modifiers) *devtools.Call {
	t.pointer.held = ""
	return t.mouse(proto.InputDispatchMouseEventTypeMouseReleased, button, count, modifiers)
}

// ClickAt sends a click's events without waiting between them. A move sent alone would wait for the next frame.
func (t *Tab) ClickAt(ctx context.Context, at Point, click Click) error {
	t.holdKeys(click.Modifiers)
	last := t.move(at, click.Modifiers)
	for count := 1; count <= click.Count; count++ {
		t.press(click.Button, count, click.Modifiers)
		if click.Hold > 0 {
			_ = t.group.await(ctx, time.Now().Add(click.Hold), nil, t.interrupted) // the button is released however the wait ends
		}
		last = t.release(click.Button, count, click.Modifiers)
	}
	_, err := t.act(ctx, last)
	t.releaseKeys(click.Modifiers)
	return err
}

// Aim starts an action and returns where in the tab's viewport an element can be reached.
func (t *Tab) Aim(ctx context.Context, n *dom.Node, attempt Attempt) (Point, error) {
	return t.aim(ctx, n, attempt, false)
}

func (t *Tab) aim(ctx context.Context, n *dom.Node, attempt Attempt, guarded bool) (Point, error) {
	v, spot, err := t.onElement(ctx, n, attempt, guarded, "aim", guarded)
	if err != nil {
		return Point{}, err
	}
	if spot.Get("scrolled").Bool() && !attempt.Centre {
		// One frame brings the scroll event, and the next whatever its handlers put off until then.
		for range 2 {
			if _, err := t.ask(ctx, v.call("nextFrame")); err != nil {
				return Point{}, err
			}
		}
		return Point{}, ErrScrolled
	}
	if v.frame != t.main && attempt.Centre {
		// Outer frames in other processes scroll later, and the browser routes input by what was last drawn.
		for _, drawn := range []*view{t.main.view, v, t.main.view} {
			if _, err := t.ask(ctx, drawn.call("nextFrame")); err != nil {
				return Point{}, err
			}
		}
	}
	project, err := t.projection(ctx, v)
	if err != nil {
		return Point{}, err
	}
	at := project(Point{spot.Get("x").Num, spot.Get("y").Num})
	if v.frame != t.main && !attempt.Centre {
		if hit, err := t.ask(ctx, t.main.view.call("frameAt", at.X, at.Y)); err != nil || !hit.Bool() {
			return at, errors.Join(err, ErrMissed)
		}
	}
	return at, nil
}

// ErrMissed means that the pointer did not reach an element that its own frame had in view.
var ErrMissed = errors.New("the pointer could not reach the target")

// ClickOn clicks an element and settles. A press that would land on anything else is swallowed, and is an error.
func (t *Tab) ClickOn(ctx context.Context, n *dom.Node, attempt Attempt, click Click) error {
	guarded := n.Tag != "iframe" && n.Tag != "frame" && n.Tag != "embed" && n.Tag != "object"
	at, err := t.aim(ctx, n, attempt, guarded)
	if err != nil {
		return err
	}
	target, err := t.viewOf(n)
	if err != nil {
		return err
	}
	if err := t.ClickAt(ctx, at, click); err != nil {
		return err
	}
	t.action.landed = map[*view]int{}
	if err := t.Settle(ctx); err != nil || !guarded {
		return err
	}
	// A document that did not report has been left or stopped, by the click.
	if landed, reported := t.action.landed[target]; !reported || landed < 0 {
		return nil
	}
	for v, landed := range t.action.landed {
		if landed > 0 {
			return covered(n, v.doc.Node(landed))
		}
	}
	if target.frame == t.main { // there is no other frame that it could have gone to, so a second press might repeat it
		return errors.New("the page did not take the click; if a request has opened the browser's own login prompt, navigating closes it")
	}
	return ErrMissed
}

// MoveTo moves the mouse, and with a button held drags.
func (t *Tab) MoveTo(ctx context.Context, to Point) error {
	t.NeedFrame()
	p := &t.pointer
	if p.held == "" {
		_, err := t.act(ctx, t.move(to, nil))
		return err
	}
	from := p.at
	for step := 1.0; step <= dragSteps; step++ {
		at := Point{from.X + (to.X-from.X)*step/dragSteps, from.Y + (to.Y-from.Y)*step/dragSteps}
		if err := t.dragTo(ctx, at); err != nil {
			return err
		}
	}
	// Some pages look for a drop target only on the move after the one that arrives.
	return t.dragTo(ctx, to)
}

func (t *Tab) dragTo(ctx context.Context, at Point) error {
	p := &t.pointer
	if p.dragging.Exists() {
		p.at = at
		return t.dragEvent(ctx, "dragOver", p.dragging.Value())
	}
	if _, err := t.act(ctx, t.move(at, nil)); err != nil {
		return err
	}
	t.group.mu.Lock()
	p.dragging, t.drag = t.drag, gjson.Result{}
	t.group.mu.Unlock()
	if p.dragging.Exists() {
		return t.dragEvent(ctx, "dragEnter", p.dragging.Value())
	}
	return nil
}

func (t *Tab) dragEvent(ctx context.Context, kind string, data any) error {
	_, err := t.act(ctx, t.session.Start(devtools.Request{Method: "Input.dispatchDragEvent", Params: map[string]any{
		"type": kind, "x": t.pointer.at.X, "y": t.pointer.at.Y, "data": data,
	}}))
	return err
}

// Press holds a button down where the mouse is.
func (t *Tab) Press(ctx context.Context, button Button) error {
	// The browser would hand a native drag to the window system, which has no part in our input.
	t.session.Send(proto.InputSetInterceptDrags{Enabled: true})
	_, err := t.act(ctx, t.press(button, 1, nil))
	return err
}

// Release lets go of a button, and drops what is being dragged.
func (t *Tab) Release(ctx context.Context, button Button) error {
	defer t.session.Send(proto.InputSetInterceptDrags{})
	p := &t.pointer
	if data := p.dragging; data.Exists() {
		p.held, p.dragging = "", gjson.Result{}
		return errors.Join(t.dragEvent(ctx, "dragOver", data.Value()), t.dragEvent(ctx, "drop", data.Value()))
	}
	_, err := t.act(ctx, t.release(button, 1, nil))
	return err
}

// Wheel turns the wheel where the mouse is.
func (t *Tab) Wheel(ctx context.Context, deltaX, deltaY float64) error {
	t.NeedFrame()
	at := t.pointer.at
	if _, err := t.act(ctx, t.session.Start(proto.InputDispatchMouseEvent{
		Type: proto.InputDispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: deltaX, DeltaY: deltaY,
	})); err != nil {
		return err
	}
	return t.awaitCompositor(ctx)
}

// awaitCompositor lets a scroll that the compositor made reach the page.
func (t *Tab) awaitCompositor(ctx context.Context) error {
	t.views()
	_, err := t.act(ctx, t.main.view.call("nextFrame"))
	if isGone(err) {
		return nil
	}
	return err
}

// Drop drops files and data from outside the page at a point.
func (t *Tab) Drop(ctx context.Context, at Point, uploads []*pb.File, data map[string]string) error {
	paths, err := t.stage(uploads)
	if err != nil {
		return err
	}
	const anyOperation = 1 | 2 | 16
	drag := proto.InputDragData{Items: []*proto.InputDragDataItem{}, Files: paths, DragOperationsMask: anyOperation}
	for kind, text := range data {
		drag.Items = append(drag.Items, &proto.InputDragDataItem{MIMEType: kind, Data: text})
	}
	t.pointer.at = at
	return errors.Join(t.dragEvent(ctx, "dragEnter", drag), t.dragEvent(ctx, "dragOver", drag), t.dragEvent(ctx, "drop", drag))
}
