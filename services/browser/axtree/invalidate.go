package axtree

import (
	"maps"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// idKey is an id attribute within its scope. Every dependency on a distant node goes through one.
type idKey struct {
	doc   *dom.Document
	scope int
	id    string
}

// watchers has, for each id, the elements whose drafts looked it up.
type watchers map[idKey]map[*dom.Node]struct{}

func (w watchers) add(key idKey, n *dom.Node) {
	if _, watching := w[key][n]; watching {
		return
	}
	if w[key] == nil {
		w[key] = map[*dom.Node]struct{}{}
	}
	w[key][n] = struct{}{}
	m := memoOf(n)
	m.watches = append(m.watches, key)
}

func (w watchers) drop(n *dom.Node, m *memo) {
	for _, key := range m.watches {
		delete(w[key], n)
		if len(w[key]) == 0 {
			delete(w, key)
		}
	}
	m.watches = m.watches[:0]
}

// sweep goes through what changed in the mirror, and marks the drafts that no longer hold.
type sweep struct {
	*Tree
	// gone has the tops of the subtrees that left the page.
	gone []*dom.Node
	// relayered is true if a popup may have opened or closed, or what is behind one may have changed.
	relayered bool
}

// visit handles a dirty node. announced is true when an ancestor has had the ids of its whole subtree announced.
func (s *sweep) visit(n *dom.Node, announced bool) {
	if m := peekMemo(n); m != nil {
		m.valid = false
	}
	if n.IsText() {
		return
	}
	toggled := n.Was != nil && concealment(n.Was) != concealment(&n.State)
	s.announce(n)
	if !announced && (toggled || n.Tag == "label") {
		s.announceAll(n)
		announced = true
	}
	if n.Fresh || n.Was != nil {
		s.trackPopup(n, isPopup(n))
		s.relayered = s.relayered || toggled || (n.Flags^n.Former().Flags)&(dom.Transparent|dom.OutOfSight|dom.Floating) != 0 ||
			veiled(n) && n.Parent != nil && !n.Parent.Fresh
		s.compareChildren(n, announced)
	}
	for _, child := range n.Children {
		if child.Dirty {
			s.visit(child, announced)
		}
	}
}

// concealment has the facts about an element that decide whether its descendants show.
func concealment(s *dom.State) [4]bool {
	return [4]bool{s.Is(dom.Hidden), s.Is(dom.Collapsed), s.Has("open") || s.Is(dom.Disclosed), s.Attr("aria-hidden") == "true" || s.Has("inert")}
}

func (s *sweep) compareChildren(n *dom.Node, announced bool) {
	var before []*dom.Node
	if !n.Fresh {
		before = n.Was.Children
	}
	before, after := trimCommon(before, n.Children)
	for _, child := range before {
		if departed(child) {
			s.gone = append(s.gone, child)
			s.leave(child)
		}
	}
	for _, child := range after {
		if child.Fresh || child.IsText() {
			continue
		}
		// It moved, and where a node lies decides whether it shows and which of two with one id comes first.
		s.relayered = true
		if !announced {
			s.announceAll(child)
		}
	}
}

// trimCommon drops what two lists of children have in common at either end.
func trimCommon(a, b []*dom.Node) (_, _ []*dom.Node) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// departed reports whether a former child has left the page, and not just its parent.
func departed(n *dom.Node) bool { return !n.Live() || n == n.Doc.Root && n.Parent == nil }

// eachDeparted visits a subtree that left the page, as it was, but not the nodes that moved out of it.
func eachDeparted(n *dom.Node, visit func(*dom.Node)) {
	visit(n)
	for _, child := range n.Former().Children {
		if n.Live() || child.Doc != n.Doc || !child.Live() {
			eachDeparted(child, visit)
		}
	}
}

func (s *sweep) leave(top *dom.Node) {
	eachDeparted(top, func(n *dom.Node) {
		if !n.IsText() {
			s.announce(n)
			s.trackPopup(n, false)
			s.relayered = s.relayered || s.visibility.behind[n]
		}
	})
}

func (s *sweep) trackPopup(n *dom.Node, popup bool) {
	s.relayered = s.relayered || popup || s.popups[n]
	if popup {
		s.popups[n] = true
	} else {
		delete(s.popups, n)
	}
}

// announce marks the drafts that looked up an id which n has or labels, or did so before.
func (s *sweep) announce(n *dom.Node) {
	if len(s.watchers) == 0 {
		return
	}
	for _, attrs := range [][]dom.Attr{n.Attrs, n.Former().Attrs} {
		for _, attr := range attrs {
			if attr.Name != "id" && attr.Name != "for" {
				continue
			}
			key := idKey{n.Doc, n.Scope, attr.Value}
			for watcher := range s.watchers[key] {
				s.markStale(watcher)
			}
			delete(s.watchers, key)
		}
	}
}

func (s *sweep) announceAll(n *dom.Node) {
	if len(s.watchers) == 0 || n.IsText() {
		return
	}
	s.announce(n)
	for _, child := range n.Children {
		s.announceAll(child)
	}
}

func (t *Tree) markStale(n *dom.Node) {
	for ; n != nil; n = n.Parent {
		if m := peekMemo(n); m != nil {
			if m.staleAt == t.updates {
				return
			}
			m.valid, m.staleAt = false, t.updates
		}
	}
}

// relayer works out anew what lies behind a popup.
func (t *Tree) relayer() {
	before, after := t.visibility, visibilityWith(t.popups)
	t.visibility = after
	if maps.Equal(before.behind, after.behind) && maps.Equal(before.modal, after.modal) {
		return
	}
	for _, changed := range []map[*dom.Node]bool{before.behind, before.modal, after.behind, after.modal} {
		for n := range changed {
			t.markStale(n)
		}
	}
}
