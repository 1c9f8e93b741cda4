package render

import (
	"fmt"
	"strings"

	"github.com/pagesift/pagesift/internal/origin"
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// maxConsoleLines is how many console lines other than errors a reply has, unless a filter asks for them.
const maxConsoleLines = 20

// maxLoadWarnings is how many warnings of a page's load are listed.
const maxLoadWarnings = 3

const contextMark = "(context) "

func markOf(hit sift.Hit) string {
	if hit.Context {
		return contextMark
	}
	return ""
}

// events writes transient elements, console messages and requests, with repeats folded into the first.
func (w *writer) events(hits []sift.Hit) {
	var rows []budget.Row
	var repeats []int
	var warnings, others []int
	// A reader who opens a page has not asked what it logs as it loads, or whether its avatars came.
	counts := !w.Plan.Narrows() && !w.list && !w.view && !w.Live
	isLoad := counts && w.header.GetWhole() && !w.Plan.WholePage() && w.header.GetBefore().GetDocument() != w.header.GetAfter().GetDocument()
	var seen map[string]int
	for _, hit := range hits {
		row, isEvent := w.event(hit)
		if !isEvent {
			continue
		}
		if at, found := seen[row.Text]; found {
			repeats[at]++
			rows[at].ConsoleErrors += row.ConsoleErrors
			continue
		}
		if seen == nil {
			seen = map[string]int{}
		}
		seen[row.Text] = len(rows)
		switch isWarning := hit.Console.GetLevel() == "warning"; {
		case counts && hit.Network.GetResourceType() == "image" && origin.Of(hit.Network.GetUrl()) != origin.Of(w.header.GetAfter().GetUrl()):
			row.Defer(budget.Image)
		case hit.Console == nil || hit.IsConsoleError():
		case isLoad && (!isWarning || len(warnings) == maxLoadWarnings):
			row.Defer(budget.Log)
		case isWarning:
			warnings = append(warnings, len(rows))
		default:
			others = append(others, len(rows))
		}
		rows, repeats = append(rows, row), append(repeats, 1)
	}
	if lesser := append(warnings, others...); len(lesser) > maxConsoleLines {
		rank := budget.Deferred
		if w.Plan.Asks() || w.list || w.Live {
			rank = budget.Bulk
		}
		for _, at := range lesser[maxConsoleLines:] {
			rows[at].Rank = rank
			if rank == budget.Deferred {
				rows[at].Kind = budget.Console
			}
		}
	}
	for at, row := range rows {
		if repeats[at] > 1 {
			row.Text += fmt.Sprintf(" (%d times)", repeats[at])
		}
		w.layout.Add(row)
	}
}

func (w *writer) event(hit sift.Hit) (row budget.Row, isEvent bool) {
	row.Rank = budget.Urgent
	switch {
	case hit.Console != nil:
		row.Text = w.consoleLine(hit.Console)
		if hit.IsConsoleError() {
			row.ConsoleErrors = 1
		} else {
			row.Rank = budget.Small
		}
	case hit.Network != nil:
		row.Text = w.requestLine(hit.Network)
		if !hit.Network.GetFailed() {
			row.Rank = budget.Bulk
		}
	case hit.Change.GetType() == transient:
		e := hit.Change.GetElement()
		line := append(snapshot.AppendHead([]byte("! "), e), " came and went"...)
		row.Text = string(snapshot.AppendContent(line, snapshot.Content(e)))
	default:
		return row, false
	}
	row.Text = markOf(hit) + row.Text
	return row, true
}

// consoleLine gives an error the top frame of its stack, and any message the frame by which alone it matched.
// The rest is there for jq.
func (w *writer) consoleLine(m *pb.ConsoleMessage) string {
	line, stack := "console."+safe(m.GetLevel())+": "+snapshot.Message(m.GetMessage()), w.Plan.MatchingFrame(m)
	if stack == "" && m.GetLevel() == "error" {
		stack = m.GetStack()
	}
	for frame := range strings.Lines(stack) {
		if frame = strings.TrimSpace(frame); frame != "" && !strings.Contains(m.GetMessage(), frame) {
			return line + " (" + safe(snapshot.Cut(w.shorten(frame), 160)) + ")"
		}
	}
	return line
}

func (w *writer) requestLine(r *pb.NetworkRequest) string {
	line := []byte("request")
	if r.GetIndex() > 0 {
		line = fmt.Appendf(line, " %d", r.GetIndex())
	}
	line = fmt.Appendf(line, ": %s %s", safe(r.GetMethod()), snapshot.Message(w.shorten(r.GetUrl())))
	switch {
	case r.GetStatus() != 0:
		line = fmt.Appendf(line, " %d", r.GetStatus())
	case r.GetFailed():
		line = append(line, " failed"...)
	default:
		line = append(line, " pending"...)
	}
	// The line breaks and indents of an error page say nothing, and escaped they cost a token each.
	detail := strings.Join(strings.Fields(r.GetDetail()), " ")
	return string(snapshot.AppendContent(line, snapshot.Cut(detail, snapshot.MaxChars)))
}

// shorten drops the page's own origin from a URL or stack frame. A list may span pages, so it keeps URLs whole.
func (w *writer) shorten(text string) string {
	site := origin.Of(w.header.GetAfter().GetUrl())
	if site == "" || strings.HasSuffix(site, "/") || w.list {
		return text
	}
	before, after, found := strings.Cut(text, site+"/")
	if !found || strings.Contains(before, "://") || strings.HasPrefix(after, "/") {
		return text
	}
	return before + "/" + after
}
