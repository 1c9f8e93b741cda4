package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/steps"
)

// filterFlags returns the filter options as flags, and the arguments that they fill. A terminal needs no budget.
func (c *cli) filterFlags() (flagGroup, catalog.Args) {
	flags, filter := newGroup("Filter flags"), catalog.Args{"maxSnapshotTokens": 0.0}
	for _, option := range catalog.Options() {
		flag := flags.VarPF(paramValue{option, filter}, option.FlagName(), option.Short, option.Explanation())
		if option.Kind == catalog.Boolean {
			flag.NoOptDefVal = "true"
		}
	}
	c.jsonFlag(flags)
	return flags, filter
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

func (c *cli) snapshotCommand() *cobra.Command {
	flags, filter := c.filterFlags()
	return c.withFlags(&cobra.Command{
		Use:   "snapshot URL",
		Short: "Print a page as an agent sees it",
		Example: `  pagesift snapshot example.com
  pagesift snapshot localhost:3000 --pattern 'button.*submit' -i
  pagesift snapshot example.com --json --jq '.elements[] | select(.role == "link") | .attributes.href'`,
		Args: one("a URL"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, arguments []string) error {
			return c.withPage(command, arguments[0], filter, c.snapshot)
		},
	}, flags)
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
	return c.withClient(command, func(ctx context.Context, tools *client.Client) error {
		session := tools.NewSession()
		defer session.Close()
		if err := outcome(session.Open(ctx, url, filter)); err != nil {
			return err
		}
		return do(ctx, session, filter)
	})
}

// outcome returns the exit that a result calls for, if any.
func outcome(result client.Result) error {
	switch {
	case result.BadUsage:
		return usage(errors.New(result.Text))
	case result.Failed:
		return errors.New(result.Text)
	case result.Reply.GetJqError() != "":
		return exit{exitJqFailed, fmt.Errorf("jq failed: %s", result.Reply.GetJqError())}
	case result.Reply.GetJqExitStatus() != 0:
		return exit{code: int(result.Reply.GetJqExitStatus())}
	}
	return nil
}

func (c *cli) snapshot(ctx context.Context, session *client.Session, filter catalog.Args) error {
	result := session.Do(ctx, client.Request{Tool: "snapshot", Args: catalog.Args{"filter": filter}, JSONLines: c.json})
	if !result.Failed {
		if err := c.print(result.Text, plain); err != nil {
			return err
		}
	}
	return outcome(result)
}

func (c *cli) watch(ctx context.Context, session *client.Session, filter catalog.Args) (unprinted error) {
	c.note("Watching for changes; Ctrl-C stops.")
	result := session.Watch(ctx, client.Request{Tool: "watch", Args: filter, JSONLines: c.json}, func(text string) error {
		unprinted = c.printReply(text)
		return unprinted
	})
	return cmp.Or(unprinted, outcome(result))
}
