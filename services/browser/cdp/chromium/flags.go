package chromium

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

// Options say how to start a browser. The zero value finds one and gives it a temporary profile.
type Options struct {
	// ExecutablePath is a path or a name in PATH. Empty means the browser of Channel, or else the result of Find.
	ExecutablePath string
	// Channel is one of Channels.
	Channel string
	// UserDataDir is a profile to keep. Empty makes a temporary one.
	UserDataDir string
	// ProxyServer is like "http://proxy:3128" or "socks5://proxy:1080".
	ProxyServer string
	// ProxyBypass lists, with commas, the domains that are reached without the proxy.
	ProxyBypass string
	// Headless hides the window. Without a display it is always hidden.
	Headless bool
	// NoSandbox turns the sandbox off. As root, where Chromium cannot use it, it is always off.
	NoSandbox         bool
	IgnoreHTTPSErrors bool
	// ConnectHeader and ConnectTimeout are for Connect, which also finds a running browser by its UserDataDir.
	ConnectHeader http.Header
	// ConnectTimeout is 30 s if zero.
	ConnectTimeout time.Duration
	// Args are further command-line switches. Features that they enable or disable are added to ours.
	Args []string
}

var commonFlags = []string{
	// The pipe needs no port that others could reach, and Chromium exits when our end closes, however we end.
	"--remote-debugging-pipe",
	"--no-startup-window",

	// Nothing asks, and nothing is fetched, unless a page does it.
	"--no-first-run",
	"--no-default-browser-check",
	"--no-service-autorun",
	"--noerrdialogs",
	"--disable-search-engine-choice-screen",
	"--disable-background-networking",
	"--disable-breakpad",
	"--disable-client-side-phishing-detection",
	"--disable-component-extensions-with-background-pages",
	"--disable-component-update",
	"--disable-default-apps",
	"--disable-domain-reliability",
	"--disable-edgeupdater",
	"--disable-field-trial-config",
	"--disable-sync",
	"--disable-updater-scheduler",
	"--metrics-recording-only",
	"--password-store=basic",
	"--use-mock-keychain",
	// The account list and some components are fetched whatever the switches above say, so they get no address.
	`--gaia-config-contents={"urls":{"list_accounts_url":{"url":"data:,"}}}`,
	"--component-updater=url-source=data:",

	// Every tab runs at full speed and takes input at once, seen or not.
	"--allow-pre-commit-input",
	"--disable-background-timer-throttling",
	"--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding",
	"--disable-ipc-flooding-protection",
	"--disable-hang-monitor",
	"--disable-smooth-scrolling",

	// An action has one plain outcome: the popup opens, the form is sent again, the page is loaded anew.
	"--disable-popup-blocking",
	"--disable-prompt-on-repost",
	"--disable-back-forward-cache",
	"--force-color-profile=srgb",

	// Without a GPU, a window would have no WebGL.
	"--enable-unsafe-swiftshader",
}

var headlessFlags = []string{
	"--headless",
	"--hide-scrollbars",
	"--mute-audio",
	// With no mouse attached, pages would be told that nothing can hover, and would show their touch layout.
	"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
}

// Each frame paints 4,000 px beyond the screen, for a person who flings the page. The margin that is left stays above
// the 512 px of scrolling after which the browser paints anew.
const shortPaint = "ExpandCompositedCullRect:pixels/600"

var disabledFeatures = []string{
	// These hold back input, or the tasks that follow it, until a frame is drawn.
	"DeferRendererTasksAfterInput", "PaintHolding",
	// This builds a new frame for every navigation, even within a site.
	"RenderDocument",
	// These change which page is loaded, or load it where we cannot see.
	"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "Prerender2",
	// These prompt the user or call a server.
	"Translate", "MediaRouter", "DialMediaRouteProvider", "GlobalMediaControls", "OptimizationHints", "LensOverlay",
	"AutofillServerCommunication", "PasswordLeakDetection", "NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch",
	// Edge signs in with the system's account, and registers itself as the version for macOS to open.
	"msForceBrowserSignIn", "msEdgeUpdateLaunchServicesPreferredVersion",
	// On macOS, Chrome clones its bundle at each start in case it is updated while it runs.
	"MacAppCodeSignClone",
	// These start renderers for the browser's own interface, which compete with the first page.
	"InitialWebUI", "WebUIReloadButton", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI",
}

// flags returns the command line for options whose Headless and UserDataDir are settled.
func (o Options) flags() []string {
	flags := append(slices.Clone(commonFlags), "--user-data-dir="+o.UserDataDir)
	if o.Headless {
		flags = append(flags, headlessFlags...)
	}
	if o.NoSandbox || os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	if o.IgnoreHTTPSErrors {
		flags = append(flags, "--ignore-certificate-errors")
	}
	if o.ProxyServer != "" {
		flags = append(flags, "--proxy-server="+o.ProxyServer)
	}
	if o.ProxyBypass != "" {
		flags = append(flags, "--proxy-bypass-list="+o.ProxyBypass)
	}
	// Chromium reads only the last of a repeated switch.
	const enable, disable = "--enable-features=", "--disable-features="
	var enabled []string
	if o.Headless {
		enabled = append(enabled, shortPaint)
	}
	disabled := slices.Clone(disabledFeatures)
	for _, arg := range o.Args {
		if features, ok := strings.CutPrefix(arg, disable); ok {
			disabled = append(disabled, features)
		} else if features, ok := strings.CutPrefix(arg, enable); ok {
			enabled = append(enabled, features)
		} else {
			flags = append(flags, arg)
		}
	}
	if len(enabled) > 0 {
		flags = append(flags, enable+strings.Join(enabled, ","))
	}
	return append(flags, disable+strings.Join(disabled, ","))
}
