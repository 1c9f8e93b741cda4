package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/cmd/pagesift/pipeline"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/telemetry"
	"github.com/pagesift/pagesift/internal/words"
)

// A job is what a command does with the stages.
type job func(ctx context.Context, stages *pipeline.Pipeline) error

// withStages sets up logs, telemetry and the stages, does the job, and takes them all down again.
func (c *cli) withStages(command *cobra.Command, service string, do job) error {
	ctx := command.Context()
	c.startLogging()
	c.noteIgnoredFlags(command)
	observers, err := telemetry.Start(ctx, telemetry.Config{Service: service, Metrics: c.metricsListen != "", OTLPEndpoint: c.otlpEndpoint})
	if err != nil {
		return usage(err)
	}
	defer observers.Close()
	c.stages.Transport.ServerStats, c.stages.Transport.ClientStats = observers.ServerStats, observers.ClientStats
	if c.stages.Browser.Files, err = files.New(c.outputDir, c.stages.Browser.AllowFileURLs); err != nil {
		return usage(err)
	}
	stages, err := pipeline.Open(c.stages)
	if err != nil {
		return usage(err)
	}
	defer stages.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	if observers.Metrics != nil {
		server, err := c.stages.Transport.ListenHTTP(ctx, c.metricsListen, "/metrics", observers.Metrics)
		if err != nil {
			return usage(err)
		}
		slog.Info("serving metrics", "url", server.URL)
		group.Go(func() error { return server.Serve(ctx, 0) })
	}
	group.Go(func() error {
		defer stop()
		return do(ctx, stages)
	})
	return group.Wait()
}

// withPages is withStages for a command that opens pages, which every stage must be able to see.
func (c *cli) withPages(command *cobra.Command, do job) error {
	if c.stages.BrowserAddr == "" && c.stages.DifferAddr+c.stages.FilterAddr != "" {
		return usage(errors.New("a remote differ or filter cannot see a browser inside this process; give --browser-addr too"))
	}
	return c.withStages(command, "pagesift-gateway", do)
}

// withClient is withPages for a command that uses the tools.
func (c *cli) withClient(command *cobra.Command, do func(context.Context, *client.Client) error) error {
	return c.withPages(command, func(ctx context.Context, stages *pipeline.Pipeline) error {
		tools, err := c.newClient(stages)
		if err != nil {
			return usage(err)
		}
		return do(ctx, tools)
	})
}

func (c *cli) newClient(stages *pipeline.Pipeline) (*client.Client, error) {
	return client.New(client.Config{
		Browser: stages.Browser, Filter: stages.Filter, Files: c.stages.Browser.Files,
		Capabilities: c.capabilities, ActionTimeout: c.stages.Browser.ActionTimeout,
		Withheld: c.stages.Browser.Withheld, SaveImages: c.imageResponses == "omit" || c.voice == words.Shell, Voice: c.voice,
	})
}

func (c *cli) startLogging() {
	options := &slog.HandlerOptions{Level: c.logLevel}
	var handler slog.Handler = slog.NewTextHandler(c.err, options)
	if c.logJSON {
		handler = slog.NewJSONHandler(c.err, options)
	}
	slog.SetDefault(slog.New(handler))
}

func (c *cli) noteIgnoredFlags(command *cobra.Command) {
	var ignored []string
	for _, group := range c.groups[command] {
		group.VisitAll(func(flag *pflag.Flag) {
			// A process that opens pages asks the browser service for its restrictions.
			asked := !c.stages.NoBrowser && slices.Contains(slices.Concat(launchRestrictions, pageRestrictions), flag.Name)
			if group.title == launchTitle && flag.Changed && !asked && (c.stages.BrowserAddr != "" || c.stages.NoBrowser) {
				ignored = append(ignored, "--"+flag.Name)
			}
		})
	}
	if len(ignored) > 0 {
		slog.Warn("the browser runs in another process, so these flags are ignored; give them to 'pagesift serve browser'",
			"flags", strings.Join(ignored, " "))
	}
}
