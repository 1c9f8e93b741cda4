package intercept

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"
	"github.com/gobwas/glob"
	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/fault"
)

const (
	mostRoutes     = 200
	longestPattern = 2000
)

var abortReasons = []string{
	"Failed", "Aborted", "AccessDenied", "AddressUnreachable", "BlockedByClient", "BlockedByResponse", "ConnectionAborted",
	"ConnectionClosed", "ConnectionFailed", "ConnectionRefused", "ConnectionReset", "InternetDisconnected", "NameNotResolved", "TimedOut",
}

// Rules are one session's routes under the operator's policy. They are safe for concurrent use.
type Rules struct {
	origins Origins
	files   *files.Guard

	mu     sync.Mutex
	routes []*route
}

type route struct {
	*pb.Route
	glob    *glob.Pattern
	reason  proto.NetworkErrorReason
	headers []*proto.FetchHeaderEntry
}

// New returns rules with no routes.
func New(origins Origins, guard *files.Guard) *Rules { return &Rules{origins: origins, files: guard} }

// Add puts a route before the others.
func (r *Rules) Add(spec *pb.Route) error {
	added := &route{Route: spec}
	// As in Playwright, only *, ** and {a,b} are special.
	literal := strings.NewReplacer("?", `\?`, "[", `\[`, "]", `\]`).Replace(spec.Pattern)
	var err error
	if added.glob, err = (glob.Compiler{Separators: []rune{'/'}, Globstar: true}).Compile(literal); err != nil || spec.Pattern == "" || len(spec.Pattern) > longestPattern {
		return fault.Invalid("%s is not a URL pattern such as **/api/*", snapshot.Quote(spec.Pattern))
	}
	if spec.Abort != "" {
		i := slices.IndexFunc(abortReasons, func(reason string) bool { return strings.EqualFold(reason, spec.Abort) })
		if i < 0 {
			return fault.Invalid("abort is %s, but must be one of %s", snapshot.Quote(spec.Abort), strings.ToLower(strings.Join(abortReasons, ", ")))
		}
		added.reason = proto.NetworkErrorReason(abortReasons[i])
	}
	for _, line := range spec.Headers {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fault.Invalid(`a header must be "Name: Value" on one line, which the one named %s is not`, snapshot.Quote(name))
		}
		added.headers = append(added.headers, &proto.FetchHeaderEntry{Name: name, Value: value})
	}
	switch {
	case spec.Status != 0 && (spec.Status < 200 || spec.Status > 599):
		return fault.Invalid("status is %d, but must be from 200 to 599", spec.Status)
	case !httpguts.ValidHeaderFieldValue(spec.ContentType + spec.AllowOrigin):
		return fault.Invalid("contentType and allowOrigin must each be one line")
	case spec.Body != nil && spec.BodyFile != "":
		return fault.Invalid("give body or bodyFile, not both")
	case spec.Upstream != "" && !strings.HasPrefix(spec.Upstream, "http://") && !strings.HasPrefix(spec.Upstream, "https://"):
		return fault.Invalid("upstream must be an absolute http or https URL")
	case spec.Upstream != "" && !r.origins.Allow(spec.Upstream):
		return fault.Denied("the allowed or blocked origins forbid %s", snapshot.Message(spec.Upstream))
	case spec.BodyFile != "":
		if _, err := r.files.Read(spec.BodyFile); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.routes) == mostRoutes {
		return fault.Invalid("the session has %d routes, which is the limit", mostRoutes)
	}
	r.routes = slices.Insert(r.routes, 0, added)
	return nil
}

// Remove removes the routes with a pattern, or all for "", and counts them.
func (r *Rules) Remove(pattern string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := len(r.routes)
	r.routes = slices.DeleteFunc(r.routes, func(route *route) bool { return pattern == "" || route.Pattern == pattern })
	return before - len(r.routes)
}

// List describes each route in a line.
func (r *Rules) List() (lines []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, route := range r.routes {
		effect := "changes headers"
		switch {
		case route.reason != "":
			effect = "aborts as " + route.Abort
		case route.mocks():
			effect = fmt.Sprint("answers ", cmp.Or(route.Status, http.StatusOK))
		case route.Upstream != "":
			effect = "goes to " + snapshot.Message(route.Upstream)
		}
		if route.ResourceType != "" {
			effect += ", for " + snapshot.Message(route.ResourceType)
		}
		lines = append(lines, fmt.Sprintf("- %s %s", snapshot.Quote(route.Pattern), effect))
	}
	return lines
}

func (r *route) mocks() bool { return r.Status != 0 || r.Body != nil || r.BodyFile != "" }

// Requests makes a session pause the requests that the rules are about. A cached response would pass unseen.
// A script's requests are paused in any case: only then can a login prompt be refused, which no tool could
// answer and which would keep the tab from taking input.
func (r *Rules) Requests() []proto.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	enable, all := proto.FetchEnable{HandleAuthRequests: true}, len(r.routes) > 0 || r.origins.restricts()
	if !all {
		enable.Patterns = []*proto.FetchRequestPattern{{ResourceType: proto.NetworkResourceTypeXHR}, {ResourceType: proto.NetworkResourceTypeFetch}}
	}
	return []proto.Request{enable, proto.NetworkSetCacheDisabled{CacheDisabled: all}}
}

func (r *Rules) match(url, kind string) *route {
	r.mu.Lock()
	defer r.mu.Unlock()
	// At this stage Chromium tells neither of these pairs apart.
	same := strings.NewReplacer("xhr", "fetch", "beacon", "ping", "cspreport", "cspviolationreport").Replace
	for _, route := range r.routes {
		if (route.ResourceType == "" || same(strings.ToLower(route.ResourceType)) == same(strings.ToLower(kind))) && route.glob.Match(url) {
			return route
		}
	}
	return nil
}

// Handle answers a Fetch.requestPaused or Fetch.authRequired event, without waiting for the browser.
func (r *Rules) Handle(session *devtools.Session, paused gjson.Result) {
	id, url := proto.FetchRequestID(paused.Get("requestId").Str), paused.Get("request.url").Str
	if paused.Get("authChallenge").Exists() {
		refusal := &proto.FetchAuthChallengeResponse{Response: proto.FetchAuthChallengeResponseResponseCancelAuth}
		session.Send(proto.FetchContinueWithAuth{RequestID: id, AuthChallengeResponse: refusal})
		return
	}
	route := r.match(url, paused.Get("resourceType").Str)
	answered := paused.Get("responseStatusCode")
	switch {
	case route != nil && answered.Exists():
		headers := route.withOrigin(headersOf(paused.Get("responseHeaders")))
		session.Send(proto.FetchContinueResponse{RequestID: id, ResponseCode: new(int(answered.Int())), ResponseHeaders: headers})
	case route != nil && route.reason != "":
		session.Send(proto.FetchFailRequest{RequestID: id, ErrorReason: route.reason})
	case route != nil && route.mocks():
		session.Send(r.mock(id, route, paused.Get("request")))
	case !r.origins.Allow(url) && (route == nil || route.Upstream == ""):
		session.Send(proto.FetchFailRequest{RequestID: id, ErrorReason: proto.NetworkErrorReasonBlockedByClient})
	case route == nil || paused.Get("responseErrorReason").Exists():
		session.Send(proto.FetchContinueRequest{RequestID: id})
	default:
		headers := without(headersOf(paused.Get("request.headers")), strings.Split(route.RemoveHeaders, ",")...)
		session.Send(proto.FetchContinueRequest{
			RequestID: id, URL: route.Upstream, Headers: with(headers, route.headers...), InterceptResponse: route.AllowOrigin != "",
		})
	}
}

func (r *Rules) mock(id proto.FetchRequestID, route *route, request gjson.Result) proto.Request {
	if request.Get("method").Str == http.MethodOptions && route.AllowOrigin != "" {
		return proto.FetchFulfillRequest{RequestID: id, ResponseCode: http.StatusNoContent, ResponseHeaders: route.withOrigin([]*proto.FetchHeaderEntry{
			{Name: "Access-Control-Allow-Methods", Value: "*"}, {Name: "Access-Control-Allow-Headers", Value: "*, Authorization"},
		})}
	}
	body, contentType := []byte(route.GetBody()), route.ContentType
	if route.BodyFile != "" {
		file, err := r.files.Read(route.BodyFile)
		if err != nil {
			return proto.FetchFulfillRequest{RequestID: id, ResponseCode: http.StatusInternalServerError, Body: []byte("the route's bodyFile cannot be read")}
		}
		body, contentType = file.Data, cmp.Or(contentType, file.MimeType)
	}
	var headers []*proto.FetchHeaderEntry
	if contentType != "" {
		headers = append(headers, &proto.FetchHeaderEntry{Name: "Content-Type", Value: contentType})
	}
	return proto.FetchFulfillRequest{
		RequestID: id, ResponseCode: int(cmp.Or(route.Status, http.StatusOK)), Body: body, ResponseHeaders: route.withOrigin(with(headers, route.headers...)),
	}
}

func (r *route) withOrigin(headers []*proto.FetchHeaderEntry) []*proto.FetchHeaderEntry {
	if r.AllowOrigin == "" {
		return headers
	}
	return with(headers, &proto.FetchHeaderEntry{Name: "Access-Control-Allow-Origin", Value: r.AllowOrigin})
}

// headersOf reads either of CDP's forms: an object, or a list of entries.
func headersOf(headers gjson.Result) (entries []*proto.FetchHeaderEntry) {
	headers.ForEach(func(name, value gjson.Result) bool {
		if value.IsObject() {
			name, value = value.Get("name"), value.Get("value")
		}
		entries = append(entries, &proto.FetchHeaderEntry{Name: name.Str, Value: value.Str})
		return true
	})
	return entries
}

func without(headers []*proto.FetchHeaderEntry, names ...string) []*proto.FetchHeaderEntry {
	return slices.DeleteFunc(headers, func(header *proto.FetchHeaderEntry) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), header.Name) })
	})
}

func with(headers []*proto.FetchHeaderEntry, added ...*proto.FetchHeaderEntry) []*proto.FetchHeaderEntry {
	for _, header := range added {
		headers = without(headers, header.Name)
	}
	return append(headers, added...)
}
