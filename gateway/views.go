package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// look takes a snapshot by the call's action and asks for one view of it.
func (c *call) look(ctx context.Context, o options, request *pb.FilterRequest) (*pb.Reply, error) {
	if c.output() != "" {
		o = o.with(args{"maxSnapshotTokens": 0.0}, c.started)
		request.Verbatim = true
		delete(c.args, "page")
	}
	acted, err := c.act(ctx, c.action)
	if err != nil {
		return nil, err
	}
	return c.filter(ctx, c.pages.baseline, acted.GetSnapshot(), o, request)
}

// show replies with a view, or saves it if the call names a file.
func (c *call) show(reply *pb.Reply, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	if c.output() != "" {
		return c.save(&pb.File{Data: []byte(reply.GetText())})
	}
	return Result{Text: reply.GetText()}, nil
}

func (c *call) snapshot(ctx context.Context) (Result, error) {
	o := c.options.forView(get[args](c.args, "filter"), c.started)
	reply, err := c.look(ctx, o, &pb.FilterRequest{View: &pb.FilterRequest_Snapshot{Snapshot: &pb.SnapshotView{}}})
	scope := c.action.GetSnapshot()
	if reply.GetComplete() && err == nil && scope.GetTarget() == "" && scope.GetDepth() == 0 && !scope.GetBoxes() && c.output() == "" {
		c.pages.baseline = reply.GetSnapshot()
	}
	return c.show(reply, err)
}

func (c *call) find(ctx context.Context) (Result, error) {
	find := &pb.FindView{}
	if err := fill(find, c.args); err != nil {
		return Result{}, err
	}
	return c.show(c.look(ctx, c.options.forView(nil, c.started), &pb.FilterRequest{View: &pb.FilterRequest_Find{Find: find}}))
}

func (c *call) read(ctx context.Context) (Result, error) {
	read := &pb.ReadView{}
	if err := fill(read, c.args); err != nil {
		return Result{}, err
	}
	return c.show(c.look(ctx, c.options.forView(nil, c.started), &pb.FilterRequest{View: &pb.FilterRequest_Read{Read: read}}))
}

func resultView() *pb.FilterRequest {
	return &pb.FilterRequest{View: &pb.FilterRequest_Result{Result: &pb.ResultView{}}}
}

// list replies with the action's result alone. A list looks back, so its $startTime is 0 and hides nothing.
func (c *call) list(ctx context.Context) (Result, error) {
	return c.show(c.look(ctx, c.options.forView(get[args](c.args, "filter"), time.Time{}), resultView()))
}

// networkRequests has Playwright MCP's `filter`, a pattern for the URL, which no option of the session reshapes.
func (c *call) networkRequests(ctx context.Context) (Result, error) {
	filter := args{"jqExpression": get[string](c.args, "jqExpression")}
	if pattern := get[string](c.args, "filter"); pattern != "" {
		filter["filterPattern"], filter["filterFields"], filter["filterOrder"] = pattern, []any{"url"}, "ripgrep_first"
	}
	return c.show(c.look(ctx, c.options.forView(nil, c.started).with(filter, time.Time{}), resultView()))
}

// changes reads the last action's range again. A later page without a filter continues the reply before it.
func (c *call) changes(ctx context.Context) (Result, error) {
	if c.pages != nil && c.pages.isGone() {
		return Result{}, errPagesLost
	}
	if c.pages == nil || c.pages.last == nil {
		return Result{}, errors.New("there are no changes yet, because no action has been done")
	}
	last := c.pages.last
	o := last.options
	if filter := get[args](c.args, "filter"); filter != nil || get[float64](c.args, "page") < 2 {
		o = c.options.with(filter, last.started)
	}
	reply, err := c.filter(ctx, last.from, last.to, o, &pb.FilterRequest{})
	if err != nil {
		return Result{}, err
	}
	last.options = o
	// This moves the baseline only if the action's own reply failed.
	c.pages.baseline = max(c.pages.baseline, last.to)
	return Result{Text: reply.GetText()}, nil
}

func (c *call) configure(ctx context.Context) (Result, error) {
	if len(c.args) > 0 {
		updated := c.options.with(c.args, c.started)
		if err := c.validate(ctx, updated); err != nil {
			return Result{}, err
		}
		c.options = updated
	}
	defaults := args{"differentialSnapshots": true, "differentialMode": "semantic", "maxSnapshotTokens": 5000}
	var shown strings.Builder
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(options{values: defaults}.with(c.options.values, c.started).values)
	return Result{Text: strings.TrimSpace(shown.String())}, err
}

func (c *call) close(ctx context.Context) (Result, error) {
	return Result{Text: "Closed all tabs."}, c.closePages(ctx)
}
