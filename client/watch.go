package client

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Open loads a page without a reply, for a view or a Watch that follows. It first checks the filter that is to come.
func (s *Session) Open(ctx context.Context, url string, filter args) Result {
	return s.inTurn(ctx, Request{Tool: "navigate"}, func(ctx context.Context, t *turn) (Result, error) {
		c, err := t.prepare("navigate", args{"url": url, "filter": filter})
		if err == nil {
			err = c.validateFilter(ctx)
		}
		if err != nil {
			return Result{}, err
		}
		acted, _, err := c.do(ctx)
		if err != nil {
			return Result{}, err
		}
		s.pages.reached = acted.GetSnapshot()
		return Result{Text: acted.GetFailure(), Failed: acted.GetFailure() != "", OnlyError: acted.GetFailure() != ""}, nil
	})
}

// Watch gives each change after the last action as it happens, until ctx ends or each fails. The request's
// arguments are filter options.
func (s *Session) Watch(ctx context.Context, request Request, each func(text string) error) Result {
	return s.inTurn(ctx, request, func(ctx context.Context, _ *turn) (Result, error) {
		if s.pages == nil {
			return Result{}, errors.New("no page is open")
		}
		o, err := s.options.with(request.Args, time.Now()).message()
		if err != nil {
			return Result{}, err
		}
		stream, err := s.config.Filter.Watch(ctx, &pb.FilterServiceWatchRequest{
			Session: s.pages.id, From: s.pages.reached, Options: o, JsonLines: request.JSONLines,
		})
		for err == nil {
			var reply *pb.Reply
			if reply, err = frames.Receive(func() (*pb.Reply, error) {
				response, err := stream.Recv()
				return response.GetReply(), err
			}); err == nil {
				err = each(reply.GetText())
			}
		}
		if ctx.Err() != nil || errors.Is(err, io.EOF) {
			err = nil
		}
		return Result{}, err
	})
}
