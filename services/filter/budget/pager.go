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
	// Overview is set where the first page was chosen by a Layout's Overview.
	Overview bool
}

// Rest counts what a page and those before it have not shown.
type Rest struct {
	// Lines counts a line that is shown only in part too.
	Lines int
	// Deferred is how many of the lines were held back whatever the budget.
	Deferred      int
	ConsoleErrors int
	// CutChars is what remains of the lines that are shown in part.
	CutChars int
}

// Layout is a whole reply.
type Layout struct {
	Rows []Row
	// Overview, if set, chooses the bulk of an over-budget first page, in place of taking it from the top.
	Overview func(*Picker)
}

// Add appends a row and returns what its children put in their Parent.
func (l *Layout) Add(row Row) int {
	l.Rows = append(l.Rows, row)
	return len(l.Rows)
}

// Page returns the page of a given number, from 1, within so many tokens, or without limit for 0.
// Room is kept for a closing line of reserve tokens. If there is no such page, it returns how many there are.
func (l *Layout) Page(number, tokens, reserve int) (page Page, pages int) {
	p := &Picker{Rows: l.Rows, state: make([]state, len(l.Rows))}
	switch {
	case tokens == 0 || p.fitsBytes(tokens):
		p.takeAll(unlimited)
	case !p.takeAll(Cost(tokens) * token):
		p.capacity = Cost(max(tokens-reserve, minTokens)) * token
		p.Rows = splitLong(l.Rows, p.capacity)
		p.state, p.picked, p.used = make([]state, len(p.Rows)), nil, 0
		p.pickFirst(l.Overview)
		page.Overview = l.Overview != nil && number == 1
	}
	if p.capacity == 0 && tokens != 0 {
		p.capacity = Cost(max(tokens-reserve, minTokens)) * token
	}
	for pages = 1; pages < number; pages++ {
		if !p.pickNext() {
			return Page{}, pages
		}
	}
	page.Text, page.Rest = p.write(), p.rest()
	return page, 0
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

// Picker chooses the rows of a page.
type Picker struct {
	Rows []Row

	state    []state
	picked   []int
	capacity Cost
	used     Cost
	resume   int // the row from which later pages go on, to the end and then from the top
	passed   int // how many rows from there are no longer waiting
	gap      int // the row before which the content breaks off, or 0
	buf      []byte
}

// fitsBytes spares small replies the estimate: no token is shorter than a byte.
func (p *Picker) fitsBytes(tokens int) bool {
	size := 0
	for i := 0; i < len(p.Rows) && size <= tokens; i++ {
		size += p.Rows[i].maxBytes()
	}
	return size <= tokens
}

func (p *Picker) takeAll(limit Cost) bool {
	p.picked = make([]int, 0, min(len(p.Rows), 512))
	for i := range p.Rows {
		if p.Rows[i].Rank != Deferred && !p.Rows[i].Scaffold && !p.take(i, limit) {
			return false
		}
	}
	return true
}

func (p *Picker) pickFirst(overview func(*Picker)) {
	p.takeRank(Always, 1)
	// A flood of one rank leaves room for the next.
	p.takeRank(Urgent, 0.5)
	p.takeRank(Small, 0.8)
	if overview != nil {
		overview(p)
	} else {
		for _, rank := range []Rank{Urgent, Small, Bulk} {
			p.takeRank(rank, 1)
		}
	}
	if len(p.picked) == 0 {
		p.pickNext()
	}
}

func (p *Picker) takeRank(rank Rank, share float64) {
	for i := range p.Rows {
		if p.Rows[i].Rank == rank && !p.Rows[i].Scaffold && !p.Take(i, share) {
			return
		}
	}
}

// Used returns the share of the page that is taken.
func (p *Picker) Used() float64 {
	return float64(p.used) / float64(p.capacity)
}

// Take puts a row and its ancestors on the page, unless that would fill more than the given share of it.
func (p *Picker) Take(i int, share float64) bool {
	return p.take(i, Cost(float64(p.capacity)*min(share, 1)))
}

// Tokens returns how many tokens the page holds.
func (p *Picker) Tokens() int {
	return int(p.capacity / token)
}

// BreakBefore marks that the content stops before a row, and that what follows is picked here and there.
// The next page goes on from that row.
func (p *Picker) BreakBefore(i int) {
	p.gap, p.resume = i, i
}

func (p *Picker) take(i int, limit Cost) bool {
	if p.state[i] != waiting {
		return true
	}
	mark, cost := len(p.picked), Cost(0)
	for at := i; at >= 0 && (p.state[at] == waiting || p.state[at] == shown); at = p.Rows[at].Parent - 1 {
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

func (p *Picker) cost(i int) Cost {
	row := &p.Rows[i]
	if row.minBytes() > maxBytesPerToken*int(max(p.capacity/token, 1<<16)) {
		return unlimited / 2
	}
	p.buf = append(row.append(p.buf[:0], p.state[i] == shown), '\n')
	cost := estimate(p.buf)
	if row.Fenced && (i == 0 || !p.Rows[i-1].Fenced || p.state[i-1] != onPage) {
		cost += fenceCost
	}
	return cost
}

// pickNext fills a new page with the waiting rows in their order, and reports whether there were any.
func (p *Picker) pickNext() bool {
	for _, i := range p.picked {
		p.state[i] = shown
	}
	p.picked, p.used, p.gap = p.picked[:0], 0, 0
	for ; p.passed < len(p.Rows); p.passed++ {
		i := (p.resume + p.passed) % len(p.Rows)
		if p.Rows[i].Scaffold || p.take(i, cmp.Or(p.capacity, unlimited)) {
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

func (p *Picker) rest() (rest Rest) {
	begun := false
	for i := range p.Rows {
		row := &p.Rows[i]
		if begun = begun && row.continues || p.state[i] != waiting; begun && p.state[i] == waiting {
			rest.CutChars += utf8.RuneCountInString(row.Text)
		}
		if p.state[i] != waiting || row.Scaffold || row.continues && p.state[i-1] == waiting {
			continue
		}
		rest.Lines++
		if row.Rank == Deferred {
			rest.Deferred++
		}
		if !row.continues {
			rest.ConsoleErrors += row.ConsoleErrors
		}
	}
	return rest
}

func (p *Picker) write() string {
	slices.Sort(p.picked)
	var out []byte
	for rows := p.picked; len(rows) > 0; {
		n := 1
		fenced := p.Rows[rows[0]].Fenced
		for n < len(rows) && p.Rows[rows[n]].Fenced == fenced {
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

func (p *Picker) appendRows(out []byte, rows []int) []byte {
	for n, i := range rows {
		row := &p.Rows[i]
		if row.continues && (n == 0 || rows[n-1] != i-1) {
			out = append(out, snapshot.Ellipsis...)
		}
		out = row.append(out, p.state[i] == repeated)
		cut := i+1 < len(p.Rows) && p.Rows[i+1].continues
		switch {
		case cut && n+1 < len(rows) && rows[n+1] == i+1:
		case cut:
			out = append(out, snapshot.Ellipsis+"\n"...)
		case i < p.gap && n+1 < len(rows) && rows[n+1] >= p.gap && !row.Fenced:
			out = append(out, "\n"+snapshot.Ellipsis+"\n"...)
		default:
			out = append(out, '\n')
		}
	}
	return out
}
