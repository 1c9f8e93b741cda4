package actions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/page"
)

// A reordering is the drag of a row to just after the next one. Some lists put what is dropped anywhere on a row before
// that row, which here is where it was.
type reordering struct {
	handle *dom.Node
	// rows are the dragged one and the two that follow it, and looks what they were like before the drag.
	rows  []*dom.Node
	looks []string
}

// newReordering returns nil for any other drag.
func newReordering(handle *dom.Node, end page.DragEnd) *reordering {
	if end.Side != "after" || end.Offset != (page.Point{}) {
		return nil
	}
	for row := handle; row.Parent != nil; row = row.Parent {
		rows := rowsFrom(row)
		if len(rows) > 1 && closest(end.Element, func(n *dom.Node) bool { return n == rows[1] }) != nil {
			return &reordering{handle: handle, rows: rows, looks: looksOf(rows)}
		}
	}
	return nil
}

// rowsFrom returns a row and up to two like it that follow.
func rowsFrom(first *dom.Node) (rows []*dom.Node) {
	siblings := first.Parent.Children
	for _, row := range siblings[max(slices.Index(siblings, first), 0):] {
		if row.Tag == first.Tag && !row.Is(dom.Hidden) && len(rows) < 3 {
			rows = append(rows, row)
		}
	}
	return rows
}

// looksOf tells rows apart by the content that a list may change in place of moving their nodes.
func looksOf(rows []*dom.Node) (looks []string) {
	for _, row := range rows {
		var look strings.Builder
		for _, n := range everyNode(row, func(*dom.Node) bool { return true }) {
			look.WriteString(n.Value + n.Attr("src"))
			for _, child := range n.Children {
				look.WriteString(strings.TrimSpace(child.Text))
			}
		}
		looks = append(looks, look.String())
	}
	return looks
}

// hasFailed reports whether the rows are certainly as they were.
func (r *reordering) hasFailed() bool {
	return r.handle.Live() && slices.Equal(rowsFrom(r.rows[0]), r.rows) && slices.Equal(looksOf(r.rows), r.looks) && r.looks[0] != r.looks[1]
}

// finish aims at the same gap from its other side, if the drag has moved nothing.
func (r *reordering) finish(c *Call) error {
	if len(r.rows) > 2 && r.hasFailed() && c.tab.Dialogs.Blocked() == nil {
		var failure error
		err := c.withElement(func() (*dom.Node, error) { return r.handle, nil }, true, func(a *page.Act, n *dom.Node) error {
			from, err := a.Mouse().Aim(n)
			if err == nil {
				next := func() (*dom.Node, error) { return r.rows[2], nil }
				failure = a.Mouse().DragOnto(n, from, page.DragEnd{Element: r.rows[2], Side: "before", Refind: next})
			}
			return err
		})
		if err := cmp.Or(failure, err); err != nil {
			return err
		}
	}
	if r.hasFailed() && c.tab.Dialogs.Blocked() == nil {
		c.note("The drop left the order as it was.")
	}
	return nil
}
