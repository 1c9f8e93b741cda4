package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/origin"
	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sent"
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
	// Earlier is the diff up to just before the action's input, if that is known.
	Earlier *pb.ChangeFrame
	// Sent is what the reader had before the action.
	Sent sent.Ledger
	// Tool is the catalog's tool that gives further pages, or empty where the same request does.
	Tool  string
	Voice words.Voice
	// Step is the step of a script whose diff this is, if a later diff follows it.
	Step int
}

// writer fills a draft.
type writer struct {
	*Draft
	Source
	header *pb.Header
	// list is set for events that were asked for, and view for a page that was.
	list, view bool
}

func newWriter(source Source) *writer {
	return &writer{Draft: &Draft{tool: source.Tool, voice: source.Voice, step: source.Step}, Source: source, header: source.Frame.GetHeader()}
}

// Action writes the reply to an action: its result, and what changed.
func Action(source Source) *Draft {
	w := newWriter(source)
	w.changes, w.newPage = w.Frame.GetChanges(), w.header.GetWhole()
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
	written := len(w.layout.Rows)
	w.selection()
	if w.header.GetRange().GetOnePage() {
		w.noChangeSince(written)
	} else if w.Selection.Total == 0 && !told && len(w.Selection.Hits) == 0 {
		w.noChange()
	}
	w.account()
	return w.Draft
}

// Snapshot writes the whole page. Its events are shown only if all of it fits.
func Snapshot(source Source) *Draft {
	w := newWriter(source)
	w.view = true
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
		w.wholePage()
	}
	w.account()
	return w.Draft
}

// List writes console messages or requests that were asked for.
func List(source Source) *Draft {
	w := newWriter(source)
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
func Result(source Source) *Draft {
	w := newWriter(source)
	w.outcome()
	w.result("")
	if len(w.layout.Rows) == 0 {
		w.Say("The result is empty.")
	}
	return w.Draft
}

// Values writes what a filter made of JSON input.
func Values(source Source) *Draft {
	w := newWriter(source)
	w.selection()
	w.account()
	return w.Draft
}

func (w *writer) pageLine() {
	page := w.header.GetAfter()
	if page.GetUrl() == "" && page.GetTitle() == "" {
		return
	}
	line := "Page: " + snapshot.Message(w.address())
	if title := w.title(); title != "" {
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

// followsOn reports whether the reader comes from a page of the same site, and so knows the site.
func (w *writer) followsOn() bool {
	site := origin.Of(w.header.GetAfter().GetUrl())
	return !w.view && !w.Live && site != "" && site == origin.Of(w.header.GetBefore().GetUrl())
}

func (w *writer) address() string {
	if w.followsOn() {
		return w.shorten(w.header.GetAfter().GetUrl())
	}
	return w.header.GetAfter().GetUrl()
}

// title returns a new page's title, less the site's name if the title before ended in it too, and less its heading.
func (w *writer) title() string {
	title, before := w.header.GetAfter().GetTitle(), w.header.GetBefore().GetTitle()
	switch {
	case w.Plan.Narrows() && !w.titleIsHit():
		return ""
	case w.Plan.Narrows() || w.Plan.WholePage() || !w.followsOn():
		return title
	case title == before:
		return ""
	}
	for _, at := range titleSeparator.FindAllStringIndex(title, -1) {
		if own := title[:at[0]]; own != "" && strings.HasSuffix(before, title[at[0]:]) {
			if w.isTopHeading(own) {
				return ""
			}
			return own + snapshot.Ellipsis
		}
	}
	return title
}

// titleSeparator is what stands between a page's name and its site's, such as a dash or a bar.
var titleSeparator = regexp.MustCompile(` [-–—|·•‹›«»<>/:]+ `)

// isTopHeading reports whether a text is that of the heading with which a first look starts the main content.
func (w *writer) isTopHeading(text string) bool {
	changes := w.Frame.GetChanges()
	at := slices.IndexFunc(changes, func(change *pb.Change) bool { return levelOf(change.GetElement()) == "1" })
	return at >= 0 && changes[at].GetElement().GetName() == text && !isUnseen(changes[at].GetElement()) && w.samples()
}

func (w *writer) titleIsHit() bool {
	hits := w.Selection.Hits
	return w.Plan.Output == sift.Content && slices.ContainsFunc(hits[:min(2, len(hits))], func(hit sift.Hit) bool { return hit.Title != nil })
}

func (w *writer) navigation() {
	before, after := w.header.GetBefore(), w.header.GetAfter()
	if before == nil {
		return
	}
	if before.GetUrl() != after.GetUrl() {
		w.Say("URL: " + snapshot.Message(w.address()))
	}
	if w.titleIsHit() {
		w.Say("Title: " + snapshot.Quote(after.GetTitle()))
	}
	if before.GetStatus() != after.GetStatus() && after.GetStatus() >= 400 {
		w.sayf("HTTP status: %d", after.GetStatus())
	}
}

func (w *writer) notices() {
	for _, notice := range noticesOf(w.Frame) {
		w.Say(notice)
	}
}

func noticesOf(frame *pb.ChangeFrame) (notices []string) {
	for _, event := range frame.GetEvents() {
		if notice := event.GetNotice(); notice != "" {
			notices = append(notices, notice)
		}
	}
	return notices
}

func (w *writer) outcome() {
	for _, sentence := range slices.Concat(w.header.GetAfter().GetBlockers(), w.header.GetOutcome().GetNotes()) {
		w.Say(sentence)
	}
	if pending := w.header.GetOutcome().GetPending(); len(pending) > 0 {
		shortened := make([]string, len(pending))
		for i, work := range pending {
			shortened[i] = w.shorten(work)
		}
		w.Say("Still pending: " + snapshot.Message(strings.Join(shortened, ", ")))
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
	sentences := slices.Clone(w.header.GetOutcome().GetLooks())
	if len(sentences) == 0 {
		sentences = []string{"No change."}
	}
	if focus != "" && focus != w.header.GetBefore().GetFocus() && !slices.Contains(w.header.GetOutcome().GetTargets(), focus) {
		sentences[len(sentences)-1] += fmt.Sprintf(" Focus moved to %s.", safe(focus))
	}
	for _, sentence := range sentences {
		w.Say(sentence)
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
		switch {
		case w.Plan.Narrows():
			w.elements(s.Hits)
		case w.Plan.WholePage() || w.Live:
			w.wholePage()
		default:
			w.firstLook()
		}
	default:
		effect, ticking, background := w.byCause(s.Hits)
		if len(effect) == 0 && len(s.Hits) > 0 && !w.Plan.Narrows() {
			w.looks()
		}
		w.elements(effect)
		w.lines(effect)
		w.events(effect)
		w.tickers(ticking)
		w.background(background)
		if len(s.Lines) > 0 {
			w.layout.Add(budget.Row{Text: "Line diff:"})
			w.lines(s.Lines)
		}
	}
}

// account says what the filter left out.
func (w *writer) account() {
	s := w.Selection
	var parts []string
	switch {
	case !w.Plan.Narrows() || w.Plan.Output == sift.Count:
	case s.Shown < s.Matched:
		parts = append(parts, fmt.Sprintf("Showing %d of %d matches.", s.Shown, s.Matched))
	case s.Unmatched > 0 && w.Frame != nil:
		parts = append(parts, fmt.Sprintf("Filtered out: %s of jq.", count(s.Unmatched, "output")))
	case s.Reshaped && w.Frame != nil && s.Hidden > 0:
		parts = append(parts, fmt.Sprintf("jq reshaped %s.", count(s.Total, "record")))
	case s.Matched == 0 && s.Total > 0:
		parts = append(parts, fmt.Sprintf("No match in %s.", count(s.Total, "record")))
	case s.Hidden > 0:
		parts = append(parts, fmt.Sprintf("Filtered out: %d.", s.Hidden))
	}
	if s.CaseWouldMatch {
		parts = append(parts, "Ignoring case would have matched ("+w.Voice.Argument("caseSensitive", false)+").")
	}
	if s.HiddenErrors > 0 && w.Plan.Narrows() {
		parts = append(parts, "Not shown: "+count(s.HiddenErrors, "console error")+".")
	}
	if s.JqExitStatus != 0 {
		parts = append(parts, fmt.Sprintf("jq exit status: %d.", s.JqExitStatus))
	}
	if len(parts) > 0 {
		w.Say(strings.Join(parts, " "))
	}
}
