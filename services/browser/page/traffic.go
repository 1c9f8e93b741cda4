package page

import (
	"context"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Traffic is the network as all of a group's tabs and workers share it, under the group's mu.
type Traffic struct {
	group    *Group
	requests []*Request
	offline  bool
}

func (tr *Traffic) watch(session *cdp.Session) {
	session.Send(cdp.Raw{Method: "Network.enable", Params: map[string]any{
		"maxTotalBufferSize": mostBodyBytes, "maxResourceBufferSize": longestBody, "maxPostDataSize": longestSearchedBody,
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

// request finds one among the newest first, where those under way are.
func (tr *Traffic) request(id string) *Request {
	for _, r := range slices.Backward(tr.requests) {
		if r.id == id {
			return r
		}
	}
	return nil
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
