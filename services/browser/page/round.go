package page

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// round is what the sensors said when each had settled once.
type round struct {
	frames    int
	active    bool // one had to wait or saw a change, and may have set another frame going
	again     bool // one was given something that it lacked, or answered late
	busy      bool // the main frame did not answer
	downloads int
	pending   []string
	// arriving names what the sensors have stopped following, though it still changes the page.
	arriving []string
}

func (s *settling) askSensors(ctx context.Context, deadline time.Time) (r round, err error) {
	t := s.tab
	views := t.Mirror.views()
	r.frames = len(views)
	// Rounded up, but a mere look gets no time at all: with any, it could begin to wait for a frame.
	budget := (time.Until(deadline) + time.Millisecond - 1).Milliseconds()
	for _, v := range views {
		if _, err := t.Mirror.absorb(ctx, v); err != nil {
			return r, err
		}
		if !v.late {
			v.patches = append(v.patches, v.call("settle", map[string]any{
				"stamp": t.group.History.NextID(), "frame": s.frame, "whole": v.doc == nil, "limit": budget,
				"inParts": t.expectParts(v),
			}))
			v.searchSource()
		}
	}
	s.frame = false

	answerBy := deadline.Add(answerGrace)
	for _, v := range views {
		limit := time.Until(answerBy)
		if v.doc == nil && v.frame == t.main { // the first patch of a very large page takes a while
			limit += t.group.settings.NavigationTimeout
		} else if v.late && v.frame != t.main {
			limit = 0
		}
		for _, call := range v.patches {
			if _, err = t.wait(ctx, call, limit); !call.Finished() {
				break
			}
		}
		if errors.Is(err, ErrInterrupted) {
			return r, nil
		}
		if lost := errors.Join(t.group.Lost(), context.Cause(ctx)); lost != nil {
			return r, lost
		}
		wasLate := v.late
		facts, err := t.Mirror.absorb(ctx, v)
		if err != nil {
			return r, err
		}
		if v.late = len(v.patches) > 0; v.late && v.frame == t.main {
			r.busy, r.pending = true, append(r.pending, pendingBusy)
		}
		if v.frame == t.main && !v.late && !facts.Exists() {
			s.expectEnd(v)
		}
		r.again = t.Mirror.complete(ctx, v, facts) || r.again || (wasLate && !v.late)
		s.note(&r, v, facts)
	}
	t.Mirror.embed(ctx, views)
	return r, nil
}

// expectEnd is for a document that has gone in the middle of a call, before any event has said why.
func (s *settling) expectEnd(v *view) {
	t := s.tab
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	if t.main.documents == v.documents {
		t.group.expected.addFor(t, expectFrame+t.id, "a navigation", briefly)
	}
}

func (s *settling) note(r *round, v *view, facts gjson.Result) {
	r.active = r.active || facts.Get("active").Bool()
	r.downloads += int(facts.Get("downloads").Int())
	for _, label := range facts.Get("pending").Array() {
		r.pending = append(r.pending, clean(label.Str, longestURL))
	}
	if arriving := facts.Get("arriving").Str; arriving != "" {
		r.arriving = append(r.arriving, arriving)
	}
	if s.landed != nil && facts.Exists() {
		s.landed[v] = int(facts.Get("landed").Int())
		if facts.Get("looks").Bool() && !slices.Contains(s.tab.restyled, v) {
			s.tab.restyled = append(s.tab.restyled, v)
		}
	}
}
