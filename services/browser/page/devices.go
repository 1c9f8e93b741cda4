package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Device is the screen and identity that pages see. The zero value is the browser's own.
type Device struct {
	Width, Height int
	Scale         float64
	Mobile, Touch bool
	// UserAgent may have ownVersion in it.
	UserAgent string
	// Model is for the client hints of an Android device.
	Model string
}

const (
	ownVersion   = "{version}"
	iPhoneAgent  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
	iPadAgent    = "Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
	androidAgent = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/" + ownVersion + ".0.0.0 Mobile Safari/537.36"
)

// Sizes are whole screens in CSS pixels.
var devices = []struct {
	names         string
	width, height int
	scale         float64
	agent         string
}{
	{"iPhone SE", 375, 667, 2, iPhoneAgent},
	{"iPhone 11", 414, 896, 2, iPhoneAgent},
	{"iPhone 12, iPhone 12 Pro, iPhone 13, iPhone 13 Pro, iPhone 14, iPhone 16e, iPhone 17e", 390, 844, 3, iPhoneAgent},
	{"iPhone 14 Pro, iPhone 15, iPhone 15 Pro, iPhone 16", 393, 852, 3, iPhoneAgent},
	{"iPhone 14 Pro Max, iPhone 15 Plus, iPhone 15 Pro Max, iPhone 16 Plus", 430, 932, 3, iPhoneAgent},
	{"iPhone 16 Pro, iPhone 17, iPhone 17 Pro", 402, 874, 3, iPhoneAgent},
	{"iPhone 16 Pro Max, iPhone 17 Pro Max", 440, 956, 3, iPhoneAgent},
	{"iPad Mini", 768, 1024, 2, iPadAgent},
	{"iPad Pro 11", 834, 1194, 2, iPadAgent},
	{"Pixel 5", 393, 851, 2.75, androidAgent},
	{"Pixel 6, Pixel 7, Pixel 8", 412, 915, 2.625, androidAgent},
	{"Pixel 9, Pixel 10", 360, 808, 3, androidAgent},
	{"Pixel 9 Pro, Pixel 10 Pro", 427, 952, 3, androidAgent},
	{"Galaxy S8", 360, 740, 3, androidAgent},
	{"Galaxy S24", 360, 780, 3, androidAgent},
	{"Desktop Chrome", 1280, 720, 1, ""},
	{"Desktop Chrome HiDPI", 1280, 720, 2, ""},
}

// DeviceNamed returns a known device. " landscape" after its name turns it.
func DeviceNamed(name string) (Device, error) {
	upright, turned := strings.CutSuffix(strings.ToLower(strings.TrimSpace(name)), " landscape")
	var all []string
	for _, d := range devices {
		for known := range strings.SplitSeq(d.names, ", ") {
			if all = append(all, known); !strings.EqualFold(known, upright) {
				continue
			}
			if turned {
				d.width, d.height = d.height, d.width
			}
			return Device{Width: d.width, Height: d.height, Scale: d.scale, Mobile: d.agent != "", Touch: d.agent != "", UserAgent: d.agent, Model: known}, nil
		}
	}
	slices.Sort(all)
	return Device{}, fmt.Errorf("the device %q is not one of %s; for another, give --viewport-size and --user-agent", name, strings.Join(all, ", "))
}

// A system is what a browser says of its platform, given a sign in its User-Agent.
type system struct{ sign, hint, version, navigator, architecture string }

var systems = []system{
	{"Android", "Android", "15.0.0", "Linux armv81", ""},
	{"iPhone", "iOS", "18.0", "iPhone", ""},
	{"iPad", "iOS", "18.0", "iPad", ""},
	{"Windows", "Windows", "10.0.0", "Win32", "x86"},
	{"Macintosh", "macOS", "15.0.0", "MacIntel", "arm"},
	{"Linux", "Linux", "", "Linux x86_64", "x86"},
}

// identity returns the request that sets the User-Agent, the client hints that agree with it, and the language.
func (d Device) identity(browserVersion int, locale string) cdp.Request {
	params := map[string]any{"userAgent": strings.Replace(d.UserAgent, ownVersion, fmt.Sprint(browserVersion), 1), "acceptLanguage": locale}
	if i := slices.IndexFunc(systems, func(s system) bool { return strings.Contains(d.UserAgent, s.sign) }); i >= 0 {
		s := systems[i]
		if s.hint != "Android" {
			d.Model = ""
		}
		maps.Copy(params, map[string]any{"platform": s.navigator, "userAgentMetadata": map[string]any{
			"platform": s.hint, "platformVersion": s.version, "architecture": s.architecture, "model": d.Model,
			"mobile": strings.Contains(d.UserAgent, "Mobile"),
		}})
	}
	return cdp.Raw{Method: "Network.setUserAgentOverride", Params: params}
}
