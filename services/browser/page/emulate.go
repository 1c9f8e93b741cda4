package page

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/engine"
)

const usualWidth, usualHeight = 1280, 720

// screen returns the requests that give a page the device's screen. A real window keeps its own size unless one is asked for.
func (d Device) screen(browser *engine.Browser) (requests []cdp.Request) {
	if d.Width == 0 && browser.Headless() {
		d.Width, d.Height = usualWidth, usualHeight
	}
	if d.Width != 0 || d.Scale != 0 || d.Mobile {
		requests = append(requests, cdp.EmulationSetDeviceMetricsOverride{
			Width: d.Width, Height: d.Height, ScreenWidth: &d.Width, ScreenHeight: &d.Height, DeviceScaleFactor: d.Scale, Mobile: d.Mobile,
		})
	}
	if d.Touch {
		requests = append(requests, cdp.EmulationSetTouchEmulationEnabled{Enabled: true, MaxTouchPoints: new(5)})
	}
	return requests
}

// fitWindow gives a new window the usual viewport. It is not emulated, so a person can still resize the window.
func (t *Tab) fitWindow(ctx context.Context) {
	g := t.group
	sharesWindow := slices.ContainsFunc(g.Tabs(), func(other *Tab) bool { return other != t && other.browserContext == t.browserContext })
	if g.Browser.Headless() || g.Browser.Borrowed || sharesWindow {
		return
	}
	window, err := cdp.As[struct {
		ID int `json:"windowId"`
	}](t.session.Do(ctx, cdp.Raw{Method: "Browser.getWindowForTarget"}))
	if err == nil { // a window manager may keep the size that it chose
		_, _ = t.session.Do(ctx, cdp.Raw{Method: "Browser.setContentsSize", Params: map[string]any{
			"windowId": window.ID, "width": cmp.Or(g.settings.Device.Width, usualWidth), "height": cmp.Or(g.settings.Device.Height, usualHeight),
		}})
	}
}

// Resize sets the size of the tab's viewport.
func (a *Act) Resize(width, height int) error {
	t := a.tab
	t.group.mu.Lock()
	t.Screen.device.Width, t.Screen.device.Height = width, height
	request := t.Screen.device.screen(t.group.Browser)[0]
	t.group.mu.Unlock()
	a.frame = true
	if err := a.deliver(a.send(request)); err != nil {
		return err
	}
	return a.awaitCompositor()
}

// MediaType is the key under which EmulateMedia takes "screen" or "print".
const MediaType = "media"

// EmulateMedia overrides media features by their CSS names. An empty value ends an override.
func (a *Act) EmulateMedia(features map[string]string) error {
	t := a.tab
	t.group.mu.Lock()
	maps.Copy(t.Screen.media, features)
	request := t.Screen.mediaRequest()
	t.group.mu.Unlock()
	a.Begin()
	a.frame = true
	return t.group.broadcast(a.ctx, t, request)
}
