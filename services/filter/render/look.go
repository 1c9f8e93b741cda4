package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sent"
)

// look writes a whole page: the lines that are chosen, a few words for each part that the reader has already,
// and all the rest on later pages.
type look struct {
	*writer
	page
	// lean leaves out what only a snapshot needs: dashes, wrappers and the refs of plain text.
	lean     bool
	samePage bool
	// has is what the reader has of each line, shown how many characters of its text are to be printed, and
	// given what the first page then gives of it.
	has, given []sent.Parts
	shown      []int
	// sums[i] counts the lines before i.
	sums []tally
	gone map[string][]*pb.Change // by the parent's ref
	// lastStanding is the last row that names standing parts.
	lastStanding int
	buf          []byte
}

// wholeTokens is the size of a page that is not worth another call to save some of.
const wholeTokens = 900

// firstLook writes a new page for a reader who did not ask for all of it.
func (w *writer) firstLook() {
	l := w.newLook(true)
	space := w.room()
	if w.Plan.MaxSnapshotTokens == nil {
		space = room{whole: min(space.whole, wholeTokens), aim: min(space.aim, lookTokens), spare: true}
	}
	for i, change := range w.Frame.GetChanges() {
		l.has[i] = carriedParts(w.Sent, change)
	}
	l.shown = choose(l.page, space, func(i int) bool { return !l.page[i].isCarried() }, l.cost)
	if slices.ContainsFunc(l.page, func(line line) bool { return line.isCarried() }) {
		// Of the lines that the reader was not sent last time, it gets those that it would get if it came here first.
		for i, chars := range choose(l.page, space, func(int) bool { return true }, l.cost) {
			if l.page[i].isCarried() && chars > 0 && (!l.knows(i) || l.has[i]&sent.Rest == 0 && !l.isCut(i, chars)) {
				l.shown[i] = chars
			}
		}
	}
	l.write()
}

// wholePage writes a page as a snapshot has it, starting with an overview if it is over budget.
func (w *writer) wholePage() {
	l := w.newLook(false)
	l.shown = choose(l.page, w.room(), func(int) bool { return true }, l.cost)
	l.write()
}

func (w *writer) newLook(lean bool) *look {
	p := pageOf(w.Frame.GetChanges(), w.header.GetAfter().GetFocus())
	w.layout.Rows = slices.Grow(w.layout.Rows, len(p)+8)
	return &look{writer: w, page: p, lean: lean, samePage: isSamePage(w.header), has: make([]sent.Parts, len(p)), given: make([]sent.Parts, len(p))}
}

// room returns the space that the budget leaves. A reader who gets only a part of a page will ask for the part
// that matters, so a large budget is not spent.
func (w *writer) room() room {
	if w.Plan.Tokens == 0 {
		return room{whole: math.MaxInt}
	}
	left := w.Plan.Tokens - closingTokens
	for i := range w.layout.Rows {
		if row := &w.layout.Rows[i]; row.Rank == budget.Always {
			left -= budget.Tokens(row.Text) + 1
		}
	}
	return room{whole: left, aim: left / 2, fill: left * 3 / 4}
}

// carriedParts returns what the reader has of a new page's line from the page before.
func carriedParts(ledger sent.Ledger, change *pb.Change) sent.Parts {
	e, counterpart := change.GetElement(), change.GetCounterpart()
	if counterpart == nil || counterpart.GetDiffering() != nil {
		return 0
	}
	return ledger.Has(counterpart.GetRef(), e)&^sent.Ref | ledger.Has(e.GetRef(), e)
}

// knows reports whether the reader has enough of a line not to need it again.
func (l *look) knows(i int) bool {
	return l.has[i] != 0 && (l.has[i]&sent.Ref != 0 || !needsRef(l.page[i].Element))
}

// hides reports whether a line is left out for good, since it only groups others.
func (l *look) hides(i int) bool {
	e, hasOneChild := l.page[i].Element, l.page[i].end > i+1 && l.page[i+1].end == l.page[i].end
	switch role := e.GetRole(); {
	case !l.lean || e.GetActionable() || e.GetText() != "":
		return false
	case role == "main": // Its name is often the page's title again.
		return len(e.GetStates()) == 0 && strings.Contains(l.header.GetAfter().GetTitle(), e.GetName())
	case role == "columnheader" && hasOneChild:
		return len(e.GetStates()) == 0 && echoes(e, l.page[i+1].Element)
	case role == "listitem" && hasOneChild || role == "search":
		return len(e.GetStates()) == 0 && e.GetName() == ""
	}
	return isWrapper(e)
}

func (l *look) isBare(i int) bool {
	return l.lean && (isPlain(l.page[i].Element) || isOptions(l.page[i].Element))
}

// contentOf returns so many characters of a line's text, or a sample of its options.
func (l *look) contentOf(i, chars int) string {
	e := l.page[i].Element
	switch {
	case isOptions(e) && (chars != entire || l.lean && l.samples()):
		return sampleOptions(e.GetText())
	case chars == entire:
		return snapshot.Content(e)
	}
	return cutAtWord(snapshot.Content(e), chars)
}

func (l *look) isCut(i, chars int) bool {
	return l.contentOf(i, chars) != snapshot.Content(l.page[i].Element)
}

func (l *look) appendLine(dst []byte, i int, head *pb.Element, where, content string) []byte {
	if dst = snapshot.AppendHead(dst, cmp.Or(head, l.page[i].Element)); !l.isBare(i) {
		dst = snapshot.AppendRef(dst, l.page[i].GetRef())
	}
	return snapshot.AppendContent(append(dst, where...), content)
}

// echoes reports whether the next line, which is printed, says a line's name.
func (l *look) echoes(i int) bool {
	return l.lean && l.page[i].end == i+2 && l.shown != nil && l.shown[i+1] > 0 && echoes(l.page[i].Element, l.page[i+1].Element)
}

func (l *look) cost(i, chars int) int {
	if l.hides(i) || l.Plan.Tokens == 0 {
		return 0
	}
	l.buf = append(l.appendLine(append(append(l.buf[:0], "  "...), l.dash()...), i, nil, "", l.contentOf(i, chars)), '\n')
	return budget.Tokens(l.buf)
}

func (l *look) dash() string {
	if l.lean {
		return ""
	}
	return "- "
}

func (l *look) write() {
	first := len(l.layout.Rows)
	l.sum()
	if l.samePage && l.mostlyStands(none) {
		l.writeExceptions(none, spot{})
	} else {
		l.list(none, spot{})
	}
	l.writeRest()
	for i := first; l.lean && i < len(l.layout.Rows); i++ {
		if row := &l.layout.Rows[i]; row.Depth > 0 {
			row.Depth, row.Text = row.Depth-1, freeIndent+row.Text
		}
	}
}

// spot is where in the reply a line goes: under which row, and how deep.
type spot struct{ row, depth int }

// add writes a line of the page, with as much of its text as is chosen, or a little if it only places others.
func (l *look) add(i int, at spot, sign, where string) spot {
	e, chars := l.page[i].Element, l.shown[i]
	if chars == 0 {
		chars = shortChars
	}
	row := budget.Row{Text: l.dash() + sign, Element: e, Parent: at.row, Depth: at.depth, Parts: sent.All}
	if l.isBare(i) {
		row.Parts &^= sent.Ref
	}
	content := l.contentOf(i, chars)
	if content != snapshot.Content(e) {
		row.Parts &^= sent.Rest
	}
	if old := l.page[i].counterpart.GetDiffering(); sign != "" && old != nil && isLong(old, e) {
		if had := l.Sent.Has(l.page[i].counterpart.GetRef(), old); had != 0 {
			content, _ = changedParts(old, e)
			row.Parts = row.Parts&^sent.Rest | had&sent.Rest
		}
	}
	head := l.head(i, sign == "~ ")
	if row.Lazy = where == "" && head == nil && content == snapshot.Content(e); !row.Lazy {
		row.Text = string(l.appendLine([]byte(row.Text), i, head, where, content))
	}
	if isUrgent(e) {
		row.Rank = budget.Urgent
	}
	l.given[i] = row.Parts
	return spot{l.layout.Add(row), at.depth + 1}
}

func (l *look) note(at spot, text string) spot {
	return spot{l.layout.Add(budget.Row{Text: text, Parent: at.row, Depth: at.depth}), at.depth + 1}
}

// list writes a line's children in their order.
func (l *look) list(parent int, at spot) {
	last, gap := none, false // the last child that was written, and whether lines were left out before it
	for i, end := l.inside(parent); i < end; {
		next := l.standingUpTo(i, end)
		switch {
		case next > i:
			l.writeStanding(i, next, at)
		case l.within(i, l.page[i].end).wanted():
			next = l.page[i].end
			l.writeChild(i, last, at)
		default:
			for next < end && !l.within(next, l.page[next].end).wanted() && (l.page[next].minor == unseen) == (l.page[i].minor == unseen) {
				next = l.page[next].end
			}
			if l.page[i].minor == unseen {
				l.foldUnseen(i, next, l.under(last, i, at))
			} else {
				gap = l.markGap(last, i, next, gap, at)
			}
			i, last = next, none
			continue
		}
		gap = gap && l.page[i].GetRole() == "heading"
		last, i = i, next
	}
	if l.samePage {
		l.writeGone(parent, at)
	}
}

func (l *look) writeChild(i, previous int, at spot) {
	switch {
	case l.mostlyStands(i):
		l.writeExceptions(i, at)
	case !l.hides(i):
		l.list(i, l.add(i, at, "", ""))
	default:
		l.list(i, l.under(previous, i, at))
	}
}

// under returns the spot for a wrapper's lines. A list within a list belongs to the link before it.
func (l *look) under(previous, i int, at spot) spot {
	if previous != none && l.given[previous] != 0 && l.page[previous].GetRole() == "link" && l.page[i].GetRole() == "list" && l.page[i].lists > 1 {
		at.depth++
	}
	return at
}

// foldUnseen names the lines of a range that are out of sight, unless the page before has named them.
func (l *look) foldUnseen(start, end int, at spot) {
	var run []*pb.Element
	isNew := false
	for i := start; i < end; i++ {
		run, isNew = append(run, l.page[i].Element), isNew || l.has[i] == 0
	}
	l.named = append(l.named, run...)
	if names := nameUnseen(run); isNew && names != "" {
		l.note(at, names)
	}
}

// markGap counts what is left out of a series, or marks where the reading breaks off. An outline has one such mark.
func (l *look) markGap(last, start, end int, marked bool, at spot) bool {
	const worthAMark = 3
	if last == none {
		return marked
	}
	role, more, parent := l.page[last].GetRole(), 0, l.page[last].parent
	isInText := parent != none && l.page[parent].GetText() != ""
	for i := start; i < end; i = l.page[i].end {
		if l.page[i].GetRole() == role {
			more++
		}
	}
	switch {
	case l.page[start].minor == repeated:
	case (isSeries(role) && !isInText || l.page[start].minor == formatting) && more >= worthAMark:
		l.note(at, moreOf(more, role))
	case !marked && l.page[start].zone == content && role != "link" && end-start >= worthAMark:
		l.note(at, snapshot.Ellipsis)
		return true
	}
	return marked
}

func moreOf(n int, role string) string {
	if strings.HasSuffix(role, "x") {
		role += "e"
	}
	return fmt.Sprintf("%s %d more %ss", snapshot.Ellipsis, n, safe(role))
}

// writeRest leaves to later pages every line of which the reader lacks something, the main content first.
func (l *look) writeRest() {
	start, _ := l.mainContent()
	for start < len(l.page) && l.page[start].parent != none {
		start = l.page[start].parent
	}
	spots := make([]spot, len(l.page)) // for each line's children
	var place func(i int) spot
	place = func(i int) spot {
		if i == none {
			return spot{}
		}
		if spots[i].row == 0 {
			spots[i] = place(l.page[i].parent)
			if !l.hides(i) {
				spots[i] = l.addLater(i, spots[i], budget.Row{Scaffold: true})
			}
		}
		return spots[i]
	}
	for n := range l.page {
		i := (start + n) % len(l.page)
		e, parts := l.page[i].Element, l.given[i]
		if l.knows(i) {
			parts |= l.has[i]
		}
		if parts&sent.Rest != 0 || l.hides(i) || wordsOf(e) == "" && !needsRef(e) {
			continue
		}
		row := budget.Row{Rank: budget.Deferred}
		switch {
		case parts != 0 && isOptions(e), l.lean && (l.page[i].minor == unseen || l.page[i].minor == formatting || l.page[i].minor == renumbered):
			row.Kind = budget.Counted
		case l.lean && l.page[i].minor == repeated:
			row.Kind = budget.Repeat
		case parts == 0 && e.GetActionable() && e.GetRole() != "link":
			row.Kind = budget.Control
		}
		spots[i] = l.addLater(i, place(l.page[i].parent), row)
	}
}

func (l *look) addLater(i int, at spot, row budget.Row) spot {
	row.Text, row.Element, row.Lazy, row.Parent, row.Depth, row.Parts = l.dash(), l.page[i].Element, true, at.row, at.depth, sent.All
	if l.isBare(i) {
		row.Parts &^= sent.Ref
	}
	return spot{l.layout.Add(row), at.depth + 1}
}
