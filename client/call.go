package client

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/frames"
	"github.com/pagesift/pagesift/internal/steps"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const readTimeout = time.Minute

// A call is one use of a tool: a request, or a step of one.
type call struct {
	*turn
	tool *catalog.Tool
	args args
	// action is nil for a tool that has none, and only needs the page as it is.
	action  *pb.Action
	started time.Time
}

// prepare checks a call and builds its action, with the files that it names. Nothing is done yet.
func (t *turn) prepare(name string, given args) (*call, error) {
	tool, checked, err := t.resolve(name, given)
	if err != nil {
		return nil, err
	}
	return t.prepareStep(steps.Step{Tool: tool, Args: checked})
}

// prepareStep is prepare for a tool that is offered, and arguments that have the right shape.
func (t *turn) prepareStep(step steps.Step) (*call, error) {
	c := &call{turn: t, tool: step.Tool, args: step.Args}
	if err := c.checkWait(); err != nil {
		return nil, badUsage{err}
	}
	if output := c.output(); output != "" {
		if err := t.files.CheckWrite(output); err != nil {
			return nil, err
		}
	}
	action := &pb.Action{}
	field := action.ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(c.tool.Name))
	if field == nil || c.tool.Name == "batch" {
		return c, nil
	}
	c.action = action
	parameters := action.ProtoReflect().Mutable(field).Message()
	if err := fill(parameters.Interface(), c.args); err != nil {
		return nil, badUsage{fmt.Errorf("%s has a bad argument: %w", t.config.Voice.Tool(c.tool.Name), err)}
	}
	return c, c.attachFiles(parameters)
}

// run answers a call. Most tools need no case here: their traits say how.
func (c *call) run(ctx context.Context) (Result, error) {
	c.started = time.Now()
	switch c.tool.Name {
	case "batch":
		return c.batch(ctx)
	case "snapshot":
		return c.snapshot(ctx)
	case "changes":
		if c.compares() {
			return c.since(ctx)
		}
		return c.changes(ctx)
	case "checkpoint":
		return c.checkpoint(ctx)
	case "find":
		return c.find(ctx)
	case "read":
		return c.read(ctx)
	case "network_requests":
		return c.networkRequests(ctx)
	case "configure_snapshots":
		return c.configure(ctx)
	case "save":
		return c.saveTest(ctx)
	case "test":
		return c.runTests(ctx)
	case "close":
		c.finishRecording(ctx)
		return Result{Text: "Closed all tabs."}, c.closePages(ctx)
	}
	switch {
	case c.tool.Has(catalog.MakesFile) || c.action.GetNetworkRequest().GetAsFile():
		return c.makeFile(ctx)
	case !c.acts():
		return c.list(ctx)
	}
	if err := c.validateFilter(ctx); err != nil {
		return Result{}, err
	}
	return c.perform(ctx)
}

// acts reports whether the call may change the page, and so answers with a diff.
func (c *call) acts() bool {
	return c.tool.Has(catalog.Acts) && (c.action == nil || catalog.Is(c.action, catalog.Acts))
}

func (c *call) text(name string) string { return catalog.Get[string](c.args, name) }

// ownFilter returns the options that the call brings itself.
func (c *call) ownFilter() args { return catalog.Get[args](c.args, "filter") }

// validateFilter spares the page an action whose reply could not be written.
func (c *call) validateFilter(ctx context.Context) error {
	if c.ownFilter() == nil && c.awaited() == "" {
		return nil
	}
	return c.validate(ctx, c.options.with(c.ownFilter(), c.started))
}

func (c *call) validate(ctx context.Context, o options) error {
	message, err := o.message()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	_, err = c.config.Filter.Validate(ctx, &pb.ValidateRequest{Options: message, Until: c.awaited()})
	return err
}

// filter asks for the reply about a diff. The request gives the view, and the call the page.
func (c *call) filter(ctx context.Context, d *diff, request *pb.FilterRequest) (reply *pb.Reply, err error) {
	if request.Options, err = d.options.message(); err != nil {
		return nil, err
	}
	request.TokensLeft, request.Sent, request.SentAtFirst, request.ActedFrom = int32(d.tokensLeft), c.pages.sent, d.sent, d.acted.GetBefore()
	request.Source = &pb.FilterRequest_Range{Range: &pb.Range{Session: c.pages.id, From: d.from, To: d.to, OnePage: d.onePage}}
	request.Glimpses, request.Step, request.RefsAtLoad = d.glimpses, int32(d.step), c.pages.refsAtLoad
	request.Page, request.Voice, request.JsonLines = int32(catalog.Get[float64](c.args, "page")), pb.Voice(c.config.Voice), c.jsonLines
	reply, err = Filter(ctx, c.config.Filter, request)
	for _, notice := range reply.GetNotices() {
		if !strings.Contains(c.preface, notice) { // A wait reads the same range again.
			c.remark(notice)
		}
	}
	return reply, err
}

// Filter returns the whole reply to a request.
func Filter(ctx context.Context, filter pb.FilterServiceClient, request *pb.FilterRequest) (*pb.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	stream, err := filter.Filter(ctx, request)
	if err != nil {
		return nil, err
	}
	reply, err := frames.ReceiveOnly(func() (*pb.Reply, error) {
		response, err := stream.Recv()
		return response.GetReply(), err
	})
	return reply, cmp.Or(err, ctx.Err())
}
