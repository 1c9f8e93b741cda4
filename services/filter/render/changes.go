package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sent"
	"github.com/pagesift/pagesift/services/filter/sift"
)

const (
	added     = pb.ChangeType_CHANGE_TYPE_ADDED
	removed   = pb.ChangeType_CHANGE_TYPE_REMOVED
	modified  = pb.ChangeType_CHANGE_TYPE_MODIFIED
	moved     = pb.ChangeType_CHANGE_TYPE_MOVED
	transient = pb.ChangeType_CHANGE_TYPE_TRANSIENT

	// bulkLines is how many lines of like changes make them the bulk of a reply.
	bulkLines = 20

	// freeIndent is the first level of an indentation. One space costs no token, where two cost one.
	freeIndent = " "
)

// entry is a change with the changes nested in it, such as an added subtree.
type entry struct {
	hits   []sift.Hit
	depths []int
	place  place
	rank   budget.Rank
}

func (e *entry) change() *pb.Change { return e.hits[0].Change }

// diffWriter writes the changes to elements.
type diffWriter struct {
	*writer
	places
	// Under a filter the reader asked for these very records, so none is folded into another.
	asked bool
	// group is the row that names the place of the entries being written, or 0.
	group int
	// beyond is what long series leave to later pages.
	beyond map[*pb.Change]int
	// inPlace are the changes that stand for coming into sight, or leaving it.
	inPlace map[*pb.Change]bool
	// explained counts the hits for which it was asked why they matched.
	explained int
}

// elements writes the hits that are changes to the page's elements.
func (w *writer) elements(hits []sift.Hit) {
	isOther := func(hit sift.Hit) bool {
		return hit.Change == nil || hit.Change.GetType() == transient
	}
	for len(hits) > 0 && isOther(hits[0]) {
		hits = hits[1:]
	}
	if first := slices.IndexFunc(hits, isOther); first >= 0 {
		hits = slices.DeleteFunc(slices.Clone(hits), isOther)
	}
	w.layout.Rows = slices.Grow(w.layout.Rows, len(hits)+2)
	d := diffWriter{writer: w, places: places{frame: w.Frame}, asked: w.Plan.Narrows()}
	if !d.asked {
		hits = d.bySight(hits)
	}
	entries := d.entriesOf(hits)
	d.rank(entries)
	if len(hits) >= longSeriesItems && w.samples() {
		d.beyond = beyondSample(entries)
	}
	for len(entries) > 0 {
		n := 1
		for n < len(entries) && entries[n].place == entries[0].place {
			n++
		}
		d.writeGroup(entries[:n])
		entries = entries[n:]
	}
}

func (d *diffWriter) entriesOf(hits []sift.Hit) []entry {
	entries := make([]entry, 0, min(len(hits), 64))
	var path []string // the refs from the current entry's root to the last hit that can have children
	depths, start := make([]int, len(hits)), 0
	for n, hit := range hits {
		change := hit.Change
		if n > 0 && nests(hits[start].Change.GetType(), change.GetType()) {
			for len(path) > 0 && path[len(path)-1] != change.GetParent() {
				path = path[:len(path)-1]
			}
		} else {
			path = path[:0]
		}
		if depths[n] = len(path); depths[n] == 0 {
			start = n
			entries = append(entries, entry{place: d.placeFor(change)})
		}
		if change.GetType() != moved {
			path = append(path, change.GetElement().GetRef())
		}
		last := &entries[len(entries)-1]
		last.hits, last.depths = hits[start:n+1], depths[start:n+1]
	}
	return entries
}

func nests(outer, inner pb.ChangeType) bool {
	return outer == added && (inner == added || inner == moved) || outer == removed && inner == removed
}

func (d *diffWriter) placeFor(change *pb.Change) place {
	e := change.GetElement()
	isCell := e.GetRole() == "cell" || e.GetRole() == "gridcell"
	switch {
	case change.GetType() == moved:
	case placesItself(e.GetRole()):
		return place{}
	case change.GetType() == modified && (e.GetName() != "" && !isCell || d.isSoleTarget(e)):
		return place{}
	}
	return d.placeOf(change.GetParent())
}

func (d *diffWriter) isSoleTarget(e *pb.Element) bool {
	targets := d.header.GetOutcome().GetTargets()
	return len(targets) == 1 && targets[0] == e.GetRef() && !d.asked && !d.Live
}

// rank tells small changes from bulk: a change is bulk if it and others like it take many lines.
func (d *diffWriter) rank(entries []entry) {
	type likeness struct {
		kind             pb.ChangeType
		role, parentRole string
	}
	likenessOf := func(e *entry) likeness {
		like := likeness{kind: e.change().GetType(), role: e.change().GetElement().GetRole()}
		if parent := d.node(e.change().GetParent()); parent != nil {
			like.parentRole = parent.element.GetRole()
		}
		return like
	}
	lines := map[likeness]int{}
	for i := range entries {
		if e := &entries[i]; e.change().GetType() == removed && !d.asked {
			lines[likenessOf(e)]++
		} else {
			lines[likenessOf(e)] += len(e.hits)
		}
	}
	for i := range entries {
		if lines[likenessOf(&entries[i])] <= bulkLines {
			entries[i].rank = budget.Small
		}
	}
}

// writeGroup writes entries that share a place, and says the place once.
func (d *diffWriter) writeGroup(entries []entry) {
	folds := func(e entry) bool { return e.change().GetType() == removed && !d.asked }
	d.group = 0
	oneLine := len(entries) == 1 || len(entries) <= labelsPerLine && !slices.ContainsFunc(entries, func(e entry) bool { return !folds(e) })
	if label := entries[0].place.label; label != "" && !oneLine {
		d.group = d.layout.Add(budget.Row{Text: "in " + label + ":", Scaffold: true})
	}
	var previous *pb.Change
	for n := 0; n < len(entries); n++ {
		if folds(entries[n]) {
			start := n
			for n+1 < len(entries) && folds(entries[n+1]) {
				n++
			}
			d.writeRemovals(entries[start : n+1])
		} else {
			d.writeEntry(&entries[n], previous)
		}
		previous = entries[n].change()
	}
}

func (d *diffWriter) indent() string {
	if d.group != 0 {
		return freeIndent
	}
	return ""
}

func (d *diffWriter) writeEntry(e *entry, previous *pb.Change) {
	path := make([]int, 0, 16) // the rows of the hit's ancestors
	rank, folded := e.rank, 0  // the hits before this one are in a run that is out of sight
	for n, hit := range e.hits {
		element := hit.Change.GetElement()
		path = path[:e.depths[n]]
		row := budget.Row{Element: element, Parent: d.group, Depth: len(path), Rank: rank}
		if len(path) > 0 {
			row.Parent = path[len(path)-1]
		}
		if isUrgent(element) && hit.Change.GetType() != removed ||
			len(path) > 0 && d.layout.Rows[row.Parent-1].Rank == budget.Urgent && isUrgent(d.layout.Rows[row.Parent-1].Element) {
			row.Rank = budget.Urgent
		}
		d.sample(&row, hit.Change)
		if n > 0 && n >= folded && row.Rank != budget.Deferred && d.samples() {
			folded = n + d.foldUnseen(row, unseenRun(e, n, d.layout.Rows[row.Parent-1].Element))
		}
		if n < folded && row.Rank != budget.Urgent {
			row.Defer(budget.Counted)
		}
		var where, summary string
		if n == 0 {
			where = d.where(e, previous)
		} else if hit.Change.GetType() == moved {
			where = " moved here"
		}
		where = d.why(hit) + where
		childless := n+1 == len(e.hits) || e.depths[n+1] <= e.depths[n]
		if childless && (d.asked || hit.Change.GetType() != added) {
			summary = d.summaryOf(hit.Change)
		}
		row.Text = d.sign(hit.Change.GetType(), n == 0)
		if hit.Context || d.group != 0 {
			row.Text = d.indent() + markOf(hit) + row.Text
		}
		d.fill(&row, hit.Change, where, summary)
		if row.Lazy && !d.asked && !childless && (n+2 == len(e.hits) || e.depths[n+2] <= e.depths[n]) && echoes(element, e.hits[n+1].Change.GetElement()) {
			row.Text, row.Lazy = row.Text+snapshot.Line(nameless(element)), false
		}
		path = append(path, d.layout.Add(row))
	}
}

// sample leaves a row to later pages if it is, or is in, one that a long series has too many of.
func (d *diffWriter) sample(row *budget.Row, change *pb.Change) {
	more, isBeyond := d.beyond[change]
	if more > 0 {
		note := budget.Row{Text: d.indent() + moreOf(more, row.Element.GetRole()), Parent: row.Parent, Depth: row.Depth, Rank: row.Rank, Kind: budget.Note}
		if row.Depth == 0 || d.layout.Rows[row.Parent-1].Rank != budget.Deferred {
			d.layout.Add(note)
		}
	}
	if row.Rank != budget.Urgent && (isBeyond || row.Depth > 0 && d.layout.Rows[row.Parent-1].Rank == budget.Deferred) {
		row.Defer(budget.Line)
	}
}

// foldUnseen names a run of lines that are out of sight, in the place of the first. It returns how many that covers.
func (d *diffWriter) foldUnseen(first budget.Row, run []*pb.Element) int {
	lines := len(run)
	if lines < 2 {
		return 0
	}
	if names := nameUnseen(run); names != "" {
		d.layout.Add(budget.Row{Text: d.indent() + names, Parent: first.Parent, Depth: first.Depth, Rank: first.Rank, Kind: budget.Note})
	}
	return lines
}

// fill completes a row that has its sign, and notes how much of the element's line it gives.
func (d *diffWriter) fill(row *budget.Row, change *pb.Change, where, summary string) {
	switch kind := change.GetType(); {
	case kind == added || kind != removed && d.asked:
		row.Parts = sent.All
	case kind != removed:
		row.Parts, row.Was = sent.Start, cmp.Or(change.GetBefore(), change.GetElement())
	}
	if change.GetType() == added && d.contentOf(change.GetElement()) != snapshot.Content(change.GetElement()) {
		row.Parts &^= sent.Rest
	} else if row.Lazy = change.GetType() == added && where == "" && summary == ""; row.Lazy {
		return
	}
	row.Text = string(d.appendChange([]byte(row.Text), change, where, summary))
}

// contentOf returns an element's text, with a long list of options cut to a sample or to those that match.
func (d *diffWriter) contentOf(e *pb.Element) string {
	switch {
	case !isOptions(e) || d.Plan.MaxSnapshotTokens != nil || d.Live:
		return snapshot.Content(e)
	case d.Plan.HasPattern():
		return matchingParts(e, d.Plan.Matches)
	}
	return sampleOptions(e.GetText())
}

// why gives the attributes by which alone a hit matched, since its line does not print them.
func (d *diffWriter) why(hit sift.Hit) string {
	const mostExplained = 500 // far more than a page holds
	if d.explained++; hit.Context || d.explained > mostExplained || hit.Change.GetType() == modified && sift.IsSlight(hit.Change) {
		return ""
	}
	var parts []string
	for _, attribute := range d.Plan.MatchingAttributes(hit.Change.GetElement()) {
		parts = append(parts, safe(attribute.GetName())+"="+snapshot.Quote(snapshot.Cut(attribute.GetValue(), oldChars)))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func (d *diffWriter) sign(kind pb.ChangeType, root bool) string {
	switch {
	case d.view:
		return ""
	case kind == removed:
		return "- "
	case kind == moved:
		return "> "
	case kind != added:
		return "~ "
	case root:
		return "+ "
	}
	return ""
}

// where says where an entry stands, as far as the lines above it have not.
func (d *diffWriter) where(e *entry, previous *pb.Change) string {
	change := e.change()
	var where string
	switch {
	case change.GetType() == moved:
		where = " moved" + d.position(change)
		if change.GetAfter() == "" && change.GetParent() != e.place.ref {
			return where + " in " + safe(change.GetParent())
		}
	case change.GetType() != added || d.asked || d.inPlace[change] || d.header.GetWhole() || placesItself(change.GetElement().GetRole()):
	case previous != nil && previous.GetParent() == change.GetParent() && follows(change, previous):
	case change.GetAfter() != "" || change.GetParent() == e.place.ref:
		where = d.position(change)
	}
	if d.group == 0 && e.place.label != "" {
		where += " in " + e.place.label
	}
	return where
}

// follows reports whether an element was added next to the previous change, or in its place.
func follows(change, previous *pb.Change) bool {
	return previous.GetType() == removed || previous.GetElement().GetRef() == change.GetAfter()
}

// position names the sibling before a change by its ref, or by its words if the reader was never given that.
func (d *diffWriter) position(change *pb.Change) string {
	const chars = 24
	after := change.GetAfter()
	if after == "" {
		return " first"
	}
	if n := d.node(after); n != nil && n.isNeighbour && len(d.Sent) > 0 && d.lacksRef(n.element) {
		return " after " + label(n.element.GetRole(), cmp.Or(wordsOf(n.element), n.summary), chars)
	}
	return " after " + safe(after)
}

// lacksRef reports whether the reader was given an element without its ref.
func (d *diffWriter) lacksRef(e *pb.Element) bool {
	parts := d.Sent.Under(e.GetRef())
	return parts&sent.Ref == 0 && (parts != 0 || isWrapper(e))
}

func (d *diffWriter) writeRemovals(entries []entry) {
	gone := make([]*pb.Change, len(entries))
	for i := range entries {
		gone[i] = entries[i].change()
	}
	var where string
	if d.group == 0 && entries[0].place.label != "" {
		where = " in " + entries[0].place.label
	}
	for line, isRange := range removals(gone, d.summaryOf) {
		row := budget.Row{Text: d.indent() + line + where, Parent: d.group, Rank: entries[0].rank}
		if isRange {
			row.Rank = budget.Small
		}
		d.layout.Add(row)
	}
}
