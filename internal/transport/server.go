package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/memory"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	// MaxMessageBytes is large because uploads, screenshots and PDFs travel by value.
	MaxMessageBytes = 64 << 20
	// DefaultMaxCalls is how many calls of one method a server runs at once.
	DefaultMaxCalls = 256

	// A fixed window of two frames keeps a stream flowing, and spares the pings that would probe for its size.
	windowBytes = 2 << 20
	// Pings find a peer that vanished without closing its connection.
	pingInterval = 20 * time.Second
	pingTimeout  = 20 * time.Second
	// A server sends a stream's header after signOfLife at the latest. A replica that sends nothing for
	// maxSilence is taken to hang, and the read goes to the next.
	signOfLife = 200 * time.Millisecond
	maxSilence = time.Second
	// Reused goroutines keep their grown stacks, which small calls would otherwise pay for each time.
	streamWorkers = 8
)

// Options are shared by a process's servers and clients. The zero value works.
type Options struct {
	Security
	// MaxCalls is how many calls of one method may run at once; more are refused. Zero means DefaultMaxCalls.
	MaxCalls int
	// Rebalance is how long a server keeps a connection before it makes the client look up the replicas again.
	// Calls in progress are not disturbed. Zero means for ever.
	Rebalance time.Duration
	// ServerStats and ClientStats observe every call, if set.
	ServerStats, ClientStats stats.Handler
}

// Server is a gRPC server with health, reflection, authentication and a bound on concurrent calls.
type Server struct {
	grpc    *grpc.Server
	health  *health.Server
	options Options

	mu      sync.Mutex
	running map[string]int // by method, so that one stage's calls never starve the stage that they wait for
}

// NewServer returns a server on which the stages can be registered.
func NewServer(options Options) (*Server, error) {
	s := &Server{health: health.NewServer(), options: options, running: map[string]int{}}
	settings := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.StaticStreamWindowSize(windowBytes),
		grpc.StaticConnWindowSize(windowBytes),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.KeepaliveParams(keepalive.ServerParameters{
			Time: pingInterval, Timeout: pingTimeout, MaxConnectionAge: options.Rebalance,
		}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval / 2, PermitWithoutStream: true}),
		grpc.UnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
			err = s.guard(ctx, info.FullMethod, func() error {
				response, err = handler(ctx, request)
				return err
			})
			return response, err
		}),
		grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
			// A slow read shows that this replica is alive, and a quick one pays nothing for that.
			defer time.AfterFunc(signOfLife, func() { _ = stream.SendHeader(nil) }).Stop()
			return s.guard(stream.Context(), info.FullMethod, func() error { return handler(service, stream) })
		}),
	}
	config, err := options.ServerTLS()
	if err != nil {
		return nil, err
	}
	if config != nil {
		settings = append(settings, grpc.Creds(credentials.NewTLS(config)))
	}
	if options.ServerStats != nil {
		settings = append(settings, grpc.StatsHandler(options.ServerStats))
	}
	s.grpc = grpc.NewServer(settings...)
	healthpb.RegisterHealthServer(s.grpc, s.health)
	registerReflection(s.grpc)
	return s, nil
}

// RegisterService implements grpc.ServiceRegistrar, and reports the service as healthy.
func (s *Server) RegisterService(description *grpc.ServiceDesc, service any) {
	s.grpc.RegisterService(description, service)
	s.health.SetServingStatus(description.ServiceName, healthpb.HealthCheckResponse_SERVING)
}

// Serve answers calls until ctx ends. Calls in progress then have `grace` to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener, grace time.Duration) error {
	failed := make(chan error, 1)
	go func() { failed <- s.grpc.Serve(listener) }()
	select {
	case err := <-failed:
		s.grpc.Stop()
		return err
	case <-ctx.Done():
	}
	s.health.Shutdown()
	left := make(chan struct{})
	go func() {
		defer close(left)
		s.grpc.GracefulStop()
	}()
	s.drain(grace, left)
	s.grpc.Stop()
	if err := <-failed; !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// drain waits for the calls that end by themselves. Held sessions and watches never do. It is over at once when
// every client has left.
func (s *Server) drain(limit time.Duration, left <-chan struct{}) {
	const step = 10 * time.Millisecond // also lets the last reply leave
	for busy := true; busy && limit > 0; limit -= step {
		busy = false
		s.mu.Lock()
		for method, count := range s.running {
			endless := method == pb.BrowserService_OpenSession_FullMethodName || strings.HasSuffix(method, "/Watch")
			busy = busy || count > 0 && !endless
		}
		s.mu.Unlock()
		select {
		case <-left:
			return
		case <-time.After(step):
		}
	}
}

// guard runs one call, if it is authorised and there is room for it.
func (s *Server) guard(ctx context.Context, method string, handle func() error) (err error) {
	defer memory.ReleaseWhenIdle()
	// Orchestrators' probes cannot send a token.
	if method == healthpb.Health_Check_FullMethodName {
		return handle()
	}
	if !s.options.Allows(cmp.Or(metadata.ValueFromIncomingContext(ctx, "authorization")...)) {
		return status.Error(codes.Unauthenticated, "The service refused the call: its --auth-token is missing or wrong.")
	}
	defer s.count(method, -1)
	limit := cmp.Or(s.options.MaxCalls, DefaultMaxCalls)
	// The browser has its own limit on sessions.
	if s.count(method, 1) > limit && method != pb.BrowserService_OpenSession_FullMethodName {
		return status.Errorf(codes.ResourceExhausted, "The service is already running %d calls of %s; try again shortly.", limit, method)
	}
	start := time.Now()
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("call panicked", "method", method, "panic", fmt.Sprintf("%T", fault), "stack", string(debug.Stack()))
			err = status.Errorf(codes.Internal, "%s failed on a fault in pagesift; its log has the details.", method)
		}
		slog.DebugContext(ctx, "call", "method", method, "code", status.Code(err), "took", time.Since(start))
	}()
	return handle()
}

func (s *Server) count(method string, delta int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[method] += delta
	return s.running[method]
}
