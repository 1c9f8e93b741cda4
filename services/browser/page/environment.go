package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no list of zones

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Environment is where and on what the pages of a session believe they run. The zero value is the browser's own.
type Environment struct {
	locale, zone string
	place        map[string]any
	permissions  []string
	network      throttle
	slowdown     float64
}

// A throttle is in milliseconds and kilobits a second.
type throttle struct{ latency, down, up float64 }

// These are the presets of Chrome's DevTools.
var throttles = map[string]throttle{"": {}, "3g": {2000, 400, 400}, "slow-4g": {562.5, 1440, 675}, "fast-4g": {165, 8100, 1350}}

var permissionNames = strings.Fields(`accelerometer ambient-light-sensor background-sync camera clipboard-read clipboard-write
	geolocation gyroscope local-fonts local-network-access magnetometer microphone midi midi-sysex notifications payment-handler
	screen-wake-lock storage-access`)

var localeForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z]{2,3}(-[a-zA-Z\d]{2,8}){0,4}$`) })

const mostSlowdown = 20

// With returns the environment with the changes. An empty value ends an override.
func (e Environment) With(change *pb.Emulate) (_ Environment, err error) {
	if change.Locale != nil {
		if e.locale = strings.ReplaceAll(change.GetLocale(), "_", "-"); e.locale != "" && !localeForm().MatchString(e.locale) {
			return e, fault.Invalid("the locale %s is not like de-DE", snapshot.Quote(e.locale))
		}
	}
	if change.Timezone != nil {
		e.zone = change.GetTimezone()
		if _, err := time.LoadLocation(e.zone); err != nil || e.zone == "Local" {
			return e, fault.Invalid("the time zone %s is not a name like Europe/Berlin", snapshot.Quote(e.zone))
		}
	}
	if change.Network != nil {
		var known bool
		if e.network, known = throttles[strings.ToLower(change.GetNetwork())]; !known {
			return e, fault.Invalid("the network %s is not 3g, slow-4g or fast-4g", snapshot.Quote(change.GetNetwork()))
		}
	}
	if change.CpuSlowdown != nil {
		if e.slowdown = change.GetCpuSlowdown(); !(e.slowdown >= 1 && e.slowdown <= mostSlowdown) {
			return e, fault.Invalid("the CPU can be slowed by a factor from 1 to %d", mostSlowdown)
		}
	}
	if change.Geolocation != nil {
		e.place, err = parsePlace(change.GetGeolocation())
	}
	if change.Permissions != nil && err == nil {
		e.permissions, err = parsePermissions(change.GetPermissions())
	}
	return e, err
}

func splitList(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func parsePlace(text string) (map[string]any, error) {
	parts := splitList(text)
	if len(parts) == 0 {
		return nil, nil
	}
	place, valid := map[string]any{"accuracy": 1.0}, len(parts) == 2 || len(parts) == 3
	for i, limit := range []float64{90, 180, 1e7}[:min(len(parts), 3)] {
		number, err := strconv.ParseFloat(parts[i], 64)
		place[[]string{"latitude", "longitude", "accuracy"}[i]] = number
		valid = valid && err == nil && math.Abs(number) <= limit && (i < 2 || number >= 0)
	}
	if !valid {
		return nil, fault.Invalid("the position %s is not a latitude and a longitude, like 59.91,10.75", snapshot.Quote(text))
	}
	return place, nil
}

func parsePermissions(text string) ([]string, error) {
	names := splitList(strings.ToLower(text))
	for _, name := range names {
		if !slices.Contains(permissionNames, name) {
			return nil, fault.Invalid("the permission %s is not one of %s", snapshot.Quote(name), strings.Join(permissionNames, ", "))
		}
	}
	return names, nil
}

// since returns the requests that take a page or a cross-site frame from an earlier environment to this one.
// Locale and zone belong to a process, so all but its first frame refuse them, which does no harm.
func (e Environment) since(before Environment) (requests []cdp.Request) {
	add := func(differs bool, method string, params map[string]any) {
		if differs {
			requests = append(requests, cdp.Raw{Method: "Emulation." + method, Params: params})
		}
	}
	add(e.locale != before.locale, "setLocaleOverride", map[string]any{"locale": e.locale})
	add(e.zone != before.zone, "setTimezoneOverride", map[string]any{"timezoneId": e.zone})
	add(e.slowdown != before.slowdown, "setCPUThrottlingRate", map[string]any{"rate": e.slowdown})
	add(e.place != nil && !maps.Equal(e.place, before.place), "setGeolocationOverride", e.place)
	add(e.place == nil && before.place != nil, "clearGeolocationOverride", nil)
	return requests
}

// conditions returns the request that throttles or cuts the network.
func (e Environment) conditions(offline bool) cdp.Request {
	const bytesPerKilobit = 125
	return cdp.NetworkEmulateNetworkConditions{
		Offline: offline, Latency: e.network.latency,
		DownloadThroughput: cmp.Or(e.network.down*bytesPerKilobit, -1), UploadThroughput: cmp.Or(e.network.up*bytesPerKilobit, -1),
	}
}

// grant gives every page of a browser context the permissions, until the connection ends.
func (g *Group) grant(ctx context.Context, browserContext string, names []string, replacing bool) error {
	in := func(params map[string]any) map[string]any {
		if browserContext != "" {
			params["browserContextId"] = browserContext
		}
		return params
	}
	if replacing {
		g.Browser.Root.Send(cdp.Raw{Method: "Browser.resetPermissions", Params: in(map[string]any{})})
	}
	for _, name := range names {
		base, sysex := strings.CutSuffix(name, "-sysex")
		request := in(map[string]any{"permission": map[string]any{"name": base, "sysex": sysex}, "setting": "granted"})
		if _, err := g.Browser.Root.Do(ctx, cdp.Raw{Method: "Browser.setPermission", Params: request}); err != nil {
			return fmt.Errorf("the permission %s cannot be granted: %w", name, err)
		}
	}
	return nil
}

// Emulate changes the environment of all the session's tabs, and of those to come.
func (a *Act) Emulate(change *pb.Emulate) error {
	g := a.tab.group
	before := g.environment
	after, err := before.With(change)
	if err != nil {
		return err
	}
	// A position is of no use without the permission.
	if change.GetGeolocation() != "" && !g.sharesPersonsProfile() && !slices.Contains(after.permissions, "geolocation") {
		after.permissions = append(slices.Clone(after.permissions), "geolocation")
	}
	regrant := !slices.Equal(after.permissions, before.permissions)
	if regrant && g.sharesPersonsProfile() {
		return fault.Denied("permissions would hold for all of the running browser's tabs; start pagesift with --isolated or --grant-permissions")
	}
	a.Begin()
	a.frame = true
	g.mu.Lock()
	g.environment = after
	contexts, requests := slices.Collect(maps.Values(g.contexts)), append(after.since(before), after.conditions(g.Traffic.offline))
	g.mu.Unlock()
	if after.locale != before.locale {
		requests = append(requests, g.settings.Device.identity(g.Browser.Major(), after.locale))
	}
	for _, id := range contexts {
		if regrant {
			err = errors.Join(err, g.grant(a.ctx, id, after.permissions, true))
		}
	}
	return cmp.Or(g.broadcast(a.ctx, nil, requests...), err)
}

// restorePermissions takes back what the session granted in a context that outlives it.
func (g *Group) restorePermissions(ctx context.Context) {
	if initial := g.settings.Environment.permissions; g.settings.ShareProfile && !slices.Equal(g.environment.permissions, initial) {
		_ = g.grant(ctx, "", initial, true) // they were granted once, so only a lost browser fails
	}
}
