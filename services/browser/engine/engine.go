// Package engine owns the one browser that all sessions share, and hands each new page to the session that it belongs to.
package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/chromium"
	"github.com/pagesift/pagesift/services/browser/devtools"
)

// Target is a page, frame or worker that waits for Runtime.runIfWaitingForDebugger.
type Target struct {
	ID, SessionID, Type, URL string
	Context, Opener          string
}

// Owner is a session as the engine sees it. Its methods are event handlers, and must not wait for the browser.
type Owner interface {
	// Claim takes a target that a page opened, if it is the owner's.
	Claim(Target) bool
	// Download is given every download event, whoever's it is.
	Download(method string, params gjson.Result)
}

// Browser is a running browser.
type Browser struct {
	*chromium.Browser
	Root    *devtools.Session
	Version string
	// Borrowed is true of a browser that somebody else started.
	Borrowed bool

	mu       sync.Mutex
	owners   map[Owner]bool
	creating int
	parked   map[string]Target // pages that may be what a NewPage call is waiting for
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
	b = &Browser{owners: map[Owner]bool{}, parked: map[string]Target{}, Borrowed: e.endpoint != ""}
	if b.Borrowed {
		b.Browser, err = chromium.Connect(ctx, e.endpoint)
	} else {
		b.Browser, err = chromium.Launch(ctx, e.options)
	}
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	b.Root = devtools.Open(b.Browser, b.handle).Root
	b.mu.Unlock()
	version := b.Root.Start(proto.BrowserGetVersion{})
	if _, err = b.Root.Do(ctx, AutoAttach("page", "service_worker", "shared_worker")); err != nil {
		_ = b.Close() // the cause is in err
		return nil, fmt.Errorf("the browser did not start: %w", err)
	}
	reply, _ := version.Wait(ctx)
	b.Version = reply.Get("product").Str
	return b, nil
}

// AutoAttach asks for new targets of the types, each paused until it has been set up.
func AutoAttach(types ...string) proto.Request {
	filter := make([]map[string]string, len(types))
	for i, kind := range types {
		filter[i] = map[string]string{"type": kind}
	}
	return devtools.Request{Method: "Target.setAutoAttach", Params: map[string]any{
		"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter,
	}}
}

// TargetOf reads a Target.attachedToTarget event.
func TargetOf(params gjson.Result) Target {
	info := params.Get("targetInfo")
	return Target{
		ID: info.Get("targetId").Str, SessionID: params.Get("sessionId").Str, Type: info.Get("type").Str,
		URL: info.Get("url").Str, Context: info.Get("browserContextId").Str, Opener: info.Get("openerId").Str,
	}
}

// Close ends a browser that the engine started, and lets go of a borrowed one.
func (e *Engine) Close() {
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	e.stop()
}

func (e *Engine) stop() {
	if e.browser != nil {
		_ = e.browser.Close() // nothing is left to do about a browser that has died
		e.browser = nil
	}
}

// Join makes the owner a candidate for new targets until leave is called.
func (b *Browser) Join(owner Owner) (leave func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.owners[owner] = true
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.owners, owner)
	}
}

// NewPage opens a blank page in a browser context, or in the profile's own if that is empty.
func (b *Browser) NewPage(ctx context.Context, browserContext string) (Target, error) {
	b.mu.Lock()
	b.creating++
	b.mu.Unlock()
	// If the caller gave up on the reply, nobody would know of the page to close it.
	reply, err := b.Root.Do(context.WithoutCancel(ctx), proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: proto.BrowserBrowserContextID(browserContext)})

	b.mu.Lock()
	target, attached := b.parked[reply.Get("targetId").Str]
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
		err = devtools.ErrDetached
	}
	return target, err
}

func (b *Browser) handle(method string, params gjson.Result) {
	switch method {
	case "Target.attachedToTarget":
		if target := TargetOf(params); !b.park(target) {
			b.offer(target)
		}
	case "Browser.downloadWillBegin", "Browser.downloadProgress":
		for _, owner := range b.candidates() {
			owner.Download(method, params)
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
	return slices.Collect(maps.Keys(b.owners))
}

// offer lets go of a target that no session claims, such as a person's own tab.
func (b *Browser) offer(target Target) {
	if slices.ContainsFunc(b.candidates(), func(owner Owner) bool { return owner.Claim(target) }) {
		return
	}
	session := b.Root.Attach(target.SessionID, func(string, gjson.Result) {})
	go func() {
		// A worker that is let go of before it has taken this call stays paused.
		_, _ = session.Do(context.Background(), proto.RuntimeRunIfWaitingForDebugger{})
		b.Root.Send(proto.TargetDetachFromTarget{SessionID: proto.TargetSessionID(target.SessionID)})
	}()
}
