package tab

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Attempt says how far an action on an element has got, since it may take several.
type Attempt struct {
	// Fresh means that the mirror has just been brought up to date.
	Fresh bool `json:"fresh"`
	// Centre scrolls the element to the middle even if it seems to be in view.
	Centre bool `json:"centre"`
	// Resumed continues the action of an attempt that scrolled, so that what the scroll set going is waited for too.
	Resumed bool `json:"resumed"`
}

// Obstacle is a reason that an element cannot be acted on now, which may pass.
type Obstacle struct {
	Element *dom.Node
	// Reason follows the element's name, as in "is disabled".
	Reason string
	// By is the element in the way, if any.
	By *dom.Node
}

func (o *Obstacle) Error() string { return Name(o.Element) + " " + o.Reason }

// ErrScrolled means that the element was scrolled into view. Rows are redrawn and menus close on a scroll, so it has
// to be found anew.
var ErrScrolled = errors.New("the target would not stay in view")

// Name returns how an error refers to an element.
func Name(n *dom.Node) string { return snapshot.Label(axtree.Describe(n)) }

var formats = map[string]string{
	"date": "2030-12-31", "time": "13:45", "datetime-local": "2030-12-31T13:45", "month": "2030-12", "week": "2030-W05",
	"color": "#336699", "range": "42",
}

// onElement starts an action with one of the sensor's methods on an element.
func (t *Tab) onElement(ctx context.Context, n *dom.Node, attempt Attempt, guarded bool, method string, arg any) (*view, gjson.Result, error) {
	v, err := t.viewOf(n)
	if err != nil {
		return nil, gjson.Result{}, err
	}
	others := t.arm(v, guarded)
	reply, err := t.ask(ctx, v.call(method, n.ID, attempt, arg))
	t.awaitAll(ctx, others)
	if err != nil {
		return nil, reply, err
	}
	if reply.Get("scrolled").Bool() {
		t.NeedFrame()
	}
	return v, reply, problemOf(n, reply)
}

func problemOf(n *dom.Node, reply gjson.Result) error {
	detail := reply.Get("detail").Str
	switch reply.Get("problem").Str {
	case "":
		return nil
	case "behind":
		return ErrBehind
	case "hidden":
		return &Obstacle{Element: n, Reason: "is not visible"}
	case "outside":
		return &Obstacle{Element: n, Reason: "is off the screen, and scrolling does not bring it into view"}
	case "unreachable":
		return &Obstacle{Element: n, Reason: "is clipped, inert or ignores the pointer"}
	case "covered":
		return covered(n, n.Doc.Node(int(reply.Get("by").Int())))
	case "unfocusable":
		return &Obstacle{Element: n, Reason: "does not take the focus"}
	case "format":
		return fault.Invalid("%s is a %s field, which takes a value like %s", Name(n), detail, formats[detail])
	case "single":
		return fault.Invalid("%s takes one value", Name(n))
	case "no-option":
		return &Obstacle{Element: n, Reason: "has no option " + snapshot.Quote(detail)}
	default:
		return &Obstacle{Element: n, Reason: "has the option " + snapshot.Quote(detail) + " disabled"}
	}
}

func covered(n, by *dom.Node) error {
	if by == nil || by.Parent == nil {
		return &Obstacle{Element: n, Reason: "is covered by another element"}
	}
	return &Obstacle{Element: n, Reason: "is covered by " + Name(by), By: by}
}

// Query returns the elements that match a CSS selector, in every frame and shadow root.
func (t *Tab) Query(ctx context.Context, selector string) ([]*dom.Node, error) {
	var found []*dom.Node
	for _, v := range t.views() {
		if v.late && v.frame == t.main {
			return nil, ErrBusy
		}
		if v.doc == nil || v.late || (v.frame != t.main && v.owner == nil) {
			continue
		}
		ids, err := t.ask(ctx, v.call("query", selector))
		if err != nil {
			return nil, err
		}
		if !ids.IsArray() {
			return nil, fault.Invalid(`%s is not a ref, a CSS selector or role "name"`, snapshot.Quote(selector))
		}
		for _, id := range ids.Array() {
			if n := v.doc.Node(int(id.Int())); n != nil {
				found = append(found, n)
			}
		}
	}
	return found, nil
}

// Point is a place in CSS pixels.
type Point struct{ X, Y float64 }

// Box is a rectangle in CSS pixels of the tab's viewport.
type Box struct{ X, Y, Width, Height float64 }

// projection returns what maps a point of a frame's viewport to the tab's, through every transform on the way.
func (t *Tab) projection(ctx context.Context, v *view) (func(Point) Point, error) {
	if v.frame == t.main {
		return func(p Point) Point { return p }, nil
	}
	if v.parent == nil || v.parent.view == nil || v.parent.view.session == nil { // the frame is being moved or removed
		return nil, ErrBehind
	}
	outer := v.parent.view
	size := v.call("viewport")
	model, err := t.wait(ctx, outer.session.Start(proto.DOMGetBoxModel{BackendNodeID: v.ownerID}), settleLimit)
	if isGone(err) && v.owner != nil {
		return nil, &Obstacle{Element: v.owner, Reason: "is not visible"}
	} else if err != nil {
		return nil, err
	}
	viewport, err := t.ask(ctx, size)
	if err != nil {
		return nil, err
	}
	// The quad is given in the viewport of the outermost frame in the owner's process.
	for outer.parent != nil && outer.parent.view != nil && outer.parent.view.session == outer.session {
		outer = outer.parent.view
	}
	onward, err := t.projection(ctx, outer)
	quad := model.Get("model.content").Array()
	if err != nil || len(quad) != 8 {
		return nil, errors.Join(ErrBehind, err)
	}
	width, height := max(viewport.Get("width").Num, 1), max(viewport.Get("height").Num, 1)
	return func(p Point) Point {
		across, down := p.X/width, p.Y/height
		mix := func(i int) float64 {
			return (1-down)*((1-across)*quad[i].Num+across*quad[i+2].Num) + down*((1-across)*quad[i+6].Num+across*quad[i+4].Num)
		}
		return onward(Point{mix(0), mix(1)})
	}, nil
}

// Boxes returns where elements are.
func (t *Tab) Boxes(ctx context.Context, nodes []*dom.Node) (map[*dom.Node]Box, error) {
	boxes := make(map[*dom.Node]Box, len(nodes))
	for _, v := range t.views() {
		var ids []int
		for _, n := range nodes {
			if n.Doc == v.doc {
				ids = append(ids, n.ID)
			}
		}
		if len(ids) == 0 {
			continue
		}
		rects, err := t.ask(ctx, v.call("boxes", ids))
		if err != nil {
			return nil, err
		}
		project, err := t.projection(ctx, v)
		if err != nil {
			return nil, err
		}
		for i, rect := range rects.Array() {
			r := rect.Array()
			from, to := project(Point{r[0].Num, r[1].Num}), project(Point{r[0].Num + r[2].Num, r[1].Num + r[3].Num})
			boxes[v.doc.Node(ids[i])] = Box{min(from.X, to.X), min(from.Y, to.Y), max(to.X-from.X, from.X-to.X), max(to.Y-from.Y, from.Y-to.Y)}
		}
	}
	return boxes, nil
}

// Scroll scrolls the nearest scroller at or around an element, or without one the page, and says where that left it.
func (t *Tab) Scroll(ctx context.Context, n *dom.Node, direction string, pixels float64) (string, error) {
	id := 0
	if n == nil {
		_, n = t.Tree()
	} else {
		id = n.ID
	}
	v, err := t.viewOf(n)
	if err != nil {
		return "", err
	}
	t.Arm()
	t.NeedFrame()
	reply, err := t.ask(ctx, v.call("scroll", id, direction, pixels))
	from, to, end := reply.Get("from").Int(), reply.Get("to").Int(), reply.Get("range").Int()
	switch {
	case end <= 1:
		return "There is nothing to scroll that way.", err
	case from == to:
		return fmt.Sprintf("It cannot scroll further: at %d of %d px.", to, end), err
	}
	return fmt.Sprintf("Scrolled to %d of %d px.", to, end), err
}

// Reveal scrolls an element into view and returns where it is.
func (t *Tab) Reveal(ctx context.Context, n *dom.Node) (Box, error) {
	v, err := t.viewOf(n)
	if err != nil {
		return Box{}, err
	}
	if _, err := t.ask(ctx, v.call("reveal", n.ID)); err != nil {
		return Box{}, err
	}
	boxes, err := t.Boxes(ctx, []*dom.Node{n})
	if err == nil && boxes[n].Width*boxes[n].Height == 0 {
		err = &Obstacle{Element: n, Reason: "is not visible"}
	}
	return boxes[n], err
}

// PixelRatio returns how many device pixels there are to a CSS pixel.
func (t *Tab) PixelRatio(ctx context.Context) (float64, error) {
	t.views()
	viewport, err := t.ask(ctx, t.main.view.call("viewport"))
	return viewport.Get("ratio").Num, err
}
