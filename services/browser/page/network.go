package page

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/history"
)

const (
	mostEarlyHeaders = 1000
	longestURL       = 4000
	longestExcerpt   = 2000
	// excerptWait is how long a failed response's body may hold up a reply.
	excerptWait = 200 * time.Millisecond
	// Chromium keeps bodies for later reading in buffers of these sizes.
	mostBodyBytes = 32 << 20
	longestBody   = 8 << 20
	// A body up to this size is searched for credentials at once.
	longestSearchedBody = 8 << 10
)

// sheetRequest returns the request that brought a style sheet to a frame's process.
func (n *Network) sheetRequest(v *view, url string) cdp.NetworkRequestID {
	n.tab.group.mu.Lock()
	defer n.tab.group.mu.Unlock()
	for _, r := range slices.Backward(n.tab.group.Traffic.requests) {
		if r.session == v.session && r.URL == url {
			return cdp.NetworkRequestID(r.id)
		}
	}
	return ""
}

// Network follows a tab's requests, under the group's mu.
type Network struct {
	tab     *Tab
	dropped dropCount
}

// handle reports whether the event was about the network.
func (n *Network) handle(session *cdp.Session, event cdp.Event) bool {
	g := n.tab.group
	switch event := event.(type) {
	case *cdp.RequestSent:
		if r := g.Traffic.byID[event.ID]; r != nil && event.Redirect != nil {
			n.responded(r, *event.Redirect, event.Time)
			r.redirected = true
			n.finish(r)
		}
		n.requested(session, event)
	case *cdp.RequestHeadersSent:
		g.Traffic.sentHeaders(event.ID, g.Traffic.headers(event.Headers))
	case *cdp.ResponseHeadersReceived:
		if headers, r := g.Traffic.headers(event.Headers), g.Traffic.byID[event.ID]; r != nil {
			maps.Copy(r.ResponseHeaders, headers)
		}
	case *cdp.ResponseReceived:
		if r := n.held(event.ID); r != nil {
			r.session = session
			n.responded(r, event.Response, event.Time)
			if r.Failed() && !r.Static() {
				g.expected.addFor(n.tab, expectRequest+r.id, "a failed request's body", excerptWait)
			}
		}
	case *cdp.DataReceived:
		if r := g.Traffic.byID[event.ID]; r != nil {
			r.Size, r.Ended = r.Size+event.Length, event.Time
		}
	case *cdp.LoadingFinished:
		if r := n.held(event.ID); r != nil && r.Failed() && !r.Static() && r.Type != "document" {
			call := session.Start(cdp.NetworkGetResponseBody{RequestID: cdp.NetworkRequestID(r.id)})
			session.Go(func() { n.excerpt(r, call) })
		} else if r != nil {
			g.Traffic.search(r)
			n.finish(r)
		}
	case *cdp.LoadingFailed:
		if r := n.held(event.ID); r != nil {
			n.failed(r, event)
		}
	default:
		return false
	}
	return true
}

// held returns a request. One that has been let go of is not waited for.
func (n *Network) held(id string) *Request {
	r := n.tab.group.Traffic.byID[id]
	if r == nil {
		n.tab.group.expected.fulfil(expectRequest + id)
	}
	return r
}

func (n *Network) failed(r *Request, event *cdp.LoadingFailed) {
	// The page's own abort, or leaving it, is no failure.
	if g := n.tab.group; r.Status < 400 && !event.Canceled {
		r.Error = g.Rules.Cause(r.URL, failureOf(event))
	} else if r.Type == "document" && r.Status == http.StatusOK && r.navigation == n.tab.navigations && g.downloads.begun == 0 {
		g.expected.addFor(n.tab, expectDownload, "a download", excerptWait)
	}
	n.finish(r)
}

func failureOf(event *cdp.LoadingFailed) string {
	if event.CORS.Error != "" {
		return "blocked by CORS: " + event.CORS.Error
	}
	return cmp.Or(strings.TrimSuffix(event.Error, ".Inspector"), "blocked: "+event.BlockedReason)
}

func (n *Network) requested(session *cdp.Session, event *cdp.RequestSent) {
	g, about := n.tab.group, event.Request
	url, kind := about.URL, strings.ToLower(event.Type)
	browsersOwn := kind != "document" && strings.HasPrefix(url, "chrome") // the PDF viewer alone has hundreds
	if browsersOwn || strings.HasPrefix(url, "data:") || kind == "preflight" || (kind == "other" && strings.HasSuffix(url, "/favicon.ico")) {
		return
	}
	g.Masker.AddURL(url)
	g.Masker.AddURL(about.Fragment)
	g.Masker.AddBody(about.Body)
	r := &Request{
		Index: g.Journal.NextRequest(), Method: clean(about.Method, 20), URL: clean(url, longestURL), Type: clean(kind, 20),
		RequestHeaders: g.Traffic.headers(about.Headers), ResponseHeaders: map[string]string{}, HasBody: about.HasBody,
		tab: n.tab, session: session, navigation: n.tab.navigations,
		id: event.ID, loader: event.Loader, sent: about.Body, Date: event.Date, Began: event.Time,
	}
	g.Traffic.hold(r)
	if headers, told := g.Traffic.early[r.id]; told {
		delete(g.Traffic.early, r.id)
		g.Traffic.sentHeaders(r.id, headers)
	}
	// The sensor follows fetch and XMLHttpRequest itself, because only it can tell what caused them.
	if kind == "script" || kind == "stylesheet" {
		g.expected.addFor(n.tab, expectRequest+r.id, "a request to "+r.URL, indefinitely)
	}
}

func (n *Network) responded(r *Request, response cdp.HTTPResponse, at float64) {
	r.Status, r.StatusText, r.Protocol, r.Answered = response.Status, clean(response.StatusText, 200), response.Protocol, at
	maps.Copy(r.ResponseHeaders, n.tab.group.Traffic.headers(response.Headers))
}

// excerpt ends with the call, which ends with its session.
func (n *Network) excerpt(r *Request, call *cdp.Call) {
	<-call.Done()
	body, _ := cdp.As[cdp.Body](call.Wait(context.Background()))
	n.tab.group.mu.Lock()
	defer n.tab.group.mu.Unlock()
	if text, isText := r.received(body).Text(); isText {
		r.excerpt = clean(text, longestExcerpt)
	}
	n.finish(r)
}

func (n *Network) finish(r *Request) {
	r.finished = true
	n.report(r)
	n.tab.group.expected.fulfil(expectRequest + r.id)
}

func (n *Network) report(r *Request) {
	if r.reported || n.tab.group.current != n.tab || (r.Static() && !r.Failed()) {
		return
	}
	r.reported = true
	n.tab.group.Journal.Add(history.Entry{Event: r.Event()}, len(r.URL)+len(r.excerpt), r.Failed())
}

// reportAnswered tells of responses whose bodies have not ended, which is never if the page does not read them.
func (n *Network) reportAnswered() {
	for _, r := range n.tab.group.Traffic.requests {
		if r.tab == n.tab && !r.finished && r.Status != 0 {
			n.report(r)
		}
	}
}

// documentArrived counts a document's own request as part of it, lets go of the last document's, and returns how it went.
func (n *Network) documentArrived(loader string) (status int32, failure string) {
	t := n.tab
	for _, r := range t.group.Traffic.requests {
		if r.tab == t && r.loader == loader && r.Type == "document" {
			r.navigation, status, failure = t.navigations, r.Status, r.Error
		} else if r.tab == t && !r.finished {
			t.group.expected.fulfil(expectRequest + r.id)
		}
	}
	return status, failure
}

// Requests returns copies of the tab's requests since the last navigation, or of all that are held, and counts the rest.
func (n *Network) Requests(all bool) ([]Request, Dropped) {
	t := n.tab
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	var requests []Request
	for _, r := range t.group.Traffic.requests {
		if r.tab == t && (all || r.navigation == t.navigations) {
			requests = append(requests, r.copied())
		}
	}
	return requests, n.dropped.get(t, all)
}
