package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func (b *bench) playGRPC(ctx context.Context, steps []step) ([]sample, error) {
	address, stop, err := b.listen(ctx, "serve", "all", "--listen", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer stop()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	c := &grpcCaller{browser: pb.NewBrowserServiceClient(conn), filter: pb.NewFilterServiceClient(conn), last: &pb.Range{}}
	return timeSteps(steps, func(s step) (string, error) {
		reply, err := c.do(ctx, s)
		if err != nil {
			return "", fmt.Errorf("%s: %w", s.Tool, err)
		}
		return reply, nil
	})
}

// grpcCaller makes the calls that stand for each tool.
type grpcCaller struct {
	browser pb.BrowserServiceClient
	filter  pb.FilterServiceClient
	last    *pb.Range // of the newest action
}

func (c *grpcCaller) do(ctx context.Context, s step) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch s.Tool {
	case "browser_changes":
		return c.reply(ctx, c.last, &pb.FilterRequest{})
	case "browser_configure_snapshots":
		request := &pb.ValidateRequest{}
		if err := decode(args{"options": s.Args}, request); err != nil {
			return "", err
		}
		_, err := c.filter.Validate(ctx, request)
		return "", err
	case "browser_close":
		_, err := c.browser.CloseSession(ctx, &pb.CloseSessionRequest{Session: c.last.GetSession()})
		c.last = &pb.Range{}
		return "", err
	}

	var action any = s.Action
	if s.Action == nil {
		fields := s.Args
		if fields == nil {
			fields = args{}
		}
		action = args{strings.TrimPrefix(s.Tool, "browser_"): fields}
	}
	act, request := &pb.ActRequest{}, &pb.FilterRequest{}
	if err := decode(args{"session": c.last.GetSession(), "action": action}, act); err != nil {
		return "", err
	}
	acted, err := c.browser.Act(ctx, act)
	if err != nil {
		return "", err
	}
	if acted.GetFailure() != "" {
		return "", errors.New(acted.GetFailure())
	}
	span := &pb.Range{Session: acted.GetSession(), From: c.last.GetTo(), To: acted.GetSnapshot()}
	if s.View == nil {
		c.last = span
	} else if err := decode(s.View, request); err != nil {
		return "", err
	}
	return c.reply(ctx, span, request)
}

func (c *grpcCaller) reply(ctx context.Context, span *pb.Range, request *pb.FilterRequest) (string, error) {
	request.Source = &pb.FilterRequest_Range{Range: span}
	stream, err := c.filter.Filter(ctx, request)
	if err != nil {
		return "", err
	}
	reply, err := frames.ReceiveOnly(func() (*pb.Reply, error) {
		response, err := stream.Recv()
		return response.GetReply(), err
	})
	return reply.GetText(), err
}

func decode(value any, into proto.Message) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return protojson.Unmarshal(text, into)
}
