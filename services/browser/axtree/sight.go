package axtree

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// maxVeilNodes bounds the nodes that are read to tell whether aria-hidden content is plainly on the screen.
const maxVeilNodes = 400

// OutOfSight reports whether n is laid out and yet cannot be seen, however the page is scrolled.
func OutOfSight(n *dom.Node) bool {
	if n.IsText() {
		return textUnseen(n.Parent, contextOf(n))
	}
	return unseenIn(n, contextOf(n))
}

func unseenIn(n *dom.Node, ctx context) bool {
	// A page that draws its own checkbox, drop-down or editor hides the real field behind the drawing.
	switch kind := inputType(n); {
	case kind == "checkbox", kind == "radio", kind == "file", kind == "range", n.Tag == "select", n.Tag == "textarea", n.Is(dom.EditingHost):
		return ctx&(faded|underOutOfSight) != 0
	case n.Tag == "input":
		return ctx&faded != 0 || n.Is(dom.OutOfSight)
	}
	return ctx&faded != 0 || n.Is(dom.Transparent|dom.OutOfSight)
}

// textUnseen reports whether the text that holder has cannot be seen. ctx is the context of holder or of its children.
func textUnseen(holder *dom.Node, ctx context) bool {
	return ctx&faded != 0 || holder.Is(dom.Transparent|dom.OutOfSight|dom.Sizeless)
}

func allUnseen(lines []*draft) bool {
	return !slices.ContainsFunc(lines, func(d *draft) bool { return !d.unseen })
}

// takesPointer reports whether a click can reach n or something within it.
func takesPointer(n *dom.Node, reach int) bool {
	if !n.Is(dom.Untouchable) {
		return !n.IsText() && !n.Is(dom.Hidden)
	}
	return reach > 0 && slices.ContainsFunc(n.Children, func(child *dom.Node) bool { return takesPointer(child, reach-1) })
}

// plainlyShown reports whether an aria-hidden element is one that a person sees and uses: its author forgot the
// attribute, or serves screen readers in another way, as editors and terminals do.
func plainlyShown(n *dom.Node) bool {
	if n.Has("inert") || n.Tag == "svg" {
		return false
	}
	// Behind a dialog, the whole page may refuse the pointer.
	v := veil{top: n, budget: maxVeilNodes, blocked: n.Parent != nil && n.Parent.Is(dom.Untouchable)}
	v.search(n)
	return v.dialog || (v.control || v.words && n.Is(dom.Block) && !phraseTag(n.Tag)) && !hasStandIn(n)
}

// veil is what shows under an aria-hidden element.
type veil struct {
	top                    *dom.Node
	budget                 int
	blocked                bool
	dialog, control, words bool
}

func (v *veil) search(n *dom.Node) {
	if v.budget--; v.budget < 0 || v.dialog || n.Is(dom.Hidden|dom.Transparent) || n != v.top && veiled(n) && !isDialog(n) {
		return
	}
	shows := !n.Is(dom.Invisible | dom.OutOfSight)
	touchable := shows && (v.blocked || !n.Is(dom.Untouchable))
	v.dialog = shows && isDialog(n) && takesPointer(n, iconReach) && len(n.Children) > 0
	v.control = v.control || touchable && has(OwnRole(n), operable) && number(n, "tabindex") >= 0 && !n.Has("disabled")
	if has(OwnRole(n), operable) && number(n, "tabindex") < 0 {
		return // taken from the keyboard too, and so on purpose
	}
	for _, child := range Rendered(n) {
		if !child.IsText() {
			v.search(child)
		} else if !v.words && (touchable || shows && n.Is(dom.Preformatted)) && !n.Is(dom.Sizeless) {
			v.words = strings.ContainsFunc(child.Text, unicode.IsLetter)
		}
	}
}

// hasStandIn reports whether n is hidden on purpose, for a sibling: a copy for screen readers, or the current one of
// several slides.
func hasStandIn(n *dom.Node) bool {
	if n.Parent == nil {
		return false
	}
	class, look := firstClass(&n.State), lookOf(n, false)
	return slices.ContainsFunc(n.Parent.Children, func(other *dom.Node) bool {
		if other.IsText() || other.Is(dom.Hidden) || veiled(other) {
			return false
		}
		if other.Is(dom.Pinhole) {
			return contentOf(other, reading{}, nil) != "" && repeats(contentOf(n, reading{hiddenToo: true}, nil), contentOf(other, reading{}, nil))
		}
		return other.Tag == n.Tag && n.Parent.Tag != "body" && (class != "" && firstClass(&other.State) == class || lookOf(other, false) == look)
	})
}
