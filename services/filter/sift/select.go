package sift

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/jq"
)

// Input is what a plan is applied to.
type Input struct {
	Page    *pb.Page
	Records []document.Record
	// Lines is the line diff, for the modes that show it.
	Lines []*pb.Line
	// Whole is set where the changes are a whole page.
	Whole bool
	// Targets are the refs that the action was aimed at.
	Targets []string
	// List is set where the records were asked for, so that none is too slight to show.
	List bool
}

// Hit is a record that a reply shows.
type Hit struct {
	*document.Record
	// Context marks a neighbour of a match.
	Context bool
}

// Selection is what a plan kept.
type Selection struct {
	Hits []Hit
	// Lines is the line diff that follows the hits in the mode "both".
	Lines []Hit
	// Total counts the records given, Matched those that passed, and Shown those left by maxMatches.
	Total, Matched, Shown int
	// Hidden counts the records that are not among the hits, and HiddenErrors the console errors among them.
	Hidden, HiddenErrors int
	// Unmatched counts jq's own values that the pattern then left out.
	Unmatched int
	// Reshaped is set where the hits are jq's own values, and Array where they are the elements of its only output.
	Reshaped, Array bool
	// CaseWouldMatch is set where nothing matched, and something would if case were ignored.
	CaseWouldMatch bool

	// JqError is why jq failed, and was left out.
	JqError error
	// JqExitStatus is what `jq -e` would exit with.
	JqExitStatus int32
	// Jq is nil unless jq ran.
	Jq *pb.JqPerformance
	// Bytes is the size of the records as text, and KeptBytes of those shown.
	Bytes, KeptBytes int
	// RipgrepReduction is the percentage of its input that the pattern removed.
	RipgrepReduction float64
}

// Select applies the plan. A failure of jq is part of the selection, so the only error is the context's.
func (p *Plan) Select(ctx context.Context, pool *jq.Pool, in Input) (*Selection, error) {
	records := in.Records
	lineDiff := p.Mode != Semantic && !in.Whole && !in.List
	if !p.Asks() && !in.List {
		records = WithoutSlight(records, in.Targets)
	}
	// A pattern is meant for the page. Most of what it finds in the addresses of requests, it finds by accident.
	if p.pattern != nil && p.fields.all && !in.List && !strings.Contains(p.Expression, "network_activity") {
		records = without(records, succeeded)
	}
	if lineDiff && p.Mode == Simple && !p.structural() {
		records = slices.DeleteFunc(slices.Clone(records), func(r document.Record) bool { return isInLineDiff(&r) })
	}
	s := &Selection{Total: len(records), Bytes: sizeOf(everyOf(in.Records))}

	kept := everyOf(records)
	if p.preset != nil {
		kept = kept.where(p.preset)
	}
	if p.patternFirst {
		kept = p.match(kept, s)
	}
	if p.Expression != "" {
		if outputs, err := p.runOnRecords(ctx, pool, in, kept, s); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if s.JqError = err; err == nil {
			kept = outputs
		}
		if !p.patternFirst {
			given := len(kept.at)
			if kept = p.match(kept, s); s.Reshaped {
				s.Unmatched = given - len(kept.at)
			}
		}
	}

	switch {
	case lineDiff && p.Mode == Simple:
		lines, changed := p.selectLines(in.Lines, kept, s)
		s.Total += changed
		if p.structural() {
			s.Total -= len(everyOf(records).where(isInLineDiff).at)
		}
		p.finish(s, lines, kept.where(func(r *document.Record) bool { return !isInLineDiff(r) }))
	case lineDiff:
		var apart Selection
		lines, _ := p.selectLines(in.Lines, kept, &apart)
		p.finish(&apart, lines)
		s.Lines = apart.Hits
		p.finish(s, kept)
	default:
		p.finish(s, kept)
	}
	s.countHidden(records)
	return s, nil
}

// WithoutSlight drops what a reply shows only when a filter asks: requests that succeeded, empty regions for screen
// readers, and changes that the snapshot does not print, unless they are to the action's target.
func WithoutSlight(records []document.Record, targets []string) []document.Record {
	var blank map[string]bool
	for _, r := range records {
		if delete(blank, r.Change.GetParent()); isBlank(r.Change) {
			if blank == nil {
				blank = map[string]bool{}
			}
			blank[r.Change.GetElement().GetRef()] = true
		}
	}
	return without(records, func(r document.Record) bool {
		return succeeded(r) || blank[r.Change.GetElement().GetRef()] || IsSlight(r.Change) && !slices.Contains(targets, r.Change.GetElement().GetRef())
	})
}

// IsSlight reports whether a change is only to something that a snapshot does not print.
func IsSlight(change *pb.Change) bool {
	return change.GetType() == pb.ChangeType_CHANGE_TYPE_MODIFIED && snapshot.SameLine(change.GetBefore(), change.GetElement()) && !showsAnotherPicture(change)
}

// showsAnotherPicture reports whether an image has passed from one file to another, as in a gallery. A lazy image that
// replaces its placeholder has not.
func showsAnotherPicture(change *pb.Change) bool {
	if change.GetElement().GetTag() != "img" {
		return false
	}
	return slices.ContainsFunc(snapshot.Differences(change.GetBefore().GetAttributes(), change.GetElement().GetAttributes()), func(d snapshot.Difference) bool {
		old := d.Before.GetValue()
		return d.Name == "src" && old != "" && !strings.HasPrefix(old, "data:")
	})
}

// isBlank reports whether an element that came or went is out of sight, and has nothing to read or operate.
func isBlank(change *pb.Change) bool {
	e := change.GetElement()
	return (change.GetType() == pb.ChangeType_CHANGE_TYPE_ADDED || change.GetType() == pb.ChangeType_CHANGE_TYPE_REMOVED) &&
		len(e.GetStates()) == 1 && e.GetStates()[0].GetName() == snapshot.Unseen && e.GetName()+snapshot.Content(e) == "" && !e.GetActionable()
}

func succeeded(r document.Record) bool { return r.Network != nil && !r.Network.GetFailed() }

func without(records []document.Record, unwanted func(document.Record) bool) []document.Record {
	if !slices.ContainsFunc(records, unwanted) {
		return records
	}
	return slices.DeleteFunc(slices.Clone(records), unwanted)
}

func isInLineDiff(r *document.Record) bool {
	return r.Change != nil && r.Change.GetType() != pb.ChangeType_CHANGE_TYPE_TRANSIENT
}

// selectLines filters the line diff, and counts its changed lines. A preset or jq cannot read lines, so
// with either of them the lines of the elements that were kept are kept.
func (p *Plan) selectLines(lines []*pb.Line, kept subset, s *Selection) (subset, int) {
	records := make([]document.Record, len(lines))
	for i, line := range lines {
		records[i].Line = line
	}
	changed := everyOf(records).where(func(r *document.Record) bool { return r.Line.GetType() != pb.ChangeType_CHANGE_TYPE_UNSPECIFIED })
	if !p.structural() {
		return p.match(changed, s), len(changed.at)
	}
	refs := map[string]bool{}
	for _, i := range kept.at {
		refs[kept.of[i].Change.GetElement().GetRef()] = true
	}
	return changed.where(func(r *document.Record) bool { return refs[r.Line.GetRef()] }), len(changed.at)
}

// match keeps the records that the pattern accepts.
func (p *Plan) match(given subset, s *Selection) subset {
	if p.pattern == nil {
		return given
	}
	accepted := func(compiled *Pattern) subset {
		return subset{given.of, slices.Concat(document.InParts(len(given.at), func(start, end int) []int {
			searcher := searcher{fields: p.fields}
			return subset{given.of, given.at[start:end]}.where(func(r *document.Record) bool {
				text, selected := searcher.text(r)
				return selected && compiled.Match(text) != p.GetInvertMatch()
			}).at
		})...)}
	}
	kept := accepted(p.pattern)
	if len(given.at) > 0 {
		s.RipgrepReduction = Reduction(sizeOf(given), sizeOf(kept))
	}
	if len(kept.at) == 0 && len(given.at) > 0 && !p.GetInvertMatch() {
		if folded := p.pattern.IgnoringCase(); folded != nil && len(accepted(folded).at) > 0 {
			s.CaseWouldMatch = true
		}
	}
	return kept
}

// finish applies maxMatches and contextLines.
func (p *Plan) finish(s *Selection, parts ...subset) {
	for _, part := range parts {
		s.Matched += len(part.at)
		if limit := int(p.GetMaxMatches()); limit > 0 {
			part.at = part.at[:min(len(part.at), limit-s.Shown)]
		}
		s.Shown += len(part.at)
		s.KeptBytes += sizeOf(part)
		around := 0
		if p.Output == Content {
			around = int(p.GetContextLines())
		}
		s.Hits = part.appendHits(s.Hits, around)
	}
	s.CaseWouldMatch = s.CaseWouldMatch && (s.Matched == 0 || s.Reshaped)
}

func (s *Selection) countHidden(records []document.Record) {
	s.Hidden = s.Total
	quoted := sync.OnceValue(s.quotedByValues)
	for i := range records {
		if records[i].IsConsoleError() && !quoted()[records[i].Console.GetMessage()] {
			s.HiddenErrors++
		}
		if records[i].URL != nil {
			s.Hidden-- // A navigation is always shown.
		}
	}
	for _, hit := range s.Hits {
		if hit.IsConsoleError() {
			s.HiddenErrors--
		}
		if !hit.IsValue() && hit.URL == nil && (hit.Line == nil || hit.Line.GetType() != pb.ChangeType_CHANGE_TYPE_UNSPECIFIED) {
			s.Hidden--
		}
	}
	// jq may have repeated a record.
	s.Hidden, s.HiddenErrors = max(s.Hidden, 0), max(s.HiddenErrors, 0)
}

// quotedByValues returns the strings in jq's own values. A console error whose message is among them is shown.
func (s *Selection) quotedByValues() map[string]bool {
	if !s.Reshaped {
		return nil
	}
	quoted := map[string]bool{}
	for _, hit := range s.Hits {
		if !hit.IsValue() {
			continue
		}
		for rest := string(hit.JSON); strings.Contains(rest, `"`); {
			rest = rest[strings.IndexByte(rest, '"'):]
			text := gjson.Parse(rest)
			quoted[text.Str], rest = true, rest[len(text.Raw):]
		}
	}
	return quoted
}

// Reduction returns the percentage by which after is smaller than before.
func Reduction(before, after int) float64 {
	if before == 0 {
		return 0
	}
	return 100 * (1 - float64(after)/float64(before))
}
