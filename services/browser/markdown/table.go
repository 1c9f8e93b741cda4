package markdown

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// maxColumns bounds the empty cells that spans add to a row.
const maxColumns = 64

// row is the cells of one row. A grid with pinned columns splits a row over several elements with one index.
type row struct {
	index int
	cells []*dom.Node
}

// survey is what a table consists of.
type survey struct {
	rows  []row
	other []*dom.Node // a caption, a toolbar, a message that there are no rows
}

// table writes a table, a grid or a single row, and reports false for one that only lays out the page.
func (r *renderer) table(n *dom.Node) bool {
	var found survey
	if axtree.OwnRole(n) == "row" {
		r.gatherRows(n, &found)
	} else {
		r.eachElement(n, func(child *dom.Node) { r.gatherRows(child, &found) })
	}
	laysOut := func(w row) bool { return slices.ContainsFunc(w.cells, r.holdsStructure) }
	if len(found.rows) == 0 || slices.ContainsFunc(found.rows, laysOut) {
		return false
	}
	r.endBlock()
	for _, other := range found.other {
		r.element(other)
	}
	r.endBlock()
	if grid := r.cellTexts(inOrder(found.rows)); len(grid) > 0 {
		r.lines(drawTable(grid))
	}
	return true
}

func (r *renderer) eachElement(n *dom.Node, visit func(*dom.Node)) {
	r.eachShown(n, func(string, *dom.Node) {}, visit)
}

func (r *renderer) gatherRows(n *dom.Node, found *survey) {
	if axtree.OwnRole(n) == "row" {
		found.rows = append(found.rows, row{index: number(n, "aria-rowindex"), cells: r.appendCells(nil, n)})
		return
	}
	rows, other := len(found.rows), len(found.other)
	r.eachElement(n, func(child *dom.Node) { r.gatherRows(child, found) })
	if len(found.rows) == rows {
		found.other = append(found.other[:other], n)
	}
}

// appendCells adds the cells within n. Content that is in no cell counts as one.
func (r *renderer) appendCells(cells []*dom.Node, n *dom.Node) []*dom.Node {
	start, loose := len(cells), false
	r.eachShown(n, func(text string, _ *dom.Node) { loose = loose || strings.TrimSpace(text) != "" }, func(child *dom.Node) {
		switch axtree.OwnRole(child) {
		case "cell", "gridcell", "columnheader", "rowheader":
			cells = append(cells, child)
		default:
			cells = r.appendCells(cells, child)
		}
	})
	if loose {
		return append(cells[:start], n)
	}
	return cells
}

// holdsStructure reports whether there is something in n that a cell of a Markdown table cannot hold.
func (r *renderer) holdsStructure(n *dom.Node) (found bool) {
	r.eachElement(n, func(child *dom.Node) {
		role := axtree.OwnRole(child)
		found = found || role == "table" || role == "grid" || role == "heading" || role == "iframe" || r.holdsStructure(child)
	})
	return found
}

// inOrder follows the indexes of rows and cells, where the page gives them all.
func inOrder(rows []row) []row {
	if slices.ContainsFunc(rows, func(w row) bool { return w.index == 0 }) {
		return rows
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.index, b.index) })
	joined := rows[:1]
	for _, w := range rows[1:] {
		if last := &joined[len(joined)-1]; last.index == w.index {
			last.cells = append(last.cells, w.cells...)
		} else {
			joined = append(joined, w)
		}
	}
	column := func(cell *dom.Node) int { return number(cell, "aria-colindex") }
	for _, w := range joined {
		if !slices.ContainsFunc(w.cells, func(cell *dom.Node) bool { return column(cell) == 0 }) {
			slices.SortStableFunc(w.cells, func(a, b *dom.Node) int { return cmp.Compare(column(a), column(b)) })
		}
	}
	return joined
}

// cellTexts returns the rows' text, with an empty cell wherever another spans, so that columns line up.
func (r *renderer) cellTexts(rows []row) (grid [][]string) {
	var coveredUntil [maxColumns]int // by column, the first row that a cell above no longer spans
	for y, w := range rows {
		var texts []string
		for _, cell := range w.cells {
			for len(texts) < maxColumns && coveredUntil[len(texts)] > y {
				texts = append(texts, "")
			}
			r.onOneLine(func() { r.content(cell) })
			x := len(texts)
			texts = append(texts, strings.ReplaceAll(r.take(), "|", `\|`))
			for span := number(cell, "colspan"); len(texts) < min(x+span, maxColumns); {
				texts = append(texts, "")
			}
			for ; x < min(len(texts), maxColumns); x++ {
				coveredUntil[x] = y + number(cell, "rowspan")
			}
		}
		if slices.ContainsFunc(texts, func(text string) bool { return text != "" }) {
			grid = append(grid, texts)
		}
	}
	return grid
}

func drawTable(grid [][]string) string {
	columns := 0
	for _, texts := range grid {
		columns = max(columns, len(texts))
	}
	lines := []string{drawRow(append(grid[0], make([]string, columns-len(grid[0]))...)), strings.Repeat("|---", columns) + "|"}
	for _, texts := range grid[1:] {
		lines = append(lines, drawRow(texts))
	}
	return strings.Join(lines, "\n")
}

func drawRow(texts []string) string { return "| " + strings.Join(texts, " | ") + " |" }

func number(n *dom.Node, attribute string) int {
	value, err := strconv.ParseInt(n.Attr(attribute), 10, 32)
	return either(err == nil && value > 0, int(value), 0)
}
