package differ

import (
	"fmt"
	"slices"
	"sort"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// comparison finds the changes between two trees whose nodes are known by their refs.
type comparison struct {
	before, after *tree
	inBefore      []int         // by index in after: the same element's index in before, or none
	inAfter       []int         // the reverse
	stays         []bool        // by index in before: it keeps its parent and its order
	described     []bool        // by index in after: it is in the frame as added or as an ancestor
	held          map[int][]int // by index in after: the old indexes of what a holder keeps in order
	frame         *pb.ChangeFrame
	spare         []pb.Change
}

// compare adds to frame the changes that turn before into after. For a whole page they are all additions,
// marked with what they carry over.
func compare(before, after []*pb.Node, frame *pb.ChangeFrame) error {
	oldTree, oldRefs, err := indexed(before)
	if err != nil {
		return fmt.Errorf("in the old snapshot, %w", err)
	}
	newTree, _, err := indexed(after)
	if err != nil {
		return fmt.Errorf("in the new snapshot, %w", err)
	}
	c, old := comparison{before: oldTree, after: newTree, frame: frame}, oldRefs
	if frame.GetHeader().GetWhole() {
		c.before, old = &tree{}, nil
	}
	if err := c.pair(old); err != nil {
		return err
	}
	c.stays, c.described = make([]bool, len(before)), make([]bool, len(after))
	c.children(none, none)
	if frame.GetHeader().GetWhole() && len(before) > 0 {
		carry(oldTree, newTree, oldRefs, frame)
	}
	return nil
}

func indexed(nodes []*pb.Node) (*tree, map[string]int, error) {
	t, err := newTree(nodes)
	if err != nil {
		return nil, nil, err
	}
	refs, err := t.index()
	return t, refs, err
}

func (c *comparison) pair(old map[string]int) error {
	c.inBefore = slices.Repeat([]int{none}, len(c.after.nodes))
	c.inAfter = slices.Repeat([]int{none}, len(c.before.nodes))
	for i, node := range c.after.nodes {
		if j, found := old[c.after.ref(i)]; found {
			if node.GetPruned() != c.before.nodes[j].GetPruned() {
				return fmt.Errorf("%s is pruned in only one of the snapshots", snapshot.Quote(c.after.ref(i)))
			}
			c.inBefore[i], c.inAfter[j] = j, i
		}
	}
	return nil
}

// children reports what happened inside a node of the new tree, whose old index is oldParent.
func (c *comparison) children(parent, oldParent int) {
	var old, oldEnd int
	if parent == none || oldParent != none {
		old, oldEnd = c.before.inside(oldParent)
		c.markStayers(parent, oldParent)
	}
	// Removals come out where they stood: before whatever was put in the same gap.
	removeUpToStayer := func(previous int) {
		for ; old < oldEnd && !c.stays[old]; previous, old = old, c.before.end[old] {
			c.remove(old, previous, parent)
		}
	}
	removeUpToStayer(none)
	previous := none
	for i, end := c.after.inside(parent); i < end; previous, i = i, c.after.end[i] {
		j := c.inBefore[i]
		c.report(i, j, previous)
		if c.after.end[i] > i+1 || j != none && c.before.end[j] > j+1 {
			c.children(i, j)
		}
		if j != none && c.stays[j] {
			old = c.before.end[j]
			removeUpToStayer(j)
		}
	}
}

// markStayers picks the most children that kept their order, so that the fewest count as moved.
func (c *comparison) markStayers(parent, oldParent int) {
	var kept []int
	for i, end := c.after.inside(parent); i < end; i = c.after.end[i] {
		if j := c.inBefore[i]; j != none && c.before.parent[j] == oldParent {
			kept = append(kept, j)
		}
	}
	for _, j := range longestIncreasing(kept) {
		c.stays[j] = true
	}
}

func (c *comparison) report(i, j, previous int) {
	element := c.after.nodes[i].GetElement()
	parent := c.after.parent[i]
	if j == none {
		c.add(pb.ChangeType_CHANGE_TYPE_ADDED, element, parent).After = c.neighbour(previous)
		c.described[i] = true
		return
	}
	before := c.before.nodes[j].GetElement()
	changed := changedFields(before, element)
	if c.stays[j] && changed == nil {
		return
	}
	change := c.add(pb.ChangeType_CHANGE_TYPE_MODIFIED, element, parent)
	change.Summary = c.after.summary(i)
	if changed != nil {
		change.Before, change.Changed = before, changed
	}
	if !c.stays[j] {
		change.Type, change.After = pb.ChangeType_CHANGE_TYPE_MOVED, c.neighbour(previous)
		change.Rewrapped = c.rewrapped(i, j)
	}
}

// neighbour returns the ref of the sibling before a change, and makes sure that the frame describes it.
func (c *comparison) neighbour(i int) string {
	if i != none && c.inBefore[i] != none && c.stays[c.inBefore[i]] {
		c.frame.Neighbours = append(c.frame.Neighbours, c.describe(i))
	}
	return c.after.ref(i)
}

func (c *comparison) describe(i int) *pb.Ancestor {
	return &pb.Ancestor{Element: c.after.nodes[i].GetElement(), Parent: c.after.ref(c.after.parent[i]), Summary: c.after.summary(i)}
}

// remove reports an old subtree, less the parts that live on elsewhere. It stood under place in the new tree.
func (c *comparison) remove(root, previous, place int) {
	for j := root; j < c.before.end[root]; j++ {
		if c.inAfter[j] != none {
			j = c.before.end[j] - 1
			continue
		}
		change := c.add(pb.ChangeType_CHANGE_TYPE_REMOVED, c.before.nodes[j].GetElement(), place)
		change.Parent = c.before.ref(c.before.parent[j])
		if j == root {
			change.After = c.before.ref(previous)
		}
	}
}

// add appends a change under a node of the new tree, and makes sure that the frame describes the ancestors.
func (c *comparison) add(kind pb.ChangeType, element *pb.Element, parent int) *pb.Change {
	for i := parent; i != none && !c.described[i]; i = c.after.parent[i] {
		c.described[i] = true
		c.frame.Ancestors = append(c.frame.Ancestors, c.describe(i))
	}
	if len(c.spare) == 0 {
		c.spare = make([]pb.Change, min(2+len(c.frame.Changes), 1024))
	}
	change := &c.spare[0]
	c.spare = c.spare[1:]
	change.Type, change.Element, change.Parent = kind, element, c.after.ref(parent)
	c.frame.Changes = append(c.frame.Changes, change)
	return change
}

// longestIncreasing returns a longest increasing subsequence of distinct values.
func longestIncreasing(values []int) []int {
	if slices.IsSorted(values) {
		return values
	}
	var tails []int // tails[n] indexes the least value that ends a subsequence of length n+1
	previous := make([]int, len(values))
	for i, value := range values {
		n := sort.Search(len(tails), func(n int) bool { return values[tails[n]] > value })
		if n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	longest := make([]int, len(tails))
	for n, i := len(tails)-1, tails[len(tails)-1]; n >= 0; n, i = n-1, previous[i] {
		longest[n] = values[i]
	}
	return longest
}

// changedFields names what differs between two versions of an element, or returns nil.
func changedFields(before, after *pb.Element) []string {
	var changed []string
	note := func(name string, differs bool) {
		if differs {
			changed = append(changed, name)
		}
	}
	note("role", before.GetRole() != after.GetRole())
	note("name", before.GetName() != after.GetName())
	note("text", before.GetText() != after.GetText())
	note("value", before.GetValue() != after.GetValue())
	note("tag", before.GetTag() != after.GetTag())
	note("actionable", before.GetActionable() != after.GetActionable())
	for _, state := range snapshot.Differences(before.GetStates(), after.GetStates()) {
		changed = append(changed, state.Name)
	}
	own := changed
	for _, attribute := range snapshot.Differences(before.GetAttributes(), after.GetAttributes()) {
		note(attribute.Name, !slices.Contains(own, attribute.Name))
	}
	return changed
}
