package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// perform is the path of an action that is called by itself: act, and reply with what changed since the baseline.
func (c *call) perform(ctx context.Context) (Result, error) {
	acted, saved, err := c.do(ctx)
	if err != nil {
		return Result{}, err
	}
	c.preface = joinLines(c.preface, saved)
	result, err := c.report(ctx, acted)
	c.record(acted, c.pages.lastEnd(), result.Reply.GetUntilMatched())
	return result, err
}

// do sends the call's action, whether it is a request or a step. If that saved its value to a file, it says where.
func (c *call) do(ctx context.Context) (acted *pb.ActResponse, saved string, err error) {
	action := c.action
	if wait := action.GetWaitFor(); wait != nil && wait.GetText()+wait.GetTextGone() == "" && !wait.GetReload() && c.awaited() != "" {
		action = nil // Its time is then the limit of the wait for a match, and no pause before it.
	} else if wait != nil && wait.GetTime() == 0 {
		wait.Time = min(c.timeout(), catalog.MaxWait).Seconds()
	}
	acted, err = c.act(ctx, action)
	if c.noteActed(acted, err); err != nil || c.output() == "" {
		return acted, "", err
	}
	result, err := c.show(c.view(ctx, acted, options{}, resultView()))
	if err != nil {
		return nil, "", err
	}
	// A further snapshot has the same changes without the value.
	acted, err = c.act(ctx, nil)
	return acted, result.Text, err
}

// report replies with the changes from the baseline to an action's snapshot, or to a later one that was awaited.
// The baseline moves only when the whole reply is in hand, so a failure loses nothing.
func (c *call) report(ctx context.Context, acted *pb.ActResponse) (Result, error) {
	d := &diff{from: c.pages.baseline, to: acted.GetSnapshot(), acted: acted, started: c.started, options: c.options.with(c.ownFilter(), c.started)}
	d.sent, d.tokensLeft = append([]byte{}, c.pages.sent...), c.tokensLeft
	d.glimpses, d.step = slices.DeleteFunc(slices.Clone(c.pages.glimpses), func(g *pb.Glimpse) bool { return g.GetSnapshot() > d.to }), c.step
	if !c.played {
		c.pages.ofSteps = nil
	}
	c.hold(d)
	reply, unmet, err := c.await(ctx, d)
	if err != nil {
		c.preface = joinLines(c.preface, acted.GetFailure())
		return Result{}, err
	}
	c.tell(d)
	c.pages.sent, d.text = reply.GetSent(), reply.GetText()
	failure := acted.GetFailure()
	if c.text("expect") != "" {
		failure, unmet = joinLines(failure, unmet), ""
	}
	return Result{Text: joinLines(c.remark(failure), reply.GetText(), c.remark(unmet)), Failed: failure != "", Reply: reply}, nil
}

// hold makes a diff the one that `changes` reads again, and keeps it for its later pages if another will follow.
func (t *turn) hold(d *diff) {
	if t.pages.last = d; d.step == 0 {
		return
	}
	if t.pages.ofSteps == nil {
		t.pages.ofSteps = map[int]*diff{}
	}
	t.pages.ofSteps[d.step] = d
}

// tell brings the user up to the end of a diff.
func (t *turn) tell(d *diff) {
	t.told, t.pages.untold = d, false
	t.pages.baseline, t.pages.reached = max(t.pages.baseline, d.to), max(t.pages.reached, d.to)
	t.pages.glimpses = slices.DeleteFunc(t.pages.glimpses, func(g *pb.Glimpse) bool { return g.GetSnapshot() <= d.to })
}

// await reads a diff, and moves its end on until it holds what the call waits for. If time runs out, unmet says so.
func (c *call) await(ctx context.Context, d *diff) (reply *pb.Reply, unmet string, err error) {
	limit := cmp.Or(c.timeout(), c.config.ActionTimeout)
	for deadline := time.Now().Add(limit); ; {
		if reply, err = c.filter(ctx, d, &pb.FilterRequest{Until: c.awaited()}); err != nil {
			return nil, "", fmt.Errorf("the action was done, but its changes could not be read; %s will give them. Cause: %w", c.config.Voice.Tool("changes"), err)
		}
		if c.awaited() == "" || reply.GetUntilMatched() || d.acted.GetFailure() != "" {
			return reply, "", nil
		}
		if reply.GetHeld() && c.tool.Name != "wait_for" { // A mere wait may be for a person to answer it.
			return reply, fmt.Sprintf("No change matched %s before the dialog opened.", catalog.Preview(c.masked(ctx, c.awaited(), "…"))), nil
		}
		left := time.Until(deadline)
		if left <= 0 && c.text("expect") != "" {
			return reply, fmt.Sprintf("Expected %s, but no change matched within %.1f s.", catalog.Preview(c.masked(ctx, c.awaited(), "…")), limit.Seconds()), nil
		} else if left <= 0 {
			return reply, fmt.Sprintf("No change matched until within %.1f s.", limit.Seconds()), nil
		}
		wait := &pb.AwaitChange{TimeoutMs: int32(min(left+time.Millisecond, catalog.MaxWait).Milliseconds()), Snapshot: d.to}
		later, err := c.act(ctx, &pb.Action{Kind: &pb.Action_AwaitChange{AwaitChange: wait}})
		if err != nil {
			return nil, "", fmt.Errorf("the action was done, but the wait after it failed. Cause: %w", err)
		}
		d.to = later.GetSnapshot()
	}
}

// awaited returns the pattern that the call waits for, if any.
func (c *call) awaited() string { return cmp.Or(c.text("expect"), c.text("until")) }

// timeout returns the limit that the call sets on its wait, or 0.
func (c *call) timeout() time.Duration {
	ms := catalog.Get[float64](c.args, "timeout")
	if c.tool.Name == "wait_for" {
		ms = cmp.Or(ms, 1000*catalog.Get[float64](c.args, "time"))
	}
	return time.Duration(max(-1, min(ms, 1e12)) * float64(time.Millisecond))
}

func (c *call) checkWait() error {
	switch {
	case c.text("until") != "" && c.text("expect") != "":
		return errors.New("give until or expect, not both")
	case c.timeout() < 0 || c.timeout() > catalog.MaxTimeout:
		return fmt.Errorf("a wait must be from 0 to %.0f minutes (timeout is in ms, and time in seconds)", catalog.MaxTimeout.Minutes())
	}
	return nil
}
