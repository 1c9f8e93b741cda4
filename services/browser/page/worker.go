package page

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/engine"
)

// attachWorker follows a worker's console and requests. Service and shared workers have no tab of their own.
func (g *Group) attachWorker(parent *cdp.Session, target engine.Target, t *Tab) {
	var session *cdp.Session
	session = parent.Attach(target.SessionID, func(event cdp.Event) {
		g.mu.Lock()
		defer g.mu.Unlock()
		owner := t
		if owner == nil {
			owner = g.current
		}
		switch event := event.(type) {
		case *cdp.RequestPaused:
			g.Rules.Handle(session, event)
		case *cdp.Attached:
			g.attachWorker(session, engine.TargetOf(event), t)
		case *cdp.Restarted:
			session.Send(cdp.RuntimeRunIfWaitingForDebugger{})
		case *cdp.Detached:
			delete(g.workers, session)
		default:
			if owner != nil && !owner.Sources.handle(session, event) && !owner.Console.handle(event) {
				owner.Network.handle(session, event)
			}
		}
	})
	if t == nil {
		g.workers[session] = target.SessionID
	}
	session.Send(cdp.RuntimeEnable{}, engine.AutoAttach("worker"))
	g.Traffic.watch(session)
	session.Send(cdp.RuntimeRunIfWaitingForDebugger{})
}

// usesWorker reports whether a worker of the shared profile is of a site that the group's tabs have asked for.
func (g *Group) usesWorker(target engine.Target) bool {
	origin := originOf(strings.TrimPrefix(target.URL, "blob:"))
	return origin != "" && slices.ContainsFunc(g.tabs, func(t *Tab) bool { return t.browserContext == target.Context }) &&
		(g.origins[origin] || slices.ContainsFunc(g.Traffic.requests, func(r *Request) bool { return originOf(r.URL) == origin }))
}
