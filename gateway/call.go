package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	readTimeout = time.Minute
	maxWait     = 30 * time.Second
)

var errPagesLost = errors.New("the browser session was idle for too long or its service stopped, so its pages are gone; navigate to start again")

// A call is one use of a tool, while it has the session to itself.
type call struct {
	*Session
	tool    *tool
	args    args
	action  *pb.Action
	started time.Time
	// preface is put before the reply, whatever that is.
	preface string
}

func (c *call) run(ctx context.Context, name string, given args) (result Result, err error) {
	if c.tool, c.args, err = c.gateway.resolve(name, given); err != nil {
		return result, err
	}
	if c.action, err = c.gateway.action(c.tool, c.args); err != nil {
		return result, err
	}
	if output := c.output(); output != "" {
		if err := c.gateway.config.Files.CheckWrite(output); err != nil {
			return result, err
		}
	}
	switch {
	case c.tool.run != nil:
		return c.tool.run(c, ctx)
	case c.tool.kind == view:
		return c.list(ctx)
	}
	return c.perform(ctx)
}

// perform is the path of every action: check the options, act, and reply with what changed since the baseline.
func (c *call) perform(ctx context.Context) (Result, error) {
	if err := c.validateFilter(ctx); err != nil {
		return Result{}, err
	}
	acted, err := c.act(ctx, c.action)
	if err != nil {
		return Result{}, err
	}
	return c.report(ctx, acted, time.Now().Add(c.gateway.config.ActionTimeout))
}

// validateFilter spares the page an action whose reply could not be written.
func (c *call) validateFilter(ctx context.Context) error {
	if c.args["filter"] == nil && c.args["until"] == nil {
		return nil
	}
	return c.validate(ctx, c.options.with(get[args](c.args, "filter"), c.started))
}

func (c *call) validate(ctx context.Context, o options) error {
	message, err := o.message()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	_, err = c.gateway.config.Filter.Validate(ctx, &pb.ValidateRequest{Options: message, Until: get[string](c.args, "until")})
	return err
}

// act sends an action to the browser, once. If the session is known to be lost, so that nothing can have been done,
// a navigation starts a new one.
func (c *call) act(ctx context.Context, action *pb.Action) (*pb.ActResponse, error) {
	if c.pages == nil {
		if err := c.openPages(ctx); err != nil {
			return nil, err
		}
	}
	if !c.pages.isGone() {
		acted, err := c.gateway.config.Browser.Act(ctx, &pb.ActRequest{Session: c.pages.id, Action: action})
		c.refsIssued = max(c.refsIssued, acted.GetRefsIssued())
		if status.Code(err) == codes.Unavailable {
			return nil, fmt.Errorf("%w The action may or may not have happened.", err) //nolint:staticcheck // It continues a sentence.
		}
		if status.Code(err) != codes.NotFound {
			return acted, err
		}
	}
	c.dropPages()
	if !action.OpensPage() || c.preface != "" {
		return nil, errPagesLost
	}
	c.preface = "The earlier pages were lost, with their logins and refs; this is a new browser session."
	return c.act(ctx, action)
}

// report replies with the changes up to an action's snapshot, or up to a later one that matches `until`.
// The baseline moves only when the whole reply is in hand, so a failure loses nothing.
func (c *call) report(ctx context.Context, acted *pb.ActResponse, deadline time.Time) (Result, error) {
	last := &diff{
		from: c.pages.baseline, to: acted.GetSnapshot(), started: c.started,
		options: c.options.with(get[args](c.args, "filter"), c.started),
	}
	c.pages.last = last
	until := get[string](c.args, "until")
	for {
		reply, err := c.filter(ctx, last.from, last.to, last.options, &pb.FilterRequest{Until: until})
		if err != nil {
			c.preface = joinLines(c.preface, acted.GetFailure())
			return Result{}, fmt.Errorf("the action was done, but its changes could not be read; browser_changes will give them. Cause: %w", err)
		}
		result := Result{Text: joinLines(acted.GetFailure(), reply.GetText()), Failed: acted.GetFailure() != ""}
		if until != "" && !reply.GetUntilMatched() && !result.Failed {
			if left := time.Until(deadline); left > 0 {
				wait := &pb.AwaitChange{TimeoutMs: int32(left.Milliseconds() + 1)}
				later, err := c.act(ctx, &pb.Action{Kind: &pb.Action_AwaitChange{AwaitChange: wait}})
				if err != nil {
					return Result{}, fmt.Errorf("the action was done, but the wait for until failed. Cause: %w", err)
				}
				last.to = later.GetSnapshot()
				continue
			}
			result.Text = joinLines(result.Text, fmt.Sprintf("No change matched until within %.1f s.", time.Since(c.started).Seconds()))
		}
		c.pages.baseline = last.to
		return result, nil
	}
}

// filter asks for the reply about a range. The request gives the view, and the call the page.
func (c *call) filter(ctx context.Context, from, to uint64, o options, request *pb.FilterRequest) (reply *pb.Reply, err error) {
	if request.Options, err = o.message(); err != nil {
		return nil, err
	}
	request.Source = &pb.FilterRequest_Range{Range: &pb.Range{Session: c.pages.id, From: from, To: to}}
	request.Page = int32(get[float64](c.args, "page"))
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	stream, err := c.gateway.config.Filter.Filter(ctx, request)
	if err != nil {
		return nil, err
	}
	reply, err = frames.ReceiveOnly(func() (*pb.Reply, error) {
		response, err := stream.Recv()
		return response.GetReply(), err
	})
	// A client that has given up will never see the reply.
	return reply, cmp.Or(err, ctx.Err())
}

// waitFor with `until` and no text takes its time as the limit of that wait, not as a pause before it.
func (c *call) waitFor(ctx context.Context) (Result, error) {
	wait := c.action.GetWaitFor()
	if get[string](c.args, "until") == "" {
		return c.perform(ctx)
	}
	if wait.GetTime() < 0 || wait.GetTime() > maxWait.Seconds() {
		return Result{}, fmt.Errorf("browser_wait_for.time must be from 0 to %.0f seconds", maxWait.Seconds())
	}
	limit := c.gateway.config.ActionTimeout
	if wait.GetTime() > 0 {
		limit = time.Duration(wait.GetTime() * float64(time.Second))
	}
	if wait.GetText() == "" && wait.GetTextGone() == "" {
		c.action = nil
	}
	if err := c.validateFilter(ctx); err != nil {
		return Result{}, err
	}
	acted, err := c.act(ctx, c.action)
	if err != nil {
		return Result{}, err
	}
	return c.report(ctx, acted, c.started.Add(limit))
}

func (c *call) tabs(ctx context.Context) (Result, error) {
	if c.action.GetTabs().GetAction() == "list" {
		return c.list(ctx)
	}
	return c.perform(ctx)
}
