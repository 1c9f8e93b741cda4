package axtree

import (
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// OfRole returns the shown elements of a role at or under root, in page order.
func (t *Tree) OfRole(root *dom.Node, role string) (found []*dom.Node) {
	var visit func(*dom.Node, context)
	visit = func(n *dom.Node, ctx context) {
		own := roleIn(n, ctx)
		if own == role && !n.Is(dom.Invisible) {
			found = append(found, n)
		}
		for _, child := range Rendered(n) {
			if !child.IsText() && !t.visibility.Omits(child) {
				visit(child, ctx.enter(n, own))
			}
		}
	}
	visit(root, contextOf(root))
	return found
}

// Words returns all that a person can read in an element, its fields' values too, without the parts that skip picks.
func (t *Tree) Words(root *dom.Node, skip func(*dom.Node) bool) string {
	var text strings.Builder
	var visit func(*dom.Node)
	visit = func(n *dom.Node) {
		apart := n.Is(dom.Block)
		if apart {
			text.WriteByte(' ')
		}
		if n.Has("aria-label") || n.Has("aria-labelledby") || n.Has("alt") || n.Has("title") {
			text.WriteString(" " + Name(n) + " ")
		}
		if n.Tag == "input" || n.Tag == "textarea" || n.Tag == "select" {
			text.WriteString(" " + Value(n) + " ")
			return
		}
		for _, child := range Rendered(n) {
			if child.IsText() && !n.Is(dom.Invisible) {
				text.WriteString(child.Text)
			} else if !child.IsText() && !t.visibility.Omits(child) && !skip(child) {
				visit(child)
			}
		}
		if apart {
			text.WriteByte(' ')
		}
	}
	visit(root)
	return fold(text.String())
}
