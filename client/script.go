package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/steps"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// ParseScript returns the steps of a batch's script, or the answer's error if it is wrong or has none.
func ParseScript(script string) ([]steps.Step, error) {
	all, err := steps.ParseScript(script)
	if err != nil {
		return nil, badUsage{fmt.Errorf("nothing was done, because of %w", err)}
	}
	if len(all) == 0 {
		return nil, badUsage{fmt.Errorf("the batch has no steps; it takes from 1 to %d steps", catalog.MaxSteps)}
	}
	return all, nil
}

// stepsOf returns a batch's steps, from its script or its list, if every one of them may run.
func (c *Client) stepsOf(batch args) (all []steps.Step, err error) {
	script, listed := catalog.Get[string](batch, "script"), catalog.Get[[]any](batch, "steps")
	switch {
	case len(listed) == 0:
		if all, err = ParseScript(script); err != nil {
			return nil, err
		}
	case script != "":
		return nil, badUsage{errors.New("a batch takes script or steps, not both")}
	case len(listed) > catalog.MaxSteps:
		return nil, badUsage{fmt.Errorf("a batch takes from 1 to %d steps, not %d", catalog.MaxSteps, len(listed))}
	default:
		all = make([]steps.Step, len(listed))
	}
	for i, step := range all {
		if step.Tool != nil {
			err = c.admit(step.Tool)
		} else {
			all[i].Tool, all[i].Args, err = c.resolve(catalog.Get[string](listed[i].(args), "tool"), catalog.Get[args](listed[i].(args), "args"))
		}
		if err == nil && all[i].Tool.Name == "batch" {
			err = badUsage{errors.New("a batch cannot be a step")}
		}
		if err != nil {
			return nil, refusal(all, i, err)
		}
	}
	return all, nil
}

func refusal(all []steps.Step, i int, cause error) error {
	if all[i].Line > 0 {
		return fmt.Errorf("nothing was done, because of line %d: %w", all[i].Line, cause)
	}
	return fmt.Errorf("nothing was done, because of step %d: %w", i+1, cause)
}

// briefTokens is the budget of a part of the answer that is not the one asked for.
const briefTokens = 500

var errInterrupted = errors.New("the call was cancelled during it, so it may have been done, and no later step was")

// A script is a batch under way.
type script struct {
	*call
	// lastActedFrom is where the last step other than a wait began. A wait is met by what that step has already done.
	lastActedFrom uint64
	steps         []steps.Step
	calls         []*call
	// unreported is the newest action whose changes no part of the answer has given.
	unreported *pb.ActResponse
	parts      []part
}

// A part is a piece of a batch's answer.
type part struct {
	heading string
	Result
}

// batch checks every step, and then runs them until one fails.
func (c *call) batch(ctx context.Context) (_ Result, err error) {
	s := &script{call: c}
	if s.steps, err = c.stepsOf(c.args); err != nil {
		return Result{}, err
	}
	if err := s.check(ctx); err != nil {
		return Result{}, err
	}
	var failure string
	for i := 0; i < len(s.calls) && failure == ""; i++ {
		if err := s.play(ctx, i); err != nil {
			if ctx.Err() != nil {
				err = errInterrupted
			}
			failure = s.failure(i, err)
		}
	}
	if failure != "" && ctx.Err() == nil && s.pages != nil && (s.unreported != nil || s.pages.untold) {
		if err := s.reportSoFar(ctx); err != nil {
			failure = joinLines(failure, Explain(err))
		}
	}
	return s.answer(failure), nil
}

func (s *script) check(ctx context.Context) error {
	size := 0
	for i, step := range s.steps {
		c, err := s.prepareStep(step)
		if err == nil {
			size += proto.Size(c.action)
			err = errors.Join(checkSize(size), c.validateFilter(ctx))
		}
		if err != nil {
			return refusal(s.steps, i, err)
		}
		s.calls = append(s.calls, c)
	}
	return s.validateFilter(ctx)
}

// play runs one step. The actions' diff is given after the last of them, or where a step brings a filter for it.
func (s *script) play(ctx context.Context, i int) error {
	c := s.calls[i]
	c.started = time.Now()
	defer s.shareBudget()()
	if slices.ContainsFunc(s.calls[i+1:], (*call).givesDiff) {
		s.step = i + 1
		defer func() { s.step = 0 }()
	}
	switch {
	case c.tool.Name == "changes" && !c.compares() && s.unreported != nil:
		return s.reportAs(ctx, c)
	case !c.acts():
		result, err := c.run(ctx)
		if err == nil {
			s.parts = append(s.parts, part{c.masked(ctx, s.steps[i].String(), c.tool.Word()), result})
		}
		if s.pages == nil {
			s.unreported = nil
		}
		return err
	}
	if !s.played && s.pages != nil {
		s.pages.ofSteps = nil
	}
	s.played = true
	reporter := s.reporter(i)
	acted, err := s.doStep(ctx, i, reporter == nil)
	if err == nil && acted.GetFormUnsent() && c.awaited() == "" && s.steps[i].Line > 0 && slices.ContainsFunc(s.calls[i+1:], (*call).acts) {
		err = errors.New("the form was not sent, because a field is invalid (if that is meant, add --expect invalid)")
	}
	if err != nil || reporter == nil {
		return err
	}
	// A script that goes on to look has said what it wants to see.
	if reporter.ownFilter() == nil && slices.ContainsFunc(s.calls[i+1:], (*call).showsPage) && s.options.values["maxSnapshotTokens"] == nil {
		s.tokensLeft = briefTokens
	}
	return s.reportAs(ctx, reporter)
}

func (c *call) givesDiff() bool { return c.acts() || c.tool.Name == "changes" && !c.compares() }

func (c *call) showsPage() bool {
	return slices.Contains([]string{"find", "read", "snapshot"}, c.tool.Name) && c.output() == ""
}

// reporter returns the call whose options shape the diff that is due after a step, or nil if none is.
func (s *script) reporter(i int) *call {
	c, later := s.calls[i], s.calls[i+1:]
	switch {
	case c.ownFilter() != nil:
		return &call{turn: s.turn, tool: c.tool, args: args{"filter": c.ownFilter()}, started: c.started}
	case slices.ContainsFunc(later, (*call).givesDiff):
		return nil
	}
	return s.call
}

// doStep does an action and waits for what it expects. What the shared diff will not repeat is answered here.
func (s *script) doStep(ctx context.Context, i int, diffComesLater bool) (*pb.ActResponse, error) {
	c, heading := s.calls[i], s.steps[i].Tool.Word()
	if line := s.steps[i].Line; line > 0 {
		heading += fmt.Sprint(", line ", line)
	}
	acted, said, err := c.do(ctx)
	if err != nil {
		return nil, err
	}
	if c.tool.Name != "wait_for" {
		s.lastActedFrom = s.pages.reached
	}
	d := &diff{from: max(s.lastActedFrom, s.pages.baseline), to: acted.GetSnapshot(), acted: acted, started: c.started}
	var unmet string
	if c.awaited() != "" {
		var reply *pb.Reply
		if reply, unmet, err = c.await(ctx, d); err != nil {
			return nil, err
		}
		if diffComesLater && reply.GetUntilMatch() != "" {
			said = joinLines(said, "Matched: "+reply.GetUntilMatch())
		}
	}
	c.record(acted, d.to, unmet == "")
	stopped := acted.GetFailure()
	if c.text("expect") != "" {
		stopped, unmet = joinLines(stopped, unmet), ""
	}
	s.unreported = &pb.ActResponse{Snapshot: d.to, Document: acted.GetDocument(), Before: cmp.Or(s.unreported.GetBefore(), acted.GetBefore())}
	s.pages.reached = d.to
	if acted.GetSays() && (diffComesLater || stopped != "") {
		reply, err := c.view(ctx, acted, s.options.forView(nil, c.started), resultView())
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, part{heading, Result{Text: reply.GetText(), Reply: reply}})
	}
	if said = joinLines(said, unmet); said != "" {
		s.parts = append(s.parts, part{heading, Result{Text: said}})
	}
	if stopped != "" {
		return nil, errors.New(stopped)
	}
	return acted, nil
}

func (s *script) reportAs(ctx context.Context, c *call) error {
	result, err := c.report(ctx, s.unreported)
	if err == nil {
		s.parts, s.unreported = append(s.parts, part{"changes", result}), nil
	}
	return err
}

// reportSoFar gives what is needed to go on after a failure. The batch's filter was for an end that never came.
func (s *script) reportSoFar(ctx context.Context) (err error) {
	if s.unreported, err = s.act(ctx, nil); err != nil {
		return err
	}
	return s.reportAs(ctx, &call{turn: s.turn, tool: s.tool, started: s.started})
}

// failure never quotes the step, which may hold a password.
func (s *script) failure(i int, cause error) string {
	step := s.steps[i]
	if step.Line > 0 {
		return fmt.Sprintf("Line %d (%s) failed: %s", step.Line, step.Tool.Word(), Explain(cause))
	}
	return fmt.Sprintf("Step %d of %d (%s) failed: %s", i+1, len(s.steps), s.config.Voice.Tool(step.Tool.Name), Explain(cause))
}

// shareBudget leaves the next part of the answer what the earlier ones have not used, until restore is called.
func (s *script) shareBudget() (restore func()) {
	const bytesPerToken = 3
	used := 0
	for _, p := range s.parts {
		used += len(p.Text) / bytesPerToken
	}
	if budget := s.options.with(s.ownFilter(), s.started).budget(); budget > 0 && used > 0 {
		s.tokensLeft = max(budget-used, min(budget, briefTokens))
	}
	return func() { s.tokensLeft = 0 }
}

func (s *script) answer(failure string) Result {
	if len(s.parts) == 0 && failure != "" {
		return Failure(errors.New(failure))
	}
	result, texts := Result{Failed: failure != "", Reply: &pb.Reply{}}, []string{s.remark(failure)}
	for _, p := range s.parts {
		if len(s.parts) > 1 && !s.jsonLines {
			texts = append(texts, "> "+p.heading)
		}
		if p.Reply == nil {
			p.Text, p.Reply = Sentence(p.Text, s.jsonLines), result.Reply
		}
		texts = append(texts, p.Text)
		result.Images, result.Failed, result.Reply = append(result.Images, p.Images...), result.Failed || p.Failed, p.Reply
	}
	result.Text = joinLines(texts...)
	return result
}
