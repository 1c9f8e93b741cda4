package tab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/engine"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

const blankURL = "about:blank"

// Tab is one page and its frames.
type Tab struct {
	group   *Group
	id      string
	session *devtools.Session
	ready   *devtools.Call
	opener  *Tab
	// contextName is what the agent calls the browserContext.
	contextName, browserContext string

	// Events change these, under the group's mu.
	frames      map[string]*frame
	main        *frame
	sessions    []*devtools.Session // the tab's own and its cross-site frames'
	url         string
	loadError   string
	status      int32
	navigations int
	navigating  bool // a new document is on its way
	parsing     bool
	closed      bool
	announced   bool
	dialog      *Dialog
	chooser     *chooser
	drag        gjson.Result
	console     []logged
	consoleSize int
	device      Device
	media       map[string]string

	// Only the session's goroutine touches these.
	doc      *dom.Document
	tree     *axtree.Tree
	root     *axtree.Node
	document uint64
	title    string
	action   action
	pointer  pointer
}

// add sets up a paused page and lets it run.
func (g *Group) add(target engine.Target, opener *Tab) *Tab {
	t := &Tab{group: g, id: target.ID, opener: opener, browserContext: target.Context, url: blankURL, device: g.settings.Device, media: map[string]string{}}
	for name, id := range g.contexts {
		if id == target.Context {
			t.contextName = name
		}
	}
	t.session = t.attach(g.Browser.Root, target)
	t.main = &frame{id: target.ID, session: t.session}
	t.frames = map[string]*frame{target.ID: t.main}
	t.session.Send(t.device.screen(g.Browser)...)
	t.ready = t.prepare(t.session)
	g.tabs = append(g.tabs, t)
	return t
}

func (t *Tab) attach(parent *devtools.Session, target engine.Target) (session *devtools.Session) {
	g := t.group
	session = parent.Attach(target.SessionID, func(method string, params gjson.Result) {
		g.mu.Lock()
		defer g.mu.Unlock()
		t.handle(session, method, params)
	})
	t.sessions = append(t.sessions, session)
	return session
}

// prepare readies a page or a cross-site frame, and returns the call that lets it run.
func (t *Tab) prepare(session *devtools.Session) *devtools.Call {
	settings := t.group.settings
	session.Send(
		proto.PageEnable{},
		proto.RuntimeEnable{},
		proto.LogEnable{},
		proto.PageAddScriptToEvaluateOnNewDocument{Source: sensor.Script(), WorldName: sensor.World, RunImmediately: true},
		proto.PageAddScriptToEvaluateOnNewDocument{Source: sensor.Hooks(), RunImmediately: true},
		proto.PageSetInterceptFileChooserDialog{Enabled: true},
		proto.EmulationSetFocusEmulationEnabled{Enabled: true},
		engine.AutoAttach("iframe", "worker"),
	)
	if !t.group.Browser.Headless() { // the print dialog would stop the page, and no tool can answer it
		session.Send(proto.PageAddScriptToEvaluateOnNewDocument{Source: "window.print = () => {}", RunImmediately: true})
	}
	for _, script := range settings.InitScripts {
		session.Send(proto.PageAddScriptToEvaluateOnNewDocument{Source: script})
	}
	if settings.IgnoreHTTPSErrors {
		session.Send(proto.SecuritySetIgnoreCertificateErrors{Ignore: true})
	}
	if len(t.media) > 0 {
		session.Send(t.mediaRequest())
	}
	t.group.watchNetwork(session)
	return session.Start(proto.RuntimeRunIfWaitingForDebugger{})
}

func (t *Tab) handle(session *devtools.Session, method string, params gjson.Result) {
	g := t.group
	if t.handleNetwork(session, method, params) || t.handleConsole(method, params) {
		return
	}
	switch method {
	case "Fetch.requestPaused", "Fetch.authRequired":
		g.Rules.Handle(session, params)
		return
	case "Target.attachedToTarget":
		t.attached(session, engine.TargetOf(params))
	case devtools.Detached:
		t.detached(session, "closed")
	case "Inspector.targetCrashed":
		t.detached(session, "crashed")
		session.Release()
		if session == t.session {
			g.Browser.Root.Send(proto.TargetCloseTarget{TargetID: proto.TargetTargetID(t.id)})
		}
	case "Page.windowOpen":
		g.expect(expectPopup, "a new tab", briefly)
	case "Page.javascriptDialogOpening":
		t.dialogOpened(params)
	case "Page.javascriptDialogClosed":
		t.dialogClosed(params)
	case "Page.fileChooserOpened":
		t.chooser = &chooser{session, proto.DOMBackendNodeID(params.Get("backendNodeId").Int()), params.Get("mode").Str == "selectMultiple"}
	case "Input.dragIntercepted":
		t.drag = params.Get("data")
	default:
		if !t.handleFrames(session, method, params) {
			return
		}
	}
	g.signal()
}

func (t *Tab) attached(parent *devtools.Session, target engine.Target) {
	if target.Type != "iframe" {
		t.group.attachWorker(parent, target, t)
		return
	}
	session := t.attach(parent, target)
	t.frame(target.ID).moveTo(session)
	t.prepare(session)
}

func (t *Tab) detached(session *devtools.Session, how string) {
	t.sessions = slices.DeleteFunc(t.sessions, func(other *devtools.Session) bool { return other == session })
	for _, f := range t.frames {
		if f.session == session {
			f.moveTo(session) // it has no worlds now, and calls to it fail
		}
	}
	if session == t.session {
		t.group.remove(t, how)
	}
}

// URL returns the address of the tab's document.
func (t *Tab) URL() string {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	return t.url
}

// Closed reports whether the tab has closed or crashed.
func (t *Tab) Closed() bool {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	return t.closed
}

// notice tells of something in the tab, naming it if it is not the current one.
func (t *Tab) notice(text string) {
	if g := t.group; g.current != t {
		text = fmt.Sprintf("Tab %d: %s", slices.Index(g.tabs, t), text)
	}
	t.group.Journal.Notice(text)
}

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
