package axtree

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// context is all that an element's lines take from its ancestors. Cached lines hold only for the same context.
type context uint32

const (
	inPre context = 1 << iota
	inSection
	inBareList // the parent is a list that has been given another role
	inDetails  // the parent is a details element
	inOpenDetails
	inGrid
	inLayoutTable
	inHeaderRow
	aroundRows // within a table but outside its cells
	inEditor
	inLabel
	inControl // within a link, button or field, where a click anywhere means the same
	inWidget  // within an element that is operated as a whole, but may have handles of its own
	inDisabledFieldset
	legendEnabled // the parent is a disabled fieldset, and the only one
	inAriaDisabled
	underPointer
	underOutOfSight
	faded // within an element that is transparent, or a frame that is out of sight
	inCell
	inListItem
	inHeading
	blocked  // the whole page refuses the pointer, as it may behind a dialog
	revealed // within a hidden element that was asked for

	ofParent = inBareList | inDetails | inOpenDetails | legendEnabled | underPointer | underOutOfSight
)

// contextOf derives n's context from its ancestors.
func contextOf(n *dom.Node) context {
	var ctx context
	for _, ancestor := range pathTo(n.Parent) {
		ctx = ctx.enter(ancestor, roleIn(ancestor, ctx))
	}
	return ctx
}

// pathTo lists the nodes from the root down to n.
func pathTo(n *dom.Node) []*dom.Node {
	var path []*dom.Node
	for ; n != nil; n = n.Parent {
		path = append(path, n)
	}
	slices.Reverse(path)
	return path
}

// enter returns the context of n's children.
func (ctx context) enter(n *dom.Node, role string) context {
	inner := ctx &^ ofParent
	if n.Is(dom.Pointer) {
		inner |= underPointer
	}
	if n.Is(dom.Transparent | dom.OutOfSight) {
		inner |= either(n.Is(dom.Transparent), faded, underOutOfSight)
	}
	if isTrue(n, "aria-disabled") {
		inner |= inAriaDisabled
	}
	if editable, stated := editability(n); stated {
		inner = inner.with(inEditor, editable)
	}
	switch n.Tag {
	case "iframe", "frame":
		return ctx&revealed | either(unseenIn(n, ctx), faded, 0)
	case "body":
		inner = inner.with(blocked, n.Is(dom.Untouchable))
	case "pre":
		inner |= inPre
	case "article", "aside", "main", "nav", "section":
		inner |= inSection
	case "ul", "ol", "menu":
		inner = inner.with(inBareList, role != "list")
	case "details":
		inner = inner.with(inOpenDetails, n.Has("open")) | inDetails
	case "label":
		inner |= inLabel
	case "fieldset", "select", "optgroup":
		if n.Has("disabled") {
			inner = inner.with(legendEnabled, ctx&inDisabledFieldset == 0) | inDisabledFieldset
		}
	case "legend":
		if ctx&legendEnabled != 0 {
			inner &^= inDisabledFieldset
		}
	case "table":
		inner = inner.with(inLayoutTable, role == roleNone)
	case "tr":
		inner = inner.with(inHeaderRow, headerRow(n))
	}
	return inner.enterRole(role)
}

func (ctx context) enterRole(role string) context {
	switch traits := traitsOf(role); {
	case traits&tabular != 0:
		return ctx.with(inGrid, role != "table")&^(inControl|inWidget) | aroundRows
	case role == "columnheader":
		return ctx&^aroundRows | inWidget
	case traits&cellular != 0:
		return ctx&^aroundRows | inCell
	case role == "listitem":
		return ctx | inListItem
	case role == "heading":
		return ctx | inHeading
	case traits&separate != 0:
		return ctx&^(inControl|inWidget|aroundRows) | either(role == "dialog" || role == "alertdialog", inSection, 0)
	case role == "link", role == "button", traits&(field|toggle) != 0:
		return ctx | inControl
	case traits&operable != 0:
		return ctx | inWidget
	case role == "main", role == "article", role == "navigation", role == "complementary":
		return ctx | inSection
	}
	return ctx
}

func (ctx context) with(bit context, set bool) context { return either(set, ctx|bit, ctx&^bit) }

// headerRow reports whether a tr has no data of its own. An empty corner cell is none.
func headerRow(tr *dom.Node) bool {
	return !slices.ContainsFunc(tr.Children, func(cell *dom.Node) bool {
		return cell.Tag == "td" && slices.ContainsFunc(cell.Children, func(n *dom.Node) bool {
			return !n.IsText() || !blank(n.Text)
		})
	})
}

func isTrue(n *dom.Node, attribute string) bool { return strings.EqualFold(n.Attr(attribute), "true") }
