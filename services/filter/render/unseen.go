package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// isUnseen reports whether an element is on the page but out of a person's sight, as in a closed drawer.
func isUnseen(e *pb.Element) bool { return hasState(e, snapshot.Unseen) }

// foldsAway reports whether a line is named, and not printed, because it is out of sight. Messages for screen
// readers are printed. So are the controls of a row, which hovering over it reveals, and a field that something
// else is drawn for, as a terminal's or a styled checkbox is.
func foldsAway(e, parent *pb.Element) bool {
	if !isUnseen(e) || isUrgent(e) {
		return false
	}
	isInput := e.GetTag() == "input" || e.GetTag() == "select" || isField(e.GetRole())
	return !e.GetActionable() || isUnseen(parent) || !isInput && !isItem(parent.GetRole())
}

// nameUnseen names the first of some elements that are out of sight, and counts the others.
func nameUnseen(elements []*pb.Element) string {
	const named, chars = 4, 24
	elements = slices.DeleteFunc(elements, func(e *pb.Element) bool { return wordsOf(e) == "" && !e.GetActionable() })
	if !slices.ContainsFunc(elements, func(e *pb.Element) bool { return wordsOf(e) != "" }) && len(elements) < 2 {
		return ""
	}
	describe := func(e *pb.Element) (role, words string) { return e.GetRole(), wordsOf(e) }
	line := "unseen: " + strings.Join(labels(elements[:min(named, len(elements))], describe, chars), ", ")
	if len(elements) > named {
		line += fmt.Sprintf(" and %d more", len(elements)-named)
	}
	return line
}

// bySight turns lines that came into sight into additions, and those that left it into removals, as a person
// would have it. They have no position, since they did not move.
func (d *diffWriter) bySight(hits []sift.Hit) []sift.Hit {
	for n, hit := range hits {
		if !passesSight(hit.Change) {
			continue
		}
		if d.inPlace == nil {
			d.inPlace, hits = map[*pb.Change]bool{}, slices.Clone(hits)
		}
		change := asSeen(hit.Change)
		if change.GetType() == removed && n > 0 && d.inPlace[hits[n-1].Change] && hits[n-1].Change.GetParent() == change.GetParent() {
			change.After = hits[n-1].Change.GetElement().GetRef()
		}
		hits[n].Record, d.inPlace[change] = &document.Record{Change: change}, true
	}
	return hits
}

func passesSight(change *pb.Change) bool {
	return change.GetType() == modified && isUnseen(change.GetBefore()) != isUnseen(change.GetElement())
}

// asSeen returns a change that passes into or out of sight as an addition or a removal, and any other as it is.
func asSeen(change *pb.Change) *pb.Change {
	if !passesSight(change) {
		return change
	}
	seen := &pb.Change{Type: added, Element: change.GetElement(), Parent: change.GetParent(), Summary: change.GetSummary()}
	if isUnseen(seen.GetElement()) {
		seen.Type, seen.Element = removed, change.GetBefore()
	}
	return seen
}

// unseenRun returns the elements of the run of added siblings that fold away, from an entry's nth hit on.
func unseenRun(e *entry, n int, parent *pb.Element) (run []*pb.Element) {
	for at := n; at < len(e.hits) && e.depths[at] >= e.depths[n]; at++ {
		element := e.hits[at].Change.GetElement()
		if e.depths[at] == e.depths[n] && (e.hits[at].Change.GetType() != added || !foldsAway(element, parent)) {
			break
		}
		run = append(run, element)
	}
	return run
}
