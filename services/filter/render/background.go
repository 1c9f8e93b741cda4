package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sift"
)

const (
	// backgroundBytes is how much of what the action did not cause is on a reply's first page.
	backgroundBytes = 1800
	// tickersNamed is how many clocks and tickers their line names.
	tickersNamed = 5
)

// byCause sorts hits into the action's own effect, numbers that were changing anyway, and what had happened before
// the action's input. What the action may have had a hand in is its effect.
func (w *writer) byCause(hits []sift.Hit) (effect, ticking, background []sift.Hit) {
	if len(w.Earlier.GetChanges())+len(w.Earlier.GetEvents()) == 0 {
		return hits, nil, nil
	}
	earlier, events := map[string]*pb.Change{}, map[any]bool{}
	for _, change := range w.Earlier.GetChanges() {
		earlier[change.GetElement().GetRef()] = change
	}
	// Both ranges start at the baseline, so the one's events are the first of the other's, unless they are a list.
	for i, event := range w.Frame.GetEvents() {
		if i == len(w.Earlier.GetEvents()) || !proto.Equal(event, w.Earlier.GetEvents()[i]) {
			break
		}
		events[event.GetConsole()], events[event.GetNetwork()], events[event.GetTransient()] = true, true, true
	}
	var stopped []sift.Hit
	for _, hit := range hits {
		e := hit.Change.GetElement()
		then := earlier[e.GetRef()]
		over := then != nil && then.GetType() == hit.Change.GetType() && snapshot.SameLine(then.GetElement(), e)
		switch {
		case hit.Console != nil && events[hit.Console], hit.Network != nil && events[hit.Network], e != nil && events[e]:
			background = append(background, hit)
		case then == nil || slices.Contains(w.header.GetOutcome().GetTargets(), e.GetRef()) && hit.Change.GetType() == modified:
			effect = append(effect, hit)
		case ticks(then) && ticks(hit.Change) && !w.Plan.Narrows() && over:
			stopped = append(stopped, hit)
		case ticks(then) && ticks(hit.Change) && !w.Plan.Narrows():
			ticking = append(ticking, hit)
		case over && (then.GetType() != moved || then.GetAfter() == hit.Change.GetAfter() && then.GetParent() == hit.Change.GetParent()):
			background = append(background, hit)
		default:
			effect = append(effect, hit)
		}
	}
	return effect, append(ticking, stopped...), background
}

// looks says what an action restyled or scrolled, where all the reply's lines are the background's.
func (w *writer) looks() {
	for _, sentence := range w.header.GetOutcome().GetLooks() {
		w.Say(sentence)
	}
}

// ticks reports whether only the digits of a short line changed.
func ticks(change *pb.Change) bool {
	return change.GetType() == modified && onlyDigitsDiffer(change.GetBefore(), change.GetElement())
}

func onlyDigitsDiffer(before, now *pb.Element) bool {
	return before != nil && len(now.GetName())+len(snapshot.Content(now)) <= 2*shortChars &&
		now.GetRole() != "alert" && !isField(now.GetRole()) && !snapshot.SameLine(before, now) &&
		snapshot.Differences(before.GetStates(), now.GetStates()) == nil &&
		withoutDigits(before.GetName()) == withoutDigits(now.GetName()) &&
		withoutDigits(snapshot.Content(before)) == withoutDigits(snapshot.Content(now))
}

// tickers folds clocks and tickers into one line. Those that it only counts are on a later page.
func (w *writer) tickers(hits []sift.Hit) {
	if len(hits) == 0 {
		return
	}
	named := hits[:min(len(hits), tickersNamed)]
	names := make([]string, len(named))
	for i, hit := range named {
		now := hit.Change.GetElement()
		words := cmp.Or(now.GetName(), snapshot.Content(now))
		if snapshot.Content(now) != snapshot.Content(hit.Change.GetBefore()) {
			words = strings.TrimSpace(now.GetName() + " " + snapshot.Content(now))
		}
		names[i] = label(now.GetRole(), words, 2*shortChars)
	}
	line := "Ticking: " + strings.Join(names, ", ")
	if more := len(hits) - len(named); more > 0 {
		line += fmt.Sprintf(" and %d more", more)
	}
	w.layout.Add(budget.Row{Text: line, Rank: budget.Small})
	start := len(w.layout.Rows)
	w.elements(hits[len(named):])
	for i := start; i < len(w.layout.Rows); i++ {
		w.layout.Rows[i].Defer(budget.Counted)
	}
}

// background writes what happened before the action's input. It gives way to all else, but for alerts and errors.
func (w *writer) background(hits []sift.Hit) {
	if len(hits) == 0 {
		return
	}
	w.Say("Meanwhile:")
	start, size := len(w.layout.Rows), 0
	w.elements(hits)
	w.events(hits)
	for i := start; i < len(w.layout.Rows); i++ {
		row := &w.layout.Rows[i]
		if row.Rank == budget.Urgent || row.Rank == budget.Deferred {
			continue
		}
		if size += row.Size(); size > backgroundBytes && w.samples() {
			row.Defer(row.Kind)
		} else {
			row.Rank = budget.Background
		}
	}
	if !slices.ContainsFunc(w.layout.Rows[start:], func(row budget.Row) bool { return row.Rank != budget.Deferred }) {
		w.layout.Rows[start-1].Scaffold = true // It would head nothing.
	}
}
