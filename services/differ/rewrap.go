package differ

import "slices"

// When text appears beside a button, both become one run of prose, and the snapshot puts the button under the
// text's line. The button then has another parent, though on the page it has not moved.

// isWrapper reports whether a node is no more than the prose around its children. One that both snapshots have
// is a place of its own, unless it is bare text, which is cut into runs anew as its neighbours come and go.
func isWrapper(t *tree, i int, counterparts []int) bool {
	switch t.role(i) {
	case "text":
		return true
	case "paragraph", "listitem":
		return counterparts[i] == none
	}
	return false
}

// holder returns a node's nearest ancestor that is not a wrapper.
func holder(t *tree, i int, counterparts []int) int {
	i = t.parent[i]
	for i != none && isWrapper(t, i, counterparts) {
		i = t.parent[i]
	}
	return i
}

// rewrapped reports whether a node with another parent keeps its holder, and its order in it.
func (c *comparison) rewrapped(i, j int) bool {
	parent, oldParent := c.after.parent[i], c.before.parent[j]
	own, old := holder(c.after, i, c.inBefore), holder(c.before, j, c.inAfter)
	if own == parent && old == oldParent || (own == none) != (old == none) || own != none && c.inBefore[own] != old {
		return false
	}
	if c.held == nil {
		c.held = map[int][]int{}
	}
	if c.held[own] == nil {
		c.held[own] = longestIncreasing(c.heldBy(own, old))
	}
	_, kept := slices.BinarySearch(c.held[own], j)
	return kept
}

// heldBy lists the old indexes of the nodes that have the given holder in both snapshots, in their new order.
func (c *comparison) heldBy(own, old int) (kept []int) {
	for i, end := c.after.inside(own); i < end; {
		if isWrapper(c.after, i, c.inBefore) {
			i++
			continue
		}
		if j := c.inBefore[i]; j != none && holder(c.before, j, c.inAfter) == old {
			kept = append(kept, j)
		}
		i = c.after.end[i]
	}
	return kept
}
