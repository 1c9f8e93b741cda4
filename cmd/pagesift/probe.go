package main

import (
	"context"
	"errors"

	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// openPage does one action in a new session, which lasts until ctx ends.
func openPage(ctx context.Context, browser pb.BrowserServiceClient, action *pb.Action) (*pb.ActResponse, error) {
	held, err := browser.OpenSession(ctx, &pb.OpenSessionRequest{})
	if err != nil {
		return nil, err
	}
	opened, err := held.Recv()
	if err != nil {
		return nil, err
	}
	acted, err := browser.Act(ctx, &pb.ActRequest{Session: opened.GetSession(), Action: action})
	if acted.GetFailure() != "" {
		return nil, errors.New(acted.GetFailure())
	}
	return acted, err
}

func filterOnce(ctx context.Context, filter pb.FilterServiceClient, request *pb.FilterRequest) (*pb.Reply, error) {
	stream, err := filter.Filter(ctx, request)
	if err != nil {
		return nil, err
	}
	return frames.ReceiveOnly(func() (*pb.Reply, error) {
		response, err := stream.Recv()
		return response.GetReply(), err
	})
}
