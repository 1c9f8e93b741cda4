package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/frames"
	"github.com/pagesift/pagesift/internal/pipeline"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// filterFlags have the names of the tools' options, and the short forms of rg and jq.
// The options are complete once the returned function is called.
func (c *cli) filterFlags() (flagGroup, func() *pb.Options) {
	flags, o := newGroup("Filter flags"), &pb.Options{JqOptions: &pb.JqOptions{}}
	flags.StringVar(&o.JqExpression, "jq", "", "a jq `expression` over the changes; a snapshot also has .elements")
	flags.StringVar(&o.FilterPattern, "pattern", "", "keep the records that match this `regex`, in ripgrep's syntax")
	flags.StringVar(&o.FilterPreset, "filter-preset", "", "a ready-made filter by `name`, such as links_only or errors_only")
	ignoreCase := flags.BoolP("ignore-case", "i", false, "match either case")
	flags.BoolVarP(&o.WholeWords, "whole-words", "w", false, "match whole words only")
	flags.BoolVarP(&o.InvertMatch, "invert-match", "v", false, "keep the records that do not match")
	flags.Var(listValue{&o.FilterFields}, "filter-fields", "the `fields` that the pattern searches, such as element.text,console.message")
	flags.StringVar(&o.FilterMode, "filter-mode", "", "the `mode`: content (default), count, or files for refs alone")
	flags.Int32VarP(&o.ContextLines, "context-lines", "C", 0, "show this `number` of records around each match")
	flags.Int32VarP(&o.MaxMatches, "max-matches", "m", 0, "show at most this `number` of matches")
	flags.StringVar(&o.FilterOrder, "filter-order", "", "the `order`: jq_first (default), ripgrep_first, jq_only or ripgrep_only")
	flags.BoolVarP(&o.JqOptions.RawOutput, "jq-raw-output", "r", false, "print jq's strings without quotes")
	flags.BoolVarP(&o.JqOptions.Compact, "jq-compact", "c", false, "print each of jq's outputs on one line")
	flags.BoolVarP(&o.JqOptions.SortKeys, "jq-sort-keys", "S", false, "sort the keys of jq's objects")
	flags.BoolVarP(&o.JqOptions.NullInput, "jq-null-input", "n", false, "give jq null as its input")
	flags.BoolVarP(&o.JqOptions.ExitStatus, "jq-exit-status", "e", false, "exit with 1 if jq's last output is false or null, and 4 if it has none")
	flags.StringVar(&o.DifferentialMode, "differential-mode", "", "the `kind` of diff: semantic (default), simple or both")
	o.MaxSnapshotTokens = flags.Int32("max-snapshot-tokens", 0, "cut a snapshot's text to this `number` of tokens; by default there is no limit")
	flags.BoolVar(&o.FilterStats, "filter-stats", false, "add the filter's sizes and timings")
	c.jsonFlag(flags)
	return flags, func() *pb.Options {
		o.CaseSensitive = proto.Bool(!*ignoreCase)
		o.StartTime = float64(time.Now().UnixMilli())
		return o
	}
}

func (c *cli) snapshotCommand() *cobra.Command {
	flags, options := c.filterFlags()
	return c.withFlags(&cobra.Command{
		Use:   "snapshot URL",
		Short: "Print a page as an agent sees it",
		Example: `  pagesift snapshot example.com
  pagesift snapshot localhost:3000 --pattern 'button.*submit' -i
  pagesift snapshot example.com --json --jq '.elements[] | select(.role == "link") | .attributes.href'`,
		Args: one("a URL"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, arguments []string) error {
			return c.withPage(command, arguments[0], options(), c.snapshot)
		},
	}, flags)
}

func (c *cli) watchCommand() *cobra.Command {
	flags, options := c.filterFlags()
	return c.withFlags(&cobra.Command{
		Use:   "watch URL",
		Short: "Print a page's changes as they happen, until Ctrl-C",
		Example: `  pagesift watch localhost:3000
  pagesift watch localhost:3000 --filter-preset errors_only --json`,
		Args: one("a URL"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, arguments []string) error {
			return c.withPage(command, arguments[0], options(), c.watch)
		},
	}, flags)
}

// A pageJob is given the snapshot of a page that has just loaded.
type pageJob func(ctx context.Context, filter pb.FilterServiceClient, loaded *pb.ActResponse, options *pb.Options) error

func (c *cli) withPage(command *cobra.Command, url string, options *pb.Options, do pageJob) error {
	// Only watch has a use for the window: a person can act in it.
	c.stages.Browser.Headless = c.stages.Browser.Headless || command.Name() == "snapshot" && !command.Flags().Changed("headless")
	return c.withPages(command, func(ctx context.Context, stages *pipeline.Pipeline) error {
		if _, err := stages.Filter.Validate(ctx, &pb.ValidateRequest{Options: options}); err != nil {
			return err
		}
		loaded, err := openPage(ctx, stages.Browser, &pb.Action{Kind: &pb.Action_Navigate{Navigate: &pb.Navigate{Url: url}}})
		if err != nil {
			return err
		}
		return do(ctx, stages.Filter, loaded, options)
	})
}

// openPage does one action in a new session, which lasts until ctx ends.
func openPage(ctx context.Context, browser pb.BrowserServiceClient, action *pb.Action) (*pb.ActResponse, error) {
	held, err := browser.OpenSession(ctx, &pb.OpenSessionRequest{})
	if err != nil {
		return nil, err
	}
	opened, err := held.Recv()
	if err != nil {
		return nil, err
	}
	acted, err := browser.Act(ctx, &pb.ActRequest{Session: opened.GetSession(), Action: action})
	if acted.GetFailure() != "" {
		return nil, errors.New(acted.GetFailure())
	}
	return acted, err
}

func (c *cli) snapshot(ctx context.Context, filter pb.FilterServiceClient, loaded *pb.ActResponse, options *pb.Options) error {
	reply, err := filterOnce(ctx, filter, &pb.FilterRequest{
		Source:  &pb.FilterRequest_Range{Range: &pb.Range{Session: loaded.GetSession(), To: loaded.GetSnapshot()}},
		View:    &pb.FilterRequest_Snapshot{Snapshot: &pb.SnapshotView{}},
		Options: options, JsonLines: c.json,
	})
	if err != nil {
		return err
	}
	if err := c.print(reply.GetText(), plain); err != nil {
		return err
	}
	if reply.GetJqError() != "" {
		return exit{exitJqFailed, errors.New("jq failed: " + reply.GetJqError())}
	}
	if code := int(reply.GetJqExitStatus()); code != 0 {
		return exit{code: code}
	}
	return nil
}

func filterOnce(ctx context.Context, filter pb.FilterServiceClient, request *pb.FilterRequest) (*pb.Reply, error) {
	stream, err := filter.Filter(ctx, request)
	if err != nil {
		return nil, err
	}
	return frames.ReceiveOnly(func() (*pb.Reply, error) {
		response, err := stream.Recv()
		return response.GetReply(), err
	})
}

func (c *cli) watch(ctx context.Context, filter pb.FilterServiceClient, loaded *pb.ActResponse, options *pb.Options) error {
	stream, err := filter.Watch(ctx, &pb.FilterServiceWatchRequest{
		Session: loaded.GetSession(), From: loaded.GetSnapshot(), Options: options, JsonLines: c.json,
	})
	if err != nil {
		return err
	}
	c.note("Watching for changes; Ctrl-C stops.")
	for {
		reply, err := frames.Receive(func() (*pb.Reply, error) {
			response, err := stream.Recv()
			return response.GetReply(), err
		})
		if ctx.Err() != nil || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := c.printReply(reply.GetText()); err != nil {
			return err
		}
	}
}
