package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"gopkg.in/ini.v1"

	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/services/browser"
)

const (
	launchKeys  = "browser.launchOptions."
	contextKeys = "browser.contextOptions."
	argsKey     = launchKeys + "args"
	secretsKey  = "secrets.*"
	headersKey  = contextKeys + "extraHTTPHeaders"
	locationKey = contextKeys + "geolocation"
)

// configFlags give the flag for each key of Playwright MCP's configuration that has one.
var configFlags = map[string]string{
	"browser.isolated": "isolated", "browser.userDataDir": "user-data-dir", "browser.cdpEndpoint": "cdp-endpoint",
	"browser.cdpTimeout": "cdp-timeout", "browser.initPage": "init-page", "browser.initScript": "init-script", "browser.bind": "bind",
	"browser.remoteEndpoint": "endpoint",

	launchKeys + "channel": "browser", launchKeys + "headless": "headless", launchKeys + "executablePath": "executable-path",
	launchKeys + "chromiumSandbox": "sandbox",

	contextKeys + "viewport": "viewport-size", contextKeys + "userAgent": "user-agent", contextKeys + "storageState": "storage-state",
	contextKeys + "ignoreHTTPSErrors": "ignore-https-errors", contextKeys + "permissions": "grant-permissions",

	"extension": "extension", "tabGroup": "no-tab-group", "sessionName": "session-name", "resumeSession": "resume-session",
	"sessionColor": "session-color", "background": "background", "closeTabsOnDisconnect": "close-tabs-on-disconnect",

	"server.port": "port", "server.host": "host", "server.allowedHosts": "allowed-hosts",
	"network.allowedOrigins": "allowed-origins", "network.blockedOrigins": "blocked-origins",
	"timeouts.action": "timeout-action", "timeouts.navigation": "timeout-navigation", "timeouts.settle": "timeout-settle",
	"timeouts.idle": "idle-timeout", "snapshot.mode": "snapshot-mode", "snapshot.boxes": "snapshot-boxes", "console.level": "console-level",

	"capabilities": "caps", "saveSession": "save-session", "webmcp": "no-webmcp", "sharedBrowserContext": "shared-browser-context",
	"redactUrlParams": "redact-url-params", "outputDir": "output-dir", "outputMaxSize": "output-max-size",
	"testIdAttribute": "test-id-attribute", "imageResponses": "image-responses", "filePaths": "file-paths",
	"allowUnrestrictedFileAccess": "allow-unrestricted-file-access", "ignoreRoots": "ignore-roots", "codegen": "codegen",
}

// harmlessKeys give the value that asks for what pagesift does anyway.
var harmlessKeys = map[string]string{
	"browser.browserName": "chromium", "timeouts.expect": "5000",
	launchKeys + "handleSIGHUP": "true", launchKeys + "handleSIGINT": "true", launchKeys + "handleSIGTERM": "true", launchKeys + "slowMo": "0",
	contextKeys + "acceptDownloads": "true", contextKeys + "javaScriptEnabled": "true", contextKeys + "offline": "false",
	contextKeys + "serviceWorkers": "allow",
}

// addConfigOnlyFlags holds the settings that only a configuration file has, as hidden flags named by their keys.
func addConfigOnlyFlags(group flagGroup, b *browser.Config) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringArrayVar(&b.Args, argsKey, nil, "")
	flags.StringArrayVar(&b.SecretValues, secretsKey, nil, "")
	flags.StringArrayVar(&b.Headers, headersKey, nil, "")
	flags.StringVar(&b.Geolocation, locationKey, "", "")
	flags.StringVar(&b.Locale, contextKeys+"locale", "", "")
	flags.StringVar(&b.TimeZone, contextKeys+"timezoneId", "", "")
	flags.Var(choice(&b.ColorScheme, "light", "dark", "no-preference"), contextKeys+"colorScheme", "")
	flags.Var(choice(&b.ReducedMotion, "reduce", "no-preference"), contextKeys+"reducedMotion", "")
	flags.Var(choice(&b.ForcedColors, "active", "none"), contextKeys+"forcedColors", "")
	flags.Var(choice(&b.Contrast, "more", "no-preference"), contextKeys+"contrast", "")
	flags.Float64Var(&b.Scale, contextKeys+"deviceScaleFactor", 0, "")
	flags.BoolVar(&b.Mobile, contextKeys+"isMobile", false, "")
	flags.BoolVar(&b.Touch, contextKeys+"hasTouch", false, "")
	flags.BoolVar(&b.BypassCSP, contextKeys+"bypassCSP", false, "")
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	group.AddFlagSet(flags)
}

// A configFile holds the values that have not been assigned yet, by their dotted keys.
type configFile struct {
	path        string
	values      map[string][]string
	assignments []assignment
}

// readConfigFile refuses a key that it does not know, since that may be a restriction.
func readConfigFile(path string) ([]assignment, error) {
	f := &configFile{path: path, values: map[string][]string{}}
	if err := f.parse(); err != nil {
		return nil, err
	}
	f.takeObjects()
	configOnly := newGroup("")
	addConfigOnlyFlags(configOnly, &browser.Config{})
	for _, key := range slices.Sorted(maps.Keys(f.values)) {
		flag, values := configFlags[key], f.values[key]
		harmless, known := harmlessKeys[key]
		switch {
		case flag != "":
			f.add(flag, key, f.located(flag, values)...)
		case configOnly.Lookup(key) != nil:
			f.add(key, key, values...)
		case key == "$schema" || known && slices.Equal(values, []string{harmless}):
		case known:
			return nil, unsupported(fmt.Sprintf("%s in %s", key, path), "remove it, or set it to "+harmless)
		default:
			return nil, unsupported(fmt.Sprintf("%s in %s", key, path), "check its spelling, or remove it")
		}
	}
	return f.assignments, nil
}

func (f *configFile) parse() error {
	data, err := os.ReadFile(f.path)
	if err != nil {
		return fmt.Errorf("cannot read the configuration: %w", err)
	}
	text, err := files.Text(data)
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	if strings.EqualFold(filepath.Ext(f.path), ".json") || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		var object map[string]any
		err := files.DecodeJSON(f.path, text, &object)
		f.flatten("", object)
		return err
	}
	parsed, err := ini.LoadSources(ini.LoadOptions{
		AllowShadows: true, AllowBooleanKeys: true, KeyValueDelimiters: "=", SpaceBeforeInlineComment: true, IgnoreContinuation: true,
	}, text)
	if err != nil { // its message quotes the line, which may hold a secret
		return errors.New(f.path + " is neither JSON nor INI")
	}
	for _, section := range parsed.Sections() {
		for _, key := range section.Keys() {
			name := strings.TrimPrefix(section.Name()+"."+strings.TrimSuffix(key.Name(), "[]"), ini.DefaultSection+".")
			f.values[name] = append(f.values[name], key.ValueWithShadows()...)
		}
	}
	return nil
}

func (f *configFile) flatten(key string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, inner := range value {
			f.flatten(strings.TrimPrefix(key+"."+name, "."), inner)
		}
	case []any:
		for _, item := range value {
			f.flatten(key, item)
		}
	case float64:
		f.values[key] = append(f.values[key], strconv.FormatFloat(value, 'f', -1, 64))
	default:
		f.values[key] = append(f.values[key], fmt.Sprint(value))
	}
}

func (f *configFile) add(flag, key string, values ...string) {
	f.assignments = append(f.assignments, playwrightAssignment(flag, key+" in "+f.path, values...))
}

func (f *configFile) take(key string) string {
	defer delete(f.values, key)
	return strings.Join(f.values[key], ",")
}

// takeObjects assigns the flags whose value is made from several keys.
func (f *configFile) takeObjects() {
	f.takePairs("cdp-header", "browser.cdpHeaders", ": ")
	f.takePairs(headersKey, headersKey, ": ")
	f.takePairs(secretsKey, "secrets", "=")
	if size := f.take(contextKeys+"viewport.width") + "x" + f.take(contextKeys+"viewport.height"); size != "x" {
		f.add("viewport-size", contextKeys+"viewport", size)
	}
	place := f.take(locationKey+".latitude") + "," + f.take(locationKey+".longitude") + "," + f.take(locationKey+".accuracy")
	if place != ",," {
		f.add(locationKey, locationKey, strings.TrimSuffix(place, ","))
	}
	if key := contextKeys + "serviceWorkers"; slices.Equal(f.values[key], []string{"block"}) {
		f.take(key)
		f.add("block-service-workers", key, "true")
	}
	// The context's proxy comes last, and wins.
	f.takeProxy(launchKeys + "proxy")
	f.takeProxy(contextKeys + "proxy")
}

func (f *configFile) takePairs(flag, object, separator string) {
	for _, key := range slices.Sorted(maps.Keys(f.values)) {
		if name, inside := strings.CutPrefix(key, object+"."); inside {
			f.add(flag, object, name+separator+f.take(key))
		}
	}
}

func (f *configFile) takeProxy(key string) {
	server := f.take(key + ".server")
	if server == "" {
		return
	}
	if user, password := f.take(key+".username"), f.take(key+".password"); user != "" {
		scheme, host, found := strings.Cut(server, "://")
		if !found {
			scheme, host = "http", server
		}
		server = scheme + "://" + url.UserPassword(user, password).String() + "@" + host
	}
	f.add("proxy-server", key, server)
	f.add("proxy-bypass", key, f.take(key+".bypass"))
}

// located makes paths relative to the file, or to the one that it links to.
func (f *configFile) located(flag string, values []string) []string {
	if !slices.Contains([]string{"output-dir", "user-data-dir", "executable-path", "storage-state", "init-script"}, flag) {
		return values
	}
	path, _ := filepath.EvalSymlinks(f.path)
	for i, value := range values {
		if value != "" && !filepath.IsAbs(value) {
			values[i], _ = filepath.Abs(filepath.Join(filepath.Dir(path), value))
		}
	}
	return values
}
