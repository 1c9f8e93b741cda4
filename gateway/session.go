package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"
	"unicode"

	"go.opentelemetry.io/otel"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	maxQueuedCalls = 256
	closeTimeout   = 5 * time.Second
)

// Result is the answer to a tool call.
type Result struct {
	Text string
	// Image is a screenshot that was not saved to a file.
	Image *pb.File
	// Failed marks a tool error, which Text explains.
	Failed bool
}

// Session is one client's options, baseline and pages. Its calls run one at a time, in the order they were made.
type Session struct {
	gateway *Gateway

	mu     sync.Mutex
	tail   chan struct{} // closed when the newest call has ended
	queued int
	closed bool

	// The rest belongs to the call whose turn it is.
	options    options
	pages      *pages // nil until a call needs the browser
	refsIssued uint64
}

// pages is a session in the browser service, and how much of it the client has seen.
type pages struct {
	id      string
	release context.CancelFunc
	gone    chan struct{} // closed when the stream that holds the session has ended
	// baseline is the newest snapshot that the client has been brought up to.
	baseline uint64
	last     *diff
}

// A diff is the reply to an action, as browser_changes needs it.
type diff struct {
	from, to uint64
	started  time.Time
	options  options
}

// NewSession returns a session that costs the browser nothing until it is used. The caller must close it.
func (g *Gateway) NewSession() *Session {
	tail := make(chan struct{})
	close(tail)
	return &Session{gateway: g, tail: tail}
}

// Call runs a tool. Arguments are as encoding/json decodes them.
func (s *Session) Call(ctx context.Context, name string, arguments map[string]any) Result {
	return s.call(ctx, name, arguments, func() {})
}

// call is Call, and tells queued as soon as the call's place in the order is fixed.
func (s *Session) call(ctx context.Context, name string, given args, queued func()) (result Result) {
	turn, done, err := s.enqueue()
	queued()
	if err != nil {
		return failure(err)
	}
	defer done()
	<-turn
	if ctx.Err() != nil {
		return failure(ctx.Err())
	}
	ctx, span := otel.Tracer("gateway").Start(ctx, "tools/call "+name)
	defer span.End()
	c := &call{Session: s, started: time.Now()}
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("tool panicked", "tool", name, "panic", fault, "stack", string(debug.Stack()))
			result = failure(errors.New("the call failed on a fault in pagesift; its log has the details"))
		}
		slog.DebugContext(ctx, "tool", "name", name, "failed", result.Failed, "took", time.Since(c.started))
	}()
	if result, err = c.run(ctx, name, given); err != nil {
		result = failure(err)
	}
	result.Text = joinLines(c.preface, result.Text)
	return result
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

// openPages starts a browser session, which lasts as long as its stream. So a gateway that is killed frees it too.
func (s *Session) openPages(ctx context.Context) error {
	held, release := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, release)()
	stream, err := s.gateway.config.Browser.OpenSession(held, &pb.OpenSessionRequest{RefsIssued: s.refsIssued})
	var opened *pb.OpenSessionResponse
	if err == nil {
		opened, err = stream.Recv()
	}
	if err != nil {
		release()
		return err
	}
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_, _ = stream.Recv()
	}()
	s.pages = &pages{id: opened.GetSession(), release: release, gone: gone}
	return nil
}

func (s *Session) dropPages() {
	if s.pages != nil {
		s.pages.release()
		<-s.pages.gone
		s.pages = nil
	}
}

// closePages returns once the tabs are closed, where dropPages leaves that to the browser service.
func (s *Session) closePages(ctx context.Context) error {
	if s.pages == nil {
		return nil
	}
	defer s.dropPages()
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	_, err := s.gateway.config.Browser.CloseSession(ctx, &pb.CloseSessionRequest{Session: s.pages.id})
	if code := status.Code(err); code == codes.NotFound || code == codes.Unavailable {
		return nil
	}
	return err
}

func (p *pages) isGone() bool {
	select {
	case <-p.gone:
		return true
	default:
		return false
	}
}

func failure(err error) Result {
	return Result{Text: Explain(err), Failed: true}
}

// Explain returns an error as a sentence, without gRPC's wrapping.
func Explain(err error) string {
	message := err.Error()
	var remote interface {
		error
		GRPCStatus() *status.Status
	}
	if errors.As(err, &remote) {
		message = strings.Replace(message, remote.Error(), remote.GRPCStatus().Message(), 1)
	}
	// A first word with more than small letters is a name, which keeps its spelling.
	first, _, _ := strings.Cut(message, " ")
	if first != "" && first != "jq" && strings.TrimFunc(first, func(r rune) bool { return 'a' <= r && r <= 'z' }) == "" {
		message = string(unicode.ToUpper(rune(message[0]))) + message[1:]
	}
	return message
}

// joinLines puts each text that is not empty on a line of its own.
func joinLines(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return strings.TrimSuffix(first, "\n") + "\n" + second
}
