package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/flow"
	"github.com/pagesift/pagesift/internal/frames"
	"github.com/pagesift/pagesift/internal/steps"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	// A step's pages are read once the session has been quiet for a moment, or once several steps are waiting.
	// At mostUnread the next action waits for that, since the browser keeps only so many snapshots on request.
	quietFor   = 300 * time.Millisecond
	manyUnread = 6
	mostUnread = 10
)

// A recording follows the steps that are done on one session's pages, for the tool `save`.
type recording struct {
	browser pb.BrowserServiceClient
	session string
	timer   *time.Timer

	mu     sync.Mutex
	unread []doneStep
	// underWay is the snapshot from before the step that is being done.
	underWay uint64
	// leftOut is set if a step that is not recorded has acted since the last one that is.
	leftOut bool

	reading  sync.Mutex // guards the rest
	recorder flow.Recorder
	reached  uint64
	lost     error
}

// A doneStep is a step whose pages are still in the browser stage.
type doneStep struct {
	flow.Played
	before, after uint64
}

// noteActed tells the recording of an action as soon as the browser has answered.
func (c *call) noteActed(acted *pb.ActResponse, err error) {
	c.recording.note(acted.GetBefore(), err != nil || acted.GetFailure() != "")
}

func (r *recording) note(underWay uint64, isLeftOut bool) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.underWay, r.leftOut = underWay, r.leftOut || isLeftOut
	}
}

// record adds the call's action, which ended at a snapshot. If its wait was not met it has acted all the same.
func (c *call) record(acted *pb.ActResponse, end uint64, met bool) {
	if !c.acts() || acted.GetFailure() != "" || c.pages == nil || !c.Offers(catalog.Find("save")) {
		return
	}
	if c.args["reload"] == true { // What a hot reload brings is no step's doing.
		c.recording.note(0, true)
		return
	}
	given := c.args
	if !met && c.awaited() != "" {
		if c.tool.Name == "wait_for" {
			return
		}
		given = maps.Clone(given)
		maps.DeleteFunc(given, func(name string, _ any) bool { return name == "until" || name == "expect" || name == "timeout" })
	}
	if c.recording == nil || c.recording.session != c.pages.id {
		c.recording = &recording{browser: c.config.Browser, session: c.pages.id}
		c.recording.timer = time.AfterFunc(quietFor, c.recording.catchUp)
	}
	step := doneStep{Played: flow.Played{Step: steps.Step{Tool: c.tool, Args: given}}, before: acted.GetBefore(), after: end}
	if met && c.awaited() != "" {
		step.Took = time.Since(c.started)
	}
	c.recording.add(step)
}

func (r *recording) add(step doneStep) {
	r.mu.Lock()
	step.AfterLeftOut, r.leftOut = r.leftOut, false
	r.unread = append(r.unread, step)
	waiting := len(r.unread)
	r.mu.Unlock()
	switch {
	case waiting >= mostUnread:
		r.readUntil(mostUnread - 1)
	case waiting >= manyUnread:
		r.timer.Reset(0)
	default:
		r.timer.Reset(quietFor)
	}
}

// needed lists the snapshots that are yet to be read.
func (r *recording) needed() (snapshots []uint64) {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, step := range r.unread {
		snapshots = append(snapshots, step.before, step.after)
	}
	return append(snapshots, r.underWay)
}

func (r *recording) catchUp() {
	if r != nil {
		r.readUntil(0)
	}
}

// readUntil reads steps until no more than so many are left.
func (r *recording) readUntil(left int) {
	for r.readOne(left) {
	}
}

func (r *recording) readOne(left int) bool {
	r.reading.Lock()
	defer r.reading.Unlock()
	r.mu.Lock()
	unread := r.unread
	r.mu.Unlock()
	if len(unread) <= left {
		return false
	}
	if r.lost == nil {
		r.lost = r.read(unread[0])
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unread = r.unread[1:]
	return true
}

func (r *recording) read(step doneStep) (err error) {
	defer func() {
		if fault := recover(); fault != nil { // No call is there to take it, and it must not end the process.
			err = fmt.Errorf("a fault in pagesift: %v", fault)
		}
	}()
	if r.recorder.Full() {
		return fmt.Errorf("a test takes at most %d steps", flow.MaxSteps)
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	pages := pageReader{r.browser, r.session, r.reached}
	if step.Before, err = pages.before(ctx, step.before); err != nil {
		return err
	}
	if step.After, err = pages.next(ctx, step.after); err != nil {
		return err
	}
	if step.Secrets, err = pages.secrets(ctx, &pb.MaskRequest{Texts: flow.Texts(step.Step)}); err != nil {
		return err
	}
	r.recorder.Add(step.Played)
	r.reached = step.after
	return nil
}

// A pageReader reads a session's snapshots one after another, each whole and with the events since the last.
type pageReader struct {
	browser pb.BrowserServiceClient
	session string
	reached uint64
}

// before reads the snapshot from before an action, which is often the last one again.
func (p *pageReader) before(ctx context.Context, snapshot uint64) (*pb.SnapshotFrame, error) {
	switch snapshot {
	case 0:
		return nil, nil
	case p.reached:
		return &pb.SnapshotFrame{Header: &pb.Header{Range: &pb.Range{To: snapshot}}}, nil
	}
	return p.next(ctx, snapshot)
}

func (p *pageReader) next(ctx context.Context, snapshot uint64) (*pb.SnapshotFrame, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	stream, err := p.browser.Read(ctx, &pb.ReadRequest{Range: &pb.Range{Session: p.session, From: p.reached, To: snapshot}, Extent: pb.Extent_EXTENT_WHOLE})
	if err != nil {
		return nil, err
	}
	p.reached = snapshot
	return frames.ReceiveOnly(func() (*pb.SnapshotFrame, error) {
		response, err := stream.Recv()
		return response.GetFrame(), err
	})
}

func (p *pageReader) secrets(ctx context.Context, request *pb.MaskRequest) (flow.Secrets, error) {
	request.Session = p.session
	response, err := p.browser.Mask(ctx, request)
	secrets := flow.Secrets{Masked: map[string]string{}, Configured: response.GetSecretNames()}
	for i, text := range response.GetTexts() {
		if text != request.GetTexts()[i] {
			secrets.Masked[request.GetTexts()[i]] = text
		}
	}
	return secrets, err
}

// finish reads what is left, and hides the secrets that have become known since each step. The pages must be there.
func (r *recording) finish(ctx context.Context) {
	r.catchUp()
	r.reading.Lock()
	defer r.reading.Unlock()
	pages := pageReader{browser: r.browser, session: r.session}
	arguments, shown := r.recorder.Texts()
	inArguments, err := pages.secrets(ctx, &pb.MaskRequest{Texts: arguments})
	inShown, shownErr := pages.secrets(ctx, &pb.MaskRequest{Texts: shown, Shown: true})
	if err == nil && shownErr == nil {
		r.recorder.Hide(inArguments, inShown)
	}
}

// finishRecording is for pages that are about to go, or to be saved from.
func (s *Session) finishRecording(ctx context.Context) {
	if s.recording != nil && s.pages != nil && s.recording.session == s.pages.id {
		s.recording.finish(ctx)
	}
}

// stop leaves nothing running once the pages have gone.
func (r *recording) stop() {
	if r != nil {
		r.timer.Stop()
		r.catchUp()
	}
}

func (c *call) saveTest(ctx context.Context) (Result, error) {
	r, name := c.recording, c.text("filename")
	if r == nil {
		return Result{}, errors.New("there is nothing to save, because no action has been done")
	}
	c.finishRecording(ctx)
	r.reading.Lock()
	defer r.reading.Unlock()
	if r.lost != nil {
		return Result{}, fmt.Errorf("the session cannot be saved; use %s, and do the steps again. Cause: %w", c.config.Voice.Tool("close"), r.lost)
	}
	test := r.recorder.Test()
	path, err := c.files.Replace(name, test.Bytes(), func(old []byte) error {
		if !flow.IsTest(old) {
			return errors.New("it is not a saved test; choose another name")
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	text := fmt.Sprintf("Saved %s to %s", counted(len(test.Steps), "step"), path)
	if test.Secrets != nil {
		text += "\nTo run it, --secrets must give " + strings.Join(test.Secrets, ", ") + "."
	}
	for i, step := range test.Steps {
		if flow.HoldsSecret(step.Step) {
			text += fmt.Sprintf("\nA secret was left out of step %d (%s), which cannot run until you edit it.", i+1, step.Tool.Word())
		}
	}
	return Result{Text: text}, nil
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
