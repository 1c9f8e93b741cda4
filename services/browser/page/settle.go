package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

const (
	// settleLimit is how long a reply waits for what an action set going.
	settleLimit = 5 * time.Second
	// answerGrace is how long a page may take to answer before it counts as busy.
	answerGrace = time.Second
	// mostFrameRounds bounds the back and forth between frames that keep messaging each other.
	mostFrameRounds = 5
	mostPending     = 5

	pendingBusy = "the page's script, which keeps it from answering"
)

// Pending returns, and forgets, what had not finished when settling gave up.
func (t *Tab) Pending() []string {
	pending := t.pending
	t.pending = nil
	if len(pending) > mostPending {
		pending = append(pending[:mostPending], fmt.Sprintf("%d more", len(pending)-mostPending))
	}
	return pending
}

// Sync brings the mirror up to date without waiting for anything but a document that is on its way.
func (t *Tab) Sync(ctx context.Context) error {
	pending, err := (&settling{tab: t}).run(ctx, time.Now(), false)
	if len(pending) > 0 {
		t.pending = pending
	}
	return err
}

// Follow waits, without new input, for what the last action has set going since it was settled.
func (t *Tab) Follow(ctx context.Context, limit time.Duration) (err error) {
	t.pending, err = (&settling{tab: t}).run(ctx, time.Now().Add(min(limit, settleLimit)), true)
	return err
}

// settling is one wait for a tab to come to rest.
type settling struct {
	tab    *Tab
	frame  bool          // a frame has to pass, as after a scroll or a hover
	landed map[*view]int // where each document saw a guarded press land
}

func (s *settling) run(ctx context.Context, deadline time.Time, waiting bool) (pending []string, err error) {
	t, g := s.tab, s.tab.group
	navigationDeadline := time.Now().Add(g.settings.NavigationTimeout)
	for rounds := 1; ; rounds++ {
		arrived, overdue, err := s.awaitDocument(ctx, navigationDeadline)
		if err != nil || t.Closed() || t.Dialogs.Blocked() != nil {
			return nil, err
		}
		if arrived && overdue == "" {
			deadline, waiting = time.Now().Add(settleLimit), true
		} else if overdue != "" {
			deadline = time.Now()
		}

		g.mu.Lock()
		progress := g.progress
		g.mu.Unlock()
		round, err := s.askSensors(ctx, deadline)
		if err != nil {
			return nil, err
		}

		g.mu.Lock()
		if round.downloads > g.downloads.begun {
			g.downloads.begun = round.downloads
			g.expected.add(expectDownload, "a download", briefly)
		}
		expected, lapse := g.expected.outstanding(deadline)
		interrupted, progressed := t.interrupted() || t.parsing, g.progress != progress
		g.mu.Unlock()

		timeUp := !time.Now().Before(deadline)
		switch {
		case overdue != "":
			return []string{overdue}, nil
		case interrupted || (round.again && rounds < 10*mostFrameRounds):
		case timeUp && !waiting && !round.busy:
			return nil, nil
		case timeUp || round.busy:
			return slices.Concat(round.pending, expected), nil
		case len(expected) > 0:
			err := g.await(ctx, lapse, nil, func() bool { return len(g.expected.byKey) == 0 || t.interrupted() })
			if err != nil && !errors.Is(err, errTimeUp) {
				return nil, err
			}
		case !progressed && (round.frames == 1 || (rounds > 1 && !round.active) || rounds >= mostFrameRounds):
			return nil, nil
		}
	}
}

// awaitDocument waits for a document that is on its way to be parsed. One that is overdue is named.
func (s *settling) awaitDocument(ctx context.Context, deadline time.Time) (arrived bool, overdue string, err error) {
	t := s.tab
	err = t.group.await(ctx, deadline, nil, func() bool {
		arrived = arrived || t.navigating || t.parsing
		return t.Dialogs.holder() != nil || t.closed || (!t.navigating && !t.parsing)
	})
	if !errors.Is(err, errTimeUp) {
		return arrived, "", err
	}
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	overdue = "the rest of the document"
	if t.navigating {
		// Until it ends, the browser holds back every call to the page.
		t.session.Send(cdp.PageStopLoading{})
		overdue = fmt.Sprintf("a navigation, which got no response in %v and was stopped", t.group.settings.NavigationTimeout)
	}
	t.navigating, t.parsing = false, false
	return true, overdue, nil
}

// round is what the sensors said when each had settled once.
type round struct {
	frames    int
	active    bool // one had to wait or saw a change, and may have set another frame going
	again     bool
	busy      bool
	downloads int
	pending   []string
}

func (s *settling) askSensors(ctx context.Context, deadline time.Time) (r round, err error) {
	t := s.tab
	views := t.Mirror.views()
	r.frames = len(views)
	for _, v := range views {
		if _, err := t.Mirror.absorb(ctx, v); err != nil {
			return r, err
		}
		if !v.late {
			v.patches = append(v.patches, v.call("settle", map[string]any{
				"stamp": t.group.History.NextID(), "frame": s.frame, "whole": v.doc == nil, "limit": time.Until(deadline).Milliseconds() + 1,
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
	if s.landed != nil && facts.Exists() {
		s.landed[v] = int(facts.Get("landed").Int())
	}
}
