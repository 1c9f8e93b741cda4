package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/cmd/pagesift/pipeline"
	"github.com/pagesift/pagesift/gateway"
	"github.com/pagesift/pagesift/internal/transport"
)

func (c *cli) mcpCommand() *cobra.Command {
	flags := newGroup("HTTP flags")
	port := flags.Uint16("port", 0, "serve streamable HTTP at /mcp on this `port`, instead of stdio")
	host := flags.String("host", "127.0.0.1", "the `host` to listen on")
	return c.withFlags(&cobra.Command{
		Use:   "pagesift",
		Short: "Serve MCP on stdio or HTTP",
		Long: "pagesift is a browser server for AI agents. An agent acts on a page and gets back what changed,\n" +
			"narrowed with jq and ripgrep patterns. Without a command it serves MCP on stdio.",
		Example: `  pagesift --headless
  pagesift --port 8931 --caps vision,pdf
  pagesift open localhost:3000
  pagesift click button Save`,
		RunE: func(command *cobra.Command, _ []string) error {
			if flags.Changed("host") && !flags.Changed("port") {
				return usage(errors.New("--host needs --port"))
			}
			return c.withClient(command, func(ctx context.Context, tools *client.Client) error {
				g := &gateway.Gateway{Client: tools, Version: currentVersion(), AllowedHosts: c.allowedHosts, ImagesAlone: c.imageResponses == "only"}
				if !c.ignoreRoots {
					g.Roots = c.stages.Browser.Files
				}
				if !flags.Changed("port") {
					if isTerminal(c.in) {
						c.note("Serving MCP on stdio, for an MCP client to start. See 'pagesift --help'; Ctrl-C stops.")
					}
					return g.ServeStdio(ctx, c.in, c.out)
				}
				handler := g.NewHTTPHandler(c.stages.Browser.IdleTimeout)
				defer handler.Close()
				address := net.JoinHostPort(strings.Trim(*host, "[]"), strconv.Itoa(int(*port)))
				server, err := c.stages.Transport.ListenHTTP(ctx, address, "/mcp", handler)
				if err != nil {
					return err
				}
				slog.Info("serving MCP", "url", server.URL)
				return server.Serve(ctx, c.shutdownTimeout)
			})
		},
	}, flags, c.mcpFlags())
}

func (c *cli) serveCommand() *cobra.Command {
	flags := newGroup("Server flags")
	listen := flags.String("listen", "", "the `address` to listen on; by default loopback, port 50051 for browser and all, 50052 for differ, 50053 for filter")
	var rebalance time.Duration
	flags.Var(milliseconds(&rebalance, 10*time.Second), "rebalance-interval", "how often a differ or filter has its clients look for new replicas, in `ms`")
	return c.withFlags(&cobra.Command{
		Use:   "serve browser|differ|filter|all",
		Short: "Serve one stage, or all, over gRPC",
		Example: `  pagesift serve all --listen 127.0.0.1:50051
  pagesift serve browser --headless
  pagesift serve differ --browser-addr localhost:50051
  pagesift serve filter --differ-addr localhost:50052`,
		ValidArgs: []string{"browser", "differ", "filter", "all"},
		Args:      cobra.MatchAll(one("browser, differ, filter or all"), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, arguments []string) error {
			// A process ignores the addresses of its own stages and those after them, so that all can share one environment.
			served, address := arguments, ":50051"
			switch arguments[0] {
			case "all":
				served = []string{"browser", "differ", "filter"}
				fallthrough
			case "browser":
				c.stages.BrowserAddr, c.stages.DifferAddr = "", ""
			case "differ":
				c.stages.DifferAddr, address = "", ":50052"
			case "filter":
				address = ":50053"
			}
			c.stages.FilterAddr = ""
			// A browser's connections carry sessions that cannot move.
			if c.stages.NoBrowser = !slices.Contains(served, "browser"); c.stages.NoBrowser {
				c.stages.Transport.Rebalance = rebalance
			}
			return c.withStages(command, fmt.Sprint("pagesift-", arguments[0]), func(ctx context.Context, stages *pipeline.Pipeline) error {
				server, err := transport.NewServer(c.stages.Transport)
				if err != nil {
					return usage(err)
				}
				for _, stage := range served {
					stages.Register(stage, server)
				}
				listener, err := c.stages.Transport.Listen(ctx, cmp.Or(*listen, address))
				if err != nil {
					return err
				}
				slog.Info("serving gRPC", "stage", arguments[0], "address", listener.Addr().String())
				return server.Serve(ctx, listener, c.shutdownTimeout)
			})
		},
	}, flags)
}
