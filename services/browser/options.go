package browser

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
	"github.com/pagesift/pagesift/services/browser/page"
)

// launchOptions checks the flags that say how to start or reach the browser.
func (c Config) launchOptions() (o chromium.Options, err error) {
	switch {
	case c.Sandbox && (c.NoSandbox || slices.Contains(c.Args, "--no-sandbox")):
		return o, errors.New("--sandbox and --no-sandbox contradict each other: remove one")
	case c.Sandbox && os.Geteuid() == 0:
		return o, errors.New("--sandbox cannot be honoured, because the browser has no sandbox for root: run pagesift as another user")
	case c.SharedContext && c.Isolated && (c.UserDataDir != "" || c.CDPEndpoint != ""):
		return o, errors.New("--shared-browser-context would use the profile that --isolated keeps out: remove one")
	case len(c.AllowedOrigins)+len(c.BlockedOrigins) > 0 && slices.ContainsFunc(c.Args, setsProxy):
		return o, errors.New("a proxy in browser.launchOptions.args would get around the allowed and blocked origins: give it as --proxy-server")
	}
	o = chromium.Options{
		ExecutablePath: c.ExecutablePath, Channel: c.Channel, UserDataDir: c.UserDataDir, Headless: c.Headless, NoSandbox: c.NoSandbox,
		IgnoreHTTPSErrors: c.IgnoreHTTPSErrors,
		Args:              slices.Clone(c.Args), ConnectTimeout: c.CDPTimeout, ConnectHeader: http.Header{},
	}
	if c.WebMCP {
		o.Args = append(o.Args, "--enable-features=WebMCP,DevToolsWebMCPSupport")
	}
	headers, err := parseHeaders("--cdp-header", c.CDPHeaders)
	for name, value := range headers {
		o.ConnectHeader.Set(name, value)
	}
	return o, err
}

func setsProxy(arg string) bool {
	return strings.HasPrefix(arg, "--proxy-") || arg == "--no-proxy-server"
}

// pageOptions checks those that shape every page.
func (c Config) pageOptions() (o page.Options, err error) {
	o = page.Options{
		BypassCSP: c.BypassCSP, BlockServiceWorkers: c.BlockServiceWorkers, WebMCP: c.WebMCP, ConsoleLevel: c.ConsoleLevel,
		Media: map[string]string{
			"prefers-color-scheme": c.ColorScheme, "prefers-reduced-motion": c.ReducedMotion,
			"forced-colors": c.ForcedColors, "prefers-contrast": c.Contrast,
		},
	}
	maps.DeleteFunc(o.Media, func(_, value string) bool { return value == "" })
	if o.Headers, err = parseHeaders("extraHTTPHeaders", c.Headers); err != nil {
		return o, err
	}
	o.Environment, err = o.Environment.With(&pb.Emulate{
		Locale: &c.Locale, Timezone: &c.TimeZone, Geolocation: &c.Geolocation, Permissions: new(strings.Join(c.Permissions, ",")),
	})
	return o, err
}

// parseHeaders does not quote a bad header, which may hold a key.
func parseHeaders(source string, lines []string) (map[string]string, error) {
	headers := map[string]string{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf(`each header of %s must be like "Name: value"`, source)
		}
		headers[name] = value
	}
	return headers, nil
}
