package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// Match is the line that a pattern for `until` has found.
type Match struct {
	// Line is without a ref, which differs from one session to the next.
	Line string

	full string
	// parts are what a reply holds if it shows the match.
	parts []string
}

// Await looks for a pattern in what a reply prints of a diff: with no filter and no budget, or as the hits of a
// filter. Something new is a better match than something that stood before or has gone. It returns nil for none.
// After input the frame starts at that, and prior is not nil.
func Await(until *sift.Pattern, frame *pb.ChangeFrame, prior *Prior, hits []sift.Hit) *Match {
	w := newWriter(Source{Frame: frame})
	records := sift.WithoutSlight(document.Records(frame), w.header.GetOutcome().GetTargets())
	records = append(records, unprinted(frame, hits)...)
	var weaker *Match
	gone := map[string]bool{}
	for i := range records {
		change := records[i].Change
		if change.GetType() == removed {
			if gone[change.GetElement().GetRef()] = true; gone[change.GetParent()] {
				continue // A removal names only its root.
			}
		}
		isWeak := asSeen(change).GetType() == removed || change.GetCounterpart() != nil && change.GetCounterpart().GetDiffering() == nil
		if isWeak && weaker != nil || change != nil && prior != nil && prior.explains(until, change) {
			continue
		}
		if match := w.matchRecord(until, &records[i]); match != nil && !isWeak {
			return match
		} else if match != nil {
			weaker = match
		}
	}
	sentences := slices.Concat(w.header.GetAfter().GetBlockers(), w.header.GetOutcome().GetNotes(), noticesOf(frame), slices.Collect(strings.Lines(frame.GetResult())))
	if w.header.GetWhole() {
		sentences = append(sentences, w.header.GetAfter().GetUrl(), w.header.GetAfter().GetTitle())
	}
	for _, sentence := range sentences {
		if match := matchText(until, w.shorten(fencedLine(sentence)), sentence); match != nil {
			return match
		}
	}
	return weaker
}

// unprinted returns the records of a frame that only a filter prints, and that this one does.
func unprinted(frame *pb.ChangeFrame, hits []sift.Hit) (records []document.Record) {
	refs, requests := map[string]bool{}, map[int32]bool{}
	for _, hit := range hits {
		if hit.Network != nil && !hit.Network.GetFailed() {
			requests[hit.Network.GetIndex()] = true
		} else if sift.IsSlight(hit.Change) {
			refs[hit.Change.GetElement().GetRef()] = true
		}
	}
	if len(refs)+len(requests) == 0 {
		return nil
	}
	return slices.DeleteFunc(document.Records(frame), func(r document.Record) bool {
		return (r.Network == nil || !requests[r.Network.GetIndex()]) && (r.Change == nil || !refs[r.Change.GetElement().GetRef()])
	})
}

func (w *writer) matchRecord(until *sift.Pattern, r *document.Record) *Match {
	switch {
	case r.Change != nil && passesSight(r.Change):
		return cmp.Or(matchChange(until, asSeen(r.Change)), matchChange(until, r.Change))
	case r.Change != nil:
		return matchChange(until, r.Change)
	case r.Console != nil:
		return matchText(until, w.consoleLine(r.Console), r.Console.GetMessage())
	case r.Network != nil:
		return matchText(until, w.requestLine(r.Network), r.Network.GetUrl())
	case r.URL != nil:
		return matchText(until, snapshot.Message(w.address()), r.URL.To)
	case r.Title != nil:
		return matchText(until, safe(r.Title.To), r.Title.To)
	}
	return nil
}

// matchText tries a line, and the text that it shows, so that a pattern can be anchored to either.
func matchText(until *sift.Pattern, line, text string) *Match {
	if text == "" || !until.Match(line) && !until.Match(text) {
		return nil
	}
	return &Match{Line: line, full: line, parts: []string{line}}
}

var signs = map[pb.ChangeType]string{added: "+ ", removed: "- ", modified: "~ ", moved: "> ", transient: "! "}

func matchChange(until *sift.Pattern, change *pb.Change) *Match {
	e, before := change.GetElement(), change.GetBefore()
	content := snapshot.Content(e)
	switch {
	case before != nil && isLong(before, e):
		content, _ = changedParts(before, e)
	case before != nil && snapshot.Content(before) == content && e.GetName() != "":
		content = ""
	}
	head := e
	if change.GetType() == modified {
		head = &pb.Element{Role: e.GetRole(), Name: e.GetName(), States: newStates(before, e)}
	}
	start := string(snapshot.AppendHead(nil, head))
	line := string(snapshot.AppendContent([]byte(start), content))
	inContent := content != "" && until.Match(content)
	if !inContent && !until.Match(line) && !until.Match(signs[change.GetType()]+line) && (e.GetName() == "" || !until.Match(e.GetName())) {
		return nil
	}
	match, ref := &Match{parts: []string{start}}, e.GetRef()
	if named := string(snapshot.AppendHead(nil, &pb.Element{Role: e.GetRole(), Name: e.GetName()})); e.GetName() != "" && until.Match(e.GetName()) {
		match.parts = []string{named} // A first look leaves out some states.
	}
	if content = matchingParts(&pb.Element{Role: e.GetRole(), Text: content}, until.Match); inContent {
		match.parts = []string{safe(firstMatchingLine(until, content))}
	}
	if change.GetType() == removed || change.GetType() == transient {
		start, ref = signs[change.GetType()]+start, ""
	}
	match.Line = string(snapshot.AppendContent([]byte(start), content))
	match.full = string(snapshot.AppendContent(snapshot.AppendRef([]byte(start), ref), content))
	return match
}

func firstMatchingLine(until *sift.Pattern, text string) string {
	for line := range strings.SplitSeq(text, "\n") {
		if until.Match(line) {
			return line
		}
	}
	return text
}

// Hold adds a match to a reply whose text, as it is, lacks it. It reports whether it did.
func (d *Draft) Hold(match *Match, text string) bool {
	if match == nil || !slices.ContainsFunc(match.parts, func(part string) bool { return !strings.Contains(text, part) }) {
		return false
	}
	d.Say("Matched: " + match.full)
	return true
}
