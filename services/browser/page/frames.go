package page

import (
	"net/url"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

type frame struct {
	id string

	// Events change these, under the group's mu.
	parent    *frame
	session   *cdp.Session
	world     int64 // the sensor's execution context, or 0
	pageWorld int64
	url       string
	loader    string // also the ID of its document's request
	arriving  string // the loader of a navigation that is under way
	documents int    // counts navigations, since a world can outlive its first document
	// awaitsWorld is true of a child frame whose new document has no sensor yet, and so cannot be asked.
	awaitsWorld bool
	headStart   *headStart

	// view is touched only by the session's goroutine.
	view *view
}

func (f *frame) moveTo(session *cdp.Session) {
	f.session, f.world, f.pageWorld = session, 0, 0
}

// frameTree follows a tab's frames from document to document. Its methods run under the group's mu.
type frameTree struct {
	tab  *Tab
	byID map[string]*frame
}

func (ft *frameTree) get(id string) *frame {
	f := ft.byID[id]
	if f == nil {
		f = &frame{id: id}
		ft.byID[id] = f
	}
	return f
}

// handle follows frames, their documents and their worlds.
func (ft *frameTree) handle(session *cdp.Session, event cdp.Event) {
	t, g := ft.tab, ft.tab.group
	switch event := event.(type) {
	case *cdp.FrameAttached:
		ft.get(event.FrameID).parent = ft.byID[event.Parent]
	case *cdp.FrameDetached:
		if event.Reason != "swap" {
			ft.remove(ft.byID[event.FrameID])
		}
	case *cdp.NavigationRequested:
		if event.Disposition == "currentTab" {
			g.expected.addFor(t, expectFrame+event.FrameID, "a navigation", briefly)
		} else if event.Disposition != "download" {
			g.expected.add(expectPopup, "a new tab", briefly)
		}
	case *cdp.NavigationStarted:
		if event.Type != "sameDocument" && event.Type != "historySameDocument" {
			ft.startedNavigating(event)
		}
	case *cdp.Navigated:
		ft.navigated(event.Frame, event.Type == "BackForwardCacheRestore")
	case *cdp.NavigatedWithinDocument:
		if event.FrameID == t.id {
			t.url = event.URL
		}
		if event.FrameID != t.id || !t.navigating {
			g.expected.fulfil(expectFrame + event.FrameID)
		}
	case *cdp.DocumentParsed:
		if session == t.session {
			ft.parsed()
		}
	case *cdp.StoppedLoading:
		g.expected.fulfil(expectFrame + event.FrameID)
		if event.FrameID == t.id {
			t.navigating = false
			ft.parsed()
		}
	case *cdp.WorldCreated:
		ft.worldCreated(session, event)
	case *cdp.WorldDestroyed:
		for _, f := range ft.byID {
			if f.session == session && (event.ID == 0 || event.ID == f.world) {
				f.moveTo(session)
			}
		}
	}
}

func (ft *frameTree) startedNavigating(event *cdp.NavigationStarted) {
	t, g, id := ft.tab, ft.tab.group, event.FrameID
	ft.get(id).arriving = event.Loader
	if id != t.id {
		g.expected.addFor(t, expectFrame+id, "a frame", indefinitely)
		return
	}
	t.navigating = true
	if !t.announced {
		g.expected.add(expectTab+t.id, "a new tab", indefinitely)
	}
}

// handleRequest follows what only the network's events tell of a navigation.
func (ft *frameTree) handleRequest(event cdp.Event) {
	switch event := event.(type) {
	case *cdp.RequestSent:
		if event.Type == "Document" && isExternal(event.Request.URL) {
			ft.tab.notice(externalLink(event.Request.URL))
		}
	case *cdp.LoadingFailed:
		if event.Canceled {
			ft.abandoned(event.ID)
		}
	}
}

// abandoned ends a navigation that brings no document, as one to a download or a 204 does. The frame stops loading only
// when the old document's last image has come.
func (ft *frameTree) abandoned(request string) {
	t := ft.tab
	for _, f := range ft.byID {
		if f.arriving != request {
			continue
		}
		t.group.expected.fulfil(expectFrame + f.id)
		if f.arriving = ""; f == t.main {
			t.navigating = false
			t.group.expected.fulfil(expectTab + t.id)
			t.group.signal()
		}
	}
}

func (ft *frameTree) parsed() {
	t := ft.tab
	t.parsing = false
	if !t.navigating {
		t.group.expected.fulfil(expectTab + t.id)
	}
}

func (ft *frameTree) navigated(about cdp.Frame, restored bool) {
	t, g, f := ft.tab, ft.tab.group, ft.get(about.ID)
	f.url, f.loader, f.arriving = about.URL, about.Loader, ""
	f.documents++
	g.progress++
	if f.awaitsWorld = f != t.main && f.world == 0; !f.awaitsWorld {
		g.expected.fulfil(expectFrame + f.id)
	}
	for _, child := range ft.byID {
		if child.parent == f {
			ft.remove(child)
		}
	}
	if origin := originOf(f.url); origin != "" && len(g.origins) < mostOrigins {
		g.origins[origin] = true
	}
	if f != t.main {
		if parent := ft.byID[about.Parent]; parent != nil {
			f.parent = parent
		}
		return
	}

	t.url, t.navigating, t.parsing, t.chooser = f.url+about.Fragment, false, !restored, nil
	t.navigations++
	t.status, t.loadError = t.Network.documentArrived(f.loader)
	if about.UnreachableURL != "" {
		t.url = about.UnreachableURL
	} else if err := g.settings.CheckURL(t.url); err != nil {
		// A page cannot go there by itself, but the browser does when a file is dropped on it.
		t.expel(err)
	} else if about.MimeType == "application/pdf" {
		t.notice(&pb.Notice{Kind: &pb.Notice_Pdf{Pdf: true}})
	}
}

func (ft *frameTree) remove(f *frame) {
	if f == nil || f == ft.tab.main {
		return
	}
	delete(ft.byID, f.id)
	ft.tab.group.expected.fulfil(expectFrame + f.id)
	for _, child := range ft.byID {
		if child.parent == f {
			ft.remove(child)
		}
	}
}

func (ft *frameTree) worldCreated(session *cdp.Session, event *cdp.WorldCreated) {
	world := event.Context
	f := ft.get(world.AuxData.FrameID)
	if f.session != session {
		f.moveTo(session)
	}
	if world.AuxData.IsDefault {
		f.pageWorld = world.ID
	} else if world.Name == sensor.World {
		f.world = world.ID
		ft.tab.group.progress++
		if f.awaitsWorld {
			f.awaitsWorld = false
			ft.tab.group.expected.fulfil(expectFrame + f.id)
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
