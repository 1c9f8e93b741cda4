package axtree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	cellSeparator = " | "
	// maxCellLines is the most lines that a cell may hold for its row to be written as one.
	maxCellLines = 24
	onlyInView   = "only what is in view is rendered"
)

// fillRow writes a row as its cells' text, with its controls beneath. A row of column headers gives way to them.
func (d *draft) fillRow(showCells bool) {
	cells := inIndexOrder(flatten(d.children, nil))
	d.children = cells
	if showCells || len(cells) == 0 {
		return
	}
	if slices.ContainsFunc(cells, func(cell *draft) bool { return cell.holdsRow || cell.size > maxCellLines }) {
		d.children = layoutCells(cells)
		return
	}
	var children []*draft
	texts := make([]string, 0, len(cells))
	own, heads, worded, plainCells := false, false, 0, clickableAlike(cells)
	d.states.value("cells", either(plainCells, "clickable", ""))
	for _, cell := range cells {
		g := digestCell(cell)
		if plainCells {
			g.children, g.own = nil, true
		}
		worded += either(g.text != "", 1, 0)
		children, own, heads = append(children, g.children...), own || g.own, heads || cell.role == "columnheader"
		if g.text != "" || has(cell.role, cellular) {
			texts = append(texts, g.text)
		}
	}
	d.children = labelFields(children, texts)
	if own || worded > 1 && !heads {
		d.text = joinCells(texts)
	}
	d.folded = heads && !own && !d.actionable && len(d.states) == 0 && d.name == ""
}

// clickableAlike reports whether the cells of a table's row all listen for clicks and have nothing else to show.
func clickableAlike(cells []*draft) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(cell *draft) bool {
		return cell.role != "cell" || !cell.actionable || len(cell.states) > 1 && cell.name != "" || len(cell.children) > 0 || cell.source.Is(dom.Pointer)
	})
}

// labelFields tells a row's nameless fields by the row's first words.
func labelFields(lines []*draft, texts []string) []*draft {
	nameless := 0
	for _, line := range lines {
		nameless += either(line.lacksLabel(field|toggle), 1, 0)
	}
	for i := 0; nameless > 0 && i < len(lines); i++ {
		lines[i] = lines[i].toldBy(firstOf(texts...), field|toggle, nameless > 1)
	}
	return lines
}

func digestCell(cell *draft) digest {
	g := digest{unseen: cell.unseen}
	if !has(cell.role, cellular) || cell.kept {
		g.add([]*draft{cell}, "")
		return g
	}
	g.text = joinWords(cell.name, " ", cell.text)
	g.own = g.text != ""
	g.add(cell.children, cell.text)
	if g.text == "" && len(cell.states) == 1 && cell.states[0] == (dom.Attr{Name: "checked"}) {
		g.text, g.own = "✓", true
	} else if slices.ContainsFunc(cell.states, notable) {
		g.children = []*draft{cell}
	}
	return g
}

// notable reports whether a state earns a cell a line of its own.
func notable(state dom.Attr) bool { return state.Name != "disabled" }

func joinCells(texts []string) string {
	for len(texts) > 0 && texts[len(texts)-1] == "" {
		texts = texts[:len(texts)-1]
	}
	var row strings.Builder
	for i, text := range texts {
		if i > 0 {
			row.WriteString(either(row.Len() > 0, " |", "|"))
		}
		row.WriteString(either(text != "" && row.Len() > 0, " ", ""))
		row.WriteString(text)
	}
	return row.String()
}

// layoutCells leaves out the empty cells of a row that lays out a page.
func layoutCells(cells []*draft) []*draft {
	return slices.DeleteFunc(slices.Clone(cells), func(cell *draft) bool {
		return has(cell.role, cellular) && !cell.kept && cell.size == 1 && cell.name+cell.text == ""
	})
}

// inIndexOrder sorts the lines that have an index among themselves. Virtual lists append in any order.
func inIndexOrder(lines []*draft) []*draft {
	last, sorted := 0, true
	for _, line := range lines {
		if line.index > 0 {
			sorted, last = sorted && line.index >= last, line.index
		}
	}
	if sorted {
		return lines
	}
	indexed := slices.DeleteFunc(slices.Clone(lines), func(d *draft) bool { return d.index <= 0 })
	slices.SortStableFunc(indexed, func(a, b *draft) int { return cmp.Compare(a.index, b.index) })
	lines = slices.Clone(lines)
	for i, line := range lines {
		if line.index > 0 {
			lines[i], indexed = indexed[0], indexed[1:]
		}
	}
	return lines
}

func (d *draft) arrangeRows() {
	d.scrolls = slices.ContainsFunc(d.children, func(line *draft) bool { return line.folded && line.scrolls })
	lines := inIndexOrder(flatten(d.children, func(line *draft) bool { return line.role == "row" }))
	d.children = make([]*draft, 0, len(lines))
	rows := 0
	for _, line := range lines {
		last := len(d.children) - 1
		if line.role == "row" && line.index > 0 && last >= 0 && d.children[last].role == "row" && d.children[last].index == line.index {
			d.children[last] = joinRows(d.children[last], line)
			continue
		}
		d.children = append(d.children, line)
		rows += either(line.role == "row", 1, 0)
	}
	if total := number(d.source, "aria-rowcount"); total != 0 {
		d.states.partial(rows, total, "rows")
	} else if hasPartialRows(d.source, iconReach) {
		d.states.value("partial", onlyInView)
	}
}

func hasPartialRows(n *dom.Node, reach int) bool {
	return reach > 0 && len(n.Children) <= maxPhrases && slices.ContainsFunc(n.Children, func(child *dom.Node) bool {
		return child.Is(dom.Partial) || hasPartialRows(child, reach-1)
	})
}

// joinRows puts together the halves of a row that a grid has split for its pinned columns.
func joinRows(left, right *draft) *draft {
	row := *left
	row.text = joinWords(left.text, cellSeparator, right.text)
	row.children = slices.Concat(left.children, right.children)
	row.folded = left.folded && right.folded
	return row.seal()
}

func (d *draft) arrangeItems() {
	first := d
	for len(first.children) > 0 && (first == d || first.folded) {
		first = first.children[0]
	}
	if first == d || !first.source.Has("aria-setsize") {
		return
	}
	lines := flatten(d.children, nil)
	level, rendered := first.source.Attr("aria-level"), 0
	for _, line := range lines {
		rendered += either(line.role == first.role && line.source.Attr("aria-level") == level, 1, 0)
	}
	// Places start again in each group, so only a single set can be put in order.
	if d.role != "tree" && distinctPlaces(lines) {
		d.children = inIndexOrder(lines)
	}
	d.states.partial(rendered, number(first.source, "aria-setsize"), "items")
}

func distinctPlaces(lines []*draft) bool {
	seen := make(map[int]bool, len(lines))
	for _, line := range lines {
		if line.index > 0 && seen[line.index] {
			return false
		}
		seen[line.index] = true
	}
	return true
}

func (s *states) partial(rendered, total int, noun string) {
	switch {
	case total < 0:
		s.value("partial", fmt.Sprintf("%d of an unknown number of %s rendered", rendered, noun))
	case rendered < total:
		s.value("partial", fmt.Sprintf("%d of %d %s rendered", rendered, total, noun))
	}
}
