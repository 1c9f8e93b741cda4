// Package engine owns the one browser that all sessions share, and hands each new page to the session that it belongs to.
package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

// Target is a page, frame or worker that waits for Runtime.runIfWaitingForDebugger.
type Target struct {
	cdp.TargetInfo
	SessionID string
	// Borrowed is true of a page that was already running, and is a person's.
	Borrowed bool
}

// Owner is a session as the engine sees it. Its methods are event handlers, and must not wait for the browser.
type Owner interface {
	// Claim takes a target that a page opened, if it is the owner's.
	Claim(Target) bool
	// Download is given every download event, whoever's it is.
	Download(cdp.Event)
	// Holds reports whether a page is one of the owner's tabs.
	Holds(id string) bool
}

// Browser is a running browser.
type Browser struct {
	*chromium.Browser
	Root    *cdp.Session
	Version string
	// OnMac is true of a browser that runs on macOS, which need not be this machine's system.
	OnMac bool
	// Borrowed is true of a browser that somebody else started.
	Borrowed bool

	conn     *cdp.Conn
	mu       sync.Mutex
	owners   []Owner
	creating int
	parked   map[string]Target // pages that may be what a NewPage call is waiting for

	started   atomic.Bool // the pages that were open at the start have all been reported
	borrowing sync.Map    // the Target for the ID of each page that Borrow is attaching to
}

// Engine starts the browser on first use, and again if it has died.
type Engine struct {
	options  chromium.Options
	endpoint string
	turn     chan struct{}
	browser  *Browser
}

// New returns an engine that connects to the endpoint or, without one, launches a browser.
func New(options chromium.Options, endpoint string) *Engine {
	return &Engine{options: options, endpoint: endpoint, turn: make(chan struct{}, 1)}
}

// Browser returns the running browser.
func (e *Engine) Browser(ctx context.Context) (*Browser, error) {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if e.browser != nil && e.browser.Root.Life().Err() == nil {
		return e.browser, nil
	}
	e.stop()
	var err error
	e.browser, err = e.start(ctx)
	return e.browser, err
}

func (e *Engine) start(ctx context.Context) (b *Browser, err error) {
	b = &Browser{parked: map[string]Target{}, Borrowed: e.endpoint != ""}
	if b.Borrowed {
		b.Browser, err = chromium.Connect(ctx, e.endpoint, e.options)
	} else {
		b.Browser, err = chromium.Launch(ctx, e.options)
	}
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	b.conn = cdp.Open(b.Browser, b.handle)
	b.Root = b.conn.Root
	b.mu.Unlock()
	version := b.Root.Start(cdp.BrowserGetVersion{})
	_, _ = sensor.Script(), sensor.Hooks() // they are put together while the browser starts
	if _, err = b.Root.Do(ctx, AutoAttach("page", "service_worker", "shared_worker")); err != nil {
		b.stop()
		return nil, fmt.Errorf("the browser did not start: %w", err)
	}
	reply, _ := cdp.As[cdp.BrowserGetVersionResult](version.Wait(ctx))
	b.Version, b.OnMac = reply.Product, strings.Contains(reply.UserAgent, "Macintosh")
	b.started.Store(true)
	return b, nil
}

// Major returns the first number of the browser's version.
func (b *Browser) Major() int { return chromium.Major(b.Version) }

// AutoAttach asks for new targets of the types, each paused until it has been set up.
func AutoAttach(types ...string) cdp.Request {
	filter := make([]map[string]string, len(types))
	for i, kind := range types {
		filter[i] = map[string]string{"type": kind}
	}
	return cdp.Raw{Method: "Target.setAutoAttach", Params: map[string]any{
		"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter,
	}}
}

// TargetOf returns the target that has been attached.
func TargetOf(event *cdp.Attached) Target {
	return Target{TargetInfo: event.TargetInfo, SessionID: event.SessionID}
}

// Close ends a browser that the engine started, and lets go of a borrowed one.
func (e *Engine) Close() {
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	e.stop()
}

func (e *Engine) stop() {
	if e.browser != nil {
		e.browser.stop()
		e.browser = nil
	}
}

func (b *Browser) stop() {
	_ = b.Close() // nothing is left to do about a browser that has died
	b.conn.Wait()
}

// Join makes the owner a candidate for new targets until leave is called.
func (b *Browser) Join(owner Owner) (leave func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.owners = append(b.owners, owner)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.owners = slices.DeleteFunc(b.owners, func(other Owner) bool { return other == owner })
	}
}

// NewPage opens a blank page in a browser context, or in the profile's own if that is empty.
func (b *Browser) NewPage(ctx context.Context, browserContext string) (Target, error) {
	b.mu.Lock()
	b.creating++
	b.mu.Unlock()
	// If the caller gave up on the reply, nobody would know of the page to close it.
	create := cdp.TargetCreateTarget{URL: "about:blank", BrowserContextID: cdp.BrowserBrowserContextID(browserContext)}
	reply, err := cdp.As[cdp.TargetCreateTargetResult](b.Root.Do(context.WithoutCancel(ctx), create))

	b.mu.Lock()
	target, attached := b.parked[string(reply.TargetID)]
	delete(b.parked, target.ID)
	var strays []Target
	if b.creating--; b.creating == 0 {
		strays = slices.Collect(maps.Values(b.parked))
		clear(b.parked)
	}
	b.mu.Unlock()
	for _, stray := range strays {
		b.offer(stray)
	}
	if err == nil && !attached {
		err = cdp.ErrDetached
	}
	return target, err
}

func (b *Browser) handle(event cdp.Event) {
	switch event := event.(type) {
	case *cdp.Attached:
		switch target := TargetOf(event); {
		case b.lend(target):
		case b.Borrowed && target.Type == "page" && !event.Waiting && !b.started.Load():
			// It is a person's, and may be frozen: it is asked nothing.
			b.Root.Send(cdp.TargetDetachFromTarget{SessionID: cdp.TargetSessionID(target.SessionID)})
		case !b.park(target):
			b.offer(target)
		}
	case *cdp.DownloadBegan, *cdp.DownloadProgressed:
		for _, owner := range b.candidates() {
			owner.Download(event)
		}
	}
}

func (b *Browser) park(target Target) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.creating == 0 || target.Type != "page" || target.Opener != "" {
		return false
	}
	b.parked[target.ID] = target
	return true
}

func (b *Browser) candidates() []Owner {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.owners)
}

// offer lets go of a target that no session claims, such as a person's own tab.
func (b *Browser) offer(target Target) {
	if slices.ContainsFunc(b.candidates(), func(owner Owner) bool { return owner.Claim(target) }) {
		return
	}
	session := b.Root.Attach(target.SessionID, func(cdp.Event) {})
	session.Go(func() {
		// A worker that is let go of before it has taken this call stays paused.
		_, _ = session.Do(context.Background(), cdp.RuntimeRunIfWaitingForDebugger{})
		b.Root.Send(cdp.TargetDetachFromTarget{SessionID: cdp.TargetSessionID(target.SessionID)})
	})
}
