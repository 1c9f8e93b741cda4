package tab

import (
	"net/url"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

type frame struct {
	id string

	// Events change these, under the group's mu.
	parent    *frame
	session   *devtools.Session
	world     int64 // the sensor's execution context, or 0
	pageWorld int64
	url       string
	loader    string // also the ID of its document's request
	documents int    // counts navigations, since a world can outlive its first document
	// awaitsWorld is true of a child frame whose new document has no sensor yet, and so cannot be asked.
	awaitsWorld bool

	// view is touched only by the session's goroutine.
	view *view
}

func (f *frame) moveTo(session *devtools.Session) {
	f.session, f.world, f.pageWorld = session, 0, 0
}

func (t *Tab) frame(id string) *frame {
	f := t.frames[id]
	if f == nil {
		f = &frame{id: id}
		t.frames[id] = f
	}
	return f
}

// handleFrames follows frames, their documents and their worlds, and reports whether the event was about them.
func (t *Tab) handleFrames(session *devtools.Session, method string, params gjson.Result) bool {
	g, id := t.group, params.Get("frameId").Str
	isMain := id == t.id
	switch method {
	case "Page.frameAttached":
		t.frame(id).parent = t.frames[params.Get("parentFrameId").Str]
	case "Page.frameDetached":
		if params.Get("reason").Str != "swap" {
			t.removeFrame(t.frames[id])
		}
	case "Page.frameRequestedNavigation":
		if params.Get("disposition").Str == "currentTab" {
			g.expectOf(t, expectFrame+id, "a navigation", briefly)
		} else if params.Get("disposition").Str != "download" {
			g.expect(expectPopup, "a new tab", briefly)
		}
	case "Page.frameStartedNavigating":
		if kind := params.Get("navigationType").Str; kind != "sameDocument" && kind != "historySameDocument" {
			t.startedNavigating(id)
		}
	case "Page.frameNavigated":
		t.navigated(params.Get("frame"))
	case "Page.navigatedWithinDocument":
		if isMain {
			t.url = params.Get("url").Str
		}
		if !isMain || !t.navigating {
			g.fulfil(expectFrame + id)
		}
	case "Page.domContentEventFired":
		if session == t.session {
			t.parsed()
		}
	case "Page.frameStoppedLoading":
		g.fulfil(expectFrame + id)
		if isMain {
			t.navigating = false
			t.parsed()
		}
	case "Runtime.executionContextCreated":
		t.worldCreated(session, params.Get("context"))
	case "Runtime.executionContextDestroyed", "Runtime.executionContextsCleared":
		world := params.Get("executionContextId")
		for _, f := range t.frames {
			if f.session == session && (!world.Exists() || world.Int() == f.world) {
				f.moveTo(session)
			}
		}
	default:
		return false
	}
	return true
}

func (t *Tab) startedNavigating(id string) {
	g := t.group
	if id != t.id {
		g.expectOf(t, expectFrame+id, "a frame", indefinitely)
		return
	}
	t.navigating = true
	if !t.announced {
		g.expect(expectTab+t.id, "a new tab", indefinitely)
	}
}

func (t *Tab) parsed() {
	t.parsing = false
	if !t.navigating {
		t.group.fulfil(expectTab + t.id)
	}
}

func (t *Tab) navigated(about gjson.Result) {
	g, f := t.group, t.frame(about.Get("id").Str)
	f.url, f.loader = about.Get("url").Str, about.Get("loaderId").Str
	f.documents++
	g.progress++
	if f.awaitsWorld = f != t.main && f.world == 0; !f.awaitsWorld {
		g.fulfil(expectFrame + f.id)
	}
	for _, child := range t.frames {
		if child.parent == f {
			t.removeFrame(child)
		}
	}
	if origin := originOf(f.url); origin != "" && len(g.origins) < mostOrigins {
		g.origins[origin] = true
	}
	if f != t.main {
		if parent := t.frames[about.Get("parentId").Str]; parent != nil {
			f.parent = parent
		}
		return
	}

	t.url, t.navigating, t.parsing, t.chooser = f.url+about.Get("urlFragment").Str, false, true, nil
	t.navigations++
	t.status, t.loadError = t.documentArrived(f.loader)
	if unreachable := about.Get("unreachableUrl"); unreachable.Exists() {
		t.url = unreachable.Str
	} else if err := g.settings.CheckURL(t.url); err != nil {
		// A page cannot go there by itself, but the browser does when a file is dropped on it.
		t.notice("A tab was closed: " + err.Error() + ".")
		g.Browser.Root.Send(proto.TargetCloseTarget{TargetID: proto.TargetTargetID(t.id)})
		g.remove(t, "closed")
	} else if about.Get("mimeType").Str == "application/pdf" {
		t.notice("The document is a PDF, whose text is not in the snapshot; browser_take_screenshot shows it.")
	}
}

func (t *Tab) removeFrame(f *frame) {
	if f == nil || f == t.main {
		return
	}
	delete(t.frames, f.id)
	t.group.fulfil(expectFrame + f.id)
	for _, child := range t.frames {
		if child.parent == f {
			t.removeFrame(child)
		}
	}
}

func (t *Tab) worldCreated(session *devtools.Session, world gjson.Result) {
	f := t.frame(world.Get("auxData.frameId").Str)
	if f.session != session {
		f.moveTo(session)
	}
	if world.Get("auxData.isDefault").Bool() {
		f.pageWorld = world.Get("id").Int()
	} else if world.Get("name").Str == sensor.World {
		f.world = world.Get("id").Int()
		t.group.progress++
		if f.awaitsWorld {
			f.awaitsWorld = false
			t.group.fulfil(expectFrame + f.id)
		}
	}
}

// originOf returns the origin of an HTTP or HTTPS URL, or else "".
func originOf(rawURL string) string {
	if address, err := url.Parse(rawURL); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		return address.Scheme + "://" + address.Host
	}
	return ""
}

// mostOrigins bounds the origins whose local storage is saved with the storage state.
const mostOrigins = 200

// Origins returns the origins that the group's frames have shown.
func (g *Group) Origins() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	origins := make([]string, 0, len(g.origins))
	for origin := range g.origins {
		origins = append(origins, origin)
	}
	return origins
}

// AddOrigin notes an origin whose storage was set without a visit.
func (g *Group) AddOrigin(origin string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.origins[origin] = true
}
