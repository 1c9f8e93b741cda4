package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

// A foreignFlag is one of Playwright MCP's that pagesift has no feature for.
type foreignFlag struct {
	name    string
	boolean bool
	// harmless is the value that asks for what pagesift does anyway.
	harmless string
	// advice says what to do instead. Without any, the flag has no effect in Playwright MCP either, unless it is
	// given with --extension.
	advice string
}

const useOwnBrowser = "to use your running browser, give --cdp-endpoint chrome"

var foreignFlags = []foreignFlag{
	{name: "bind", advice: "remove it; Playwright's clients cannot attach to pagesift's browser"},
	{name: "codegen", harmless: "none", advice: "remove it; replies hold no code"},
	{name: "endpoint", advice: "give the browser's DevTools address as --cdp-endpoint"},
	{name: "extension", boolean: true, advice: useOwnBrowser},
	{name: "file-paths", harmless: "absolute", advice: "remove it; replies give absolute paths"},
	{name: "init-page", advice: "move its work to a script for --init-script, or to the options of --config"},
	{name: "output-max-size", advice: "remove it, and clean --output-dir yourself; pagesift deletes no output"},
	{name: "redact-url-params", advice: "remove it; parameters named like credentials are always masked, and --secrets masks other values"},
	{name: "remote-header", advice: "give --cdp-header with --cdp-endpoint"},
	{name: "save-session", boolean: true, advice: "remove it; --log-level debug logs each call"},
	{name: "snapshot-boxes", boolean: true, advice: "remove it, and give browser_snapshot boxes: true"},
	{name: "snapshot-mode", harmless: "full", advice: "remove it; a reply holds only what changed, and browser_configure_snapshots narrows that"},
	{name: "test-id-attribute", harmless: "data-testid", advice: `remove it, and use a CSS selector such as [data-qa="save"] as the target`},
	{name: "timeout-settle", advice: "remove it; a reply waits for what the action set going, and `until` waits for more"},

	{name: "background", boolean: true}, {name: "close-tabs-on-disconnect", boolean: true}, {name: "no-tab-group", boolean: true},
	{name: "profile-dir-name"}, {name: "resume-session", boolean: true}, {name: "session-color"}, {name: "session-name"},
}

// playwrightFlags are those that pagesift has under the same name.
var playwrightFlags = strings.Fields(`allowed-hosts allowed-origins allow-unrestricted-file-access blocked-origins
	block-service-workers browser caps cdp-endpoint cdp-header cdp-timeout config console-level device executable-path
	grant-permissions headless host idle-timeout ignore-https-errors ignore-roots image-responses init-script isolated mobile
	no-sandbox no-webmcp output-dir port proxy-bypass proxy-server sandbox secrets shared-browser-context storage-state
	timeout-action timeout-navigation user-agent user-data-dir viewport-size`)

// oddVariables are not named after their flags.
var oddVariables = map[string]string{"cdp-header": "cdp-headers", "remote-header": "remote-headers", "secrets": "secrets-file", "no-webmcp": "webmcp"}

// variadicFlags take all the words up to the next flag.
var variadicFlags = strings.Fields("--allowed-hosts --cdp-header --grant-permissions --init-page --init-script --remote-header")

const mobileDevice = "Pixel 10"

func (c *cli) addPlaywrightFlags(flags flagGroup) {
	hide := func(name string) { flags.Lookup(name).Hidden = true }
	for _, foreign := range foreignFlags {
		if foreign.boolean {
			flags.Bool(foreign.name, false, "")
		} else {
			flags.String(foreign.name, "", "")
		}
		hide(foreign.name)
	}
	flags.Lookup("bind").NoOptDefVal = "true"
	flags.BoolVar(&c.vision, "vision", false, "")
	flags.BoolVar(&c.noWebMCP, "no-webmcp", false, "")
	hide("vision")
	hide("no-webmcp")
}

// inPlaywrightSyntax rewrites what Playwright MCP's parser takes and ours does not: -V, several words after one flag,
// and an optional value. It leaves a command line with a subcommand alone, since its words are that command's.
func inPlaywrightSyntax(root *cobra.Command, arguments []string) []string {
	rewritten := []string{}
	if len(arguments) == 0 || !strings.HasPrefix(arguments[0], "-") {
		return append(rewritten, arguments...)
	}
	var flag string
	words := 0
	for _, word := range arguments {
		if strings.HasPrefix(word, "-") {
			if flag, words = word, 0; word == "-V" {
				word = "--version"
			}
			rewritten = append(rewritten, word)
			continue
		}
		known := root.Flags().Lookup(strings.TrimLeft(flag, "-"))
		isValue := words == 0 && known != nil && known.NoOptDefVal == ""
		switch words++; {
		case isValue:
			rewritten = append(rewritten, word)
		case isCommand(root, word):
			return append([]string{}, arguments...)
		case flag == "--bind":
		case slices.Contains(variadicFlags, flag):
			rewritten = append(rewritten, flag, word)
		default:
			return append([]string{}, arguments...)
		}
	}
	return rewritten
}

func isCommand(root *cobra.Command, word string) bool {
	return slices.ContainsFunc(root.Commands(), func(command *cobra.Command) bool { return command.Name() == word || command.HasAlias(word) })
}

func (c *cli) playwrightEnvironment() (assignments []assignment) {
	names := slices.Clone(playwrightFlags)
	for _, foreign := range foreignFlags {
		names = append(names, foreign.name)
	}
	for _, flag := range names {
		name := variable("PLAYWRIGHT_MCP_", flag)
		if odd, ok := oddVariables[flag]; ok {
			name = variable("PLAYWRIGHT_MCP_", odd)
		}
		if value := strings.TrimSpace(c.env(name)); value != "" {
			assignments = append(assignments, playwrightAssignment(flag, name, value))
		}
	}
	return assignments
}

// playwrightAssignment takes a variable or a key of the configuration, whose false may stand for a flag with "no-".
func playwrightAssignment(flag, source string, values ...string) assignment {
	if on, err := strconv.ParseBool(strings.Join(values, ",")); err == nil {
		switch {
		case flag == "no-webmcp":
			values = []string{strconv.FormatBool(!on)}
		case flag == "sandbox" && !on:
			flag, values = "no-sandbox", []string{"true"}
		case flag == "bind" && !on:
			values = nil
		}
	}
	return assignment{flag, source, values}
}

func (c *cli) refuseUnsupported(flags *pflag.FlagSet) error {
	for _, foreign := range foreignFlags {
		if flag := flags.Lookup(foreign.name); foreign.advice != "" && isSet(flag) && flag.Value.String() != foreign.harmless {
			return unsupported(c.nameOf(foreign.name), foreign.advice)
		}
	}
	if strings.HasPrefix(c.stages.Browser.CDPEndpoint, "extension:") {
		return unsupported("extension:// in "+c.nameOf("cdp-endpoint"), useOwnBrowser)
	}
	if name := c.stages.Browser.Channel; name != "" && !slices.Contains(chromium.Channels(), strings.ToLower(name)) {
		return unsupported(name+" in "+c.nameOf("browser"), "give one of "+strings.Join(chromium.Channels(), ", "))
	}
	for capability, advice := range foreignCapabilities {
		if slices.Contains(c.capabilities, capability) {
			return unsupported(capability+" in "+c.nameOf("caps"), advice)
		}
	}
	return nil
}

var foreignCapabilities = map[string]string{
	"config": "remove it; 'pagesift doctor' checks a set-up",
}

func unsupported(what, advice string) error {
	return fmt.Errorf("%s is not supported: %s", what, advice)
}

// resolveShorthands turns the flags that stand for others into those.
func (c *cli) resolveShorthands() error {
	browser := &c.stages.Browser
	if c.mobile && browser.Device != "" {
		return fmt.Errorf("%s and %s both choose a device; remove one", c.nameOf("mobile"), c.nameOf("device"))
	} else if c.mobile {
		browser.Device = mobileDevice
	}
	if c.vision {
		c.capabilities = append(c.capabilities, "vision")
	}
	if slices.Contains(c.capabilities, "tracing") {
		c.capabilities = append(c.capabilities, "devtools")
	}
	c.capabilities = slices.DeleteFunc(c.capabilities, func(name string) bool {
		return name == "core" || strings.HasPrefix(name, "core-") || name == "tracing" || name == "webmcp" && c.noWebMCP
	})
	slices.Sort(c.capabilities)
	c.capabilities = slices.Compact(c.capabilities)
	browser.WebMCP = slices.Contains(c.capabilities, "webmcp")
	return nil
}
