// Package filter is the last stage: it narrows changes with jq and ripgrep patterns, and writes the reply
// within a token budget.
package filter

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/jq"
	"github.com/pagesift/pagesift/services/filter/render"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// Service is the filter stage. It holds only caches and jq workers.
type Service struct {
	pb.UnimplementedFilterServiceServer
	differ pb.DifferServiceClient
	pool   *jq.Pool
}

// New returns a filter that reads ranges from differ. With a nil differ it takes inline input only.
func New(differ pb.DifferServiceClient) *Service {
	return &Service{differ: differ, pool: jq.NewPool()}
}

// Close ends the jq workers.
func (s *Service) Close() {
	s.pool.Close()
}

var errNoDiffer = status.Error(codes.FailedPrecondition, "This filter has no differ service, so it takes inline input only.")

func invalid(err error) error {
	return status.Error(codes.InvalidArgument, err.Error())
}

// Validate compiles options. An expression is about to be used, so it also starts a worker.
func (s *Service) Validate(ctx context.Context, request *pb.ValidateRequest) (*pb.ValidateResponse, error) {
	j, err := s.newJob(ctx, &pb.FilterRequest{Options: request.GetOptions(), Until: request.GetUntil()})
	if err != nil {
		return nil, err
	}
	if j.plan.Expression != "" {
		s.pool.Warm()
	}
	return &pb.ValidateResponse{}, nil
}

// Filter writes one reply.
func (s *Service) Filter(request *pb.FilterRequest, stream grpc.ServerStreamingServer[pb.FilterResponse]) error {
	j, err := s.newJob(stream.Context(), request)
	if err != nil {
		return err
	}
	reply, err := s.answer(stream.Context(), j)
	if err != nil {
		return err
	}
	return send(stream.Context(), reply, func(piece *pb.Reply) error { return stream.Send(&pb.FilterResponse{Reply: piece}) })
}

// send withholds a reply whose call has ended, since its patterns may have given up.
func send(ctx context.Context, reply *pb.Reply, sendPiece func(*pb.Reply) error) error {
	if err := ctx.Err(); err != nil {
		return status.FromContextError(err).Err()
	}
	return frames.Send(reply, sendPiece)
}

func (s *Service) answer(ctx context.Context, j *job) (*pb.Reply, error) {
	switch source := j.GetSource().(type) {
	case *pb.FilterRequest_Json:
		return j.fromJSON(ctx, source.Json)
	case *pb.FilterRequest_Changes:
		if err := checkInline(source.Changes); err != nil {
			return nil, invalid(err)
		}
		j.awaited = source.Changes
		return j.fromFrame(ctx, source.Changes)
	case *pb.FilterRequest_Range:
		frame, err := s.read(ctx, j, source.Range)
		if err != nil {
			return nil, err
		}
		return j.fromFrame(ctx, frame)
	}
	return nil, status.Error(codes.InvalidArgument, "Give a range, inline changes or inline JSON to filter.")
}

// read returns the diff that a reply is written from, and gives the job the others that it needs.
func (s *Service) read(ctx context.Context, j *job, span *pb.Range) (*pb.ChangeFrame, error) {
	wanted := j.diffRequest()
	frame, err := s.diff(ctx, wanted)
	if err != nil {
		return nil, err
	}
	acted := max(j.GetActedFrom(), span.GetFrom())
	if acted > span.GetFrom() && (j.until != nil || !frame.GetHeader().GetWhole() && j.GetView() == nil) {
		j.earlier, _ = s.diff(ctx, &pb.DiffRequest{Source: j.part(span.GetFrom(), acted)}) // should it be gone, all is the action's
	}
	// `until` waits for a change after the input, even where the reply is the whole page.
	if j.awaited = frame; j.until != nil && (wanted.GetWhole() || j.earlier != nil) {
		if j.awaited, err = s.diff(ctx, &pb.DiffRequest{Source: j.part(acted, span.GetTo())}); err != nil {
			return nil, err
		}
	}
	switch {
	case frame.GetHeader().GetWhole() || j.GetView() != nil:
	case j.isPlain() && render.IsAnotherPage(frame):
		frame, err = s.diff(ctx, &pb.DiffRequest{Source: wanted.GetSource(), Carried: true})
	default:
		s.followUp(ctx, j, frame)
	}
	return frame, err
}

func (s *Service) diff(ctx context.Context, request *pb.DiffRequest) (*pb.ChangeFrame, error) {
	if s.differ == nil {
		return nil, errNoDiffer
	}
	stream, err := s.differ.Diff(ctx, request)
	if err != nil {
		return nil, err
	}
	return frames.ReceiveOnly(func() (*pb.ChangeFrame, error) {
		response, err := stream.Recv()
		return response.GetFrame(), err
	})
}

// Watch streams a session's filtered changes. It reads the next diff only once the last reply is sent.
func (s *Service) Watch(request *pb.FilterServiceWatchRequest, stream grpc.ServerStreamingServer[pb.FilterServiceWatchResponse]) error {
	j, err := s.newJob(stream.Context(), &pb.FilterRequest{Options: request.GetOptions(), JsonLines: request.GetJsonLines()})
	if err != nil {
		return err
	}
	if s.differ == nil {
		return errNoDiffer
	}
	j.live, j.plan.Tokens = true, 0
	diffs, err := s.differ.Watch(stream.Context(), &pb.DifferServiceWatchRequest{
		Session: request.GetSession(), From: request.GetFrom(),
		Lines: j.plan.Mode != sift.Semantic, ContextLines: j.plan.GetContextLines(),
	})
	if err != nil {
		return err
	}
	for {
		frame, err := frames.Receive(func() (*pb.ChangeFrame, error) {
			response, err := diffs.Recv()
			return response.GetFrame(), err
		})
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		reply, err := j.restarted().fromFrame(stream.Context(), frame)
		if err != nil {
			return err
		}
		if reply.GetMatched() == 0 && reply.GetJqError() == "" && !j.mustTell(frame) {
			continue
		}
		if err := send(stream.Context(), reply, func(piece *pb.Reply) error {
			return stream.Send(&pb.FilterServiceWatchResponse{Reply: piece})
		}); err != nil {
			return err
		}
	}
}
