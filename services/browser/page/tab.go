package page

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/engine"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

const blankURL = "about:blank"

// Tab is one page. Its parts each have one job, and whatever changes the page goes through Do.
type Tab struct {
	Mirror    Mirror
	Layout    Layout
	Screen    Screen
	Console   Console
	Network   Network
	Dialogs   Dialogs
	Storage   Storage
	PageTools PageTools
	Sources   Sources
	Reloads   Reloads

	group   *Group
	id      string
	session *cdp.Session
	ready   *cdp.Call
	opener  *Tab
	// contextName is what the agent calls the browserContext.
	contextName, browserContext string
	sessionID                   string
	// adopted is true of a person's tab, and staysOpen also of those that it opens.
	adopted, staysOpen bool

	// Events change these, under the group's mu.
	frames      frameTree
	main        *frame
	sessions    []*cdp.Session // the tab's own and its cross-site frames'
	url         string
	loadError   string
	status      int32
	navigations int
	navigating  bool // a new document is on its way
	parsing     bool
	closed      bool
	released    bool // it is closed only to the session
	announced   bool
	chooser     *chooser
	drag        json.RawMessage

	// Only the session's goroutine touches these.
	pending  []string
	restyled []*view // where the action changed an attribute or scrolled
	pointer  pointer
}

// add sets up a paused page and lets it run.
func (g *Group) add(target engine.Target, opener *Tab) *Tab {
	t := &Tab{group: g, id: target.ID, opener: opener, browserContext: target.Context, url: blankURL}
	t.Mirror.tab, t.Layout.tab, t.Console.tab, t.Network.tab, t.Dialogs.tab, t.Storage.tab = t, t, t, t, t, t
	t.Sources.tab, t.Reloads.tab = t, t
	t.Screen = Screen{tab: t, device: g.settings.Device, media: map[string]string{}}
	maps.Copy(t.Screen.media, g.settings.Media)
	t.PageTools.tab, t.sessionID, t.adopted, t.staysOpen = t, target.SessionID, target.Borrowed, target.Borrowed
	for name, id := range g.contexts {
		if id == target.Context {
			t.contextName = name
		}
	}
	t.session = t.attach(g.Browser.Root, target)
	t.main = &frame{id: target.ID, session: t.session}
	t.frames = frameTree{t, map[string]*frame{target.ID: t.main}}
	t.session.Send(t.Screen.device.screen(g.Browser)...)
	t.ready = t.prepare(t.session)
	g.tabs = append(g.tabs, t)
	return t
}

func (t *Tab) attach(parent *cdp.Session, target engine.Target) (session *cdp.Session) {
	g := t.group
	session = parent.Attach(target.SessionID, func(event cdp.Event) {
		g.mu.Lock()
		defer g.mu.Unlock()
		t.handle(session, event)
	})
	t.sessions = append(t.sessions, session)
	return session
}

// prepare readies a page or a cross-site frame, and returns the call that lets it run.
func (t *Tab) prepare(session *cdp.Session) *cdp.Call {
	settings := t.group.settings
	session.Send(
		cdp.PageEnable{},
		cdp.RuntimeEnable{},
		cdp.Raw{Method: "Runtime.setCustomObjectFormatterEnabled", Params: map[string]any{"enabled": true}}, // see logged.js
		cdp.Raw{Method: "Runtime.addBinding", Params: map[string]any{"name": sensor.PartBinding, "executionContextName": sensor.World}},
		cdp.LogEnable{},
		cdp.PageAddScriptToEvaluateOnNewDocument{Source: sensor.Script(), WorldName: sensor.World, RunImmediately: true},
		cdp.PageAddScriptToEvaluateOnNewDocument{Source: sensor.Hooks(), RunImmediately: true},
		cdp.PageSetInterceptFileChooserDialog{Enabled: true},
		cdp.EmulationSetFocusEmulationEnabled{Enabled: true},
		engine.AutoAttach("iframe", "worker"),
	)
	if !t.staysOpen {
		session.Send(cdp.PageAddScriptToEvaluateOnNewDocument{Source: printNothing, RunImmediately: true})
	}
	for _, script := range settings.InitScripts {
		session.Send(cdp.PageAddScriptToEvaluateOnNewDocument{Source: script})
	}
	if settings.IgnoreHTTPSErrors {
		session.Send(cdp.SecuritySetIgnoreCertificateErrors{Ignore: true})
	}
	if len(t.Screen.media) > 0 {
		session.Send(t.Screen.mediaRequest())
	}
	t.group.shapePage(session)
	t.group.Traffic.watch(session)
	return session.Start(cdp.RuntimeRunIfWaitingForDebugger{})
}

func (t *Tab) handle(session *cdp.Session, event cdp.Event) {
	g := t.group
	t.frames.handleRequest(event)
	if t.Sources.handle(session, event) || t.Reloads.handle(event) || t.Network.handle(session, event) || t.Console.handle(event) || t.PageTools.handle(event) {
		return
	}
	switch event := event.(type) {
	case *cdp.Attached:
		t.attached(session, engine.TargetOf(event))
	case *cdp.Detached:
		t.detached(session, false)
	case *cdp.Crashed:
		t.detached(session, true)
		session.Release()
		if session == t.session {
			g.Browser.Root.Send(t.farewell())
		}
	case *cdp.WindowOpening:
		g.expected.add(expectPopup, "a new tab", briefly)
	case *cdp.DialogOpened:
		t.Dialogs.opened(event)
	case *cdp.DialogClosed:
		t.Dialogs.closed(event)
	case *cdp.FileChooserOpened:
		t.chooser = &chooser{session, event.Input, event.Mode == "selectMultiple"}
	case *cdp.DragIntercepted:
		t.drag = event.Data
	case *cdp.BindingCalled:
		t.frames.takePart(session, event)
		return
	case *cdp.RequestPaused:
		g.Rules.Handle(session, event)
		return
	default:
		t.frames.handle(session, event)
	}
	g.signal()
}

func (t *Tab) attached(parent *cdp.Session, target engine.Target) {
	if target.Type != "iframe" {
		t.group.attachWorker(parent, target, t)
		return
	}
	session := t.attach(parent, target)
	if t.frames.byID[target.ID] == nil { // it has come back from the back/forward cache, with no navigation to wait for
		t.frames.get(target.ID).awaitsWorld = true
		t.group.expected.addFor(t, expectFrame+target.ID, "a frame", briefly)
	}
	t.frames.get(target.ID).moveTo(session)
	t.prepare(session)
}

func (t *Tab) detached(session *cdp.Session, crashed bool) {
	t.sessions = slices.DeleteFunc(t.sessions, func(other *cdp.Session) bool { return other == session })
	for _, f := range t.frames.byID {
		if f.session == session {
			f.moveTo(session) // it has no worlds now, and calls to it fail
		}
	}
	if session == t.session {
		t.group.remove(t, crashed)
	}
}

// notice tells of something in the tab, naming it if it is not the current one.
func (t *Tab) notice(notice *pb.Notice) {
	if t.group.current != t {
		notice.Tab = new(t.index())
	}
	t.group.Journal.Tell(notice)
}

func (t *Tab) index() int32 { return int32(slices.Index(t.group.tabs, t)) }

// CheckURL refuses the addresses that reach into the browser or its machine.
func (s *Settings) CheckURL(url string) error {
	scheme, _, _ := strings.Cut(strings.ToLower(url), ":")
	if s.AllowFileURLs || slices.Contains([]string{"http", "https", "data", "blob"}, scheme) || strings.HasPrefix(url, blankURL) {
		return nil
	}
	return fmt.Errorf("%s: URLs are refused without --allow-unrestricted-file-access", snapshot.Cut(scheme, 40))
}

// ContextName names the set of tabs whose cookies and storage this one shares.
func (t *Tab) ContextName() string { return t.contextName }

// Close closes the tab without asking its page. One that was adopted is let go of.
func (t *Tab) Close(ctx context.Context) error {
	g := t.group
	if t.adopted {
		g.mu.Lock()
		defer g.mu.Unlock()
		t.dismiss()
		return nil
	}
	if _, err := g.Browser.Root.Do(ctx, cdp.TargetCloseTarget{TargetID: cdp.TargetTargetID(t.id)}); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.remove(t, false)
	return nil
}

// Describe returns the tab as a list of tabs has it.
func (t *Tab) Describe(ctx context.Context) *pb.Tab {
	reply, _ := cdp.As[cdp.AboutTarget](t.group.Browser.Root.Do(ctx, cdp.TargetGetTargetInfo{TargetID: cdp.TargetTargetID(t.id)}))
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	return &pb.Tab{Index: t.index(), Url: clean(t.url, longestURL), Title: clean(reply.Info.Title, longestURL), Context: t.contextName}
}
