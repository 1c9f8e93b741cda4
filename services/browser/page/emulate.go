package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/engine"
)

// Device is the screen and identity that pages see. The zero value is the browser's own.
type Device struct {
	Width, Height int
	Scale         float64
	Mobile        bool
	UserAgent     string
}

const (
	iPhoneAgent  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
	iPadAgent    = "Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
	androidAgent = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36"
)

// Sizes are whole screens in CSS pixels.
var devices = map[string]Device{
	"iPhone SE": {375, 667, 2, true, iPhoneAgent}, "iPhone 11": {414, 896, 2, true, iPhoneAgent},
	"iPhone 12": {390, 844, 3, true, iPhoneAgent}, "iPhone 13": {390, 844, 3, true, iPhoneAgent},
	"iPhone 14": {390, 844, 3, true, iPhoneAgent}, "iPhone 14 Pro": {393, 852, 3, true, iPhoneAgent},
	"iPhone 15": {393, 852, 3, true, iPhoneAgent}, "iPhone 15 Pro": {393, 852, 3, true, iPhoneAgent},
	"iPhone 15 Pro Max": {430, 932, 3, true, iPhoneAgent}, "iPhone 16": {393, 852, 3, true, iPhoneAgent},
	"iPad Mini": {768, 1024, 2, true, iPadAgent}, "iPad Pro 11": {834, 1194, 2, true, iPadAgent},
	"Pixel 5": {393, 851, 2.75, true, androidAgent}, "Pixel 7": {412, 915, 2.625, true, androidAgent},
	"Galaxy S8": {360, 740, 3, true, androidAgent}, "Galaxy S24": {360, 780, 3, true, androidAgent},
	"Desktop Chrome": {1280, 720, 1, false, ""}, "Desktop Chrome HiDPI": {1280, 720, 2, false, ""},
}

// DeviceNamed returns a known device. " landscape" after its name turns it.
func DeviceNamed(name string) (Device, error) {
	upright, turned := strings.CutSuffix(strings.ToLower(strings.TrimSpace(name)), " landscape")
	for known, device := range devices {
		if strings.EqualFold(known, upright) {
			if turned {
				device.Width, device.Height = device.Height, device.Width
			}
			return device, nil
		}
	}
	return Device{}, fmt.Errorf("the device %q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(devices)), ", "))
}

// screen returns the requests that give a page the device's screen. A real window keeps its own size unless one is asked for.
func (d Device) screen(browser *engine.Browser) (requests []cdp.Request) {
	if d.Width == 0 && browser.Headless() {
		d.Width, d.Height = 1280, 720
	}
	if d.Width != 0 {
		requests = append(requests, cdp.EmulationSetDeviceMetricsOverride{
			Width: d.Width, Height: d.Height, ScreenWidth: &d.Width, ScreenHeight: &d.Height, DeviceScaleFactor: d.Scale, Mobile: d.Mobile,
		})
	}
	if d.Mobile {
		requests = append(requests, cdp.EmulationSetTouchEmulationEnabled{Enabled: true, MaxTouchPoints: new(5)})
	}
	return requests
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
