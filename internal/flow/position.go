package flow

import "slices"

// Position is where a new row or list item stands among those that were there before. It names no neighbour, since
// another run may have other ones.
type Position string

const (
	atFirst  Position = "first"
	inMiddle Position = "middle"
	atLast   Position = "last"
)

var positions = []Position{atFirst, inMiddle, atLast}

// rowOf returns the node of the row, list item or the like that an item is or is in, or -1.
func (p *page) rowOf(it *item) int {
	at := it.node
	for at >= 0 && !slices.Contains(orderedRoles, p.nodes[at].GetRole()) {
		at = p.nodes[at].parent
	}
	return at
}

// itemsIn returns those of a node and its descendants.
func (p *page) itemsIn(at int) []*item {
	from := func(node int) int {
		index, _ := slices.BinarySearchFunc(p.items, node, func(it *item, node int) int { return it.node - node })
		return index
	}
	return p.items[from(at):from(p.nodes[at].end)]
}

// peers returns the rows of a row's list, itself too.
func (p *page) peers(row int) (peers []int) {
	at, end := 0, len(p.nodes)
	if list := p.nodes[row].parent; list >= 0 {
		at, end = list+1, p.nodes[list].end
	}
	for ; at < end; at = p.nodes[at].end {
		if p.nodes[at].GetRole() == p.nodes[row].GetRole() {
			peers = append(peers, at)
		}
	}
	return peers
}

// isOldRow goes by a row's first line, since its buttons are like any other row's.
func (c *changes) isOldRow(row int) bool {
	items := c.after.itemsIn(row)
	return len(items) > 0 && c.partner[items[0]] != nil
}

// mayBeHeading is true of a row with nothing before it in its table.
func (p *page) mayBeHeading(row int) bool {
	list := p.nodes[row].parent
	return p.nodes[row].GetRole() == "row" && row == list+1
}

// positionOf is empty where the old rows are too few to tell.
func (c *changes) positionOf(it *item) Position {
	row := c.after.rowOf(it)
	if row < 0 || it.index < 0 {
		return ""
	}
	old := slices.DeleteFunc(c.after.peers(row), func(peer int) bool { return peer == row || !c.isOldRow(peer) })
	switch {
	case len(old) == 0, len(old) == 1 && c.after.mayBeHeading(old[0]):
		return ""
	case row < old[0]:
		return atFirst
	case row > old[len(old)-1]:
		return atLast
	}
	return inMiddle
}

// position marks the first new row of each list. Any others are held to their order.
func (e *effect) position(shown []finding) {
	marked := map[int]bool{}
	for i, f := range shown {
		row := e.after.rowOf(f.item)
		if f.Mark != Comes || f.item.live || f.item.index < 0 || row < 0 || marked[e.after.nodes[row].parent] || e.after.itemsIn(row)[0] != f.item {
			continue
		}
		marked[e.after.nodes[row].parent] = true
		isTwin := func(it *item) bool { return it != f.item && it.steady == f.item.steady }
		if !slices.ContainsFunc(f.item.parent.children, isTwin) {
			shown[i].Position = e.positionOf(f.item)
		}
	}
}

// checkPositions takes any line that fits, since a new row cannot be told from a twin. Other markup has other rows.
func (r *Round) checkPositions() {
	for i, e := range r.step.Expected {
		if e.Position == "" || r.matched[i] == nil || r.matched[i].index < 0 || r.allows(Stands) {
			continue
		}
		fits := e.fitting(r.after)
		if !slices.ContainsFunc(r.after.items, func(it *item) bool {
			return fits(it) && (it.Role != e.Role || slices.Contains([]Position{"", e.Position}, r.positionOf(it)))
		}) {
			r.misplaced = append(r.misplaced, i)
		}
	}
}

// survivors returns what is left of the lists from which rows went. Past the rows that a test names, any may go.
func (e *effect) survivors(gone []finding) (left []*item) {
	seen := map[int]bool{}
	for _, f := range gone {
		row := e.before.rowOf(f.item)
		if row < 0 || seen[e.before.nodes[row].parent] {
			continue
		}
		seen[e.before.nodes[row].parent] = true
		var stay []*item
		for _, peer := range e.before.peers(row) {
			if items := e.before.itemsIn(peer); len(items) > 0 && e.partner[items[0]] != nil && !items[0].live {
				stay = append(stay, e.partner[items[0]])
			}
		}
		left = append(left, bothEnds(stay)...)
	}
	return left
}
