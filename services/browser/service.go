// Package browser is the first stage: it drives Chromium and serves each session's snapshots.
package browser

import (
	"context"
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/engine"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/intercept"
	"github.com/pagesift/pagesift/services/browser/session"
)

// Service implements pb.BrowserServiceServer.
type Service struct {
	pb.UnimplementedBrowserServiceServer
	engine   *engine.Engine
	exit     *intercept.Exit
	sessions *registry

	restrictions []string
}

// New checks the configuration. The browser starts on first use.
func New(config Config) (*Service, error) {
	settings, err := config.settings()
	if err != nil {
		return nil, err
	}
	options, err := config.launchOptions()
	if err != nil {
		return nil, err
	}
	exit := &intercept.Exit{}
	if config.CDPEndpoint == "" {
		if exit, err = intercept.NewExit(settings.Origins, config.ProxyServer, config.ProxyBypass); err != nil {
			return nil, err
		}
	} else if settings.Origins.Restricts() && !config.PartialOrigins {
		return nil, errors.New("with --cdp-endpoint the allowed and blocked origins cannot hold for WebSockets, WebRTC, prefetches and a closing tab's beacons: " +
			"remove --cdp-endpoint so that pagesift starts the browser, or add --partial-origins to accept that")
	}
	settings.Exit = exit
	options.ProxyServer, options.ProxyBypass, options.Args = exit.Server, exit.Bypass, append(options.Args, exit.Switches...)
	browser := engine.New(options, config.CDPEndpoint)
	sessions := newRegistry(config, func() *session.Session { return session.New(browser, settings) })
	return &Service{engine: browser, exit: exit, sessions: sessions, restrictions: config.Restrictions()}, nil
}

// Close closes every session, and the browser if it was started here.
func (s *Service) Close() {
	s.sessions.closeAll()
	s.engine.Close()
	s.exit.Close()
}

// Describe implements pb.BrowserServiceServer.
func (s *Service) Describe(ctx context.Context, request *pb.DescribeRequest) (*pb.DescribeResponse, error) {
	response := &pb.DescribeResponse{Instance: s.sessions.instance, Sessions: s.sessions.count(), Restrictions: s.restrictions}
	if request.GetStart() {
		browser, err := s.engine.Browser(ctx)
		if err != nil {
			return nil, status.Error(codeOf(err), err.Error())
		}
		response.Browser, response.Version = browser.Name(), browser.Version
	}
	return response, nil
}

// OpenSession implements pb.BrowserServiceServer.
func (s *Service) OpenSession(request *pb.OpenSessionRequest, stream grpc.ServerStreamingServer[pb.OpenSessionResponse]) error {
	opened, err := s.sessions.open(true)
	if err != nil {
		return err
	}
	defer s.sessions.close(opened)
	if request.GetIsolated() {
		opened.Isolate()
	}
	opened.Refs().Skip(request.GetRefsIssued())
	if request.GetTakeDownloads() {
		opened.SaveDownloadsWith((&courier{stream: stream, receipts: opened.receipts}).deliver)
	}
	if err := stream.Send(&pb.OpenSessionResponse{Session: opened.id}); err != nil {
		return err
	}
	select {
	case <-stream.Context().Done():
	case <-opened.Done():
	}
	return nil
}

// CloseSession implements pb.BrowserServiceServer.
func (s *Service) CloseSession(_ context.Context, request *pb.CloseSessionRequest) (*pb.CloseSessionResponse, error) {
	return &pb.CloseSessionResponse{}, s.sessions.use(request.GetSession(), func(found *entry) error {
		s.sessions.close(found)
		return nil
	})
}

// Act implements pb.BrowserServiceServer.
func (s *Service) Act(ctx context.Context, request *pb.ActRequest) (response *pb.ActResponse, err error) {
	id := request.GetSession()
	if id == "" {
		opened, openErr := s.sessions.open(false)
		if openErr != nil {
			return nil, openErr
		}
		id = opened.id
		defer func() {
			if err != nil { // the caller never learns its ID
				s.sessions.close(opened)
			}
		}()
	}
	err = s.sessions.use(id, func(found *entry) error {
		response, err = found.Act(ctx, request)
		response.Session, response.RefsIssued = id, found.Refs().Issued()
		return err
	})
	return response, err
}

// Read implements pb.BrowserServiceServer.
func (s *Service) Read(request *pb.ReadRequest, stream grpc.ServerStreamingServer[pb.ReadResponse]) error {
	return s.sessions.use(request.GetRange().GetSession(), func(found *entry) error {
		pair, err := found.Read(request.GetRange(), request.GetExtent())
		if err != nil {
			return err
		}
		return frames.Send(pair, func(frame *pb.SnapshotFrame) error { return stream.Send(&pb.ReadResponse{Frame: frame}) })
	})
}

// Mask implements pb.BrowserServiceServer.
func (s *Service) Mask(_ context.Context, request *pb.MaskRequest) (response *pb.MaskResponse, err error) {
	err = s.sessions.use(request.GetSession(), func(found *entry) error {
		response = found.MaskTexts(request)
		return nil
	})
	return response, err
}

// Watch implements pb.BrowserServiceServer.
func (s *Service) Watch(request *pb.BrowserServiceWatchRequest, stream grpc.ServerStreamingServer[pb.BrowserServiceWatchResponse]) error {
	return s.sessions.use(request.GetSession(), func(found *entry) error {
		span := &pb.Range{Session: found.id, From: request.GetFrom()}
		return found.Watch(stream.Context(), span, request.GetExtent(), func(pair *pb.SnapshotFrame) error {
			return frames.Send(pair, func(frame *pb.SnapshotFrame) error { return stream.Send(&pb.BrowserServiceWatchResponse{Frame: frame}) })
		})
	})
}

func codeOf(err error) codes.Code {
	switch {
	case errors.Is(err, session.ErrClosed):
		return codes.NotFound
	case errors.Is(err, context.Canceled):
		return codes.Canceled
	case errors.Is(err, context.DeadlineExceeded):
		return codes.DeadlineExceeded
	case session.IsLost(err):
		return codes.Aborted
	case errors.Is(err, fault.ErrDenied) || errors.Is(err, files.ErrDenied):
		return codes.PermissionDenied
	case errors.Is(err, fault.ErrInvalid):
		return codes.InvalidArgument
	case errors.Is(err, history.ErrEvicted):
		return codes.OutOfRange
	}
	return codes.FailedPrecondition
}
