package axtree

import (
	"maps"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// Next returns the tree for the document that replaces t's in its tab. If the two are of one site, each control
// that does the same in both keeps its ref. t must not be updated again.
func (t *Tree) Next() *Tree {
	next := New(t.refs)
	if next.previous = t.previous; t.previous == nil && t.page != nil {
		next.previous = t.page
	}
	return next
}

// cross hands the refs of the page before to the drafted controls. That is the previous document, or this one if it
// has been redrawn for another address. A document without controls, such as one that only redirects or is still
// loading, is passed over.
func (t *Tree) cross(top *draft) {
	left := t.left
	if t.left = nil; top == nil || !top.holdsAction {
		return
	}
	if previous := t.previous; previous != nil {
		t.previous = nil
		t.crossFrom(previous, top, func(n *dom.Node) *Node {
			if m := peekMemo(n); m != nil {
				return m.own.last
			}
			return nil
		})
	} else if len(left) > 0 {
		// A ref that has passed to a redrawing is taken.
		maps.DeleteFunc(left, func(n *dom.Node, line *Node) bool { return n.Live() || t.byRef[line.Element.Ref] != nil })
		t.crossFrom(t.page, top, func(n *dom.Node) *Node { return left[n] })
	}
}

// crossFrom takes the line that each node of the page before had.
func (t *Tree) crossFrom(previous *dom.Node, top *draft, lineOf func(*dom.Node) *Node) {
	from, to := addressOf(previous.Doc, true), addressOf(t.page.Doc, false)
	if !from.sameSite(to) {
		return
	}
	labels := map[*dom.Node]uint64{}
	top.eachControl(func(d *draft) {
		if d.source.Doc == t.page.Doc && memoOf(d.source).own.ref == "" {
			labels[d.source] = hashOf(d.role, firstOf(d.name, d.text))
		}
	})
	before := newSurvey(previous, true, func(n *dom.Node) uint64 { return either(n.Doc == previous.Doc, controlLabel(lineOf(n)), 0) })
	after := newSurvey(t.page, false, func(n *dom.Node) uint64 { return labels[n] })
	before.replaced, after.replaced = true, true
	carry := func(old, now *site) {
		ref := lineOf(old.node).Element.Ref
		memoOf(now.node).own.ref, t.byRef[ref] = ref, now.node
	}
	pages := from.kinship(to)
	olds := before.byPurpose(pages)
	for purpose, nows := range after.byPurpose(pages) {
		switch twins := olds[purpose]; {
		case len(twins) == 1 && len(nows) == 1:
			if pages != samePage || !submitsAnotherRecord(before, after, twins[0], nows[0]) {
				carry(twins[0], nows[0])
			}
		case len(twins) > 0 && after.destination(nows[0].node) != "":
			pairLinks(before, after, twins, nows, carry)
		}
	}
}

// pairLinks pairs links of one name to one address: first those in like places, and then in order those that have
// no script to tell their rows apart.
func pairLinks(before, after *survey, olds, nows []*site, carry func(old, now *site)) {
	byPlace := func(s *survey, c *site) uint64 { return mix(mix(1, s.titles(c.heading)), s.around(c.place).rows) }
	plain := func(_ *survey, c *site) uint64 {
		return either(c.node.Is(dom.Listens) || c.node.Has("onclick"), 0, uint64(1))
	}
	taken := map[*site]bool{}
	for _, key := range []func(*survey, *site) uint64{byPlace, plain} {
		waiting := map[uint64][]*site{}
		for _, old := range olds {
			if k := key(before, old); k != 0 && !taken[old] {
				waiting[k] = append(waiting[k], old)
			}
		}
		for _, now := range nows {
			if k := key(after, now); !taken[now] && len(waiting[k]) > 0 {
				carry(waiting[k][0], now)
				taken[waiting[k][0]], taken[now], waiting[k] = true, true, waiting[k][1:]
			}
		}
	}
}

func (d *draft) eachControl(visit func(*draft)) {
	if d.actionable && !d.folded {
		visit(d)
	}
	for _, child := range d.children {
		if child.holdsAction {
			child.eachControl(visit)
		}
	}
}

// publishedLabel hashes the role and name that a control last had in a snapshot. It is 0 for any other node.
func publishedLabel(n *dom.Node) uint64 {
	if m := peekMemo(n); m != nil {
		return controlLabel(m.own.last)
	}
	return 0
}

func controlLabel(line *Node) uint64 {
	if line == nil || !line.Element.Actionable {
		return 0
	}
	e := line.Element
	return hashOf(e.Role, firstOf(e.Name, e.Text))
}

func (s *survey) byPurpose(pages kinship) map[uint64][]*site {
	groups := make(map[uint64][]*site, len(s.sites))
	for _, control := range s.sites {
		if control.hidden {
			continue
		}
		if purpose := s.purpose(control, pages); purpose != 0 {
			groups[purpose] = append(groups[purpose], control)
		}
	}
	return groups
}

// handover is a control's ref that has passed to a redrawing within a document.
type handover struct {
	from, to *dom.Node
	// doubtful is true where much of what lay round the control has changed.
	doubtful bool
}

// vetHandovers takes back the refs that passed to a control which looks the same and does something else.
func (t *Tree) vetHandovers() {
	handovers := t.handovers
	if t.handovers = nil; len(handovers) == 0 {
		return
	}
	olds, nows := make(map[*dom.Node]uint64, len(handovers)), make(map[*dom.Node]uint64, len(handovers))
	for _, h := range handovers {
		label := publishedLabel(h.to)
		olds[h.from], nows[h.to] = label, label
	}
	before := newSurvey(t.page, true, func(n *dom.Node) uint64 { return olds[n] })
	after := newSurvey(t.page, false, func(n *dom.Node) uint64 { return nows[n] })
	oldSites, newSites := before.byNode(), after.byNode()
	for _, h := range handovers {
		if old, now := oldSites[h.from], newSites[h.to]; old == nil || now == nil || !doesTheSame(before, after, old, now, h.doubtful) {
			own := &peekMemo(h.to).own
			delete(t.byRef, own.ref)
			*own = slot{}
		}
	}
}

func doesTheSame(before, after *survey, old, now *site, doubtful bool) bool {
	from, to := before.addressOf(old.node.Doc), after.addressOf(now.node.Doc)
	if !doubtful && from.page == to.page {
		return before.effect(old) == after.effect(now) && !showsAnotherRecord(before, after, old, now)
	}
	pages := from.kinship(to)
	purpose := before.purpose(old, pages)
	return purpose != 0 && purpose == after.purpose(now, pages) && (from.page != to.page || !showsAnotherRecord(before, after, old, now))
}

func (s *survey) byNode() map[*dom.Node]*site {
	sites := make(map[*dom.Node]*site, len(s.sites))
	for _, control := range s.sites {
		sites[control.node] = control
	}
	return sites
}
