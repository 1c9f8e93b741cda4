package page

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
	"github.com/pagesift/pagesift/services/browser/engine"
)

// silence is a browser that says nothing.
type silence chan struct{}

func (silence) Send([]byte) error { return nil }

func (s silence) Read() ([]byte, error) {
	<-s
	return nil, io.EOF
}

func TestSettling(t *testing.T) {
	const ms, roundTime, navigationLimit = time.Millisecond, 10 * time.Millisecond, 10 * time.Second
	type events map[time.Duration]cdp.Event
	started := &cdp.NavigationStarted{FrameID: "main", Loader: "next"}
	arrived := &cdp.Navigated{Frame: cdp.Frame{ID: "main", URL: "https://example.test/"}}
	script := &cdp.RequestSent{ID: "js", Type: "Script", Request: cdp.HTTPRequest{URL: "https://example.test/a.js"}}
	for name, c := range map[string]struct {
		events  events
		answers []round // the last is repeated
		look    bool
		took    time.Duration
		pending string
	}{
		"a still page takes one round":        {took: roundTime},
		"frames are asked until all are idle": {answers: []round{{frames: 2, active: true}, {frames: 2, active: true}, {frames: 2}}, took: 3 * roundTime},
		"frames that never rest are let go":   {answers: []round{{frames: 2, active: true}}, took: mostFrameRounds * roundTime},
		"a sensor that keeps lacking":         {answers: []round{{frames: 1, again: true}}, took: mostRepeats * roundTime},
		"what goes on arriving is named":      {answers: []round{{frames: 1, arriving: []string{"text"}}}, took: roundTime, pending: "text"},
		"a busy page is named, even by a look": {
			answers: []round{{frames: 1, busy: true, pending: []string{pendingBusy}}}, look: true, took: roundTime, pending: pendingBusy,
		},
		"a script is waited for, and then what it does": {events: events{ms: script, 300 * ms: &cdp.LoadingFinished{ID: "js"}}, took: 300*ms + roundTime},
		"a script that never comes is named":            {events: events{ms: script}, took: settleLimit + roundTime, pending: "a request to https://example.test/a.js"},
		"a look waits for no script":                    {events: events{ms: script}, look: true, took: roundTime},
		"a popup that never opens is given up":          {events: events{ms: &cdp.WindowOpening{}}, took: ms + briefly + roundTime},
		"a download that only the sensor has seen":      {answers: []round{{frames: 1, downloads: 1}}, took: briefly + 2*roundTime},
		"a slow document has a limit of its own": {
			events: events{ms: started, 7000 * ms: arrived, 8000 * ms: &cdp.DocumentParsed{}, 8001 * ms: script, 9000 * ms: &cdp.LoadingFinished{ID: "js"}},
			took:   9000*ms + roundTime,
		},
		"a navigation that brings no document": {events: events{ms: started, 50 * ms: &cdp.LoadingFailed{ID: "next", Canceled: true}}, took: 50*ms + roundTime},
		"a document from the back/forward cache": {
			events: events{ms: started, 50 * ms: &cdp.Navigated{Frame: arrived.Frame, Type: "BackForwardCacheRestore"}}, took: 50*ms + roundTime,
		},
		"a navigation without a response is stopped": {
			events: events{ms: started}, took: navigationLimit + roundTime, pending: "a navigation, which got no response in 10s and was stopped",
		},
		"a document without an end": {events: events{ms: started, 50 * ms: arrived}, took: navigationLimit + roundTime, pending: "the rest of the document"},
		"a dialog ends the wait":    {events: events{ms: script, 50 * ms: &cdp.DialogOpened{Type: "alert"}}, took: 50 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tab := silentTab(t, &Settings{NavigationTimeout: navigationLimit})
				for at, event := range c.events {
					time.AfterFunc(at, func() {
						tab.group.mu.Lock()
						defer tab.group.mu.Unlock()
						tab.handle(tab.session, event)
					})
				}
				began, answers := time.Now(), append(c.answers, round{frames: 1})[:max(len(c.answers), 1)]
				s := newSettling(tab, began.Add(settleLimit), true)
				if c.look {
					s = newSettling(tab, began, false)
				}
				s.ask = func(context.Context, time.Time) (round, error) {
					time.Sleep(roundTime)
					answer := answers[0]
					answers = answers[min(1, len(answers)-1):]
					return answer, nil
				}
				pending, err := s.run(t.Context())
				if got := strings.Join(pending, ", "); err != nil || got != c.pending || time.Since(began) != c.took {
					t.Errorf("after %v: %q, %v; want %q after %v", time.Since(began), got, err, c.pending, c.took)
				}
			})
		})
	}
}

func silentTab(t *testing.T, settings *Settings) *Tab {
	socket := make(silence)
	conn := cdp.Open(socket, func(cdp.Event) {})
	t.Cleanup(func() {
		close(socket)
		conn.Wait()
	})
	g := NewGroup(&engine.Browser{Browser: &chromium.Browser{}, Root: conn.Root}, settings, newShared())
	g.current = g.add(engine.Target{TargetInfo: cdp.TargetInfo{ID: "main"}, SessionID: "session"}, nil)
	g.current.announced = true
	return g.current
}
