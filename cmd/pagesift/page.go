package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/steps"
	"github.com/pagesift/pagesift/internal/words"
)

// filterFlags returns the filter options as flags, and the arguments that they fill. A terminal needs no budget.
func (c *cli) filterFlags() (flagGroup, catalog.Args) {
	flags, filter := newGroup("Filter flags"), catalog.Args{"maxSnapshotTokens": 0.0}
	for _, option := range catalog.Options() {
		flags.add(option, filter)
	}
	c.jsonFlag(flags)
	return flags, filter
}

// add makes a parameter a flag that sets it in args.
func (g flagGroup) add(p catalog.Param, args catalog.Args) {
	about, choices := p.Explanation(), p.Choices
	if p.Items != nil {
		choices = p.Items.Choices
	}
	if choices != nil {
		about = strings.TrimPrefix(about+": "+strings.Join(choices, ", "), ": ")
	}
	if flag := g.VarPF(paramValue{p, args}, p.FlagName(), p.Short, about); p.Kind == catalog.Boolean {
		flag.NoOptDefVal = "true"
	}
}

// paramValue is a flag that sets an argument.
type paramValue struct {
	catalog.Param
	args catalog.Args
}

func (p paramValue) String() string        { return "" }
func (p paramValue) Set(word string) error { return steps.Set(p.args, p.Param, word) }

func (p paramValue) Type() string {
	if p.Kind == catalog.Boolean {
		return "bool"
	}
	return p.Placeholder()
}

func (c *cli) watchCommand() *cobra.Command {
	flags, filter := c.filterFlags()
	return c.withFlags(&cobra.Command{
		Use:   "watch URL",
		Short: "Print a page's changes as they happen, until Ctrl-C",
		Example: `  pagesift watch localhost:3000
  pagesift watch localhost:3000 --filter-preset errors_only --json`,
		Args: one("a URL"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, arguments []string) error {
			return c.withPage(command, arguments[0], filter, c.watch)
		},
	}, flags)
}

// A pageJob is given a session whose page has just loaded.
type pageJob func(ctx context.Context, session *client.Session, filter catalog.Args) error

func (c *cli) withPage(command *cobra.Command, url string, filter catalog.Args, do pageJob) error {
	// Only watch has a use for the window: a person can act in it.
	c.stages.Browser.Headless = c.stages.Browser.Headless || command.Name() == "snapshot" && !command.Flags().Changed("headless")
	c.voice = words.Shell
	return c.withClient(command, func(ctx context.Context, tools *client.Client) error {
		session := tools.NewSession()
		defer session.Close()
		if err := outcome(session.Open(ctx, url, filter)); err != nil {
			return err
		}
		return do(ctx, session, filter)
	})
}

// snapshotOnce prints a page without keeping a session. A terminal needs no budget.
func (c *cli) snapshotOnce(command *cobra.Command, url string, arguments catalog.Args) error {
	filter := catalog.Args{"maxSnapshotTokens": 0.0}
	for _, option := range catalog.Options() {
		if name := variable("PAGESIFT_", option.FlagName()); c.env(name) != "" {
			if err := steps.Set(filter, option, c.env(name)); err != nil {
				return usage(fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	maps.Copy(filter, catalog.Get[catalog.Args](arguments, "filter"))
	delete(arguments, "target")
	arguments["filter"] = filter
	return c.withPage(command, url, filter, func(ctx context.Context, session *client.Session, _ catalog.Args) error {
		return c.answer(session.Do(ctx, client.Request{Tool: "snapshot", Args: arguments, JSONLines: c.isPiped(filter)}))
	})
}

// isPiped reports whether a command prints data alone, for another program.
func (c *cli) isPiped(filter catalog.Args) bool {
	return c.json || filter["jqRawOutput"] == true && filter["jqExpression"] != nil
}

func (c *cli) watch(ctx context.Context, session *client.Session, filter catalog.Args) (unprinted error) {
	c.note("Watching for changes; Ctrl-C stops.")
	result := session.Watch(ctx, client.Request{Tool: "watch", Args: filter, JSONLines: c.json}, func(text string) error {
		unprinted = c.printReply(text)
		return unprinted
	})
	return cmp.Or(unprinted, outcome(result))
}
