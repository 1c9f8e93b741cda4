package flow

import "slices"

// changes are how two pages differ to a person. They follow from content alone, so they are the same whether the
// page changed its nodes, replaced them, or loaded again.
type changes struct {
	before, after *page
	// partner leads from an item to the same one on the other page.
	partner map[*item]*item
	// came has the new items and those that changed, in page order.
	came []*item
	// gone has the items without a partner, and goneTop the topmost of those.
	gone, goneTop []*item
	// moved has the siblings among which the order changed, in their new order.
	moved []*item
}

func compare(before, after *page) *changes {
	c := &changes{before: before, after: after, partner: make(map[*item]*item, 2*len(after.items))}
	c.join(before.root, after.root)
	c.joinStrays()
	for _, it := range after.items {
		if older := c.partner[it]; older == nil || older.steady != it.steady {
			c.came = append(c.came, it)
		}
	}
	for _, it := range before.items {
		if c.partner[it] != nil {
			continue
		}
		if c.gone = append(c.gone, it); c.partner[it.parent] != nil {
			c.goneTop = append(c.goneTop, it)
		}
	}
	slices.SortFunc(c.moved, func(a, b *item) int { return a.index - b.index })
	return c
}

// inOrder returns the moved items, or both ends of a long stretch: one item may have gone from the one to the other.
func (c *changes) inOrder() []*item { return bothEnds(c.moved) }

func bothEnds[T any](items []T) []T {
	const atEachEnd = 6
	if len(items) <= 2*atEachEnd {
		return items
	}
	return slices.Concat(items[:atEachEnd], items[len(items)-atEachEnd:])
}

// left reports whether the second page is another one, so that what the first showed is of no interest.
func (c *changes) left() bool { return c.before.site != c.after.site || c.before.path != c.after.path }

// join makes two items partners, and then their children: first those that are equal, then those that changed.
func (c *changes) join(older, newer *item) {
	c.partner[older], c.partner[newer] = newer, older
	if len(older.children) == 0 || len(newer.children) == 0 {
		return
	}
	c.pair(older.children, newer.children, func(it *item) form { return it.steady })
	c.noteOrder(older.children, newer.children)
	c.pair(older.children, newer.children, (*item).outline)
}

// pair joins, in order, the items that are still single and have the same key.
func (c *changes) pair(older, newer []*item, key func(*item) form) {
	single := map[form][]*item{}
	for _, it := range older {
		if c.partner[it] == nil {
			single[key(it)] = append(single[key(it)], it)
		}
	}
	for _, it := range newer {
		if c.partner[it] != nil || len(single) == 0 {
			continue
		}
		if same := single[key(it)]; len(same) > 0 {
			single[key(it)] = same[1:]
			c.join(same[0], it)
		}
	}
}

// joinStrays finds the items whose container came, went or was reworded. One that left a container that is still
// there, for another that was there already, has gone from the one and come to the other.
func (c *changes) joinStrays() {
	single := map[form][]*item{}
	for _, it := range c.before.items {
		if c.partner[it] == nil {
			single[it.steady] = append(single[it.steady], it)
		}
	}
	for _, it := range c.after.items {
		if c.partner[it] != nil {
			continue
		}
		same := single[it.steady]
		for len(same) > 0 && c.partner[same[0]] != nil {
			same = same[1:]
		}
		if single[it.steady] = same; len(same) > 0 && (c.partner[it.parent] == nil || c.partner[same[0].parent] == nil) {
			c.join(same[0], it)
		}
	}
}

// noteOrder looks only at siblings that have no twin, since twins cannot be told apart.
func (c *changes) noteOrder(older, newer []*item) {
	count := make(map[form]int, len(newer))
	for _, it := range slices.Concat(older, newer) {
		count[it.steady]++
	}
	kept := slices.DeleteFunc(slices.Clone(newer), func(it *item) bool { return c.partner[it] == nil || count[it.steady] != 2 || it.live })
	byOldPlace := func(a, b *item) int { return c.partner[a].index - c.partner[b].index }
	if slices.IsSortedFunc(kept, byOldPlace) {
		return
	}
	formerly := slices.SortedFunc(slices.Values(kept), byOldPlace)
	first, end := 0, len(kept)
	for kept[first] == formerly[first] {
		first++
	}
	for kept[end-1] == formerly[end-1] {
		end--
	}
	c.moved = append(c.moved, kept[first:end]...)
}
