// Package differ turns pairs of snapshots into changes: added, removed, modified and moved elements, known by their refs.
package differ

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Service is the differ stage. It holds no state.
type Service struct {
	pb.UnimplementedDifferServiceServer
	browser pb.BrowserServiceClient
}

// New returns a differ that reads ranges from browser. With a nil browser it takes inline snapshots only.
func New(browser pb.BrowserServiceClient) *Service {
	return &Service{browser: browser}
}

var errNoBrowser = status.Error(codes.FailedPrecondition, "This differ has no browser service, so it takes inline snapshots only.")

// Diff compares two snapshots.
func (s *Service) Diff(request *pb.DiffRequest, stream grpc.ServerStreamingServer[pb.DiffResponse]) error {
	pair, fault := request.GetSnapshots(), codes.InvalidArgument
	if pair == nil {
		var err error
		if pair, err = s.read(stream.Context(), request); err != nil {
			return err
		}
		fault = codes.Internal
	}
	changes, err := diff(pair, request)
	if err != nil {
		return status.Errorf(fault, "Cannot compare the snapshots: %v.", err)
	}
	return frames.Send(changes, func(frame *pb.ChangeFrame) error {
		return stream.Send(&pb.DiffResponse{Frame: frame})
	})
}

func (s *Service) read(ctx context.Context, request *pb.DiffRequest) (*pb.SnapshotFrame, error) {
	if request.GetRange() == nil {
		return nil, status.Error(codes.InvalidArgument, "Give either a range or two inline snapshots.")
	}
	if s.browser == nil {
		return nil, errNoBrowser
	}
	stream, err := s.browser.Read(ctx, &pb.ReadRequest{Range: request.GetRange(), Extent: extentFor(request)})
	if err != nil {
		return nil, err
	}
	return frames.ReceiveOnly(func() (*pb.SnapshotFrame, error) {
		response, err := stream.Recv()
		return response.GetFrame(), err
	})
}

// Watch streams a session's changes. It reads the next pair only once the last diff is sent, so a slow reader
// holds back the browser, which then sends larger pairs.
func (s *Service) Watch(request *pb.DifferServiceWatchRequest, stream grpc.ServerStreamingServer[pb.DifferServiceWatchResponse]) error {
	if s.browser == nil {
		return errNoBrowser
	}
	wanted := &pb.DiffRequest{Lines: request.GetLines(), ContextLines: request.GetContextLines()}
	pairs, err := s.browser.Watch(stream.Context(), &pb.BrowserServiceWatchRequest{
		Session: request.GetSession(), From: request.GetFrom(), Extent: extentFor(wanted),
	})
	if err != nil {
		return err
	}
	for {
		pair, err := frames.Receive(func() (*pb.SnapshotFrame, error) {
			response, err := pairs.Recv()
			return response.GetFrame(), err
		})
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		changes, err := diff(pair, wanted)
		if err != nil {
			return status.Errorf(codes.Internal, "Cannot compare the snapshots: %v.", err)
		}
		if err := frames.Send(changes, func(frame *pb.ChangeFrame) error {
			return stream.Send(&pb.DifferServiceWatchResponse{Frame: frame})
		}); err != nil {
			return err
		}
	}
}

func extentFor(request *pb.DiffRequest) pb.Extent {
	switch {
	case request.GetResultOnly():
		return pb.Extent_EXTENT_NONE
	case request.GetWhole():
		return pb.Extent_EXTENT_WHOLE
	case request.GetLines() || request.GetCarried():
		return pb.Extent_EXTENT_BOTH
	}
	return pb.Extent_EXTENT_UNSPECIFIED
}

func diff(pair *pb.SnapshotFrame, request *pb.DiffRequest) (*pb.ChangeFrame, error) {
	frame := &pb.ChangeFrame{Header: pair.GetHeader(), Events: pair.GetEvents(), Result: pair.GetResult()}
	if frame.Header == nil {
		frame.Header = &pb.Header{}
	}
	if request.GetResultOnly() {
		return frame, nil
	}
	before := pair.GetBefore()
	if request.GetWhole() {
		before = nil
	} else if frame.Header.GetRange().GetOnePage() {
		before = asOnePage(pair)
	}
	frame.Header.Whole = frame.Header.GetWhole() || request.GetWhole() || request.GetCarried()
	if err := compare(before, pair.GetAfter(), frame); err != nil {
		return nil, err
	}
	// A whole page is its own line diff.
	if request.GetLines() && !frame.Header.GetWhole() {
		frame.Lines = lineDiff(before, pair.GetAfter(), max(0, int(request.GetContextLines())))
	}
	return frame, nil
}
