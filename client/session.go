package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"go.opentelemetry.io/otel"

	"github.com/pagesift/pagesift/internal/files"
)

const maxQueuedCalls = 256

// Request is a call of a tool.
type Request struct {
	Tool string
	// Args are as encoding/json decodes them.
	Args args
	// Files takes the place of the Config's, for a caller with a directory of its own.
	Files *files.Guard
	// JSONLines asks for records as JSON lines instead of text.
	JSONLines bool
	// Receipt is how the caller says that the answer did not arrive.
	Receipt *Receipt
	// Queued is told as soon as the call's place in the order is fixed.
	Queued func()
}

// Session is one user's options, baseline and pages. Its calls run one at a time, in the order they were made.
type Session struct {
	*Client

	mu     sync.Mutex
	tail   chan struct{} // closed when the newest call has ended
	queued int
	closed bool

	// The rest belongs to the call whose turn it is.
	options    options
	pages      *pages // nil until a call needs the browser
	refsIssued uint64
	outbox     outbox
	views      []*Receipt // of the recent answers that showed a part of the page
	// viewBudgets has what a script left to each view's first page, since its later pages must be cut alike.
	viewBudgets map[string]int
	recording   *recording // nil until an action has been recorded
	// isolated asks for a browser context of its own, as a test needs.
	isolated bool
}

// NewSession returns a session that costs the browser nothing until it is used. The caller must close it.
func (c *Client) NewSession() *Session {
	tail := make(chan struct{})
	close(tail)
	return &Session{Client: c, tail: tail}
}

// Call runs a tool, for a caller that is sure to get the answer.
func (s *Session) Call(ctx context.Context, tool string, arguments args) Result {
	return s.Do(ctx, Request{Tool: tool, Args: arguments})
}

// Do runs a tool.
func (s *Session) Do(ctx context.Context, request Request) Result {
	return s.inTurn(ctx, request, func(ctx context.Context, t *turn) (Result, error) {
		c, err := t.prepare(request.Tool, request.Args)
		if err != nil {
			return Result{}, err
		}
		return c.run(ctx)
	})
}

// A turn is the time in which one request has the session to itself.
type turn struct {
	*Session
	files     *files.Guard
	jsonLines bool
	// preface is put before the reply, whatever that is.
	preface string
	// told is the diff that the reply gives, if it gives one.
	told *diff
	// repeated is the earlier diff that it gives again, if it does.
	repeated *diff
	// played is set once a script has begun to act, and viewed once the answer holds a view.
	played, viewed bool
	// tokensLeft lowers the budget for the later parts of a batch's answer.
	tokensLeft int
	// step is that of a script which is under way, if a later one may give a diff.
	step int
}

func (s *Session) inTurn(ctx context.Context, request Request, do func(context.Context, *turn) (Result, error)) Result {
	mine, done, err := s.enqueue()
	if request.Queued != nil {
		request.Queued()
	}
	if err != nil {
		return Failure(err)
	}
	defer done()
	<-mine
	if ctx.Err() != nil {
		return Failure(ctx.Err())
	}
	ctx, span := otel.Tracer("client").Start(ctx, "tools/call "+request.Tool)
	defer span.End()
	t, started := &turn{Session: s, files: cmp.Or(request.Files, s.config.Files), jsonLines: request.JSONLines}, time.Now()
	s.forgetLostViews()
	result, err := t.guarded(ctx, do)
	if err != nil {
		result = Failure(err)
	}
	slog.DebugContext(ctx, "tool", "name", request.Tool, "failed", result.Failed, "took", time.Since(started))
	if result.Preface = t.preface; !result.OnlyError && result.Reply == nil {
		result.Text = Sentence(result.Text, t.jsonLines)
	}
	return t.post(ctx, request, result)
}

func (t *turn) guarded(ctx context.Context, do func(context.Context, *turn) (Result, error)) (_ Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("tool panicked", "panic", fmt.Sprintf("%T", fault), "stack", string(debug.Stack()))
			err = errors.New("the call failed on a fault in pagesift; its log has the details")
		}
	}()
	return do(ctx, t)
}

// enqueue returns a channel that is closed when it is the caller's turn, and the function that ends that turn.
func (s *Session) enqueue() (turn <-chan struct{}, done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, nil, errors.New("the session has ended")
	}
	if s.queued >= maxQueuedCalls {
		return nil, nil, fmt.Errorf("%d calls are already waiting in this session", maxQueuedCalls)
	}
	s.queued++
	ended := make(chan struct{})
	turn, s.tail = s.tail, ended
	return turn, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.queued--
		close(ended)
	}, nil
}

// Close waits for the calls already made, and then gives up the session's pages.
func (s *Session) Close() {
	s.mu.Lock()
	first, tail := !s.closed, s.tail
	s.closed = true
	s.mu.Unlock()
	if first {
		<-tail
		s.dropPages()
	}
}
