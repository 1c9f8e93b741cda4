package transport

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Differs returns a client of the differ replicas behind conn. Its Diff outlives a replica that dies mid-call.
func Differs(conn *grpc.ClientConn, address string) pb.DifferServiceClient {
	return differs{pb.NewDifferServiceClient(conn), replicas{"differ", address}}
}

// Filters returns a client of the filter replicas behind conn. Its Validate and Filter outlive a replica
// that dies mid-call.
func Filters(conn *grpc.ClientConn, address string) pb.FilterServiceClient {
	return filters{pb.NewFilterServiceClient(conn), replicas{"filter", address}}
}

type differs struct {
	pb.DifferServiceClient
	replicas
}

func (d differs) Diff(ctx context.Context, request *pb.DiffRequest, options ...grpc.CallOption) (grpc.ServerStreamingClient[pb.DiffResponse], error) {
	return readWhole(ctx, d.replicas, func(ctx context.Context) (grpc.ServerStreamingClient[pb.DiffResponse], error) {
		return d.DifferServiceClient.Diff(ctx, request, options...)
	})
}

type filters struct {
	pb.FilterServiceClient
	replicas
}

func (f filters) Validate(ctx context.Context, request *pb.ValidateRequest, options ...grpc.CallOption) (response *pb.ValidateResponse, err error) {
	err = f.retry(ctx, func(ctx context.Context, _ func()) error {
		response, err = f.FilterServiceClient.Validate(ctx, request, options...)
		return err
	})
	return response, err
}

func (f filters) Filter(ctx context.Context, request *pb.FilterRequest, options ...grpc.CallOption) (grpc.ServerStreamingClient[pb.FilterResponse], error) {
	return readWhole(ctx, f.replicas, func(ctx context.Context) (grpc.ServerStreamingClient[pb.FilterResponse], error) {
		return f.FilterServiceClient.Filter(ctx, request, options...)
	})
}

// replicas are the interchangeable servers of one stage.
type replicas struct {
	stage, address string
}

// A read is one try of a call that can be repeated. It calls heard at the replica's first sign of life.
type read func(ctx context.Context, heard func()) error

var errSilent = status.Error(codes.Unavailable, "it does not answer")

// unlessSilent gives up on a replica that hangs, long before pings would.
func (try read) unlessSilent(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(maxSilence, func() { cancel(errSilent) })
	defer silence.Stop()
	err := try(ctx, func() { silence.Stop() })
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		return errSilent
	}
	return err
}

// retry repeats a read whose replica went away or hangs. gRPC's own retries end with the first response, which is
// too soon. The last try waits, since the only replica may merely be starved.
func (r replicas) retry(ctx context.Context, try read) error {
	for _, pause := range []time.Duration{0, 10 * time.Millisecond, 50 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond} {
		if err := try.unlessSilent(ctx); !peerIsGone(err) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		}
	}
	return explain(try(ctx, func() {}), r.stage, r.address)
}

// readWhole takes in a finite stream before handing any of it on, so that it can start again on another replica.
func readWhole[T any](ctx context.Context, from replicas, open func(context.Context) (grpc.ServerStreamingClient[T], error)) (grpc.ServerStreamingClient[T], error) {
	whole := &replay[T]{}
	err := from.retry(ctx, func(ctx context.Context, heard func()) error {
		stream, err := open(ctx)
		if err != nil {
			return err
		}
		_, _ = stream.Header() // Recv returns its error too.
		heard()
		*whole = replay[T]{ClientStream: stream}
		for {
			message, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			whole.messages = append(whole.messages, message)
		}
	})
	if err != nil {
		return nil, err
	}
	return whole, nil
}

// replay is a stream that has already been received.
type replay[T any] struct {
	grpc.ClientStream
	messages []*T
}

func (r *replay[T]) Recv() (*T, error) {
	if len(r.messages) == 0 {
		return nil, io.EOF
	}
	next := r.messages[0]
	r.messages = r.messages[1:]
	return next, nil
}

// peerIsGone tells a failure of the server that was called from one that it reports about its own upstream.
// The latter has been through explain, which marks it with a detail.
func peerIsGone(err error) bool {
	return status.Code(err) == codes.Unavailable && len(status.Convert(err).Details()) == 0
}

// explain rewrites gRPC's account of an unreachable server as a sentence. Other errors pass unchanged.
func explain(err error, stage, address string) error {
	if !peerIsGone(err) {
		return err
	}
	cause := status.Convert(err).Message()
	for _, wrapping := range []string{"desc = ", "transport: ", "Error while dialing: "} {
		if _, inner, found := strings.Cut(cause, wrapping); found {
			cause = strings.Trim(inner, `"`)
		}
	}
	explained := status.Newf(codes.Unavailable, "The %s service at %s cannot be reached (%s).", stage, address, cause)
	if marked, err := explained.WithDetails(&errdetails.ResourceInfo{ResourceType: stage, ResourceName: address}); err == nil {
		explained = marked
	}
	return explained.Err()
}
