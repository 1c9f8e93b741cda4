package tab

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/history"
)

const (
	mostRequests   = 1000
	longestURL     = 4000
	longestExcerpt = 2000
	// excerptWait is how long a failed response's body may hold up a reply.
	excerptWait = 200 * time.Millisecond
	// Chromium keeps bodies for browser_network_request in buffers of these sizes.
	mostBodyBytes = 32 << 20
	longestBody   = 8 << 20
)

// Request is one request and what is known of its response.
type Request struct {
	Index                           int32
	Method, URL, Type               string
	Status                          int32
	Error                           string
	RequestHeaders, ResponseHeaders map[string]string
	HasBody                         bool

	tab        *Tab
	session    *devtools.Session
	id, loader string
	navigation int
	excerpt    string
	finished   bool
	reported   bool
}

// Failed reports a network error or an HTTP error status.
func (r *Request) Failed() bool { return r.Error != "" || r.Status >= 400 }

// Static reports whether it is for a resource of the page, and not for a document or data.
func (r *Request) Static() bool {
	return !slices.Contains([]string{"document", "fetch", "xhr", "eventsource", "ping"}, r.Type)
}

// Event returns the request as it stands.
func (r *Request) Event() *pb.Event {
	return &pb.Event{Kind: &pb.Event_Network{Network: &pb.NetworkRequest{
		Index: r.Index, Method: r.Method, Url: r.URL, Status: r.Status, Failed: r.Failed(), Detail: r.Error + r.excerpt, ResourceType: r.Type,
	}}}
}

func (g *Group) watchNetwork(session *devtools.Session) {
	session.Send(devtools.Request{Method: "Network.enable", Params: map[string]any{
		"maxTotalBufferSize": mostBodyBytes, "maxResourceBufferSize": longestBody, "maxPostDataSize": 1,
	}})
	if agent := g.settings.Device.UserAgent; agent != "" {
		session.Send(proto.NetworkSetUserAgentOverride{UserAgent: agent})
	}
	session.Send(g.Rules.Requests()...)
	if g.offline {
		session.Send(networkState(true))
	}
}

func networkState(offline bool) proto.Request {
	return proto.NetworkEmulateNetworkConditions{Offline: offline, DownloadThroughput: -1, UploadThroughput: -1}
}

// SetOffline cuts or restores the network of every tab.
func (g *Group) SetOffline(ctx context.Context, offline bool) error {
	g.mu.Lock()
	g.offline = offline
	g.mu.Unlock()
	return g.broadcast(ctx, nil, networkState(offline))
}

// ApplyRules makes every tab follow the session's routes as they now are.
func (g *Group) ApplyRules(ctx context.Context) error {
	return g.broadcast(ctx, nil, g.Rules.Requests()...)
}

// broadcast sends requests to a tab's sessions, or without one to all of the group's. A page that is busy gets them when it is free.
func (g *Group) broadcast(ctx context.Context, only *Tab, requests ...proto.Request) error {
	var sessions []*devtools.Session
	var calls []*devtools.Call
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

// request finds one among the newest first, where those under way are.
func (g *Group) request(id string) *Request {
	for _, r := range slices.Backward(g.requests) {
		if r.id == id {
			return r
		}
	}
	return nil
}

// sheetRequest returns the request that brought a style sheet to a frame's process.
func (t *Tab) sheetRequest(v *view, url string) proto.NetworkRequestID {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	for _, r := range slices.Backward(t.group.requests) {
		if r.session == v.session && r.URL == url {
			return proto.NetworkRequestID(r.id)
		}
	}
	return ""
}

// handleNetwork reports whether the event was about the network.
func (t *Tab) handleNetwork(session *devtools.Session, method string, params gjson.Result) bool {
	event, ok := strings.CutPrefix(method, "Network.")
	if !ok || event == "dataReceived" {
		return ok
	}
	g, id := t.group, params.Get("requestId").Str
	r := g.request(id)
	switch {
	case event == "requestWillBeSent":
		if r != nil && params.Get("redirectResponse").Exists() {
			t.responded(r, params.Get("redirectResponse"))
			t.finish(r)
		}
		t.requested(session, params)
	case event == "requestWillBeSentExtraInfo" || event == "responseReceivedExtraInfo":
		// Only these have the cookies. They can come before the request does.
		if headers := g.headers(params); r != nil && event == "requestWillBeSentExtraInfo" {
			maps.Copy(r.RequestHeaders, headers)
		} else if r != nil {
			maps.Copy(r.ResponseHeaders, headers)
		}
	case r == nil:
		g.fulfil(expectRequest + id)
	case event == "responseReceived":
		r.session = session
		t.responded(r, params.Get("response"))
		if r.Failed() && !r.Static() {
			g.expectOf(t, expectRequest+id, "a failed request's body", excerptWait)
		}
	case event == "loadingFinished":
		if r.Failed() && !r.Static() && r.Type != "document" {
			go t.excerpt(r, session.Start(proto.NetworkGetResponseBody{RequestID: proto.NetworkRequestID(id)}))
		} else {
			t.finish(r)
		}
	case event == "loadingFailed":
		// The page's own abort, or leaving it, is no failure.
		if r.Status < 400 && !params.Get("canceled").Bool() {
			r.Error = failureOf(params)
		} else if r.Type == "document" && r.Status == http.StatusOK && r.navigation == t.navigations && g.downloadsBegun == 0 {
			g.expectOf(t, expectDownload, "a download", excerptWait)
		}
		t.finish(r)
	}
	return true
}

func failureOf(params gjson.Result) string {
	if cors := params.Get("corsErrorStatus.corsError").Str; cors != "" {
		return "blocked by CORS: " + cors
	}
	if text := params.Get("errorText").Str; text != "" {
		return strings.TrimSuffix(strings.Clone(text), ".Inspector")
	}
	return "blocked: " + params.Get("blockedReason").Str
}

func (t *Tab) requested(session *devtools.Session, params gjson.Result) {
	g, about := t.group, params.Get("request")
	url, kind := about.Get("url").Str, strings.ToLower(params.Get("type").Str)
	browsersOwn := kind != "document" && strings.HasPrefix(url, "chrome") // the PDF viewer alone has hundreds
	if browsersOwn || strings.HasPrefix(url, "data:") || kind == "preflight" || (kind == "other" && strings.HasSuffix(url, "/favicon.ico")) {
		return
	}
	g.Masker.AddURL(url)
	r := &Request{
		Index: g.Journal.nextRequest(), Method: clean(about.Get("method").Str, 20), URL: clean(url, longestURL), Type: clean(kind, 20),
		RequestHeaders: g.headers(about), ResponseHeaders: map[string]string{}, HasBody: about.Get("hasPostData").Bool(),
		tab: t, session: session, navigation: t.navigations,
		id: strings.Clone(params.Get("requestId").Str), loader: strings.Clone(params.Get("loaderId").Str),
	}
	if len(g.requests) == mostRequests {
		g.requests[0] = nil
		g.requests = g.requests[1:]
	}
	g.requests = append(g.requests, r)
	// The sensor follows fetch and XMLHttpRequest itself, because only it can tell what caused them.
	if kind == "script" || kind == "stylesheet" {
		g.expectOf(t, expectRequest+r.id, "a request to "+r.URL, indefinitely)
	}
}

func (t *Tab) responded(r *Request, response gjson.Result) {
	r.Status = int32(response.Get("status").Int())
	maps.Copy(r.ResponseHeaders, t.group.headers(response))
}

// headers reads a headers object, and tells the masker of the credentials in it.
func (g *Group) headers(owner gjson.Result) map[string]string {
	headers := map[string]string{}
	owner.Get("headers").ForEach(func(name, value gjson.Result) bool {
		g.Masker.AddHeader(name.Str, value.Str)
		headers[clean(strings.ToLower(name.Str), 200)] = clean(value.Str, longestURL)
		return true
	})
	return headers
}

// excerpt ends with the call, which ends with its session.
func (t *Tab) excerpt(r *Request, call *devtools.Call) {
	<-call.Done()
	reply, _ := call.Wait(context.Background())
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	r.excerpt = clean(string(bodyOf(reply, "body")), longestExcerpt)
	t.finish(r)
}

func bodyOf(reply gjson.Result, field string) []byte {
	if reply.Get("base64Encoded").Bool() {
		data, _ := base64.StdEncoding.DecodeString(reply.Get(field).Str)
		return data
	}
	return []byte(reply.Get(field).Str)
}

func (t *Tab) finish(r *Request) {
	r.finished = true
	t.report(r)
	t.group.fulfil(expectRequest + r.id)
}

func (t *Tab) report(r *Request) {
	if r.reported || t.group.current != t || (r.Static() && !r.Failed()) {
		return
	}
	r.reported = true
	t.group.Journal.add(history.Entry{Event: r.Event()}, len(r.URL)+len(r.excerpt), r.Failed())
}

// reportAnswered tells of responses whose bodies have not ended, which is never if the page does not read them.
func (t *Tab) reportAnswered() {
	for _, r := range t.group.requests {
		if r.tab == t && !r.finished && r.Status != 0 {
			t.report(r)
		}
	}
}

// documentArrived counts a document's own request as part of it, lets go of the last document's, and returns how it went.
func (t *Tab) documentArrived(loader string) (status int32, failure string) {
	for _, r := range t.group.requests {
		if r.tab == t && r.loader == loader && r.Type == "document" {
			r.navigation, status, failure = t.navigations, r.Status, r.Error
		} else if r.tab == t && !r.finished {
			t.group.fulfil(expectRequest + r.id)
		}
	}
	return status, failure
}

// Requests returns copies of the tab's requests since the last navigation, or of all that are held.
func (t *Tab) Requests(all bool) []Request {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	var requests []Request
	for _, r := range t.group.requests {
		if r.tab == t && (all || r.navigation == t.navigations) {
			held := *r
			held.RequestHeaders, held.ResponseHeaders = maps.Clone(r.RequestHeaders), maps.Clone(r.ResponseHeaders)
			requests = append(requests, held)
		}
	}
	return requests
}

// Body returns what was sent.
func (r *Request) Body(ctx context.Context) ([]byte, error) {
	return r.fetch(ctx, proto.NetworkGetRequestPostData{RequestID: proto.NetworkRequestID(r.id)}, "postData")
}

// ResponseBody returns what was received.
func (r *Request) ResponseBody(ctx context.Context) ([]byte, error) {
	return r.fetch(ctx, proto.NetworkGetResponseBody{RequestID: proto.NetworkRequestID(r.id)}, "body")
}

func (r *Request) fetch(ctx context.Context, request proto.Request, field string) ([]byte, error) {
	reply, err := r.tab.wait(ctx, r.session.Start(request), settleLimit)
	if err != nil {
		return nil, fmt.Errorf("the browser does not hold that body of %s (%w)", snapshot.Message(r.URL), err)
	}
	return bodyOf(reply, field), nil
}
