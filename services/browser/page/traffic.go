package page

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Traffic is the network as all of a group's tabs and workers share it, under the group's mu.
type Traffic struct {
	group    *Group
	requests []*Request
	byID     map[string]*Request // the last of each chain of redirects
	searches []context.Context   // each ends once a response has been searched for credentials
	early    map[string]map[string]string
	offline  bool
}

func (tr *Traffic) watch(session *cdp.Session) {
	// A durable body is the true bytes, and outlasts the document. Network.configureDurableMessages would also turn off
	// the page's own copy, which is the only one of what a service worker, a route or a cache answers.
	session.Send(cdp.Raw{Method: "Network.enable", Params: map[string]any{
		"maxTotalBufferSize": mostBodyBytes, "maxResourceBufferSize": longestBody, "maxPostDataSize": longestSearchedBody, "enableDurableMessages": true,
	}})
	tr.group.shapeRequests(session)
	session.Send(tr.group.Rules.Requests()...)
}

// SetOffline cuts or restores the network of every tab.
func (tr *Traffic) SetOffline(ctx context.Context, offline bool) error {
	tr.group.mu.Lock()
	tr.offline = offline
	tr.group.mu.Unlock()
	return tr.group.broadcast(ctx, nil, tr.group.environment.conditions(offline))
}

// ApplyRules makes every tab follow the session's routes as they now are.
func (tr *Traffic) ApplyRules(ctx context.Context) error {
	return tr.group.broadcast(ctx, nil, tr.group.Rules.Requests()...)
}

// Requests returns copies of the requests of all tabs, and counts those of the open tabs that are no longer held.
func (tr *Traffic) Requests() (requests []Request, dropped Dropped) {
	tr.group.mu.Lock()
	defer tr.group.mu.Unlock()
	for _, r := range tr.requests {
		requests = append(requests, r.copied())
	}
	for _, t := range tr.group.tabs {
		dropped.All += t.Network.dropped.ever.All
		dropped.Failures += t.Network.dropped.ever.Failures
	}
	return requests, dropped
}

// sentHeaders takes the headers that a request really went with, which may be told before the request is.
func (tr *Traffic) sentHeaders(id string, headers map[string]string) {
	if r := tr.byID[id]; r != nil && !r.cookiesKnown {
		r.cookiesKnown = true
		maps.Copy(r.RequestHeaders, headers)
		return
	}
	if tr.early == nil || len(tr.early) >= mostEarlyHeaders {
		tr.early = map[string]map[string]string{}
	}
	tr.early[id] = headers
}

// headers returns headers as they are kept, and tells the masker of the credentials in them.
func (tr *Traffic) headers(given map[string]string) map[string]string {
	headers := make(map[string]string, len(given))
	for name, value := range given {
		tr.group.Masker.AddHeader(name, value)
		headers[clean(strings.ToLower(name), 200)] = clean(value, longestURL)
	}
	return headers
}

// takeLogin returns a URL without its user:password@, which the rules keep for when the site asks.
func (tr *Traffic) takeLogin(ctx context.Context, url string) (string, error) {
	g := tr.group
	g.Masker.AddURL(url)
	bare, login := g.Rules.TakeLogin(url, g.Masker.Reveal)
	if login == nil {
		return url, nil
	}
	password, _ := login.Password()
	g.Masker.AddPassword(password, slices.Values([]string{login.Username(), bare}))
	return bare, tr.ApplyRules(ctx)
}
