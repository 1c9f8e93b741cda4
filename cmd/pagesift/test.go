package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/flow/playwright"
)

func (c *cli) testCommand() *cobra.Command {
	var options client.TestOptions
	flags := newGroup("Test flags")
	flags.BoolVar(&options.Learn, "learn", false, "loosen what differs from each file; use it once after saving")
	flags.BoolVar(&options.Update, "update", false, "accept what differs, and write it into each file")
	flags.StringVar(&options.BaseURL, "base-url", "", "run against this `URL` instead of each file's base")
	report := flags.String("junit", "", "write a JUnit report to this `file`")
	flags.IntVar(&options.Workers, "workers", client.DefaultWorkers, "the `number` of tests that run at once")
	c.jsonFlag(flags)
	return c.withFlags(&cobra.Command{
		Use:   "test FILE...",
		Short: "Replay saved tests, each in a fresh browser context",
		Long:  "Replay the tests that 'pagesift save' wrote. A test fails on a change that is missing, and on one that is not expected.",
		Example: `  pagesift test checkout.flow --learn
  pagesift test tests/*.flow --base-url http://localhost:8080 --junit report.xml --output-dir failures`,
		Args: func(_ *cobra.Command, names []string) error {
			if len(names) == 0 {
				return errors.New("'test' takes the files of saved tests")
			}
			return nil
		},
		RunE: func(command *cobra.Command, names []string) (err error) {
			if options.Tests, err = namedByUser(); err != nil {
				return err
			}
			if err := checkReport(options.Tests, *report); err != nil {
				return err
			}
			// A test has only the steps that its author chose, so no group of tools needs to be asked for.
			c.capabilities = catalog.Capabilities()
			c.stages.Browser.Headless = c.stages.Browser.Headless || !command.Flags().Changed("headless")
			return c.withClient(command, func(ctx context.Context, tools *client.Client) error {
				return c.runTests(ctx, tools, names, options, *report)
			})
		},
	}, flags)
}

// namedByUser returns the guard for the files on the command line, which may be anywhere.
func namedByUser() (*files.Guard, error) { return files.New("", true) }

func (c *cli) runTests(ctx context.Context, tools *client.Client, names []string, options client.TestOptions, report string) error {
	var results []client.TestResult
	var unprinted error
	failed := 0
	err := tools.RunTests(ctx, names, options, func(result client.TestResult) {
		text, colours := result.String(), plain
		if results = append(results, result); !result.Passed {
			failed, colours = failed+1, red
		}
		if c.json {
			text, colours = jsonText(result), plain
		}
		unprinted = cmp.Or(unprinted, c.print(text, colours))
	})
	if err != nil {
		return outcome(client.Failure(err))
	}
	if report != "" {
		if _, err := options.Tests.Replace(report, junit(results), isReport); err != nil {
			return err
		}
	}
	if len(results) > 1 && !c.json {
		unprinted = cmp.Or(unprinted, c.print(fmt.Sprintf("%d passed, %d failed", len(results)-failed, failed), bold))
	}
	if failed > 0 {
		return exit{code: exitFailed}
	}
	return unprinted
}

// checkReport refuses, before any test has run, a report that would replace something else, as in --junit *.flow.
func checkReport(guard *files.Guard, name string) error {
	if old, err := guard.Read(name); err == nil && len(old.GetData()) > 0 {
		if err := isReport(old.GetData()); err != nil {
			return fmt.Errorf("--junit: %s is left as it is, because %w", name, err)
		}
	}
	return nil
}

func isReport(old []byte) error {
	if text, _ := files.Text(old); !bytes.Contains(text, []byte("<testsuite")) {
		return errors.New("it is not a JUnit report")
	}
	return nil
}

func (c *cli) exportCommand() *cobra.Command {
	flags := newGroup("Export flags")
	c.jsonFlag(flags)
	return c.withOnly(&cobra.Command{
		Use:     "export FILE",
		Short:   "Print a saved test as a Playwright Test file",
		Example: "  pagesift export checkout.flow > checkout.spec.js",
		Args:    one("a saved test"),
		RunE: func(_ *cobra.Command, names []string) error {
			guard, err := namedByUser()
			if err != nil {
				return err
			}
			test, _, err := client.ReadTest(guard, names[0])
			if err != nil {
				return outcome(client.Failure(err))
			}
			text, err := playwright.Export(strings.TrimSuffix(filepath.Base(names[0]), filepath.Ext(names[0])), test)
			if err != nil {
				return fmt.Errorf("cannot export %s: %w", names[0], err)
			}
			return c.print(client.Sentence(text, c.json), plain)
		},
	}, flags)
}
