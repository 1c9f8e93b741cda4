package tab

import (
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/engine"
)

// attachWorker follows a worker's console and requests. Service and shared workers have no tab of their own.
func (g *Group) attachWorker(parent *devtools.Session, target engine.Target, t *Tab) {
	var session *devtools.Session
	session = parent.Attach(target.SessionID, func(method string, params gjson.Result) {
		g.mu.Lock()
		defer g.mu.Unlock()
		owner := t
		if owner == nil {
			owner = g.current
		}
		switch {
		case method == "Fetch.requestPaused" || method == "Fetch.authRequired":
			g.Rules.Handle(session, params)
		case method == "Target.attachedToTarget":
			g.attachWorker(session, engine.TargetOf(params), t)
		case method == "Inspector.targetReloadedAfterCrash": // it was stopped, and is paused again as it restarts
			session.Send(proto.RuntimeRunIfWaitingForDebugger{})
		case method == devtools.Detached:
			delete(g.workers, session)
		case owner != nil && !owner.handleConsole(method, params):
			owner.handleNetwork(session, method, params)
		}
	})
	if t == nil {
		g.workers[session] = target.SessionID
	}
	session.Send(proto.RuntimeEnable{}, engine.AutoAttach("worker"))
	g.watchNetwork(session)
	session.Send(proto.RuntimeRunIfWaitingForDebugger{})
}

// usesWorker reports whether a worker of the shared profile is of a site that the group's tabs have asked for.
func (g *Group) usesWorker(target engine.Target) bool {
	origin := originOf(strings.TrimPrefix(target.URL, "blob:"))
	return origin != "" && slices.ContainsFunc(g.tabs, func(t *Tab) bool { return t.browserContext == target.Context }) &&
		(g.origins[origin] || slices.ContainsFunc(g.requests, func(r *Request) bool { return originOf(r.URL) == origin }))
}
