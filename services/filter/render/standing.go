package render

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
)

// asBefore starts a line that names what a new page has in common with the one before.
const asBefore = "as before: "

// worthNaming is the fewest short lines that it pays to name. Fewer say more, and cost no more, printed again.
const worthNaming = 3

// tally counts lines of a page.
type tally struct {
	// known lines are with the reader and not printed, and shown ones are printed.
	known, shown int
	// differing lines are not as on the page before, and gone counts what is missing beneath a line.
	differing, gone int
	// news counts the differing lines that are worth printing.
	news int
}

func (t tally) wanted() bool { return t.known+t.shown > 0 }

func (l *look) sum() {
	l.gone = map[string][]*pb.Change{}
	for _, gone := range l.Frame.GetGone() {
		if e := gone.GetElement(); l.lean && (wordsOf(e) != "" || gone.GetSummary() != "" || !isUnseen(e)) {
			l.gone[gone.GetParent()] = append(l.gone[gone.GetParent()], gone)
		}
	}
	l.sums = make([]tally, len(l.page)+1)
	for i := range l.page {
		t := l.sums[i]
		switch {
		case l.hides(i):
		case l.shown[i] > 0:
			t.shown++
		case l.page[i].minor == unseen:
		case l.knows(i):
			t.known++
		}
		if !l.page[i].isCarried() && (!l.hides(i) || l.page[i].counterpart == nil) {
			if t.differing++; l.page[i].minor == 0 && !l.hides(i) {
				t.news++
			}
		}
		t.gone += len(l.gone[l.page[i].GetRef()])
		l.sums[i+1] = t
	}
}

func (l *look) within(start, end int) tally {
	a, b := l.sums[start], l.sums[end]
	return tally{b.known - a.known, b.shown - a.shown, b.differing - a.differing, b.gone - a.gone, b.news - a.news}
}

// isSamePage reports whether the page before was this one, as after a reload or a form that posts to itself.
func isSamePage(header *pb.Header) bool {
	path := func(page *pb.Page) string {
		address, _, _ := strings.Cut(page.GetUrl(), "#")
		address, _, _ = strings.Cut(address, "?")
		return address
	}
	before, after := header.GetBefore(), header.GetAfter()
	return path(before) == path(after) && before.GetTitle() == after.GetTitle()
}

// standingUpTo returns where a run of siblings ends that stand as they stood, or start if there is none.
func (l *look) standingUpTo(start, end int) int {
	next := start
	for i := start; i < end; i = l.page[i].end {
		t := l.within(i, l.page[i].end)
		if t.shown+t.differing+t.gone > 0 || i == start && t.known == 0 || i > start && l.page[i].counterpart.GetAfterGap() {
			break
		}
		if t.known > 0 {
			next = l.page[i].end
		}
	}
	return next
}

// writeStanding names a run of siblings that stand.
func (l *look) writeStanding(start, end int, at spot) {
	size := 0
	for i := start; i < end && size <= shortChars; i++ {
		size += snapshot.Size(l.page[i].Element)
	}
	if end-start < worthNaming && size <= shortChars && !isLandmark(l.page[start].GetRole()) {
		for i := start; i < end; i = l.page[i].end {
			if l.hides(i) {
				l.list(i, at)
			} else {
				l.list(i, l.add(i, at, "", ""))
			}
		}
		return
	}
	names := l.nameRun(start, end)
	if last := len(l.layout.Rows); last > 0 && last == l.lastStanding && l.layout.Rows[last-1].Parent == at.row && l.layout.Rows[last-1].Depth == at.depth {
		l.layout.Rows[last-1].Text += ", " + names
	} else {
		l.lastStanding = l.note(at, asBefore+names).row
	}
}

// nameRun names a run of siblings that stand: each of two parts, or else the first and the last.
func (l *look) nameRun(start, end int) string {
	var ends []int
	isRange := false
	for start < end {
		next := l.page[start].end
		for next < end && !l.isPart(start) && !l.isPart(next) {
			next = l.page[next].end
		}
		if l.within(start, next).known > 0 {
			first, last := l.endsOf(start, next)
			ends, isRange = append(ends, first, last), isRange || first != last
		}
		start = next
	}
	ends = slices.Compact(ends)
	first, last := l.name(ends[0]), l.name(ends[len(ends)-1])
	switch {
	case len(ends) == 1:
		return first
	case len(ends) == 2 && !isRange:
		return first + ", " + last
	}
	return first + " to " + last
}

// isPart reports whether a line's role or name stands for all that is in it.
func (l *look) isPart(i int) bool {
	e := l.page[i].Element
	return l.page[i].end > i+1 && (e.GetRole() == "main" || !isWrapper(e) && isContainer(e.GetRole()) || e.GetRole() == "group" && e.GetName() != "")
}

// endsOf returns the first and the last line by which the reader knows a stretch.
func (l *look) endsOf(start, end int) (first, last int) {
	if l.isPart(start) {
		return start, start
	}
	first, last = none, none
	for i := start; i < end; i++ {
		if l.knows(i) && (wordsOf(l.page[i].Element) != "" || l.isPart(i)) {
			if last = i; first == none {
				first = i
			}
			i = l.page[i].end - 1
		}
	}
	if first == none {
		return start, start
	}
	return first, last
}

func (l *look) name(i int) string {
	const chars = 24
	if l.hides(i) {
		return safe(l.page[i].GetRole())
	}
	return label(l.page[i].GetRole(), wordsOf(l.page[i].Element), chars)
}

// mostlyStands reports whether a line, or the page, is told in fewer words by what differs than by what it holds.
func (l *look) mostlyStands(i int) bool {
	start, end := l.inside(i)
	t := l.within(start, end)
	if i == none {
		t.gone += len(l.gone[""])
	} else if t.gone += len(l.gone[l.page[i].GetRef()]); l.page[i].counterpart == nil || !l.hides(i) && !l.knows(i) {
		return false
	}
	// On the same page, the reader knows where things stand.
	return t.known >= worthNaming && (t.known >= 2*(max(t.shown, t.news)+t.gone) || l.samePage && t.known >= t.news+t.gone)
}

// writeExceptions names a line that mostly stands, and writes as a diff what in it does not.
func (l *look) writeExceptions(i int, at spot) {
	name := "the page"
	if i != none {
		name = l.nameRun(i, l.page[i].end)
	}
	if !l.samePage && l.markRenumbered(i) {
		l.note(at, asBefore+name+", numbers aside")
		return
	}
	heading := l.note(at, asBefore+name)
	l.exceptions(i, heading)
	if len(l.layout.Rows) > heading.row {
		l.layout.Rows[heading.row-1].Text += ", except:"
	}
}

// markRenumbered reports whether all that there is to say of a line's content is other digits in a footer's text.
func (l *look) markRenumbered(parent int) bool {
	var lines []int
	for i, end := l.inside(parent); i < end; i++ {
		if line, t := &l.page[i], l.within(i, i+1); t.shown+t.differing > 0 {
			if line.zone != footer || !isPlain(line.Element) || !onlyDigitsDiffer(line.counterpart.GetDiffering(), line.Element) {
				return false
			}
			lines = append(lines, i)
		}
	}
	if len(lines) == 0 || l.within(parent, l.page[parent].end).gone > 0 || !l.samples() {
		return false
	}
	for _, i := range lines {
		l.page[i].minor = renumbered
	}
	return true
}

func (l *look) exceptions(parent int, at spot) {
	previous, leftOut, folded := none, false, 0
	for i, end := l.inside(parent); i < end; previous, i = i, l.page[i].end {
		t, line := l.within(i, l.page[i].end), &l.page[i]
		switch {
		case t.shown+t.differing+t.gone == 0 || i < folded:
		case line.minor == repeated && t.shown == 0:
		case line.minor == unseen && t.shown == 0:
			for folded = line.end; folded < end && l.page[folded].minor == unseen && l.within(folded, l.page[folded].end).shown == 0; {
				folded = l.page[folded].end
			}
			l.foldUnseen(i, folded, at)
		case line.counterpart == nil && l.hides(i) && t.known == 0:
			l.exceptions(i, at)
		case line.counterpart == nil && t.wanted():
			l.list(i, l.add(i, at, "+ ", l.after(previous, i)))
		case line.counterpart == nil:
			leftOut = true
		case !l.hides(i) && !line.isCarried():
			l.exceptions(i, l.add(i, at, "~ ", l.after(previous, i)))
		case !l.hides(i) && l.shown[i] > 0:
			l.exceptions(i, l.add(i, at, "", ""))
		default:
			l.exceptions(i, l.placeFor(i, at))
		}
	}
	if leftOut {
		l.note(at, "+ "+snapshot.Ellipsis)
	}
	l.writeGone(parent, at)
}

// placeFor returns the spot for what differs inside a line that stands. It names the line, if that is telling.
func (l *look) placeFor(i int, at spot) spot {
	e := l.page[i].Element
	n := &node{element: e}
	for _, inner := range l.page[i:min(l.page[i].end, i+wave)] {
		if n.summary = wordsOf(inner.Element); n.summary != "" {
			break
		}
	}
	name := tellingLabel(n)
	if name == "" || l.hides(i) || l.page[i].zone != content || !isItem(e.GetRole()) && (!isContainer(e.GetRole()) || e.GetName() == "") {
		return at
	}
	return spot{l.layout.Add(budget.Row{Text: "in " + name + ":", Parent: at.row, Depth: at.depth, Scaffold: true}), at.depth + 1}
}

// after names the label that stands before a value or a nameless control, which alone would say little.
func (l *look) after(previous, i int) string {
	e := l.page[i].Element
	if previous == none || l.given[previous] != 0 || l.hides(previous) || !isPlain(l.page[previous].Element) || e.GetName() != "" ||
		len(snapshot.Content(e)) > placeChars/2 || len(wordsOf(l.page[previous].Element)) > placeChars {
		return ""
	}
	return " after " + l.name(previous)
}

func (l *look) writeGone(parent int, at spot) {
	ref := ""
	if parent != none {
		ref = l.page[parent].GetRef()
	}
	for line := range removals(l.gone[ref], (*pb.Change).GetSummary) {
		l.note(at, line)
	}
}
