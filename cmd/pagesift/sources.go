package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pagesift/pagesift/cmd/pagesift/daemon"
)

// An assignment gives a flag its value from somewhere other than the command line.
type assignment struct {
	flag, source string
	values       []string
}

// rivals are flags for the same choice, so that giving one overrides the other from a weaker source.
var rivals = map[string]string{"sandbox": "no-sandbox", "no-sandbox": "sandbox", "device": "mobile", "mobile": "device"}

// readEnvironment fills in the flags that the command line left out: from pagesift's variables, then from Playwright
// MCP's, then from the configuration file. Afterwards the flags alone hold every setting.
func (c *cli) readEnvironment(command *cobra.Command) error {
	c.sources = map[string]string{}
	flags := command.Flags()
	var own []assignment
	c.visit(command, func(_ flagGroup, flag *pflag.Flag) {
		if name := variable("PAGESIFT_", flag.Name); !flag.Hidden && c.env(name) != "" {
			own = append(own, assignment{flag.Name, name, []string{c.env(name)}})
		}
	})
	if err := c.assign(command, own); err != nil || flags.Lookup("config") == nil {
		return err
	}
	if err := c.assign(command, c.playwrightEnvironment()); err != nil {
		return err
	}
	if c.configFile != "" {
		assignments, err := readConfigFile(c.configFile)
		if err == nil {
			err = c.assign(command, assignments)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(c.refuseUnsupported(flags), c.resolveShorthands(), c.refuseUnenforced(flags))
}

func variable(prefix, flag string) string {
	return prefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

func (c *cli) visit(command *cobra.Command, do func(flagGroup, *pflag.Flag)) {
	for _, group := range c.groups[command] {
		group.VisitAll(func(flag *pflag.Flag) { do(group, flag) })
	}
}

// assign applies one source. It skips the flags that the command lacks, and those that a stronger source has set.
func (c *cli) assign(command *cobra.Command, assignments []assignment) error {
	open, taken := map[string]*pflag.Flag{}, map[string]bool{}
	c.visit(command, func(_ flagGroup, flag *pflag.Flag) { open[flag.Name], taken[flag.Name] = flag, flag.Changed })
	for _, a := range assignments {
		flag := open[a.flag]
		if flag == nil || taken[a.flag] || taken[rivals[a.flag]] {
			continue
		}
		for _, value := range a.values {
			if err := flag.Value.Set(value); err != nil {
				return fmt.Errorf("%s cannot be %q: %s", a.source, value, withoutParser(err))
			}
			flag.Changed, c.sources[a.flag] = true, a.source
		}
	}
	return nil
}

// nameOf says how the user gave a flag.
func (c *cli) nameOf(flag string) string { return cmp.Or(c.sources[flag], "--"+flag) }

func isSet(flag *pflag.Flag) bool {
	return flag != nil && flag.Changed && flag.Value.String() != flag.DefValue
}

// The flags that keep a browser from doing something. Those of the first list hold only in one that pagesift starts.
var (
	launchRestrictions = []string{"proxy-server", "sandbox", argsKey}
	pageRestrictions   = []string{"allowed-origins", "blocked-origins", "block-service-workers", "secrets", secretsKey, "isolated"}
)

// refuseUnenforced refuses a restriction on a browser that is out of this process's hands.
func (c *cli) refuseUnenforced(flags *pflag.FlagSet) error {
	for _, name := range slices.Concat(launchRestrictions, pageRestrictions) {
		switch {
		case !isSet(flags.Lookup(name)):
		case c.stages.BrowserAddr != "" && flags.Lookup("listen") == nil: // 'serve' runs the browser itself, or opens no page
			// Stages may share an environment. The browser is then asked whether it has found the same variable.
			if !strings.HasPrefix(c.sources[name], "PAGESIFT_") {
				return fmt.Errorf("%s cannot be enforced with --browser-addr; give it to 'pagesift serve browser' instead", c.nameOf(name))
			}
		case c.stages.Browser.CDPEndpoint != "" && slices.Contains(launchRestrictions, name):
			return fmt.Errorf("%s cannot be enforced on a running browser; remove it and start that browser so, or remove %s",
				c.nameOf(name), c.nameOf("cdp-endpoint"))
		}
	}
	return nil
}

func shapesSession(group flagGroup, flag *pflag.Flag) bool {
	return slices.Contains([]string{launchTitle, sessionTitle, stageTitle}, group.title) && flag.Name != "config"
}

// browserSettings returns what a session is started with, from whatever source: a digest for each flag that differs
// from its default. Two commands ask for the same session if these are equal.
func (c *cli) browserSettings(command *cobra.Command) map[string]string {
	digests := map[string]string{}
	c.visit(command, func(group flagGroup, flag *pflag.Flag) {
		if !shapesSession(group, flag) || !isSet(flag) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		kind, _ := pflag.UnquoteUsage(flag)
		for i, value := range values {
			// A browser's name without a folder is looked up in PATH.
			if kind == "file" || kind == "folder" || kind == "path" && filepath.Base(value) != value {
				values[i], _ = filepath.Abs(value)
			}
		}
		digests[flag.Name] = daemon.Digest(fmt.Sprintf("%q", values))
	})
	return digests
}
