// Package budget fits a reply into a number of tokens: it estimates what text costs, decides what the first page
// shows, and puts everything else on later pages.
package budget

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
)

// Page is one page of a reply.
type Page struct {
	Text string
	// Rest counts what is on later pages.
	Rest Rest
	// Shown are the rows whose element the page shows to its end.
	Shown []*Row
}

// Rest counts what a page and those before it have not shown.
type Rest struct {
	// Lines counts a line that is shown only in part too.
	Lines int
	// Of counts the lines by their kind.
	Of            [kinds]int
	ConsoleErrors int
	// CutChars is what remains of the lines that are shown in part.
	CutChars int
}

// Layout is a whole reply.
type Layout struct {
	Rows []Row
}

// Add appends a row and returns what its children put in their Parent.
func (l *Layout) Add(row Row) int {
	l.Rows = append(l.Rows, row)
	return len(l.Rows)
}

// Page returns the page of a given number, from 1, within so many tokens, or without limit for 0.
// Room is kept for a closing line of reserve tokens. If there is no such page, it returns how many there are.
func (l *Layout) Page(number, tokens, reserve int) (page Page, pages int) {
	p := &picker{rows: l.Rows, state: make([]state, len(l.Rows))}
	limit := Cost(tokens) * token
	if tokens != 0 {
		p.capacity = Cost(max(tokens-reserve, minTokens)) * token
	}
	if slices.ContainsFunc(l.Rows, func(row Row) bool { return row.Rank == Deferred }) {
		limit = p.capacity
	}
	if tokens == 0 || p.fitsBytes(int(limit/token)) {
		limit = unlimited
	}
	if fits := p.takeAll(limit); tokens != 0 && (!fits || number > 1) {
		p.rows = splitLong(l.Rows, p.capacity)
		p.state, p.picked, p.used = make([]state, len(p.rows)), nil, 0
		if fits {
			p.takeAll(unlimited)
		} else {
			p.pickFirst()
		}
	}
	for pages = 1; pages < number; pages++ {
		if !p.pickNext() {
			return Page{}, pages
		}
	}
	return Page{Text: p.write(), Rest: p.rest(), Shown: p.shown()}, 0
}

const (
	unlimited = Cost(1) << 60
	// minTokens is what a page holds at least, so that paging gets on under any budget.
	minTokens = 20
)

type state uint8

const (
	waiting  state = iota
	onPage         // shown on the current page
	repeated       // shown earlier, and on the current page again as an ancestor
	shown          // shown on an earlier page
)

// picker chooses the rows of a page.
type picker struct {
	rows     []Row
	state    []state
	picked   []int
	capacity Cost
	used     Cost
	passed   int // how many rows from the top are no longer waiting
	buf      []byte
}

// fitsBytes spares small replies the estimate: no token is shorter than a byte.
func (p *picker) fitsBytes(tokens int) bool {
	size := 0
	for i := 0; i < len(p.rows) && size <= tokens; i++ {
		if p.rows[i].Rank != Deferred {
			size += p.rows[i].maxBytes()
		}
	}
	return size <= tokens
}

func (p *picker) takeAll(limit Cost) bool {
	p.picked = make([]int, 0, min(len(p.rows), 512))
	for i := range p.rows {
		if p.rows[i].Rank != Deferred && !p.rows[i].Scaffold && !p.take(i, limit) {
			return false
		}
	}
	return true
}

func (p *picker) pickFirst() {
	p.takeRank(Always, 1)
	// A flood of one rank leaves room for the next.
	p.takeRank(Urgent, 0.5)
	p.takeRank(Small, 0.8)
	p.takeRank(Urgent, 1)
	if small := p.takeRank(Small, 1); p.takeRank(Bulk, 1) && small {
		p.takeRank(Background, 1)
	}
	if len(p.picked) == 0 {
		p.pickNext()
	}
}

// takeRank takes the rows of a rank until they would fill more than a share of the page, and reports whether all fit.
func (p *picker) takeRank(rank Rank, share float64) bool {
	for i := range p.rows {
		if p.rows[i].Rank == rank && !p.rows[i].Scaffold && !p.take(i, Cost(float64(p.capacity)*share)) {
			return false
		}
	}
	return true
}

// take puts a row and its ancestors on the page, unless that would pass the limit.
func (p *picker) take(i int, limit Cost) bool {
	if p.state[i] != waiting {
		return true
	}
	mark, cost := len(p.picked), Cost(0)
	for at := i; at >= 0 && (p.state[at] == waiting || p.state[at] == shown); at = p.rows[at].Parent - 1 {
		p.picked = append(p.picked, at)
		if limit != unlimited {
			cost += p.cost(at)
		}
		if p.used+cost > limit {
			p.picked = p.picked[:mark]
			return false
		}
	}
	for _, at := range p.picked[mark:] {
		if p.state[at] == waiting {
			p.state[at] = onPage
		} else {
			p.state[at] = repeated
		}
	}
	p.used += cost
	return true
}

func (p *picker) cost(i int) Cost {
	row := &p.rows[i]
	if row.minBytes() > maxBytesPerToken*int(max(p.capacity/token, 1<<16)) {
		return unlimited / 2
	}
	p.buf = append(row.append(p.buf[:0], p.state[i] == shown), '\n')
	cost := estimate(p.buf)
	if row.Fenced && (i == 0 || !p.rows[i-1].Fenced || p.state[i-1] != onPage) {
		cost += fenceCost
	}
	return cost
}

// pickNext fills a new page with the waiting rows in their order, and reports whether there were any.
func (p *picker) pickNext() bool {
	for _, i := range p.picked {
		p.state[i] = shown
	}
	p.picked, p.used = p.picked[:0], 0
	for ; p.passed < len(p.rows); p.passed++ {
		i := p.passed
		if p.rows[i].Scaffold || p.rows[i].Kind == Note || p.take(i, cmp.Or(p.capacity, unlimited)) {
			continue
		}
		if len(p.picked) > 0 {
			break
		}
		// Its ancestors alone would fill the page.
		p.used += p.cost(i)
		p.state[i], p.picked = onPage, append(p.picked, i)
	}
	return len(p.picked) > 0
}

func (p *picker) rest() (rest Rest) {
	begun := false
	for i := range p.rows {
		row := &p.rows[i]
		if begun = begun && row.continues || p.state[i] != waiting; begun && p.state[i] == waiting {
			rest.CutChars += utf8.RuneCountInString(row.Text)
		}
		if p.state[i] != waiting || row.Scaffold || row.Kind == Note || row.continues && p.state[i-1] == waiting {
			continue
		}
		rest.Lines++
		rest.Of[row.Kind]++
		if !row.continues {
			rest.ConsoleErrors += row.ConsoleErrors
		}
	}
	return rest
}

func (p *picker) shown() (rows []*Row) {
	for _, i := range p.picked {
		isCut := i+1 < len(p.rows) && p.rows[i+1].continues
		if row := &p.rows[i]; row.Parts != 0 && !row.Scaffold && p.state[i] == onPage && !isCut {
			rows = append(rows, row)
		}
	}
	return rows
}

func (p *picker) write() string {
	slices.Sort(p.picked)
	var out []byte
	for rows := p.picked; len(rows) > 0; {
		n := 1
		fenced := p.rows[rows[0]].Fenced
		for n < len(rows) && p.rows[rows[n]].Fenced == fenced {
			n++
		}
		if fenced {
			out = appendFenced(out, p.appendRows(nil, rows[:n]))
		} else {
			out = p.appendRows(out, rows[:n])
		}
		rows = rows[n:]
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (p *picker) appendRows(out []byte, rows []int) []byte {
	for n, i := range rows {
		row := &p.rows[i]
		if row.continues && (n == 0 || rows[n-1] != i-1) {
			out = append(out, snapshot.Ellipsis...)
		}
		out = row.append(out, p.state[i] == repeated)
		cut := i+1 < len(p.rows) && p.rows[i+1].continues
		switch {
		case cut && n+1 < len(rows) && rows[n+1] == i+1:
		case cut:
			out = append(out, snapshot.Ellipsis+"\n"...)
		default:
			out = append(out, '\n')
		}
	}
	return out
}
