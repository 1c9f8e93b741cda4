package main

import (
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pagesift/pagesift/cmd/pagesift/pipeline"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/transport"
)

// settings are the values of the flags that several commands share.
type settings struct {
	stages       pipeline.Config
	outputDir    string
	capabilities []string
	configFile   string
	mobile       bool
	vision       bool
	noWebMCP     bool

	// These are the MCP server's alone.
	allowedHosts   []string
	imageResponses string
	ignoreRoots    bool

	// shared are the flags of every command with a pipeline. Only one command runs, so all have the same ones.
	shared []flagGroup
	// sources name the variable or configuration key that set a flag.
	sources map[string]string

	logLevel        slog.Level
	logJSON         bool
	metricsListen   string
	otlpEndpoint    string
	shutdownTimeout time.Duration

	json bool
}

// A flagGroup is a section of a command's help.
type flagGroup struct {
	title string
	*pflag.FlagSet
}

const (
	launchTitle  = "Browser flags"
	sessionTitle = "Session flags"
	stageTitle   = "Remote stage flags"
)

func newGroup(title string) flagGroup {
	group := flagGroup{title, pflag.NewFlagSet(title, pflag.ContinueOnError)}
	group.SortFlags = false
	return group
}

// withFlags gives a command its own flags, and then those that every command with a pipeline has.
func (c *cli) withFlags(command *cobra.Command, own ...flagGroup) *cobra.Command {
	if c.shared == nil {
		c.shared = []flagGroup{c.launchFlags(), c.sessionFlags(), c.stageFlags(), c.securityFlags(), c.operationFlags()}
	}
	return c.withOnly(command, append(own, c.shared...)...)
}

func (c *cli) withOnly(command *cobra.Command, groups ...flagGroup) *cobra.Command {
	if c.groups == nil {
		c.groups = map[*cobra.Command][]flagGroup{}
	}
	c.groups[command] = groups
	for _, group := range groups {
		command.Flags().AddFlagSet(group.FlagSet)
	}
	return command
}

// launchFlags matter only to the process that runs the browser stage.
func (c *cli) launchFlags() flagGroup {
	flags, browser := newGroup(launchTitle), &c.stages.Browser
	flags.BoolVar(&browser.Headless, "headless", false, "hide the window; it is always hidden without a display")
	flags.StringVar(&browser.Channel, "browser", "", "the browser to start, by `name`: chrome, chromium, msedge, or a channel such as chrome-beta")
	flags.StringVar(&browser.ExecutablePath, "executable-path", "", "the browser to start, as a `path`; by default Chrome, Chromium or Edge is found")
	flags.StringVar(&browser.CDPEndpoint, "cdp-endpoint", "", "use a running browser, and leave it running: its `URL`, or chrome, chromium or msedge for your own")
	flags.StringArrayVar(&browser.CDPHeaders, "cdp-header", nil, "send this `header`, as \"Name: value\", when connecting to --cdp-endpoint; may be repeated")
	flags.Var(milliseconds(&browser.CDPTimeout, 30*time.Second).orNever(), "cdp-timeout", "how long connecting to --cdp-endpoint may take, in `ms`; 0 is no limit")
	flags.StringVar(&browser.UserDataDir, "user-data-dir", "", "keep the profile in this `folder`; by default it is temporary")
	flags.BoolVar(&browser.Isolated, "isolated", false, "give each client its own cookies and storage, even in a kept profile or a running browser")
	flags.BoolVar(&browser.SharedContext, "shared-browser-context", false, "let all clients share their cookies and storage; each keeps its own tabs")
	flags.StringVar(&browser.StorageState, "storage-state", "", "start with the cookies and local storage in this `file`, in Playwright's format")
	flags.StringVar(&browser.Secrets, "secrets", "", "a `file` of NAME=value lines; the values are masked, and typing a NAME types its value")
	flags.StringArrayVar(&browser.InitScripts, "init-script", nil, "run this JavaScript `file` before each page's own scripts; may be repeated")
	flags.StringVar(&browser.ViewportSize, "viewport-size", "", "the viewport's `size` in pixels (default 1280x720)")
	flags.StringVar(&browser.Device, "device", "", "emulate the device of this `name`, such as \"iPhone 15\"")
	flags.BoolVar(&c.mobile, "mobile", false, "emulate a phone, as --device \""+mobileDevice+"\" does")
	flags.Var(listValue{&browser.Permissions}, "grant-permissions", "`permissions` that every page has, such as geolocation,clipboard-read")
	flags.StringVar(&browser.UserAgent, "user-agent", "", "the User-Agent `text` to send")
	flags.StringVar(&browser.ProxyServer, "proxy-server", "", "the proxy's `URL`, such as http://user:password@proxy:3128 or socks5://proxy:1080")
	flags.StringVar(&browser.ProxyBypass, "proxy-bypass", "", "`domains` that skip the proxy, separated by commas")
	flags.BoolVar(&browser.IgnoreHTTPSErrors, "ignore-https-errors", false, "accept bad certificates")
	flags.BoolVar(&browser.NoSandbox, "no-sandbox", false, "turn the browser's sandbox off; it is always off for root")
	flags.BoolVar(&browser.Sandbox, "sandbox", false, "refuse to run the browser without its sandbox")
	flags.BoolVar(&browser.BlockServiceWorkers, "block-service-workers", false, "keep pages from registering or using service workers")
	flags.Var(choice(&browser.ConsoleLevel, "error", "warning", "info", "debug"), "console-level",
		"the least `level` of the console messages among an action's changes: error, warning, info or debug (default)")
	flags.Var(listValue{&browser.AllowedOrigins}, "allowed-origins", "the only `origins` that pages may request, separated by semicolons")
	flags.Var(listValue{&browser.BlockedOrigins}, "blocked-origins", "`origins` that pages may not request, separated by semicolons")
	flags.BoolVar(&browser.PartialOrigins, "partial-origins", false, "with --cdp-endpoint, accept that the origin lists miss WebSockets, WebRTC, prefetches and a closing tab's beacons")
	flags.Var(milliseconds(&browser.NavigationTimeout, 30*time.Second), "timeout-navigation", "how long a document may take to parse, in `ms`")
	flags.IntVar(&browser.MaxSessions, "max-sessions", 100, "the largest `number` of browser sessions at once")
	addConfigOnlyFlags(flags, browser)
	return flags
}

// sessionFlags matter to both the gateway and the browser stage.
func (c *cli) sessionFlags() flagGroup {
	flags, browser := newGroup(sessionTitle), &c.stages.Browser
	flags.StringVar(&c.configFile, "config", "", "take settings from this JSON or INI `file`, in Playwright MCP's format")
	flags.Var(listValue{&c.capabilities}, "caps", "offer these `groups` of tools too: "+strings.Join(catalog.Capabilities(), ", "))
	flags.Var(listValue{&browser.Withheld}, "withhold", "refuse these `powers`: evaluate (running scripts), uploads (giving files to pages)")
	flags.Var(milliseconds(&browser.ActionTimeout, 5*time.Second), "timeout-action", "how long to wait for a target, a text or until, in `ms`")
	flags.Var(milliseconds(&browser.IdleTimeout, 0).orNever(), "idle-timeout", "close a session after this many `ms` without a call, or with 0 never; by default 30 minutes over HTTP, and never on stdio")
	flags.StringVar(&c.outputDir, "output-dir", "", "the `folder` for downloads and unnamed outputs; by default a private temporary one")
	flags.BoolVar(&browser.AllowFileURLs, "allow-unrestricted-file-access", false, "allow file: and chrome: URLs, and files outside the working and output directories")
	c.addPlaywrightFlags(flags)
	return flags
}

func (c *cli) mcpFlags() flagGroup {
	flags := newGroup("MCP flags")
	flags.Var(choice(&c.imageResponses, "allow", "omit", "only"), "image-responses",
		"the `mode` for pictures in replies: allow (default), omit to save them as files instead, or only to leave out the text beside them")
	flags.BoolVar(&c.ignoreRoots, "ignore-roots", false, "do not ask the client for its workspace folders")
	flags.Var(listValue{&c.allowedHosts}, "allowed-hosts", "with --port, the only `hosts` that requests may name, with or without a port; * allows any")
	return flags
}

func (c *cli) stageFlags() flagGroup {
	flags := newGroup(stageTitle)
	flags.StringVar(&c.stages.BrowserAddr, "browser-addr", "", "the browser service's `address`: HOST:PORT, or several separated by commas")
	flags.StringVar(&c.stages.DifferAddr, "differ-addr", "", "the differ service's `address`")
	flags.StringVar(&c.stages.FilterAddr, "filter-addr", "", "the filter service's `address`")
	return flags
}

func (c *cli) securityFlags() flagGroup {
	flags, security := newGroup("Security flags"), &c.stages.Transport.Security
	flags.StringVar(&security.Token, "auth-token", "", "the bearer `token` to require and to send; needed to listen beyond loopback")
	flags.StringVar(&security.CertFile, "tls-cert", "", "serve TLS with the certificate in this PEM `file`")
	flags.StringVar(&security.KeyFile, "tls-key", "", "the certificate's key, as a PEM `file`")
	flags.StringVar(&security.CAFile, "tls-ca", "", "call other stages over TLS, trusting the authority in this PEM `file`")
	return flags
}

func (c *cli) operationFlags() flagGroup {
	flags := newGroup("Operation flags")
	flags.TextVar(&c.logLevel, "log-level", slog.LevelInfo, "the least `level` to log on stderr: debug, info, warn or error")
	flags.BoolVar(&c.logJSON, "log-json", false, "log JSON lines")
	flags.StringVar(&c.metricsListen, "metrics-listen", "", "serve Prometheus metrics at /metrics on this `address`")
	flags.StringVar(&c.otlpEndpoint, "otlp-endpoint", "", "send traces to the OTLP/gRPC collector at this `URL`")
	flags.IntVar(&c.stages.Transport.MaxCalls, "max-calls", transport.DefaultMaxCalls, "the largest `number` of calls of one gRPC method at once; more are refused")
	flags.Var(milliseconds(&c.shutdownTimeout, 10*time.Second), "shutdown-timeout", "how long calls may go on after a signal to stop, in `ms`")
	return flags
}

func (c *cli) jsonFlag(flags flagGroup) {
	flags.BoolVar(&c.json, "json", false, "print JSON lines")
}
