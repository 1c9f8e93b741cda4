package differ

import (
	"hash/maphash"
	"slices"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// alignment pairs the lines of two pages that share few refs or none, as a patience diff does: refs and lines that
// each page has once are anchors, and pairs spread from them. Pairs keep their order and their parents, so that
// a stretch of them is the same stretch on both pages.
type alignment struct {
	before, after    *tree
	oldKeys, newKeys []uint64
	inBefore         []int // by index in after: the counterpart's index in before, or none
	inAfter          []int // the reverse
}

// span is a stretch of each page.
type span struct{ old, oldEnd, new, newEnd int }

// anchorRounds bounds how often a gap is searched for anchors of its own, which keeps the time linear.
const anchorRounds = 3

// carry marks what a whole page's changes, one for each node of after, have in common with the page before.
func carry(before, after *tree, oldRefs map[string]int, frame *pb.ChangeFrame) {
	seed := maphash.MakeSeed()
	a := alignment{
		before: before, after: after, oldKeys: keysOf(before, seed), newKeys: keysOf(after, seed),
		inBefore: slices.Repeat([]int{none}, len(after.nodes)), inAfter: slices.Repeat([]int{none}, len(before.nodes)),
	}
	a.align(span{0, len(before.nodes), 0, len(after.nodes)}, oldRefs, anchorRounds)
	for i, j := range a.inBefore {
		if j != none && !a.parentsAgree(i, j) {
			a.inBefore[i], a.inAfter[j] = none, none
		}
	}
	a.report(frame)
}

func keysOf(t *tree, seed maphash.Seed) []uint64 {
	keys := make([]uint64, len(t.nodes))
	for i, node := range t.nodes {
		e := node.GetElement()
		keys[i] = maphash.Comparable(seed, [3]string{e.GetRole(), e.GetName(), snapshot.Content(e)})
	}
	return keys
}

func (a *alignment) pair(i, j int) { a.inBefore[i], a.inAfter[j] = j, i }

// align pairs a span's anchors, and then what lies between them.
func (a *alignment) align(s span, oldRefs map[string]int, rounds int) {
	anchors := longestIncreasing(a.anchors(s, oldRefs))
	if len(anchors) == 0 {
		rounds = 1
	}
	gap := s
	for _, j := range anchors {
		i := a.inAfter[j]
		a.fillUpTo(span{gap.old, j, gap.new, i}, rounds-1)
		a.pair(i, j)
		gap.old, gap.new = j+1, i+1
	}
	a.fill(gap, rounds-1)
}

// anchors returns the old lines of a span that certainly have a counterpart, in the counterparts' order.
// It notes each counterpart in inAfter, where fill clears those that are not chosen.
func (a *alignment) anchors(s span, oldRefs map[string]int) (olds []int) {
	type tally struct{ old, inOld, inNew int32 }
	tallies := make(map[uint64]tally, s.oldEnd-s.old)
	for j := s.old; j < s.oldEnd; j++ {
		tallies[a.oldKeys[j]] = tally{old: int32(j), inOld: tallies[a.oldKeys[j]].inOld + 1}
	}
	for _, key := range a.newKeys[s.new:s.newEnd] {
		if t, found := tallies[key]; found {
			t.inNew++
			tallies[key] = t
		}
	}
	for i := s.new; i < s.newEnd; i++ {
		j, found := oldRefs[a.after.ref(i)]
		if t := tallies[a.newKeys[i]]; !found {
			j, found = int(t.old), t.inOld == 1 && t.inNew == 1
		}
		if found && a.inAfter[j] == none {
			olds, a.inAfter[j] = append(olds, j), i
		}
	}
	return olds
}

// fillUpTo fills the gap before an anchor. The anchor's ancestors in the gap are counterparts, whatever they say.
func (a *alignment) fillUpTo(gap span, rounds int) {
	for {
		i, j := a.after.parent[gap.newEnd], a.before.parent[gap.oldEnd]
		if i < gap.new || j < gap.old || a.after.role(i) != a.before.role(j) {
			a.fill(gap, rounds)
			return
		}
		a.fill(span{j + 1, gap.oldEnd, i + 1, gap.newEnd}, rounds)
		a.pair(i, j)
		gap.oldEnd, gap.newEnd = j, i
	}
}

// fill pairs the like lines at both ends of a gap, and the rest too if it has the same shape on both pages.
func (a *alignment) fill(gap span, rounds int) {
	for j := gap.old; j < gap.oldEnd; j++ {
		a.inAfter[j] = none
	}
	open := func() bool { return gap.old < gap.oldEnd && gap.new < gap.newEnd }
	for ; open() && a.oldKeys[gap.old] == a.newKeys[gap.new]; gap.old, gap.new = gap.old+1, gap.new+1 {
		a.pair(gap.new, gap.old)
	}
	for ; open() && a.oldKeys[gap.oldEnd-1] == a.newKeys[gap.newEnd-1]; gap.oldEnd, gap.newEnd = gap.oldEnd-1, gap.newEnd-1 {
		a.pair(gap.newEnd-1, gap.oldEnd-1)
	}
	switch {
	case !open():
	case rounds > 0:
		a.align(gap, nil, rounds)
	case slices.EqualFunc(a.before.nodes[gap.old:gap.oldEnd], a.after.nodes[gap.new:gap.newEnd], sameShape):
		for ; open(); gap.old, gap.new = gap.old+1, gap.new+1 {
			a.pair(gap.new, gap.old)
		}
	}
}

func sameShape(a, b *pb.Node) bool {
	return a.GetDepth() == b.GetDepth() && a.GetElement().GetRole() == b.GetElement().GetRole()
}

// parentsAgree reports whether the parents of a pair are counterparts, or neither has one.
func (a *alignment) parentsAgree(i, j int) bool {
	parent, oldParent := a.after.parent[i], a.before.parent[j]
	if parent == none || oldParent == none {
		return parent == oldParent
	}
	return a.inBefore[parent] == oldParent || a.inBefore[parent] == none && a.inAfter[oldParent] == none
}

func (a *alignment) report(frame *pb.ChangeFrame) {
	previous, oldPrevious := a.after.previousSiblings(), a.before.previousSiblings()
	for i, j := range a.inBefore {
		if j == none {
			continue
		}
		old := a.before.nodes[j].GetElement()
		counterpart := &pb.Counterpart{Ref: old.GetRef(), AfterGap: previous[i] != none || oldPrevious[j] != none}
		if previous[i] != none && oldPrevious[j] != none {
			counterpart.AfterGap = a.inBefore[previous[i]] != oldPrevious[j]
		}
		if !snapshot.SameLine(old, a.after.nodes[i].GetElement()) {
			counterpart.Differing = old
		}
		frame.Changes[i].Counterpart = counterpart
	}
	for j, i := range a.inAfter {
		parent := a.before.parent[j]
		if i != none || parent != none && a.inAfter[parent] == none {
			continue
		}
		gone := &pb.Change{
			Type: pb.ChangeType_CHANGE_TYPE_REMOVED, Element: a.before.nodes[j].GetElement(),
			After: a.before.ref(oldPrevious[j]), Summary: a.before.summary(j),
		}
		if parent != none {
			gone.Parent = a.after.ref(a.inAfter[parent])
		}
		frame.Gone = append(frame.Gone, gone)
	}
}
