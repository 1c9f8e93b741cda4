package intercept

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/gobwas/glob"
	"golang.org/x/net/http/httpguts"

	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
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
	exit    *Exit

	mu       sync.Mutex
	routes   []*route
	logins   map[string]*url.Userinfo // by origin
	answered map[string]bool          // challenges
}

type route struct {
	*pb.Route
	glob    *glob.Pattern
	reason  cdp.NetworkErrorReason
	headers []*cdp.FetchHeaderEntry
}

// New returns rules with no routes.
func New(origins Origins, guard *files.Guard) *Rules { return &Rules{origins: origins, files: guard} }

// Through says how the session's browser reaches the network. Call it before any other method.
func (r *Rules) Through(exit *Exit) *Rules {
	r.exit = exit
	return r
}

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
		added.reason = cdp.NetworkErrorReason(abortReasons[i])
	}
	for _, line := range spec.Headers {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fault.Invalid(`a header must be "Name: Value" on one line, which the one named %s is not`, snapshot.Quote(name))
		}
		added.headers = append(added.headers, &cdp.FetchHeaderEntry{Name: name, Value: value})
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
func (r *Rules) Requests() []cdp.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	enable, all := cdp.FetchEnable{HandleAuthRequests: true}, len(r.routes) > 0 || r.origins.Restricts()
	if !all && r.exit.proxyLogin() == nil {
		enable.Patterns = append(r.loginPatterns(), &cdp.FetchRequestPattern{ResourceType: cdp.NetworkResourceTypeXHR}, &cdp.FetchRequestPattern{ResourceType: cdp.NetworkResourceTypeFetch})
	}
	return []cdp.Request{enable, cdp.NetworkSetCacheDisabled{CacheDisabled: all}}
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
func (r *Rules) Handle(session *cdp.Session, paused *cdp.RequestPaused) {
	id, url := paused.ID, paused.Request.URL
	if paused.Challenge != nil {
		session.Send(r.answer(id, paused))
		return
	}
	route := r.match(url, paused.Type)
	switch {
	case route != nil && paused.Status != nil:
		headers := route.withOrigin(paused.ResponseHeaders)
		session.Send(cdp.FetchContinueResponse{RequestID: id, ResponseCode: paused.Status, ResponseHeaders: headers})
	case route != nil && route.reason != "":
		session.Send(cdp.FetchFailRequest{RequestID: id, ErrorReason: route.reason})
	case route != nil && route.mocks():
		session.Go(func() { session.Send(r.mock(id, route, paused.Request)) }) // it may read a file
	case !r.origins.Allow(url) && (route == nil || route.Upstream == ""):
		session.Send(cdp.FetchFailRequest{RequestID: id, ErrorReason: cdp.NetworkErrorReasonBlockedByClient})
	case route == nil || paused.Error != "":
		session.Send(cdp.FetchContinueRequest{RequestID: id})
	default:
		headers := without(headersOf(paused.Request.Headers), strings.Split(route.RemoveHeaders, ",")...)
		session.Send(cdp.FetchContinueRequest{
			RequestID: id, URL: route.Upstream, Headers: with(headers, route.headers...), InterceptResponse: route.AllowOrigin != "",
		})
	}
}

func (r *Rules) mock(id cdp.FetchRequestID, route *route, request cdp.HTTPRequest) cdp.Request {
	if request.Method == http.MethodOptions && route.AllowOrigin != "" {
		return cdp.FetchFulfillRequest{RequestID: id, ResponseCode: http.StatusNoContent, ResponseHeaders: route.withOrigin([]*cdp.FetchHeaderEntry{
			{Name: "Access-Control-Allow-Methods", Value: "*"}, {Name: "Access-Control-Allow-Headers", Value: "*, Authorization"},
		})}
	}
	body, contentType := []byte(route.GetBody()), route.ContentType
	if route.BodyFile != "" {
		file, err := r.files.Read(route.BodyFile)
		if err != nil {
			return cdp.FetchFulfillRequest{RequestID: id, ResponseCode: http.StatusInternalServerError, Body: []byte("the route's bodyFile cannot be read")}
		}
		body, contentType = file.Data, cmp.Or(contentType, file.MimeType)
	}
	var headers []*cdp.FetchHeaderEntry
	if contentType != "" {
		headers = append(headers, &cdp.FetchHeaderEntry{Name: "Content-Type", Value: contentType})
	}
	return cdp.FetchFulfillRequest{
		RequestID: id, ResponseCode: int(cmp.Or(route.Status, http.StatusOK)), Body: body, ResponseHeaders: route.withOrigin(with(headers, route.headers...)),
	}
}

func (r *route) withOrigin(headers []*cdp.FetchHeaderEntry) []*cdp.FetchHeaderEntry {
	if r.AllowOrigin == "" {
		return headers
	}
	return with(headers, &cdp.FetchHeaderEntry{Name: "Access-Control-Allow-Origin", Value: r.AllowOrigin})
}

func headersOf(headers map[string]string) (entries []*cdp.FetchHeaderEntry) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		entries = append(entries, &cdp.FetchHeaderEntry{Name: name, Value: headers[name]})
	}
	return entries
}

func without(headers []*cdp.FetchHeaderEntry, names ...string) []*cdp.FetchHeaderEntry {
	return slices.DeleteFunc(headers, func(header *cdp.FetchHeaderEntry) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), header.Name) })
	})
}

func with(headers []*cdp.FetchHeaderEntry, added ...*cdp.FetchHeaderEntry) []*cdp.FetchHeaderEntry {
	for _, header := range added {
		headers = without(headers, header.Name)
	}
	return append(headers, added...)
}
