package page

import (
	"slices"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Options are the Settings that shape every page.
type Options struct {
	// Environment is what a session starts with.
	Environment Environment
	// Media has values of CSS media features, by their names.
	Media map[string]string
	// Headers go with every request.
	Headers             map[string]string
	BypassCSP           bool
	BlockServiceWorkers bool
	WebMCP              bool
	// ConsoleLevel is the least level of the messages that come with changes. Empty means all.
	ConsoleLevel string
	// AllowsOrigin reports whether pages may request a URL. Nil allows all.
	AllowsOrigin func(url string) bool
}

const noServiceWorkers = `if (window.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register =
	() => Promise.reject(new DOMException('Service workers are blocked by --block-service-workers.', 'SecurityError'))`

// shapePage applies the options and the environment to a page or a cross-site frame.
func (g *Group) shapePage(session *cdp.Session) {
	session.Send(g.environment.since(Environment{})...)
	if g.settings.BypassCSP {
		session.Send(cdp.Raw{Method: "Page.setBypassCSP", Params: map[string]any{"enabled": true}})
	}
	if g.settings.BlockServiceWorkers {
		session.Send(cdp.PageAddScriptToEvaluateOnNewDocument{Source: noServiceWorkers, RunImmediately: true})
	}
	if g.settings.WebMCP {
		session.Send(cdp.Raw{Method: "WebMCP.enable"})
	}
}

// shapeRequests does so to the requests of a page, a cross-site frame or a worker.
func (g *Group) shapeRequests(session *cdp.Session) {
	if device := g.settings.Device; device.UserAgent != "" || g.environment.locale != "" {
		session.Send(device.identity(g.Browser.Major(), g.environment.locale))
	}
	if len(g.settings.Headers) > 0 {
		session.Send(cdp.Raw{Method: "Network.setExtraHTTPHeaders", Params: map[string]any{"headers": g.settings.Headers}})
	}
	if g.settings.BlockServiceWorkers { // a kept profile may have some already
		session.Send(cdp.NetworkSetBypassServiceWorker{Bypass: true})
	}
	if g.Traffic.offline || g.environment.network != (throttle{}) {
		session.Send(g.environment.conditions(g.Traffic.offline))
	}
}

var consoleLevels = []string{"debug", "info", "log", "warning", "error"}

func (o *Options) reportsConsole(level string) bool {
	return o.ConsoleLevel == "" || slices.Index(consoleLevels, level) >= slices.Index(consoleLevels, o.ConsoleLevel)
}
