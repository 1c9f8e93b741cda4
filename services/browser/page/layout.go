package page

import (
	"context"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// Layout tells where a tab's elements are.
type Layout struct{ tab *Tab }

// Point is a place in CSS pixels.
type Point struct{ X, Y float64 }

func pointOf(spot gjson.Result) Point { return Point{spot.Get("x").Num, spot.Get("y").Num} }

// Box is a rectangle in CSS pixels of the tab's viewport.
type Box struct{ X, Y, Width, Height float64 }

// projection returns what maps a point of a frame's viewport to the tab's, through every transform on the way.
func (l *Layout) projection(ctx context.Context, v *view) (func(Point) Point, error) {
	if v.frame == l.tab.main {
		return func(p Point) Point { return p }, nil
	}
	if v.parent == nil || v.parent.view == nil || v.parent.view.session == nil { // the frame is being moved or removed
		return nil, ErrBehind
	}
	outer := v.parent.view
	size := v.call("viewport")
	box, err := cdp.As[cdp.DOMGetBoxModelResult](l.tab.wait(ctx, outer.session.Start(cdp.DOMGetBoxModel{BackendNodeID: v.ownerID}), settleLimit))
	if isGone(err) && v.owner != nil {
		return nil, &Obstacle{Element: v.owner, Reason: "is not visible"}
	} else if err != nil {
		return nil, err
	}
	viewport, err := l.tab.ask(ctx, size)
	if err != nil {
		return nil, err
	}
	// The quad is given in the viewport of the outermost frame in the owner's process.
	for outer.parent != nil && outer.parent.view != nil && outer.parent.view.session == outer.session {
		outer = outer.parent.view
	}
	onward, err := l.projection(ctx, outer)
	quad := box.Model.Content
	if err != nil || len(quad) != 8 {
		return nil, errors.Join(ErrBehind, err)
	}
	width, height := max(viewport.Get("width").Num, 1), max(viewport.Get("height").Num, 1)
	return func(p Point) Point {
		across, down := p.X/width, p.Y/height
		mix := func(i int) float64 {
			return (1-down)*((1-across)*quad[i]+across*quad[i+2]) + down*((1-across)*quad[i+6]+across*quad[i+4])
		}
		return onward(Point{mix(0), mix(1)})
	}, nil
}

// Boxes returns where elements are.
func (l *Layout) Boxes(ctx context.Context, nodes []*dom.Node) (map[*dom.Node]Box, error) {
	return l.measure(ctx, "boxes", nodes)
}

// Exposed returns the part of each element that is neither clipped nor covered, which may be empty.
func (l *Layout) Exposed(ctx context.Context, nodes []*dom.Node) (map[*dom.Node]Box, error) {
	return l.measure(ctx, "exposedBoxes", nodes)
}

func (l *Layout) measure(ctx context.Context, method string, nodes []*dom.Node) (map[*dom.Node]Box, error) {
	boxes := make(map[*dom.Node]Box, len(nodes))
	for _, v := range l.tab.Mirror.views() {
		var ids []int
		for _, n := range nodes {
			if n.Doc == v.doc {
				ids = append(ids, n.ID)
			}
		}
		if len(ids) == 0 {
			continue
		}
		rects, err := l.tab.ask(ctx, v.call(method, ids))
		if err != nil {
			return nil, err
		}
		project, err := l.projection(ctx, v)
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

// Reveal scrolls an element into view and returns where it is.
func (l *Layout) Reveal(ctx context.Context, n *dom.Node) (Box, error) {
	v, err := l.tab.Mirror.viewOf(n)
	if err != nil {
		return Box{}, err
	}
	if _, err := l.tab.ask(ctx, v.call("reveal", n.ID)); err != nil {
		return Box{}, err
	}
	boxes, err := l.Boxes(ctx, []*dom.Node{n})
	if err == nil && boxes[n].Width*boxes[n].Height == 0 {
		err = &Obstacle{Element: n, Reason: "is not visible"}
	}
	return boxes[n], err
}
