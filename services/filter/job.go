package filter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/jq"
	"github.com/pagesift/pagesift/services/filter/render"
	"github.com/pagesift/pagesift/services/filter/sent"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// job is a request, checked and compiled.
type job struct {
	*pb.FilterRequest
	plan    *sift.Plan
	until   *sift.Pattern
	finder  *render.Finder
	reader  *render.Reader
	pool    *jq.Pool
	started time.Time
	// awaited is the diff in which to look for `until`: from the action's input, if it had any.
	awaited *pb.ChangeFrame
	match   *render.Match
	// earlier is the diff up to the action's input, if there is one.
	earlier *pb.ChangeFrame
	// sent is what the reader has, and sentAtFirst what it had when the range was first read.
	sent, sentAtFirst sent.Ledger
	// live is set in a Watch.
	live bool
}

func (s *Service) newJob(ctx context.Context, request *pb.FilterRequest) (*job, error) {
	j := &job{FilterRequest: request, pool: s.pool, started: time.Now()}
	if err := j.compile(ctx); err != nil {
		return nil, invalid(err)
	}
	return j, nil
}

func (j *job) compile(ctx context.Context) (err error) {
	_, isJSON := j.GetSource().(*pb.FilterRequest_Json)
	if j.plan, err = sift.Compile(ctx, j.GetOptions(), isJSON); err != nil {
		return err
	}
	if left := int(j.GetTokensLeft()); left > 0 {
		j.plan.Tokens = min(j.plan.Tokens, left)
	}
	if j.sent, err = sent.Parse(j.GetSent()); err != nil {
		return err
	}
	if j.sentAtFirst = j.sent; j.SentAtFirst != nil {
		if j.sentAtFirst, err = sent.Parse(j.GetSentAtFirst()); err != nil {
			return err
		}
	}
	switch {
	case j.GetPage() < 0:
		return fmt.Errorf("page is %d, but pages count from 1", j.GetPage())
	case isJSON && (j.GetView() != nil || j.GetUntil() != ""):
		return errors.New("a view or until applies to changes, not to JSON input")
	case j.GetFind() != nil:
		j.finder, err = render.NewFinder(ctx, j.GetFind())
	case j.GetRead() != nil:
		j.reader, err = render.NewReader(ctx, j.GetRead(), j.plan)
	}
	if err == nil && j.GetUntil() != "" {
		j.until, err = sift.CompilePattern(ctx, "until", j.GetUntil(), false, false)
	}
	return err
}

func (j *job) restarted() *job {
	j.started = time.Now()
	return j
}

// diffRequest asks the differ for no more than the view needs.
func (j *job) diffRequest() *pb.DiffRequest {
	request := &pb.DiffRequest{Source: &pb.DiffRequest_Range{Range: j.GetRange()}}
	switch {
	case j.reader != nil || j.GetResult() != nil:
		request.ResultOnly = true
	case j.GetView() != nil || j.plan.WholePage():
		request.Whole = true
	case j.plan.Mode != sift.Semantic:
		request.Lines, request.ContextLines = true, j.plan.GetContextLines()
	}
	return request
}

// source returns what every reply is written from. Its hints point to a tool, which inline input, streams and
// comparisons with a checkpoint lack.
func (j *job) source(frame *pb.ChangeFrame, tool string) render.Source {
	if j.GetRange() == nil || j.GetRange().GetOnePage() {
		tool = ""
	}
	return render.Source{
		Frame: frame, Plan: j.plan, Live: j.live, Earlier: j.earlier, Sent: j.sentAtFirst, Tool: tool, Voice: words.Voice(j.GetVoice()),
		Step: int(j.GetStep()),
	}
}

func (j *job) fromFrame(ctx context.Context, frame *pb.ChangeFrame) (*pb.Reply, error) {
	if words.Voice(j.GetVoice()).Reword(frame); j.awaited != frame && j.until != nil {
		words.Voice(j.GetVoice()).Reword(j.awaited)
	}
	reply := &pb.Reply{Snapshot: frame.GetHeader().GetRange().GetTo(), Sent: j.sent}
	kind := frame.GetHeader().GetOutcome().GetResultKind()
	isList := kind == pb.ResultKind_RESULT_KIND_CONSOLE || kind == pb.ResultKind_RESULT_KIND_NETWORK
	switch {
	case j.finder != nil:
		return j.page(reply, j.finder.Find(j.source(frame, "find")))
	case j.reader != nil && j.GetVerbatim():
		reply.Text, _ = j.reader.Select(frame.GetResult())
		return reply, nil
	case j.reader != nil:
		return j.page(reply, j.reader.Read(j.source(frame, "read")))
	case j.GetResult() != nil && !isList && j.GetVerbatim():
		reply.Text, reply.Complete = frame.GetResult(), true
		return reply, nil
	case j.GetResult() != nil && !isList:
		return j.page(reply, render.Result(j.source(frame, "")))
	}

	if j.GetSnapshot() != nil && !frame.GetHeader().GetWhole() { // Inline changes are the whole page if the caller says so.
		frame.Header = &pb.Header{After: frame.GetHeader().GetAfter(), Whole: true}
	}
	selection, err := j.plan.Select(ctx, j.pool, j.input(frame, isList))
	if err != nil {
		return nil, status.FromContextError(err).Err()
	}
	if j.until != nil {
		var prior *render.Prior
		if j.GetActedFrom() != 0 {
			prior = render.NewPrior(j.awaited, j.earlier, j.GetRefsAtLoad())
		}
		if j.match = render.Await(j.until, j.awaited, prior, selection.Hits); j.match != nil {
			reply.UntilMatched, reply.UntilMatch = true, j.match.Line
		}
		reply.Held = slices.ContainsFunc(frame.GetHeader().GetAfter().GetBlocking(), func(n *pb.Notice) bool { return n.GetDialog() != nil })
	}
	tool, write := "changes", render.Action
	switch {
	case kind == pb.ResultKind_RESULT_KIND_CONSOLE:
		tool, write = "console_messages", render.List
	case kind == pb.ResultKind_RESULT_KIND_NETWORK:
		tool, write = "network_requests", render.List
	case j.GetSnapshot() != nil:
		tool, write = "snapshot", render.Snapshot
	}
	return j.finish(reply, j.source(frame, tool), selection, write)
}

func (j *job) input(frame *pb.ChangeFrame, isList bool) sift.Input {
	header := frame.GetHeader()
	in := sift.Input{
		Page: header.GetAfter(), Lines: frame.GetLines(), Whole: header.GetWhole() && !isList,
		Targets: header.GetOutcome().GetTargets(), List: isList,
	}
	switch {
	case isList:
		in.Records = document.Records(&pb.ChangeFrame{Events: frame.GetEvents()})
	case j.GetSnapshot() == nil:
		in.Records = document.Records(frame)
	case j.plan.Narrows(): // The baseline stays, so the events will go out with a later reply.
		in.Records = document.Records(&pb.ChangeFrame{Changes: frame.GetChanges()})
	default:
		in.Records = document.Records(&pb.ChangeFrame{Changes: frame.GetChanges(), Events: frame.GetEvents()})
	}
	return in
}

func (j *job) fromJSON(ctx context.Context, text string) (*pb.Reply, error) {
	value, err := j.plan.ParseJSON(text)
	if err != nil {
		return nil, invalid(err)
	}
	selection, err := j.plan.SelectJSON(ctx, j.pool, value)
	if err != nil {
		return nil, status.FromContextError(err).Err()
	}
	return j.finish(&pb.Reply{}, j.source(nil, ""), selection, render.Values)
}

// finish fills in a reply's figures and text.
func (j *job) finish(reply *pb.Reply, source render.Source, s *sift.Selection, write func(render.Source) *render.Draft) (*pb.Reply, error) {
	source.Selection = s
	// Only inline input can be refused for overload. After an action the reply must go out, if need be without jq.
	if errors.Is(s.JqError, jq.ErrBusy) && j.GetRange() == nil && !j.live {
		return nil, status.Error(codes.ResourceExhausted, s.JqError.Error())
	}
	reply.Total, reply.Matched, reply.JqExitStatus = int32(s.Total), int32(s.Matched), s.JqExitStatus
	if s.JqError != nil {
		reply.JqError = s.JqError.Error()
	}
	j.measure(reply, source)
	if j.GetJsonLines() {
		reply.Text, reply.Complete = render.JSONLines(source), !j.plan.Narrows()
		if j.plan.Narrows() {
			reply.Notices = render.Notices(source.Frame)
		}
		return reply, nil
	}
	d := write(source)
	if j.plan.GetFilterStats() {
		d.Say(statsLine(reply))
	}
	reply, err := j.page(reply, d)
	if err == nil && j.plan.Narrows() {
		reply.Complete = false
	}
	return reply, err
}

func (j *job) page(reply *pb.Reply, draft *render.Draft) (*pb.Reply, error) {
	page, complete, err := draft.Page(int(j.GetPage()), j.plan.Tokens)
	if err == nil && j.GetPage() <= 1 && draft.Hold(j.match, page.Text) {
		page, complete, err = draft.Page(1, j.plan.Tokens)
	}
	if err != nil {
		return nil, invalid(err)
	}
	reply.Text, reply.Complete = page.Text, complete
	if j.GetRange() != nil && !j.GetVerbatim() {
		reply.Sent = draft.Amend(j.sent, page)
	}
	if j.GetJsonLines() { // This view has no records.
		reply.Text = words.JSONLine(reply.GetText())
	}
	return reply, nil
}

// isPlain reports whether the request is for an action's reply in its default form.
func (j *job) isPlain() bool {
	return j.GetView() == nil && !j.GetJsonLines() && !j.plan.WholePage() && !j.plan.Narrows() && j.plan.Mode == sift.Semantic
}

// mustTell reports whether a diff holds something that is shown whatever the filter.
func (j *job) mustTell(frame *pb.ChangeFrame) bool {
	if j.GetJsonLines() && j.plan.Narrows() {
		return false
	}
	header := frame.GetHeader()
	return header.GetWhole() || header.GetBefore().GetUrl() != header.GetAfter().GetUrl() ||
		len(header.GetAfter().GetBlockers()) > 0 && !slices.Equal(header.GetBefore().GetBlockers(), header.GetAfter().GetBlockers()) ||
		slices.ContainsFunc(frame.GetEvents(), func(event *pb.Event) bool { return event.GetNotice() != "" })
}

// checkInline refuses changes that no differ would have sent.
func checkInline(frame *pb.ChangeFrame) error {
	for i, change := range frame.GetChanges() {
		switch kind := change.GetType(); {
		case change.GetElement() == nil:
			return fmt.Errorf("change %d has no element", i)
		case kind < pb.ChangeType_CHANGE_TYPE_ADDED || kind > pb.ChangeType_CHANGE_TYPE_TRANSIENT:
			return fmt.Errorf("change %d has no type, such as CHANGE_TYPE_ADDED", i)
		case kind == pb.ChangeType_CHANGE_TYPE_MODIFIED && change.GetBefore() == nil:
			return fmt.Errorf("change %d is modified, but has no `before`", i)
		case max(len(change.GetElement().GetStates()), len(change.GetBefore().GetStates())) > snapshot.MaxStates:
			return fmt.Errorf("change %d has more than %d states", i, snapshot.MaxStates)
		}
	}
	return nil
}
