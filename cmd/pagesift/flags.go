package main

import (
	"errors"
	"fmt"
	"log/slog"
	"strconv"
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

const launchTitle = "Browser flags"

func newGroup(title string) flagGroup {
	group := flagGroup{title, pflag.NewFlagSet(title, pflag.ContinueOnError)}
	group.SortFlags = false
	return group
}

// withFlags gives a command its own flags, and then those that every command with a pipeline has.
func (c *cli) withFlags(command *cobra.Command, own ...flagGroup) *cobra.Command {
	return c.withOnly(command, append(own, c.launchFlags(), c.sessionFlags(), c.stageFlags(), c.securityFlags(), c.operationFlags())...)
}

func (c *cli) withOnly(command *cobra.Command, groups ...flagGroup) *cobra.Command {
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
	flags.StringVar(&browser.ExecutablePath, "executable-path", "", "the browser to start, as a `path`; by default Chrome, Chromium or Edge is found")
	flags.StringVar(&browser.CDPEndpoint, "cdp-endpoint", "", "use the running browser at this `URL`, and leave it running")
	flags.StringVar(&browser.UserDataDir, "user-data-dir", "", "keep the profile in this `folder`; by default it is temporary")
	flags.BoolVar(&browser.Isolated, "isolated", false, "give each client its own cookies and storage, even in a kept profile or a running browser")
	flags.StringVar(&browser.StorageState, "storage-state", "", "start with the cookies and local storage in this `file`, in Playwright's format")
	flags.StringVar(&browser.Secrets, "secrets", "", "a `file` of NAME=value lines; the values are masked, and typing a NAME types its value")
	flags.StringArrayVar(&browser.InitScripts, "init-script", nil, "run this JavaScript `file` before each page's own scripts; may be repeated")
	flags.StringVar(&browser.ViewportSize, "viewport-size", "", "the viewport's `size` in pixels (default 1280x720)")
	flags.StringVar(&browser.Device, "device", "", "emulate the device of this `name`, such as \"iPhone 15\"")
	flags.StringVar(&browser.UserAgent, "user-agent", "", "the User-Agent `text` to send")
	flags.StringVar(&browser.ProxyServer, "proxy-server", "", "the proxy's `URL`, such as http://proxy:3128 or socks5://proxy:1080")
	flags.StringVar(&browser.ProxyBypass, "proxy-bypass", "", "`domains` that skip the proxy, separated by commas")
	flags.BoolVar(&browser.IgnoreHTTPSErrors, "ignore-https-errors", false, "accept bad certificates")
	flags.BoolVar(&browser.NoSandbox, "no-sandbox", false, "turn the browser's sandbox off; it is always off for root")
	flags.Var(listValue{&browser.AllowedOrigins}, "allowed-origins", "the only `origins` that pages may request, separated by semicolons")
	flags.Var(listValue{&browser.BlockedOrigins}, "blocked-origins", "`origins` that pages may not request, separated by semicolons")
	flags.Var(milliseconds(&browser.NavigationTimeout, 30*time.Second), "timeout-navigation", "how long a document may take to parse, in `ms`")
	flags.IntVar(&browser.MaxSessions, "max-sessions", 100, "the largest `number` of browser sessions at once")
	return flags
}

// sessionFlags matter to both the gateway and the browser stage.
func (c *cli) sessionFlags() flagGroup {
	flags, browser := newGroup("Session flags"), &c.stages.Browser
	flags.Var(listValue{&c.capabilities}, "caps", "offer these `groups` of tools too: "+strings.Join(catalog.Capabilities(), ", "))
	flags.Var(milliseconds(&browser.ActionTimeout, 5*time.Second), "timeout-action", "how long to wait for a target, a text or until, in `ms`")
	flags.Var(milliseconds(&browser.IdleTimeout, 0), "idle-timeout", "close a session after this many `ms` without a call; by default 30 minutes over HTTP, and never on stdio")
	flags.StringVar(&c.outputDir, "output-dir", "", "the `folder` for downloads and unnamed outputs; by default a private temporary one")
	flags.BoolVar(&browser.AllowFileURLs, "allow-unrestricted-file-access", false, "allow file: and chrome: URLs, and files outside the working and output directories")
	return flags
}

func (c *cli) stageFlags() flagGroup {
	flags := newGroup("Remote stage flags")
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

// readEnvironment fills in the flags that the command line left out.
func (c *cli) readEnvironment(command *cobra.Command) (err error) {
	for _, group := range c.groups[command] {
		group.VisitAll(func(flag *pflag.Flag) {
			name := "PAGESIFT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			if value := c.env(name); value != "" && !flag.Changed && err == nil {
				if err = group.Set(flag.Name, value); err != nil {
					err = fmt.Errorf("%s: %w", name, err)
				}
			}
		})
	}
	return err
}

// durationValue takes a number of milliseconds, as Playwright MCP's flags do, or a duration with its unit.
type durationValue struct{ *time.Duration }

func milliseconds(into *time.Duration, initial time.Duration) durationValue {
	*into = initial
	return durationValue{into}
}

func (d durationValue) Type() string   { return "ms" }
func (d durationValue) String() string { return strconv.FormatInt(d.Milliseconds(), 10) }

func (d durationValue) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "ms"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return errors.New("give milliseconds, such as 5000, or a duration, such as 5s")
	}
	*d.Duration = duration
	return nil
}

// listValue takes items separated by semicolons, commas or spaces, and may be repeated.
type listValue struct{ items *[]string }

func (l listValue) Type() string   { return "list" }
func (l listValue) String() string { return strings.Join(*l.items, ",") }

func (l listValue) Set(text string) error {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == ',' || r == ' ' })
	*l.items = append(*l.items, items...)
	return nil
}
