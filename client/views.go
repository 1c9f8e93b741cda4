package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// look takes a snapshot by the call's action and asks for one view of it.
func (c *call) look(ctx context.Context, o options, request *pb.FilterRequest) (*pb.Reply, error) {
	acted, err := c.act(ctx, c.action)
	if err != nil {
		return nil, err
	}
	reply, err := c.view(ctx, acted, o, request)
	if isRead := request.GetRead() != nil; err == nil && c.showsPage() && (isRead || !bytes.Equal(reply.GetSent(), c.pages.sent)) {
		c.pages.glimpse(cmp.Or(acted.GetBefore(), acted.GetSnapshot()), isRead)
	}
	return reply, err
}

func (c *call) view(ctx context.Context, acted *pb.ActResponse, o options, request *pb.FilterRequest) (*pb.Reply, error) {
	if c.output() != "" {
		o = o.with(args{"maxSnapshotTokens": 0.0}, c.started)
		request.Verbatim = true
		delete(c.args, "page")
	}
	return c.filter(ctx, &diff{from: c.pages.baseline, to: acted.GetSnapshot(), options: o, tokensLeft: c.viewBudget()}, request)
}

// viewBudget returns the limit under which the view's pages are cut: the one that its first page had.
func (c *call) viewBudget() int {
	same := maps.Clone(c.args)
	delete(same, "page")
	key := fmt.Sprint(c.tool.Name, same)
	switch {
	case catalog.Get[float64](c.args, "page") > 1:
		return c.viewBudgets[key]
	case c.tokensLeft == 0:
		delete(c.viewBudgets, key)
	case c.viewBudgets == nil || len(c.viewBudgets) >= 2*catalog.MaxSteps:
		c.viewBudgets = map[string]int{key: c.tokensLeft}
	default:
		c.viewBudgets[key] = c.tokensLeft
	}
	return c.tokensLeft
}

// show replies with a view, or saves it if the call names a file.
func (c *call) show(reply *pb.Reply, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	if c.output() != "" {
		return c.save(&pb.File{Data: []byte(reply.GetText())})
	}
	c.pages.sent, c.viewed = reply.GetSent(), true
	return Result{Text: reply.GetText(), Reply: reply}, nil
}

func (c *call) snapshot(ctx context.Context) (Result, error) {
	o := c.options.forView(c.ownFilter(), c.started)
	reply, err := c.look(ctx, o, &pb.FilterRequest{View: &pb.FilterRequest_Snapshot{Snapshot: &pb.SnapshotView{}}})
	scope := c.action.GetSnapshot()
	if reply.GetComplete() && err == nil && scope.GetTarget() == "" && scope.GetDepth() == 0 && !scope.GetBoxes() && c.output() == "" {
		c.tell(&diff{to: reply.GetSnapshot()})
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
	return c.show(c.look(ctx, c.options.forView(c.ownFilter(), time.Time{}), resultView()))
}

// networkRequests has Playwright MCP's `filter`, a pattern for the URL, which no option of the session reshapes.
func (c *call) networkRequests(ctx context.Context) (Result, error) {
	filter := args{"jqExpression": c.text("jqExpression")}
	if pattern := c.text("filter"); pattern != "" {
		filter["filterPattern"], filter["filterFields"], filter["filterOrder"] = pattern, []any{"url"}, "ripgrep_first"
	}
	return c.show(c.look(ctx, c.options.forView(nil, c.started).with(filter, time.Time{}), resultView()))
}

// changes reads the last action's range again. A later page without a filter continues the reply before it.
func (c *call) changes(ctx context.Context) (Result, error) {
	switch step := int(catalog.Get[float64](c.args, "step")); {
	case c.pages != nil && c.pages.isGone():
		return Result{}, errPagesLost
	case step != 0 && (c.pages == nil || c.pages.ofSteps[step] == nil):
		return Result{}, fmt.Errorf("no diff of a step %d is held: a script's earlier diffs last until the next action", step)
	case step != 0:
		return c.readAgain(ctx, c.pages.ofSteps[step])
	case c.pages != nil && c.pages.untold:
		// The last action was cancelled, or its reply failed.
		return c.perform(ctx)
	case c.pages == nil || c.pages.last == nil:
		return Result{}, errors.New("there are no changes yet, because no action has been done")
	}
	if c.pages.last.step != c.step { // A step's diff keeps its own filter and pages.
		own := *c.pages.last
		own.step = c.step
		c.hold(&own)
	}
	return c.readAgain(ctx, c.pages.last)
}

func (c *call) readAgain(ctx context.Context, d *diff) (Result, error) {
	again := *d
	if c.ownFilter() != nil || catalog.Get[float64](c.args, "page") < 2 {
		again.options, again.tokensLeft = c.options.with(c.ownFilter(), again.started), c.tokensLeft
	}
	reply, err := c.filter(ctx, &again, &pb.FilterRequest{})
	if err != nil {
		return Result{}, err
	}
	if *d, c.repeated = again, d; d.to == c.pages.last.to { // An older diff's lines may have changed or gone since.
		c.pages.sent = reply.GetSent()
	}
	return Result{Text: reply.GetText(), Reply: reply}, nil
}

func (c *call) configure(ctx context.Context) (Result, error) {
	if len(c.args) > 0 {
		updated := c.options.with(c.args, c.started)
		if err := c.validate(ctx, updated); err != nil {
			return Result{}, err
		}
		c.options = updated
	}
	defaults := args{}
	for _, option := range catalog.Options() {
		if option.Default != nil {
			defaults[option.Name] = option.Default
		}
	}
	var shown strings.Builder
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(options{values: defaults}.with(c.options.values, c.started).values)
	return Result{Text: strings.TrimSpace(shown.String())}, err
}
