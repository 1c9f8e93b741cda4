package tab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/devtools"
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

var (
	// ErrBehind means that the page has changed since it was last read, so the target has to be found again.
	ErrBehind = errors.New("the page kept changing while the target was being found")
	// ErrInterrupted means that a dialog opened, the document is being replaced, or the tab closed, before the page answered.
	ErrInterrupted = errors.New("a dialog, a navigation or the tab closing cut the action short")
	// ErrBusy means that the page did not answer in time.
	ErrBusy = errors.New("the page's script is busy and does not answer; wait, or navigate away")
)

// action is what is known of the action under way.
type action struct {
	unsettled bool
	since     time.Time
	frame     bool // a frame has to pass, as after a scroll or a hover
	landed    map[*view]int
	pending   []string
}

func (a *action) deadline() time.Time { return a.since.Add(settleLimit) }

// begin starts an action: nothing that is under way is waited for.
func (t *Tab) begin() {
	t.action = action{unsettled: true, since: time.Now()}
	g := t.group
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.expected)
	g.downloadsBegun = 0
}

// Arm starts an action that is not aimed at an element.
func (t *Tab) Arm() {
	// Input travels apart from calls, so it must not be sent before the sensors are ready for it.
	t.awaitAll(context.Background(), t.arm(nil, false))
}

// arm starts an action in every frame but the target's, which does so itself.
func (t *Tab) arm(except *view, guarded bool) (calls []*devtools.Call) {
	t.begin()
	if t.Blocked() != nil {
		return nil
	}
	for _, v := range t.views() {
		if v != except && !v.late {
			calls = append(calls, v.call("arm", guarded))
		}
	}
	return calls
}

func (t *Tab) awaitAll(ctx context.Context, calls []*devtools.Call) {
	deadline := time.Now().Add(answerGrace / 4)
	for _, call := range calls {
		_, _ = t.wait(ctx, call, time.Until(deadline)) // a busy or vanished frame does not stop the action
	}
}

// NeedFrame makes Settle let a frame pass, for what only rendering sets going.
func (t *Tab) NeedFrame() { t.action.frame = true }

func (t *Tab) interrupted() bool { return t.dialog != nil || t.closed || t.navigating }

// Arriving reports whether a new document is on its way, so that what is done now would be lost with the old one.
func (t *Tab) Arriving() bool {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	return t.navigating
}

// wait returns a call's reply, unless the page cannot give one.
func (t *Tab) wait(ctx context.Context, call *devtools.Call, limit time.Duration) (gjson.Result, error) {
	deadline := time.Now().Add(limit)
	err := t.group.await(ctx, deadline, call.Done(), func() bool { return t.interrupted() || t.heldElsewhere() })
	if err == nil && !call.Finished() {
		t.group.mu.Lock()
		maybeHeld := !t.interrupted() && t.heldElsewhere()
		t.group.mu.Unlock()
		if maybeHeld { // the other tab may be in another process after all
			err = t.group.await(ctx, time.Now().Add(min(limit, answerGrace)), call.Done(), t.interrupted)
		}
	}
	switch {
	case call.Finished():
		return call.Wait(ctx)
	case errors.Is(err, errTimeUp):
		return gjson.Result{}, ErrBusy
	case err == nil:
		return gjson.Result{}, ErrInterrupted
	}
	return gjson.Result{}, err
}

// act waits for the page to take something that was done to it. If the page is kept from answering, it has been done all the same.
func (t *Tab) act(ctx context.Context, call *devtools.Call) (gjson.Result, error) {
	reply, err := t.wait(ctx, call, time.Until(t.action.deadline()))
	if errors.Is(err, ErrInterrupted) || errors.Is(err, ErrBusy) || errors.Is(err, devtools.ErrDetached) {
		return reply, nil
	}
	return reply, err
}

// Pending returns, and forgets, what had not finished when settling gave up.
func (t *Tab) Pending() []string {
	pending := t.action.pending
	t.action.pending = nil
	if len(pending) > mostPending {
		pending = append(pending[:mostPending], fmt.Sprintf("%d more", len(pending)-mostPending))
	}
	return pending
}

// Sync brings the mirror up to date without waiting for anything but a document that is on its way.
func (t *Tab) Sync(ctx context.Context) error {
	pending, err := t.settle(ctx, time.Now(), false)
	if len(pending) > 0 {
		t.action.pending = pending
	}
	return err
}

// Settle waits for what the action set going, unless that has been done, and brings the mirror up to date.
func (t *Tab) Settle(ctx context.Context) (err error) {
	if t.action.unsettled {
		t.action.pending, err = t.settle(ctx, t.action.deadline(), true)
		t.action.unsettled = false
	}
	return err
}

// Follow makes the next Settle wait for what the last action has set going since.
func (t *Tab) Follow(limit time.Duration) {
	t.action.unsettled, t.action.since = true, time.Now().Add(min(limit, settleLimit)-settleLimit)
}

func (t *Tab) settle(ctx context.Context, deadline time.Time, waiting bool) (pending []string, err error) {
	g := t.group
	navigationDeadline := time.Now().Add(g.settings.NavigationTimeout)
	for rounds := 1; ; rounds++ {
		arrived, overdue, err := t.awaitDocument(ctx, navigationDeadline)
		if err != nil || t.Closed() || t.Blocked() != nil {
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
		round, err := t.askSensors(ctx, deadline)
		if err != nil {
			return nil, err
		}

		g.mu.Lock()
		if round.downloads > g.downloadsBegun {
			g.downloadsBegun = round.downloads
			g.expect(expectDownload, "a download", briefly)
		}
		expected, lapse := g.outstanding(deadline)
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
			err := g.await(ctx, lapse, nil, func() bool { return len(g.expected) == 0 || t.interrupted() })
			if err != nil && !errors.Is(err, errTimeUp) {
				return nil, err
			}
		case !progressed && (round.frames == 1 || (rounds > 1 && !round.active) || rounds >= mostFrameRounds):
			return nil, nil
		}
	}
}

// awaitDocument waits for a document that is on its way to be parsed. One that is overdue is named.
func (t *Tab) awaitDocument(ctx context.Context, deadline time.Time) (arrived bool, overdue string, err error) {
	err = t.group.await(ctx, deadline, nil, func() bool {
		arrived = arrived || t.navigating || t.parsing
		return t.dialog != nil || t.closed || (!t.navigating && !t.parsing)
	})
	if !errors.Is(err, errTimeUp) {
		return arrived, "", err
	}
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	overdue = "the rest of the document"
	if t.navigating {
		// Until it ends, the browser holds back every call to the page.
		t.session.Send(proto.PageStopLoading{})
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

func (t *Tab) askSensors(ctx context.Context, deadline time.Time) (r round, err error) {
	views := t.views()
	r.frames = len(views)
	for _, v := range views {
		if _, err := t.absorb(ctx, v); err != nil {
			return r, err
		}
		if !v.late {
			v.patches = append(v.patches, v.call("settle", map[string]any{
				"stamp": t.group.History.NextID(), "frame": t.action.frame, "whole": v.doc == nil, "limit": time.Until(deadline).Milliseconds() + 1,
			}))
			v.searchSource()
		}
	}
	t.action.frame = false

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
		facts, err := t.absorb(ctx, v)
		if err != nil {
			return r, err
		}
		if v.late = len(v.patches) > 0; v.late && v.frame == t.main {
			r.busy, r.pending = true, append(r.pending, pendingBusy)
		}
		if v.frame == t.main && !v.late && !facts.Exists() {
			t.expectEnd(v)
		}
		r.again = t.complete(ctx, v, facts) || r.again || (wasLate && !v.late)
		t.note(&r, v, facts)
	}
	t.embed(ctx, views)
	return r, nil
}

// expectEnd is for a document that has gone in the middle of a call, before any event has said why.
func (t *Tab) expectEnd(v *view) {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	if t.main.documents == v.documents {
		t.group.expectOf(t, expectFrame+t.id, "a navigation", briefly)
	}
}

func (t *Tab) note(r *round, v *view, facts gjson.Result) {
	r.active = r.active || facts.Get("active").Bool()
	r.downloads += int(facts.Get("downloads").Int())
	for _, label := range facts.Get("pending").Array() {
		r.pending = append(r.pending, clean(label.Str, longestURL))
	}
	if t.action.landed != nil && facts.Exists() {
		t.action.landed[v] = int(facts.Get("landed").Int())
	}
}
