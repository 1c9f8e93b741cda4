package axtree

import (
	"slices"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// Visibility says which elements of a page are left out, with all that they hold.
type Visibility struct {
	// behind has the wrappers that are aria-hidden or inert only while a popup is open, and modal has those popups.
	behind, modal map[*dom.Node]bool
}

// NewVisibility surveys the page that n is part of.
func NewVisibility(n *dom.Node) Visibility {
	popups := map[*dom.Node]bool{}
	var survey func(n *dom.Node)
	survey = func(n *dom.Node) {
		if n.IsText() || n.Is(dom.Hidden) {
			return
		}
		if isPopup(n) {
			popups[n] = true
		}
		for _, child := range n.Children {
			survey(child)
		}
	}
	survey(pathTo(n)[0])
	return visibilityWith(popups)
}

// Omits reports whether n and its descendants are left out. An Invisible element is not: its descendants may show.
func (v Visibility) Omits(n *dom.Node) bool {
	if n.Is(dom.Hidden) {
		return true
	}
	return veiled(n) && !v.behind[n] && !plainlyShown(n)
}

// Rendered returns those of n's children that the browser lays out, unless they are Hidden themselves.
func Rendered(n *dom.Node) []*dom.Node {
	switch {
	case n.Is(dom.Collapsed), isFrame(n) && n.Is(dom.Invisible):
		return nil
	case n.Tag == "details" && !n.Has("open") && !n.Is(dom.Disclosed):
		if summary := childByTag(n, "summary"); summary != nil {
			return []*dom.Node{summary}
		}
		return nil
	}
	switch n.Tag {
	case "textarea", "video", "audio", "progress", "meter", "title", "desc", "noscript":
		return nil
	}
	return n.Children
}

// displayed reports whether the browser lays n out. The search ends early at shown, which may be nil.
func displayed(n, shown *dom.Node) bool {
	for ; n != nil && n != shown; n = n.Parent {
		if n.Is(dom.Hidden) {
			return false
		}
		if parent := n.Parent; parent != nil {
			if laidOut := Rendered(parent); len(laidOut) != len(parent.Children) && !slices.Contains(laidOut, n) {
				return false
			}
		}
	}
	return true
}

// perceivable reports whether n is displayed and does not hide itself in another way.
func perceivable(n, shown *dom.Node) bool {
	return !n.Is(dom.Invisible) && !isTrue(n, "aria-hidden") && displayed(n, shown)
}

func veiled(n *dom.Node) bool {
	return (isTrue(n, "aria-hidden") || n.Has("inert")) && n.Tag != "body" && n.Tag != "html"
}

func isDialog(n *dom.Node) bool {
	role := explicitRole(&n.State)
	return n.Tag == "dialog" || role == "dialog" || role == "alertdialog" || isTrue(n, "aria-modal")
}

func isPopup(n *dom.Node) bool {
	role := explicitRole(&n.State)
	return role == "menu" || role == "listbox" || isDialog(n)
}

func visibilityWith(popups map[*dom.Node]bool) Visibility {
	v := Visibility{behind: map[*dom.Node]bool{}, modal: map[*dom.Node]bool{}}
	veiledIn := map[*dom.Node][]int{}
	for popup := range popups {
		if !perceivable(popup, nil) || OutOfSight(popup) || slices.ContainsFunc(pathTo(popup), veiled) {
			continue
		}
		dialog, floats := isDialog(popup), false
		for n := popup; n.Parent != nil && n.Parent.Doc == popup.Doc; n = n.Parent {
			if floats = floats || n.Is(dom.Floating); !dialog && !floats && n.Parent.Tag != "body" {
				continue
			}
			siblings := n.Parent.Children
			if _, seen := veiledIn[n.Parent]; !seen {
				veiledIn[n.Parent] = veiledWrappers(n.Parent)
			}
			for _, i := range veiledIn[n.Parent] {
				// A menu that is not a popup is part of the page, and comes before what a library appends.
				if dialog || floats || slices.Contains(siblings[i:], n) {
					v.behind[siblings[i]] = true
					v.modal[popup] = dialog
				}
			}
		}
	}
	return v
}

// veiledWrappers returns the places of the children that may be the page behind a popup. Backdrops, icons and
// other popups are not.
func veiledWrappers(parent *dom.Node) []int {
	var places []int
	for i, n := range parent.Children {
		wraps := len(n.Children) > 0 && n.Tag != "svg" && (n.Is(dom.Block) || parent.Tag == "body")
		if wraps && veiled(n) && !n.Is(dom.Hidden|dom.Transparent|dom.OutOfSight) && !isPopup(n) {
			places = append(places, i)
		}
	}
	return places
}
