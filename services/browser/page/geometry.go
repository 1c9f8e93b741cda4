package page

import (
	"context"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/layout"
)

const (
	mostMeasured   = 30_000
	longestOwnText = 200
)

// measured is what the probe in measure.js says of one document.
type measured struct {
	Boxes []*struct {
		X, Y, Width, Height, Left, Top, Across, Down float64
		Style                                        int
		Inline, Pointed, Animated                    bool
	}
	Styles         []string
	Left, Top      float64
	Viewport, Page layout.Size

	ids    []int
	next   int // the first box that has not been used
	styles [][]string
}

// capturing is one walk over the mirror.
type capturing struct {
	*layout.Capture
	documents map[*dom.Document]*measured
	nodes     []*dom.Node
	count     int
}

// Capture returns the geometry and styles of the page as the mirror has it, and the element of each box.
func (l *Layout) Capture(ctx context.Context) (*layout.Capture, []*dom.Node, error) {
	t := l.tab
	_, root := t.Mirror.Tree()
	c := &capturing{Capture: &layout.Capture{}, documents: map[*dom.Document]*measured{}}
	c.gather(root)
	for _, v := range t.Mirror.views() {
		m := c.documents[v.doc]
		if m == nil || v.late && v.frame != t.main {
			continue
		}
		call := v.session.Start(probe(v.world, "measure", m.ids, layout.Properties))
		text, err := valueOf(t.wait(ctx, call, t.group.settings.NavigationTimeout))
		if err == nil {
			err = json.Unmarshal([]byte(text.Str), m)
		}
		if err != nil && v.frame == t.main {
			return nil, nil, err
		}
		for _, style := range m.Styles {
			values := make([]string, len(layout.Properties))
			copy(values, strings.Split(style, "\n"))
			m.styles = append(m.styles, values)
		}
		if v.frame == t.main {
			c.Viewport, c.Page = m.Viewport, m.Page
		}
	}
	c.place(root, 0, Point{}, Point{})
	return c.Capture, c.nodes, nil
}

func isMeasured(n *dom.Node) bool { return !n.IsText() && !n.Is(dom.Hidden) }

func (c *capturing) gather(n *dom.Node) {
	if n != n.Doc.Root {
		if c.count++; c.count > mostMeasured {
			c.Partial = true
			return
		}
		if c.documents[n.Doc] == nil {
			c.documents[n.Doc] = &measured{}
		}
		c.documents[n.Doc].ids = append(c.documents[n.Doc].ids, n.ID)
	}
	for _, child := range n.Children {
		if isMeasured(child) {
			c.gather(child)
		}
	}
}

// place adds a subtree's boxes, in the order of gather. offset turns the viewport's coordinates into the page's with
// nothing scrolled, and outer is the place of the box round it.
func (c *capturing) place(n *dom.Node, depth int, offset, outer Point) {
	m := c.documents[n.Doc]
	switch {
	case m == nil || m.next >= len(m.Boxes):
		return
	case n == n.Doc.Root:
		offset = Point{outer.X + m.Left, outer.Y + m.Top}
	case m.Boxes[m.next] == nil:
		m.next++
	default:
		b := m.Boxes[m.next]
		m.next++
		box := layout.Box{
			Depth: depth, Tag: n.Tag, Markup: markupOf(n), Text: ownText(n), Style: m.styles[b.Style],
			Size: layout.Size{Width: b.Width, Height: b.Height}, Overflow: layout.Size{Width: b.Across, Height: b.Down},
			Inline: b.Inline, Pointed: b.Pointed, Animated: b.Animated,
		}
		switch box.Value("position") {
		case "fixed":
			offset = Point{}
		case "sticky": // where it is depends on how far the page is scrolled
			offset = Point{outer.X - b.X, outer.Y - b.Y}
		}
		box.X, box.Y = b.X+offset.X, b.Y+offset.Y
		c.Boxes, c.nodes = append(c.Boxes, box), append(c.nodes, n)
		depth, offset, outer = depth+1, Point{offset.X + b.Left, offset.Y + b.Top}, Point{box.X, box.Y}
	}
	for _, child := range n.Children {
		if isMeasured(child) {
			c.place(child, depth, offset, outer)
		}
	}
}

func markupOf(n *dom.Node) string {
	var parts []string
	if id := n.Attr("id"); id != "" {
		parts = append(parts, "#"+id)
	}
	for class := range strings.FieldsSeq(n.Attr("class")) {
		parts = append(parts, "."+class)
	}
	return strings.Join(parts, " ")
}

func ownText(n *dom.Node) string {
	text := n.Before + n.After
	for _, child := range n.Children {
		if len(text) < longestOwnText {
			text += snapshot.Cut(strings.TrimSpace(child.Text), longestOwnText)
		}
	}
	return text
}
