package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	closeTimeout = 5 * time.Second
	mostGlimpses = 32
)

var errPagesLost = errors.New("the browser session was idle for too long or its service stopped, so its pages are gone; navigate to start again")

// pages is a session in the browser service, and how much of it the user has seen.
type pages struct {
	id      string
	release context.CancelFunc
	gone    chan struct{} // closed when the stream that holds the session has ended
	inbox   *inbox
	// baseline is the newest snapshot that the user has been brought up to.
	baseline uint64
	// reached is the snapshot at which the newest action ended, told or not.
	reached uint64
	last    *diff
	// ofSteps are the diffs that the last script gave before its last, by their steps.
	ofSteps map[int]*diff
	// glimpses are the views that have shown something since the baseline.
	glimpses []*pb.Glimpse
	// checkpoints are snapshots, by their names.
	checkpoints map[string]uint64
	// sent is the filter's account of the lines that the user has been given.
	sent []byte
	// refsAtLoad counts the refs up to the first snapshot of the newest document.
	document, refsAtLoad uint64
	// untold is set from the moment an action is sent until a reply gives its changes.
	untold bool
}

// A diff is the reply to an action, as the tool `changes` needs it.
type diff struct {
	from, to uint64
	// acted is the browser's answer to the action.
	acted   *pb.ActResponse
	started time.Time
	options options
	// sent and tokensLeft are as they were for its first reading, so that its pages stay the same.
	sent       []byte
	tokensLeft int
	// text is what its latest reading said.
	text string
	// onePage is set in a comparison with a checkpoint.
	onePage bool
	// glimpses are the views that the user had within it.
	glimpses []*pb.Glimpse
	// step is set where a script goes on to give another diff.
	step int
}

// glimpse notes a view, so that the next diff follows what it showed.
func (p *pages) glimpse(snapshot uint64, anyLine bool) {
	if p.baseline != 0 {
		p.glimpses = append(p.glimpses[max(0, len(p.glimpses)+1-mostGlimpses):], &pb.Glimpse{Snapshot: snapshot, AnyLine: anyLine})
	}
}

// needed lists the snapshots that may be read again.
func (p *pages) needed() []uint64 {
	ids := append(slices.Collect(maps.Values(p.checkpoints)), p.baseline, p.reached)
	if p.last == nil {
		return ids
	}
	return append(ids, p.last.from, p.last.to, p.last.acted.GetBefore())
}

// lastEnd returns the snapshot at which the newest reported action ended, or 0 if the pages were lost meanwhile.
func (p *pages) lastEnd() uint64 {
	if p == nil {
		return 0
	}
	return p.last.to
}

// startOver forgets what the user has seen.
func (s *Session) startOver() {
	if s.pages != nil {
		s.pages.baseline, s.pages.sent, s.pages.glimpses = 0, nil, nil
	}
}

// act sends an action to the browser, once. If the session is known to be lost, so that nothing can have been done,
// a navigation starts a new one.
func (t *turn) act(ctx context.Context, action *pb.Action) (*pb.ActResponse, error) {
	acted, err := t.send(ctx, action)
	if errors.Is(err, errPagesLost) && catalog.Is(action, catalog.OpensPage) {
		t.preface = joinLines(t.preface, "The earlier pages were lost, with their logins and refs; this is a new browser session.")
		return t.send(ctx, action)
	}
	return acted, err
}

func (t *turn) send(ctx context.Context, action *pb.Action) (*pb.ActResponse, error) {
	s := t.Session
	if s.pages == nil {
		if err := s.openPages(ctx); err != nil {
			return nil, err
		}
	}
	s.pages.inbox.files.Store(t.files)
	if !s.pages.isGone() {
		acted, err := s.config.Browser.Act(ctx, &pb.ActRequest{Session: s.pages.id, Action: action, Keep: append(s.pages.needed(), s.recording.needed()...)})
		if err = s.config.Voice.Error(err); acted.GetProblem() != nil {
			acted.Failure = s.config.Voice.Problem(acted.Problem)
		}
		s.refsIssued = max(s.refsIssued, acted.GetRefsIssued())
		if acted.GetDocument() > s.pages.document {
			s.pages.document, s.pages.refsAtLoad = acted.GetDocument(), acted.GetRefsIssued()
		}
		s.pages.untold = s.pages.untold || catalog.Is(action, catalog.Acts) && (err == nil || ctx.Err() != nil)
		if status.Code(err) == codes.Unavailable {
			return nil, fmt.Errorf("%w The action may or may not have happened.", err) //nolint:staticcheck // It continues a sentence.
		}
		if status.Code(err) != codes.NotFound {
			return acted, err
		}
	}
	s.dropPages()
	return nil, errPagesLost
}

// openPages starts a browser session, which lasts as long as its stream. So a client that is killed frees it too.
func (s *Session) openPages(ctx context.Context) error {
	held, release := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, release)()
	stream, err := s.config.Browser.OpenSession(held, &pb.OpenSessionRequest{RefsIssued: s.refsIssued, Isolated: s.isolated, TakeDownloads: true})
	var opened *pb.OpenSessionResponse
	if err == nil {
		opened, err = stream.Recv()
	}
	if err != nil {
		release()
		return err
	}
	gone, downloads := make(chan struct{}), &inbox{}
	downloads.files.Store(s.config.Files)
	go func() {
		defer close(gone)
		downloads.serve(held, s.config.Browser, opened.GetSession(), stream)
	}()
	s.pages = &pages{id: opened.GetSession(), release: release, gone: gone, inbox: downloads}
	return nil
}

func (s *Session) dropPages() {
	if s.pages != nil {
		s.pages.inbox.finish()
		s.pages.release()
		<-s.pages.gone
		s.pages = nil
		s.recording.stop()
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
	_, err := s.config.Browser.CloseSession(ctx, &pb.CloseSessionRequest{Session: s.pages.id})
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
