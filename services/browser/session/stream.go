package session

import (
	"context"
	"errors"
	"strings"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/actions"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/history"
)

// watchEvery is how often a watcher looks at the page. It holds the session's turn only while it looks.
const watchEvery = 50 * time.Millisecond

// Read returns the two snapshots of a range, masked.
func (s *Session) Read(span *pb.Range, extent pb.Extent) (*pb.SnapshotFrame, error) {
	before, err := s.baseline(span.GetFrom())
	if err != nil {
		return nil, err
	}
	after, err := s.shared.History.Get(span.GetTo())
	if err != nil {
		return nil, err
	}
	return s.pair(span, before, after, extent), nil
}

func (s *Session) baseline(id uint64) (*history.Snapshot, error) {
	if id == 0 {
		return nil, nil
	}
	before, err := s.shared.History.Get(id)
	if errors.Is(err, history.ErrEvicted) {
		return nil, nil
	}
	return before, err
}

func (s *Session) pair(span *pb.Range, before, after *history.Snapshot, extent pb.Extent) *pb.SnapshotFrame {
	frame := s.shared.History.Pair(span, before, after, extent)
	result := strings.ToValidUTF8(frame.Result, "\uFFFD")
	frame.Result = result
	if s.shared.Masker.Frame(frame); after.Unmasked {
		frame.Result = result
	}
	return frame
}

// Problem returns an error as the protos have it, with the session's secrets hidden.
func (s *Session) Problem(err error) *pb.Problem {
	problem := fault.Problem(err)
	problem.Cause = strings.ToValidUTF8(s.shared.Masker.Data(problem.Cause), "\uFFFD")
	return problem
}

// Watch sends a pair of snapshots whenever the page differs from the last one sent. The page is looked at only when
// send has returned, so a slow reader costs no memory.
func (s *Session) Watch(ctx context.Context, span *pb.Range, extent pb.Extent, send func(*pb.SnapshotFrame) error) error {
	from := span.GetFrom()
	sent, err := s.baseline(from)
	if err != nil {
		return err
	}
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for {
		if err := s.inTurn(ctx, false, s.look); err != nil {
			return err
		}
		if newest := s.shared.History.Newest(); newest != sent {
			// Results belong to the calls that asked for them.
			page := &history.Snapshot{ID: newest.ID, Page: newest.Page, Root: newest.Root, Outcome: &pb.Outcome{}}
			if err := send(s.pair(&pb.Range{Session: span.GetSession(), From: from}, sent, page, extent)); err != nil {
				return err
			}
			sent, from = newest, newest.ID
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *Session) look(ctx context.Context, c *actions.Call) error {
	if err := c.Perform(nil); err != nil {
		return err
	}
	s.recordChange(ctx, c.Tab())
	return nil
}
