package axtree

import (
	"slices"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// passRefs gives the refs of removed subtrees to their redrawings, under n and its changed descendants.
func (t *Tree) passRefs(n *dom.Node) {
	var recycled map[*dom.Node]bool
	if !n.Fresh && !isFrame(n) {
		recycled = recycledChildren(n)
		if len(recycled) > 0 || redrew(n) {
			t.passAmongChildren(n, recycled)
		}
	}
	for _, child := range n.Children {
		if child.Dirty && !child.IsText() && !recycled[child] {
			t.passRefs(child)
		}
	}
}

// redrew reports whether n both lost children and got new ones.
func redrew(n *dom.Node) bool {
	before, after := trimCommon(n.Former().Children, n.Children)
	return slices.ContainsFunc(before, departed) && slices.ContainsFunc(after, isFresh)
}

func isFresh(n *dom.Node) bool { return n.Fresh }

func (t *Tree) passAmongChildren(n *dom.Node, recycled map[*dom.Node]bool) {
	shapes := func(children []*dom.Node, changed func(*dom.Node) bool, describe func(*dom.Node) *shape) []*shape {
		list, survivors := make([]*shape, 0, len(children)), make([]shape, len(children))
		for i, child := range children {
			s := &survivors[i]
			if recycled[child] || changed(child) {
				s = describe(child)
				s.recycled = recycled[child]
			} else {
				s.node, s.survives = child, true
			}
			list = appendShape(list, s)
		}
		return list
	}
	before := shapes(n.Former().Children, departed, func(child *dom.Node) *shape { return t.formerShape(child, true) })
	after := shapes(n.Children, isFresh, presentShape)
	// One item that changes while a new one reads as it did may have been pushed along, or may have been dealt with
	// and followed by a blank one. Nothing tells which, so its refs go to neither.
	if len(recycled) == 1 && !slices.ContainsFunc(before, func(s *shape) bool { return !s.survives && !s.recycled && !s.node.IsText() }) {
		before = slices.DeleteFunc(before, func(s *shape) bool { return s.recycled && keyOf(s.node.Former()) == 0 })
	}
	t.match(before, after, false)
}

// match pairs the shapes that were and are under one parent, and reports whether it paired any.
// Each rule is tried on what the rules before it left, and whatever stays in doubt gets new refs.
// doubtful says that the parents themselves have little in common.
func (t *Tree) match(before, after []*shape, doubtful bool) (matched bool) {
	p := pairing{before: before, after: after, doubtful: doubtful}
	p.unique(func(s *shape) uint64 { return s.hash }, func(old, now *shape) bool {
		return !p.hasSurvivingTwin(old, now)
	})
	p.unique(func(s *shape) uint64 { return either(s.leaves > 0, mix(s.kind, s.words), 0) }, func(old, now *shape) bool {
		return !p.hasSurvivingTwin(old, now)
	})
	p.inPlace(func(s *shape) uint64 { return s.hash })
	p.inPlace(func(s *shape) uint64 { return either(s.node.IsText(), uint64(1), 0) })
	p.unique(func(s *shape) uint64 { return either(s.container(), mix(s.kind, s.lead), 0) }, p.sameContainer)
	p.unique(func(s *shape) uint64 { return either(s.container(), s.kind, 0) }, p.sameContainer)
	p.unique(func(s *shape) uint64 { return either(s.container(), s.kind, 0) }, p.sameFrame)

	for _, old := range before {
		now := old.partner
		switch {
		case now == nil || old.survives:
		case old.recycled && !slices.Equal(readItem(old.node, true).values, readItem(now.node, false).values):
			// They say the same, and their fields tell them apart.
		case old.hash == now.hash:
			t.passAll(old, now, doubtful)
			matched = true
		case now.node.Memo != nil:
		case t.match(old.children, now.children, doubtful || old.frame) || old.words == now.words || old.node.IsText() && !doubtful:
			t.pass(old, now, doubtful || old.frame)
			matched = matched || !old.node.IsText()
		}
	}
	return matched
}

func (t *Tree) pass(old, now *shape, doubtful bool) {
	if old.memo == nil {
		return
	}
	t.attach(old.memo, now.node)
	if old.node != now.node && publishedLabel(now.node) != 0 {
		t.handovers = append(t.handovers, handover{old.node, now.node, doubtful})
	}
}

func (t *Tree) passAll(old, now *shape, doubtful bool) {
	// A node that still has a memo moved here, and keeps its own refs.
	if now.node.Memo != nil || len(old.children) != len(now.children) {
		return
	}
	t.pass(old, now, doubtful)
	for i, child := range old.children {
		t.passAll(child, now.children[i], doubtful)
	}
}

// pairing is the work of matching two lists of siblings.
type pairing struct {
	before, after []*shape
	doubtful      bool
	// Worked out when first needed.
	survivorWords map[uint64]bool
	looks         [2]map[uint64]int
}

// keyFunc returns what two shapes must have in common to be paired, or 0 for a shape that a rule does not cover.
type keyFunc func(*shape) uint64

// unique pairs the shapes that are alone with their key, before and after.
func (p *pairing) unique(key keyFunc, accept func(old, now *shape) bool) {
	before, after := groupBy(p.before, key), groupBy(p.after, key)
	for k, olds := range before {
		if nows := after[k]; len(olds) == 1 && len(nows) == 1 && olds[0].free() && nows[0].free() && accept(olds[0], nows[0]) {
			olds[0].partner, nows[0].partner = nows[0], olds[0]
		}
	}
}

func groupBy(shapes []*shape, key keyFunc) map[uint64][]*shape {
	groups := map[uint64][]*shape{}
	for _, s := range shapes {
		if k := key(s); k != 0 && !s.survives {
			groups[k] = append(groups[k], s)
		}
	}
	return groups
}

// inPlace pairs twins in order, where as many lie between the same neighbours as before.
func (p *pairing) inPlace(key keyFunc) {
	placed := func(s *shape) uint64 {
		if k := key(s); k != 0 && s.free() {
			return mix(k, s.place)
		}
		return 0
	}
	p.locate(key)
	before, after := groupBy(p.before, placed), groupBy(p.after, placed)
	for k, olds := range before {
		if nows := after[k]; len(olds) == len(nows) {
			for i, old := range olds {
				old.partner, nows[i].partner = nows[i], old
			}
		}
	}
}

// locate sets each shape's place: the nearest sibling on either side that has an identity of its own. That is one
// which survives or is paired, or which has no like on the other side, and so marks a change.
func (p *pairing) locate(key keyFunc) {
	lists := [2][]*shape{p.before, p.after}
	for side, list := range lists {
		others := groupBy(lists[1-side], key)
		mark := func(s *shape, last uint64) uint64 {
			switch {
			case s.survives:
				return uint64(s.node.ID)
			case s.partner != nil:
				return uint64(either(side == 0, s, s.partner).node.ID)
			case s.leaves > 0 && others[key(s)] == nil:
				return s.hash
			}
			return last
		}
		var last uint64
		for _, s := range list {
			s.place, last = last, mark(s, last)
		}
		last = 0
		for _, s := range slices.Backward(list) {
			s.place, last = mix(mix(1, s.place), last), mark(s, last)
		}
	}
}

// hasSurvivingTwin reports whether a sibling that stayed reads the same, so that now may be a new item like both.
func (p *pairing) hasSurvivingTwin(old, now *shape) bool {
	if p.survivorWords == nil {
		p.survivorWords = map[uint64]bool{}
		// Where everything else stayed in its place, there is no need to read it.
		same := func(a, b *shape) bool { return a.survives == b.survives && (!a.survives || a.node == b.node) }
		if slices.EqualFunc(p.before, p.after, same) && soleChange(p.before) {
			return false
		}
		kinds := groupBy(p.after, func(s *shape) uint64 { return s.kind })
		for _, s := range p.after {
			if s.survives && kinds[kindOf(s.node.Tag, &s.node.State)] != nil {
				twin := presentShape(s.node)
				p.survivorWords[mix(twin.kind, twin.words)] = true
			}
		}
	}
	return p.survivorWords[mix(old.kind, old.words)] || p.survivorWords[mix(now.kind, now.words)]
}

func soleChange(shapes []*shape) bool {
	changes := 0
	for _, s := range shapes {
		changes += either(s.survives, 0, 1)
	}
	return changes == 1
}

// sameContainer reports whether now is old with some of its content changed. One of several look-alikes is an item
// and needs identical text, unless it is plainly a titled list of items itself, like a column of a board.
func (p *pairing) sameContainer(old, now *shape) bool {
	sameLead := old.lead == now.lead
	if p.repeated(0, old) || p.repeated(1, now) {
		return sameLead && (old.holdsItems || now.holdsItems) && mostlyStayed(old, now)
	}
	return (sameLead || old.holdsItems || min(old.leaves, now.leaves) >= manyLeaves) && mostlyStayed(old, now)
}

// sameFrame reports whether now may be the same part of a page that shows something else, as when an application
// redraws everything for another view. What stands within, such as its navigation, is then looked for.
func (p *pairing) sameFrame(old, now *shape) bool {
	old.frame = (p.doubtful || old.holdsLandmark && now.holdsLandmark || min(old.leaves, now.leaves) >= manyLeaves) &&
		!p.repeated(0, old) && !p.repeated(1, now)
	return old.frame
}

func (p *pairing) repeated(side int, s *shape) bool {
	if p.looks[side] == nil {
		p.looks[side] = map[uint64]int{}
		for _, sibling := range either(side == 0, p.before, p.after) {
			p.looks[side][lookOf(sibling.node, side == 0)]++
		}
	}
	return p.looks[side][lookOf(s.node, side == 0)] > 1
}
