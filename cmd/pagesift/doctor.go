package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/cmd/pagesift/pipeline"
	"github.com/pagesift/pagesift/internal/transport"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

const (
	checkTimeout  = time.Minute
	healthTimeout = 3 * time.Second
)

func (c *cli) doctorCommand() *cobra.Command {
	flags := newGroup("Output flags")
	c.jsonFlag(flags)
	return c.withFlags(&cobra.Command{
		Use:   "doctor",
		Short: "Check that the browser starts and that each stage answers",
		Example: `  pagesift doctor
  pagesift doctor --browser-addr localhost:50051 --differ-addr localhost:50052 --filter-addr localhost:50053`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return c.withStages(command, "pagesift-doctor", c.doctor)
		},
	}, flags)
}

func (c *cli) doctor(ctx context.Context, stages *pipeline.Pipeline) (failed error) {
	at := func(address string) string { return cmp.Or(address, "in this process") }
	checks := []struct {
		name, detail string
		run          func(context.Context, *pipeline.Pipeline) (found string, err error)
	}{
		{"pagesift", fmt.Sprintf("%s, %s/%s", currentVersion(), runtime.GOOS, runtime.GOARCH), nil},
		{"browser", at(c.stages.BrowserAddr), checkBrowser},
		{"differ", at(c.stages.DifferAddr), checkDiffer},
		{"filter", at(c.stages.FilterAddr), checkFilter},
		{"pipeline", "a page went through all three stages", c.checkPipeline},
	}
	for _, check := range checks {
		// With a stage down the last check could only say so again.
		if check.name == "pipeline" && failed != nil {
			break
		}
		verdict, colours := "ok", plain
		if check.run != nil {
			limited, cancel := context.WithTimeout(ctx, checkTimeout)
			found, err := check.run(limited, stages)
			cancel()
			if ctx.Err() != nil {
				return ctx.Err()
			}
			check.detail += found
			if err != nil {
				verdict, colours, check.detail, failed = "FAIL", red, client.Explain(err), exit{code: exitFailed}
			}
		}
		line := fmt.Sprintf("%-4s %-8s  %s", verdict, check.name, check.detail)
		if c.json {
			line, colours = jsonText(map[string]any{"check": check.name, "ok": verdict == "ok", "detail": check.detail}), plain
		}
		if err := c.print(line, colours); err != nil {
			return err
		}
	}
	return failed
}

func checkBrowser(ctx context.Context, stages *pipeline.Pipeline) (string, error) {
	found, err := stages.Browser.Describe(ctx, &pb.DescribeRequest{Start: true})
	remark, tooOld := judgeVersion(found.GetVersion())
	return fmt.Sprintf(", started %s (%s)%s", found.GetBrowser(), found.GetVersion(), remark), cmp.Or(err, tooOld)
}

func judgeVersion(version string) (remark string, err error) {
	switch major := chromium.Major(version); {
	case major == 0 || major >= chromium.OldestTested:
		return "", nil
	case major < chromium.OldestUsable:
		return "", fmt.Errorf("%s is too old: update it to version %d or later, or name another with --executable-path", version, chromium.OldestTested)
	}
	return fmt.Sprintf("; version %d is the oldest that has been tested", chromium.OldestTested), nil
}

func checkDiffer(ctx context.Context, stages *pipeline.Pipeline) (string, error) {
	stream, err := stages.Differ.Diff(ctx, &pb.DiffRequest{Source: &pb.DiffRequest_Snapshots{Snapshots: &pb.SnapshotFrame{}}})
	if err == nil {
		_, err = stream.Recv()
	}
	return "", err
}

func checkFilter(ctx context.Context, stages *pipeline.Pipeline) (string, error) {
	reply, err := client.Filter(ctx, stages.Filter, &pb.FilterRequest{
		Source: &pb.FilterRequest_Json{Json: "[1, 2]"}, Options: &pb.Options{JqExpression: "add"},
	})
	if reply.GetJqError() != "" {
		err = errors.New("jq does not run: " + reply.GetJqError())
	}
	return ", jq runs", err
}

func (c *cli) checkPipeline(ctx context.Context, stages *pipeline.Pipeline) (string, error) {
	tools, err := c.newClient(stages)
	if err != nil {
		return "", err
	}
	session := tools.NewSession()
	defer session.Close()
	if result := session.Call(ctx, "snapshot", nil); result.Failed {
		return "", errors.New(result.Text)
	}
	return "", nil
}

func (c *cli) healthCommand() *cobra.Command {
	return c.withOnly(&cobra.Command{
		Use:   "health ADDRESS",
		Short: "Probe a running server, as a container's health check",
		Long:  "Exit with 0 if the gRPC stage at HOST:PORT, or the MCP server at a URL, is serving.",
		Example: `  pagesift health localhost:50051
  pagesift health http://localhost:8931`,
		Args: one("HOST:PORT or a URL"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, arguments []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), healthTimeout)
			defer cancel()
			probe := c.probeGRPC
			if strings.HasPrefix(arguments[0], "http://") || strings.HasPrefix(arguments[0], "https://") {
				probe = c.probeHTTP
			}
			if err := probe(ctx, arguments[0]); err != nil {
				return fmt.Errorf("the server at %s is not serving: %w", arguments[0], err)
			}
			return c.print("serving", plain)
		},
	}, c.securityFlags())
}

func (c *cli) probeGRPC(ctx context.Context, address string) error {
	conn, err := transport.Dial(address, c.stages.Transport)
	if err != nil {
		return usage(err)
	}
	defer func() { _ = conn.Close() }()
	health, err := healthpb.NewHealthClient(conn).Check(ctx, &healthpb.HealthCheckRequest{})
	if err == nil && health.GetStatus() != healthpb.HealthCheckResponse_SERVING {
		return errors.New("it is shutting down")
	}
	return err
}

func (c *cli) probeHTTP(ctx context.Context, address string) error {
	config, err := c.stages.Transport.ClientTLS()
	if err != nil {
		return usage(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return usage(err)
	}
	request.URL = request.URL.ResolveReference(&url.URL{Path: transport.HealthPath})
	response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}
