// Package page drives one session's tabs: it follows their frames, requests and dialogs, sends input, waits for what
// the input set going, and keeps each page's mirror in step.
package page

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/engine"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/intercept"
	"github.com/pagesift/pagesift/services/browser/journal"
	"github.com/pagesift/pagesift/services/browser/secrets"
)

const mostTabs = 50

// Settings are the same for every session.
type Settings struct {
	Files         *files.Guard
	AllowFileURLs bool
	// ShareProfile puts tabs in the profile's own context, with its logins.
	ShareProfile      bool
	Device            Device
	InitScripts       []string
	IgnoreHTTPSErrors bool
	NavigationTimeout time.Duration
	Options
}

// Shared is what a session keeps when its browser dies.
type Shared struct {
	Refs         *axtree.Refs
	Masker       *secrets.Masker
	Rules        *intercept.Rules
	Journal      *journal.Journal
	History      *history.History
	SaveDownload Saver
}

// Group is a session's tabs in one browser. Its methods, and its tabs', are for one goroutine at a time.
type Group struct {
	Shared
	Browser *engine.Browser
	Traffic Traffic
	// BeforeInput is called when input may be about to reach a tab, whose mirror is then the page without the input's
	// effects. It is cleared once input has been sent.
	BeforeInput func(*Tab)
	// FormUnsent is set when the browser holds a form back for an invalid field.
	FormUnsent bool

	settings  *Settings
	leave     func()
	staged    []*staged
	guests    []string // the IDs of the person's tabs that have been listed, from FirstGuestIndex
	recording *recording
	clip      clip

	// mu guards whatever events change, in the group and in its tabs.
	mu        sync.Mutex
	changed   chan struct{}
	contexts  map[string]string // by the name that the agent gave, "" for the default
	tabs      []*Tab
	current   *Tab
	workers   map[*cdp.Session]string // service and shared workers, with the IDs of their sessions
	expected  expectations
	progress  int // counts what has happened that a sensor may not have seen
	downloads downloads
	origins   map[string]bool
	closed    bool
	// environment changes only in the session's goroutine.
	environment Environment
}

// NewGroup returns a group with no tabs yet.
func NewGroup(browser *engine.Browser, settings *Settings, shared Shared) *Group {
	g := &Group{
		Shared: shared, Browser: browser, settings: settings, changed: make(chan struct{}), contexts: map[string]string{},
		origins: map[string]bool{},
		workers: map[*cdp.Session]string{},
	}
	g.Traffic.group, g.downloads.group, g.downloads.active = g, g, map[string]*download{}
	g.expected = expectations{g, map[string]expectation{}}
	g.environment = settings.Environment
	g.leave = browser.Join(g)
	return g
}

// Lost returns why the browser has gone, or nil.
func (g *Group) Lost() error { return context.Cause(g.Browser.Root.Life()) }

// Close closes the tabs, without asking their pages.
func (g *Group) Close(ctx context.Context) {
	g.leave()
	g.mu.Lock()
	g.closed = true
	var requests []cdp.Request
	for _, t := range g.tabs {
		requests = append(requests, t.farewell())
	}
	for worker, id := range g.workers {
		if g.Browser.Borrowed {
			requests = append(requests, cdp.TargetDetachFromTarget{SessionID: cdp.TargetSessionID(id)})
		} else if g.Traffic.offline || g.environment.network != (throttle{}) { // it may serve other sessions, and stays attached so that the allowed origins hold
			worker.Send(Environment{}.conditions(false))
		}
	}
	for _, id := range g.contexts {
		if id != "" {
			requests = append(requests, cdp.TargetDisposeBrowserContext{BrowserContextID: cdp.BrowserBrowserContextID(id)})
		}
	}
	g.mu.Unlock()
	for _, request := range requests {
		_, _ = g.Browser.Root.Do(ctx, request) // what cannot be closed has gone already
	}
	g.restorePermissions(ctx)
	g.downloads.saving.Wait()
	for _, folder := range g.staged {
		_ = os.RemoveAll(folder.path) // it goes with the profile in any case
	}
}

// Context returns the browser context with the name, which it makes on first use. "" is the session's default.
func (g *Group) Context(ctx context.Context, name string) (string, error) {
	g.mu.Lock()
	id, known := g.contexts[name]
	g.mu.Unlock()
	if known {
		return id, nil
	}
	if name != "" || !g.settings.ShareProfile {
		// If the caller gave up on the reply, nobody would know of the context to close it.
		reply, err := cdp.As[cdp.TargetCreateBrowserContextResult](g.Browser.Root.Do(context.WithoutCancel(ctx), cdp.TargetCreateBrowserContext{DisposeOnDetach: true}))
		if err != nil {
			return "", err
		}
		id = string(reply.BrowserContextID)
	}
	g.downloads.allow(id)
	g.mu.Lock()
	g.contexts[name] = id
	g.mu.Unlock()
	return id, g.grant(ctx, id, g.environment.permissions, false)
}

// Current returns the tab that actions go to, and opens one if there is none.
func (g *Group) Current(ctx context.Context) (*Tab, error) {
	g.mu.Lock()
	current := g.current
	g.mu.Unlock()
	if current != nil {
		return current, nil
	}
	return g.Open(ctx, "")
}

// Open makes a blank tab in the named context the current one.
func (g *Group) Open(ctx context.Context, contextName string) (*Tab, error) {
	if len(g.Tabs()) >= mostTabs {
		return nil, fault.Advise(fmt.Errorf("the session has %d tabs, which is the limit", mostTabs), pb.Advice_ADVICE_CLOSE_TABS)
	}
	browserContext, err := g.Context(ctx, contextName)
	if err != nil {
		return nil, err
	}
	target, err := g.Browser.NewPage(ctx, browserContext)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	t := g.add(target, nil)
	t.announced, g.current = true, t
	g.mu.Unlock()
	t.fitWindow(ctx)
	_, err = t.ready.Wait(ctx)
	return t, err
}

// Claim implements engine.Owner.
func (g *Group) Claim(target engine.Target) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	opener := g.tabOf(target.Opener)
	ours := opener != nil
	if g.settings.ShareProfile && target.Type != "page" {
		ours = g.usesWorker(target)
	} else if g.settings.ShareProfile && target.Opener == "" {
		// A link that is opened in the background names no opener.
		ours = time.Now().Before(g.expected.byKey[expectPopup].until) && g.current != nil && g.current.browserContext == target.Context
	}
	for _, id := range g.contexts {
		ours = ours || (id != "" && id == target.Context)
	}
	switch {
	case !ours || g.closed || len(g.tabs) >= mostTabs && opener != nil && opener.staysOpen:
		return false
	case target.Type != "page":
		g.attachWorker(g.Browser.Root, target, nil)
	case len(g.tabs) >= mostTabs:
		g.Journal.Notice(fmt.Sprintf("A new tab was closed, because %d is the limit.", mostTabs))
		g.Browser.Root.Send(cdp.TargetCloseTarget{TargetID: cdp.TargetTargetID(target.ID)})
		return false
	default:
		t := g.add(target, opener)
		// The person may be the one who opened it.
		t.staysOpen = slices.ContainsFunc(g.tabs, func(other *Tab) bool { return other.staysOpen && (opener == nil || opener == other) })
		g.expected.fulfil(expectPopup)
		g.expected.add(expectTab+t.id, "a new tab", briefly)
	}
	return true
}

// tabOf returns the tab that has a frame.
func (g *Group) tabOf(frameID string) *Tab {
	for _, t := range g.tabs {
		if t.frames.byID[frameID] != nil {
			return t
		}
	}
	return nil
}

// remove forgets a tab that has closed or crashed.
func (g *Group) remove(t *Tab, crashed bool) {
	index := slices.Index(g.tabs, t)
	if index < 0 {
		return
	}
	g.tabs, t.closed = slices.Delete(g.tabs, index, index+1), true
	closed := &pb.TabClosed{Index: int32(index), Crashed: crashed, Released: t.released}
	if g.current == t {
		g.current = nil
		if slices.Contains(g.tabs, t.opener) {
			g.current = t.opener
		} else if len(g.tabs) > 0 {
			g.current = g.tabs[min(index, len(g.tabs)-1)]
		}
		if g.current != nil {
			closed.Current = new(g.current.index())
		}
	}
	if t.announced || t.url != blankURL {
		if !t.announced {
			closed.Url = clean(t.url, longestURL)
		}
		g.Journal.Tell(&pb.Notice{Kind: &pb.Notice_TabClosed{TabClosed: closed}})
	}
	g.expected.fulfil(expectTab + t.id)
	g.signal()
}

// Tabs returns the open tabs in order.
func (g *Group) Tabs() []*Tab {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.tabs)
}

// At returns the tab with an index.
func (g *Group) At(index int) (*Tab, error) {
	tabs := g.Tabs()
	if index < 0 || index >= len(tabs) {
		return nil, fault.Invalid("there is no tab %d; %d are open, counted from 0", index, len(tabs))
	}
	return tabs[index], nil
}

// Select makes a tab the current one.
func (g *Group) Select(t *Tab) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !t.closed {
		g.current = t
		t.session.Send(cdp.PageBringToFront{})
	}
}

// AnnounceTabs tells of the tabs that pages have opened since it was last called.
func (g *Group) AnnounceTabs(ctx context.Context) {
	for _, t := range g.Tabs() {
		g.mu.Lock()
		announced := t.announced
		t.announced = true
		g.mu.Unlock()
		if !announced {
			g.Journal.Tell(&pb.Notice{Kind: &pb.Notice_TabOpened{TabOpened: t.Describe(ctx)}})
		}
	}
}

// signal wakes whoever waits for the state under mu to change.
func (g *Group) signal() {
	close(g.changed)
	g.changed = make(chan struct{})
}

var errTimeUp = errors.New("time is up")

// await waits until ready, which is called under mu, holds, or done is closed.
func (g *Group) await(ctx context.Context, deadline time.Time, done <-chan struct{}, ready func() bool) error {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	for {
		g.mu.Lock()
		ok, changed := ready(), g.changed
		g.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-changed:
		case <-done:
			return g.Lost()
		case <-timer.C:
			return errTimeUp
		case <-g.Browser.Root.Life().Done():
			return g.Lost()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// broadcast sends requests to a tab's sessions, or without one to all of the group's. A page that is busy gets them when it is free.
func (g *Group) broadcast(ctx context.Context, only *Tab, requests ...cdp.Request) error {
	var sessions []*cdp.Session
	var calls []*cdp.Call
	g.mu.Lock()
	if only == nil {
		sessions = slices.Collect(maps.Keys(g.workers))
	}
	for _, t := range g.tabs {
		if only == nil || only == t {
			sessions = append(sessions, t.sessions...)
		}
	}
	for _, session := range sessions {
		for _, request := range requests {
			calls = append(calls, session.Start(request))
		}
	}
	g.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, answerGrace)
	defer cancel()
	for _, call := range calls {
		_, _ = call.Wait(ctx) // a frame may have gone meanwhile
	}
	return g.Lost()
}
