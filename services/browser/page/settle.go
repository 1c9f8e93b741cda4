package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

const (
	// settleLimit is how long a reply waits for what an action set going.
	settleLimit = 5 * time.Second
	// answerGrace is how long a page may take to answer before it counts as busy.
	answerGrace = time.Second
	// mostFrameRounds bounds the back and forth between frames that keep messaging each other.
	mostFrameRounds = 5
	// mostRepeats bounds asking again for a sensor that keeps lacking something.
	mostRepeats = 50
	mostPending = 5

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
	pending, err := newSettling(t, time.Now(), false).run(ctx)
	if len(pending) > 0 {
		t.pending = pending
	}
	return err
}

// Follow waits, without new input, for what the last action has set going since it was settled.
func (t *Tab) Follow(ctx context.Context, limit time.Duration) (err error) {
	t.pending, err = newSettling(t, time.Now().Add(min(limit, settleLimit)), true).run(ctx)
	return err
}

// settling is one wait for a tab to come to rest. In each round the sensors wait for their own documents; between
// rounds it waits for what lies outside them: navigations, frames, scripts, tabs and downloads.
type settling struct {
	tab      *Tab
	deadline time.Time
	// waiting is false of a mere look, which has nothing to report as pending.
	waiting bool
	frame   bool          // a frame has to pass, as after a scroll or a hover
	landed  map[*view]int // where each document saw a guarded press land
	ask     func(ctx context.Context, deadline time.Time) (round, error)
}

func newSettling(t *Tab, deadline time.Time, waiting bool) *settling {
	s := &settling{tab: t, deadline: deadline, waiting: waiting}
	s.ask = s.askSensors
	return s
}

// standing is how things stand after a round.
type standing struct {
	round
	rounds int
	// cutShort means that a dialog, another document or the tab's end has come, which the next round begins with.
	cutShort bool
	// progressed means that something happened during the round that a sensor may not have seen.
	progressed bool
	expected   []string
	lapse      time.Time // when the first of what is expected is given up
}

func (s standing) incomplete() bool { return s.cutShort || (s.again && s.rounds < mostRepeats) }

// framesQuiet allows for frames that set each other going: after any of them was active, all are asked once more.
func (s standing) framesQuiet() bool {
	return s.frames == 1 || (s.rounds > 1 && !s.active) || s.rounds >= mostFrameRounds
}

func (s standing) atRest() bool { return len(s.expected) == 0 && !s.progressed && s.framesQuiet() }

// run returns what was still under way when it stopped waiting.
func (s *settling) run(ctx context.Context) (pending []string, err error) {
	t, g := s.tab, s.tab.group
	navigationDeadline := time.Now().Add(g.settings.NavigationTimeout)
	for rounds := 1; ; rounds++ {
		arrived, overdue, err := s.awaitDocument(ctx, navigationDeadline)
		if err != nil || t.Closed() || t.Dialogs.Blocked() != nil {
			return nil, err
		}
		if overdue != "" {
			_, err := s.ask(ctx, time.Now())
			return []string{overdue}, err
		}
		if arrived { // a new document settles like an action of its own
			s.deadline, s.waiting = time.Now().Add(settleLimit), true
		}
		now, err := s.playRound(ctx, rounds)
		timeUp := !time.Now().Before(s.deadline)
		switch {
		case err != nil:
			return nil, err
		case now.incomplete():
			continue
		case now.busy, timeUp && s.waiting:
			return slices.Concat(now.pending, now.expected, now.arriving), nil
		case timeUp:
			return nil, nil
		case now.atRest():
			return now.arriving, nil
		}
		err = g.await(ctx, now.lapse, nil, func() bool { return len(g.expected.byKey) == 0 || t.interrupted() })
		if err != nil && !errors.Is(err, errTimeUp) {
			return nil, err
		}
	}
}

func (s *settling) playRound(ctx context.Context, rounds int) (now standing, err error) {
	t, g := s.tab, s.tab.group
	g.mu.Lock()
	progress := g.progress
	g.mu.Unlock()
	now.round, err = s.ask(ctx, s.deadline)

	g.mu.Lock()
	defer g.mu.Unlock()
	if now.downloads > g.downloads.begun { // a sensor saw the link, and the browser has yet to act on it
		g.downloads.begun = now.downloads
		g.expected.add(expectDownload, "a download", briefly)
	}
	now.rounds, now.cutShort, now.progressed = rounds, t.interrupted() || t.parsing, g.progress != progress
	now.expected, now.lapse = g.expected.outstanding(s.deadline)
	return now, err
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
