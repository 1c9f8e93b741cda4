package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// Source is what a reply is written from.
type Source struct {
	// Frame is nil for JSON input.
	Frame     *pb.ChangeFrame
	Plan      *sift.Plan
	Selection *sift.Selection
	// Live is set for a stream of replies, which has no further pages and no second look.
	Live bool
}

// writer fills a draft.
type writer struct {
	*Draft
	Source
	header *pb.Header
	list   bool
}

func newWriter(source Source, tool string) *writer {
	return &writer{Draft: &Draft{Tool: tool}, Source: source, header: source.Frame.GetHeader()}
}

// Action writes the reply to an action: its result, and what changed.
func Action(source Source, tool string) *Draft {
	w := newWriter(source, tool)
	if w.header.GetBaselineLost() {
		w.Say("The earlier snapshot is no longer held, so this is the whole page.")
	}
	if w.header.GetWhole() {
		w.pageLine()
	} else {
		w.navigation()
	}
	w.notices()
	told := len(w.layout.Rows) > 0
	w.outcome()
	w.result("Result")
	w.selection()
	if w.Selection.Total == 0 && !told && len(w.Selection.Hits) == 0 {
		w.noChange()
	}
	w.account()
	return w.Draft
}

// Snapshot writes the whole page. Its events are shown only if all of it fits.
func Snapshot(source Source, tool string) *Draft {
	w := newWriter(source, tool)
	w.pageLine()
	w.outcome()
	if w.Plan.Narrows() {
		w.selection()
	} else {
		start := len(w.layout.Rows)
		w.notices()
		w.events(w.Selection.Hits)
		for row := start; row < len(w.layout.Rows); row++ {
			w.optional = append(w.optional, row+1)
		}
		w.elements(w.Selection.Hits)
	}
	w.account()
	return w.Draft
}

// List writes console messages or requests that were asked for.
func List(source Source, tool string) *Draft {
	w := newWriter(source, tool)
	w.list = true
	w.outcome()
	w.selection()
	if w.Selection.Total == 0 && len(w.Selection.Hits) == 0 {
		if w.header.GetOutcome().GetResultKind() == pb.ResultKind_RESULT_KIND_CONSOLE {
			w.Say("No console messages.")
		} else {
			w.Say("No requests.")
		}
	}
	w.account()
	return w.Draft
}

// Result writes a result that is neither a list nor the page, such as a value or the tabs.
func Result(frame *pb.ChangeFrame) *Draft {
	w := newWriter(Source{Frame: frame}, "")
	w.outcome()
	w.result("")
	if len(w.layout.Rows) == 0 {
		w.Say("The result is empty.")
	}
	return w.Draft
}

// Values writes what a filter made of JSON input.
func Values(source Source) *Draft {
	w := newWriter(source, "")
	w.selection()
	w.account()
	return w.Draft
}

func (w *writer) pageLine() {
	page := w.header.GetAfter()
	if page.GetUrl() == "" && page.GetTitle() == "" {
		return
	}
	line := "Page: " + snapshot.Message(page.GetUrl())
	if title := page.GetTitle(); title != "" {
		line += " " + snapshot.Quote(title)
	}
	w.Say(line)
	if page.GetStatus() >= 400 {
		w.sayf("HTTP status: %d", page.GetStatus())
	}
	if page.GetFocus() != "" && !w.Plan.Narrows() {
		w.Say("Focus: " + safe(page.GetFocus()))
	}
}

func (w *writer) navigation() {
	before, after := w.header.GetBefore(), w.header.GetAfter()
	if before == nil {
		return
	}
	if before.GetUrl() != after.GetUrl() {
		w.Say("URL: " + snapshot.Message(after.GetUrl()))
	}
	if slices.ContainsFunc(w.Selection.Hits[:min(2, len(w.Selection.Hits))], func(hit sift.Hit) bool { return hit.Title != nil }) &&
		w.Plan.Output == sift.Content {
		w.Say("Title: " + snapshot.Quote(after.GetTitle()))
	}
	if before.GetStatus() != after.GetStatus() && after.GetStatus() >= 400 {
		w.sayf("HTTP status: %d", after.GetStatus())
	}
}

func (w *writer) notices() {
	for _, event := range w.Frame.GetEvents() {
		if notice := event.GetNotice(); notice != "" {
			w.Say(notice)
		}
	}
}

func (w *writer) outcome() {
	for _, sentence := range slices.Concat(w.header.GetAfter().GetBlockers(), w.header.GetOutcome().GetNotes()) {
		w.Say(sentence)
	}
	if pending := w.header.GetOutcome().GetPending(); len(pending) > 0 {
		w.Say("Still pending: " + snapshot.Message(strings.Join(pending, ", ")))
	}
}

// result writes the action's own result. A value of one line follows its label, and any other stands in a fence.
func (w *writer) result(label string) {
	text := w.Frame.GetResult()
	switch kind := w.header.GetOutcome().GetResultKind(); {
	case kind == pb.ResultKind_RESULT_KIND_LINES:
		for line := range strings.Lines(text) {
			w.layout.Add(budget.Row{Text: fencedLine(line), Rank: budget.Small})
		}
	case text == "":
		if kind == pb.ResultKind_RESULT_KIND_VALUE && label != "" {
			w.Say(label + `: ""`)
		}
	case label == "":
		w.fenced(text, budget.Always)
	case strings.ContainsFunc(text, snapshot.IsControl):
		w.Say(label + ":")
		w.fenced(text, budget.Always)
	default:
		w.Say(label + ": " + text)
	}
}

func (w *writer) noChange() {
	if len(w.header.GetAfter().GetBlockers()) > 0 {
		return // The page is frozen, so nothing can be said of it.
	}
	focus := w.header.GetAfter().GetFocus()
	if focus != "" && focus != w.header.GetBefore().GetFocus() && !slices.Contains(w.header.GetOutcome().GetTargets(), focus) {
		w.sayf("No change. Focus moved to %s.", safe(focus))
	} else {
		w.Say("No change.")
	}
}

// selection writes what the filter kept.
func (w *writer) selection() {
	s := w.Selection
	if s.JqError != nil {
		instead := "This reply is without it."
		if w.Plan.HasPattern() {
			instead = "The pattern alone was applied."
		}
		w.sayf("jq failed: %s. %s", strings.TrimSuffix(snapshot.Message(s.JqError.Error()), "."), instead)
	}
	switch {
	case w.Plan.Output == sift.Count:
		w.counts()
	case w.Plan.Output == sift.Files:
		w.identifiers()
	case s.Reshaped:
		w.values()
	case w.header.GetWhole() && !w.list:
		w.events(s.Hits)
		w.elements(s.Hits)
	default:
		w.elements(s.Hits)
		w.lines(s.Hits)
		w.events(s.Hits)
		if len(s.Lines) > 0 {
			w.layout.Add(budget.Row{Text: "Line diff:"})
			w.lines(s.Lines)
		}
	}
}

// account says what the filter left out, and how to see it.
func (w *writer) account() {
	s := w.Selection
	var parts []string
	switch {
	case !w.Plan.Narrows() || w.Plan.Output == sift.Count:
	case s.Shown < s.Matched:
		parts = append(parts, fmt.Sprintf("Showing %d of %d matches, from %s.", s.Shown, s.Matched, count(s.Total, "record")))
	case s.Unmatched > 0 && w.Frame != nil:
		parts = append(parts, fmt.Sprintf("jq reshaped %s, and the pattern left out %d of %s.",
			count(s.Total, "record"), s.Unmatched, count(s.Matched+s.Unmatched, "output")))
	case s.Reshaped && w.Frame != nil && s.Hidden > 0:
		parts = append(parts, fmt.Sprintf("jq reshaped %s.", count(s.Total, "record")))
	case s.Matched == 0 && s.Total > 0:
		parts = append(parts, fmt.Sprintf("No match in %s.", count(s.Total, "record")))
	case s.Hidden > 0:
		parts = append(parts, fmt.Sprintf("The filter left out %d of %s.", s.Hidden, count(s.Total, "record")))
	}
	if s.CaseWouldMatch {
		parts = append(parts, "Ignoring case would have matched (caseSensitive: false).")
	}
	if s.HiddenErrors > 0 && w.Plan.Narrows() {
		parts = append(parts, "Not shown: "+count(s.HiddenErrors, "console error")+".")
	}
	if s.Hidden > 0 && w.Plan.Narrows() && w.Tool == "browser_changes" {
		parts = append(parts, "browser_changes with another filter shows the rest.")
	}
	if s.JqExitStatus != 0 {
		parts = append(parts, fmt.Sprintf("jq exit status: %d.", s.JqExitStatus))
	}
	if len(parts) > 0 {
		w.Say(strings.Join(parts, " "))
	}
}
