package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/flow"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// A replay is one test under way, in a session of its own.
type replay struct {
	*turn
	TestOptions
	*TestResult
	test  *flow.Test
	judge *flow.Judge
	read  pageReader
}

var errDiffers = errors.New("the page differs")

// run plays the steps until one fails.
func (r *replay) run(ctx context.Context) (err error) {
	calls := make([]*call, len(r.test.Steps))
	for i, step := range r.test.Steps {
		call := r.judge.Call(step)
		if calls[i], err = r.prepare(call.Tool.Name, call.Args); err != nil {
			r.Line, r.Step = step.Line, step.Text()
			return err
		}
	}
	if err := r.open(ctx); err != nil {
		return err
	}
	for i, step := range r.test.Steps {
		if err := r.play(ctx, calls[i], step); err != nil {
			r.Line, r.Step, r.Screenshot = step.Line, step.Text(), r.screenshot(ctx)
			return err
		}
	}
	return nil
}

// open starts the pages. A secret that is not configured would be typed as its name, so that is an error.
func (r *replay) open(ctx context.Context) error {
	if err := r.openPages(ctx); err != nil {
		return err
	}
	r.read = pageReader{browser: r.config.Browser, session: r.pages.id}
	secrets, err := r.read.secrets(ctx, &pb.MaskRequest{})
	lacking := slices.DeleteFunc(slices.Clone(r.test.Secrets), func(name string) bool { return slices.Contains(secrets.Configured, name) })
	if err == nil && len(lacking) > 0 {
		err = fmt.Errorf("the test needs --secrets, with a file that has %s=…", strings.Join(lacking, "=… and "))
	}
	return err
}

func (r *replay) play(ctx context.Context, c *call, step *flow.Step) error {
	c.started = time.Now()
	limit := max(c.timeout(), r.config.ActionTimeout)
	acted, err := r.doWhenReady(ctx, c, limit)
	if err != nil {
		return err
	}
	if acted.GetFailure() != "" {
		return errors.New(acted.GetFailure())
	}
	before, err := r.read.before(ctx, acted.GetBefore())
	if err != nil {
		return err
	}
	d := &diff{from: r.pages.reached, to: acted.GetSnapshot(), acted: acted, started: c.started}
	if c.awaited() != "" {
		if _, unmet, err := c.await(ctx, d); err != nil || unmet != "" && c.text("expect") != "" {
			return cmp.Or(err, errors.New(unmet))
		}
	}
	after, err := r.read.next(ctx, d.to)
	if err != nil {
		return err
	}
	round := r.judge.Begin(step, before, after)
	for deadline := time.Now().Add(limit); !round.Passed() && time.Now().Before(deadline) && round.MayPass(); round.See(after) {
		later, err := r.awaitChange(ctx, deadline)
		if err == nil {
			after, err = r.read.next(ctx, later)
		}
		if err != nil {
			return err
		}
	}
	r.pages.baseline, r.pages.reached = r.read.reached, r.read.reached
	return r.conclude(round, step)
}

// doWhenReady tries again while the page refuses a target and goes on changing. The browser gives up on a page that is
// still for a moment, but whoever recorded the test took longer over each step than a replay does.
func (r *replay) doWhenReady(ctx context.Context, c *call, limit time.Duration) (*pb.ActResponse, error) {
	const pause = 100 * time.Millisecond
	hasTarget := slices.ContainsFunc(c.tool.Params, func(p catalog.Param) bool { return p.Means == catalog.Target && p.Required || p.Name == "fields" })
	for {
		acted, _, err := c.do(ctx)
		if status.Code(err) != codes.FailedPrecondition || !hasTarget || time.Since(c.started)+pause > limit {
			return acted, err
		}
		if _, waitErr := r.awaitChange(ctx, c.started.Add(limit)); waitErr != nil || time.Since(c.started) > limit {
			return nil, err
		}
	}
}

func (r *replay) awaitChange(ctx context.Context, deadline time.Time) (snapshot uint64, err error) {
	wait := &pb.AwaitChange{TimeoutMs: int32(min(max(time.Until(deadline), 0)+time.Millisecond, catalog.MaxWait).Milliseconds())}
	acted, err := r.act(ctx, &pb.Action{Kind: &pb.Action_AwaitChange{AwaitChange: wait}})
	return acted.GetSnapshot(), err
}

func (r *replay) conclude(round *flow.Round, step *flow.Step) error {
	var written []string
	if r.Learn {
		written = round.Learn()
	} else if r.Update {
		written = round.Update()
	}
	if written != nil {
		r.Revised = append(r.Revised, Revision{step.Text(), written})
	}
	if round.Passed() {
		return nil
	}
	r.Expected, r.Got = round.Differences()
	return errDiffers
}

// screenshot returns where it was saved, or nothing if the page cannot give one.
func (r *replay) screenshot(ctx context.Context) string {
	acted, err := r.act(ctx, &pb.Action{Kind: &pb.Action_TakeScreenshot{TakeScreenshot: &pb.TakeScreenshot{}}})
	if err != nil {
		return ""
	}
	name := strings.TrimSuffix(filepath.Base(r.File), filepath.Ext(r.File))
	path, _ := r.files.Save(name+".png", bytes.NewReader(acted.GetFile().GetData()))
	return path
}
