package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// scripted is a filter service that does what a test says.
type scripted struct {
	pb.UnimplementedFilterServiceServer
	calls    atomic.Int32
	validate func() error
	filter   func(grpc.ServerStreamingServer[pb.FilterResponse]) error
}

func (s *scripted) Validate(context.Context, *pb.ValidateRequest) (*pb.ValidateResponse, error) {
	s.calls.Add(1)
	if s.validate != nil {
		return &pb.ValidateResponse{}, s.validate()
	}
	return &pb.ValidateResponse{}, nil
}

func (s *scripted) Filter(_ *pb.FilterRequest, stream grpc.ServerStreamingServer[pb.FilterResponse]) error {
	s.calls.Add(1)
	return s.filter(stream)
}

type running struct {
	*Server
	address string
	// stop shuts the server down gracefully, and waits.
	stop func()
}

func serve(t *testing.T, options Options, description *grpc.ServiceDesc, service any) running {
	t.Helper()
	listener, err := options.Listen(t.Context(), ":0")
	must(t, err)
	return serveOn(t, listener, options, description, service)
}

func serveOn(t *testing.T, listener net.Listener, options Options, description *grpc.ServiceDesc, service any) running {
	t.Helper()
	server, err := NewServer(options)
	must(t, err)
	server.RegisterService(description, service)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = server.Serve(ctx, listener, 10*time.Second)
	}()
	stop := func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return running{server, listener.Addr().String(), stop}
}

func dial(t *testing.T, address string, options Options) *grpc.ClientConn {
	t.Helper()
	conn, err := Dial(address, options)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func validate(t *testing.T, conn *grpc.ClientConn) error {
	_, err := Filters(conn, conn.Target()).Validate(t.Context(), &pb.ValidateRequest{})
	return err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func TestOnlyLoopbackWithoutAToken(t *testing.T) {
	for address, want := range map[string]string{"0.0.0.0:0": "--auth-token", "[::]:0": "--auth-token", "8931": "HOST:PORT"} {
		if _, err := (Security{}).Listen(t.Context(), address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Listen(%q) = %v, want a refusal with %q", address, err, want)
		}
	}
	if got := serve(t, Options{}, &pb.FilterService_ServiceDesc, &scripted{}).address; !strings.HasPrefix(got, "127.0.0.1:") {
		t.Errorf("an address without a host listens on %s", got)
	}
}

func TestToken(t *testing.T) {
	address := serve(t, Options{Security: Security{Token: "right"}}, &pb.FilterService_ServiceDesc, &scripted{}).address
	for token, want := range map[string]codes.Code{"right": codes.OK, "wrong": codes.Unauthenticated, "": codes.Unauthenticated} {
		conn := dial(t, address, Options{Security: Security{Token: token}})
		if err := validate(t, conn); status.Code(err) != want {
			t.Errorf("token %q: %v, want %v", token, err, want)
		}
		health, err := healthpb.NewHealthClient(conn).Check(t.Context(), &healthpb.HealthCheckRequest{Service: "pagesift.v1.FilterService"})
		if health.GetStatus() != healthpb.HealthCheckResponse_SERVING {
			t.Errorf("token %q: health is %v, %v", token, health, err)
		}
	}
}

func TestPanicBecomesInternal(t *testing.T) {
	conn := dial(t, serve(t, Options{MaxCalls: 1}, &pb.FilterService_ServiceDesc, &scripted{validate: func() error { panic("test") }}).address, Options{})
	for range 2 {
		if err := validate(t, conn); status.Code(err) != codes.Internal {
			t.Fatal(err)
		}
	}
}

func TestOverloadIsRefusedAndShutdownLetsCallsFinish(t *testing.T) {
	release := make(chan struct{})
	service := &scripted{validate: func() error { <-release; return nil }}
	server := serve(t, Options{MaxCalls: 2}, &pb.FilterService_ServiceDesc, service)
	conn := dial(t, server.address, Options{})
	results := make(chan error)
	for range 2 {
		go func() { results <- validate(t, conn) }()
	}
	eventually(t, "two calls run", func() bool { return service.calls.Load() == 2 })
	if err := validate(t, conn); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("the third call: %v", err)
	}
	go server.stop()
	eventually(t, "new calls are refused", func() bool { return status.Code(validate(t, conn)) == codes.Unavailable })
	close(release)
	must(t, errors.Join(<-results, <-results))
}

// freezable is a listener whose connections stop sending, as those of a stopped process do.
type freezable struct {
	net.Listener
	frozen *sync.RWMutex
}

type freezableConn struct {
	net.Conn
	frozen *sync.RWMutex
}

func (l freezable) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return freezableConn{conn, l.frozen}, err
}

func (c freezableConn) Write(data []byte) (int, error) {
	c.frozen.RLock()
	defer c.frozen.RUnlock()
	return c.Conn.Write(data)
}

func TestReadLeavesAReplicaThatHangsButNotASlowOne(t *testing.T) {
	answer := func(text string, after time.Duration) *scripted {
		return &scripted{filter: func(stream grpc.ServerStreamingServer[pb.FilterResponse]) error {
			time.Sleep(after)
			return stream.Send(&pb.FilterResponse{Reply: &pb.Reply{Text: text}})
		}}
	}
	hanging, slow := answer("hanging", 0), answer("slow", maxSilence+signOfLife)
	listener, err := Options{}.Listen(t.Context(), ":0")
	must(t, err)
	var frozen sync.RWMutex
	first := serveOn(t, freezable{listener, &frozen}, Options{}, &pb.FilterService_ServiceDesc, hanging)
	conn := dial(t, first.address+","+serve(t, Options{}, &pb.FilterService_ServiceDesc, slow).address, Options{})
	eventually(t, "both have calls", func() bool { return validate(t, conn) == nil && hanging.calls.Load() > 0 && slow.calls.Load() > 0 })
	frozen.Lock()
	defer frozen.Unlock()
	ctx, cancel := context.WithTimeout(t.Context(), pingInterval)
	defer cancel()
	for range 2 {
		stream, err := Filters(conn, "both").Filter(ctx, &pb.FilterRequest{})
		must(t, err)
		if response, _ := stream.Recv(); response.GetReply().GetText() != "slow" {
			t.Fatalf("got %v", response)
		}
	}
}

func TestReadOutlivesAReplicaThatDiesMidStream(t *testing.T) {
	piece := func(text string) *pb.FilterResponse { return &pb.FilterResponse{Reply: &pb.Reply{Text: text}} }
	kill := make(chan func(), 1)
	dying := &scripted{filter: func(stream grpc.ServerStreamingServer[pb.FilterResponse]) error {
		_ = stream.Send(piece("half"))
		time.Sleep(20 * time.Millisecond) // lets the piece leave
		go (<-kill)()
		<-stream.Context().Done()
		return nil
	}}
	first := serve(t, Options{}, &pb.FilterService_ServiceDesc, dying)
	kill <- first.grpc.Stop
	second := serve(t, Options{}, &pb.FilterService_ServiceDesc, &scripted{filter: func(stream grpc.ServerStreamingServer[pb.FilterResponse]) error {
		return stream.Send(piece("whole"))
	}})
	filters := Filters(dial(t, first.address+", "+second.address, Options{}), "both")
	eventually(t, "the dying replica is called", func() bool {
		stream, err := filters.Filter(t.Context(), &pb.FilterRequest{})
		must(t, err)
		got, _ := stream.Recv()
		if _, err := stream.Recv(); got.GetReply().GetText() != "whole" || !errors.Is(err, io.EOF) {
			t.Fatalf("got %v, then %v", got, err)
		}
		return dying.calls.Load() > 0
	})
}

func TestUnreachableStageIsNamedOnce(t *testing.T) {
	gone := serve(t, Options{}, &pb.FilterService_ServiceDesc, &scripted{})
	gone.stop()
	differs := Differs(dial(t, gone.address, Options{}), gone.address)
	relay := &scripted{validate: func() error {
		_, err := differs.Diff(t.Context(), &pb.DiffRequest{})
		return err
	}}
	err := validate(t, dial(t, serve(t, Options{}, &pb.FilterService_ServiceDesc, relay).address, Options{}))
	message := status.Convert(err).Message()
	if !strings.HasPrefix(message, "The differ service at "+gone.address+" cannot be reached") || strings.Contains(message, "desc =") {
		t.Errorf("got %q", message)
	}
	if relay.calls.Load() != 1 {
		t.Errorf("an upstream's failure was retried: %d calls", relay.calls.Load())
	}
}

// named is a browser service that only knows its name and counts its sessions.
type named struct {
	pb.UnimplementedBrowserServiceServer
	name     string
	sessions atomic.Int32

	restrictions []string
}

func (n *named) Describe(context.Context, *pb.DescribeRequest) (*pb.DescribeResponse, error) {
	return &pb.DescribeResponse{Instance: n.name, Sessions: n.sessions.Load(), Restrictions: n.restrictions}, nil
}

func (n *named) OpenSession(_ *pb.OpenSessionRequest, stream grpc.ServerStreamingServer[pb.OpenSessionResponse]) error {
	return stream.Send(&pb.OpenSessionResponse{Session: fmt.Sprint(n.name, ".", n.sessions.Add(1))})
}

func (n *named) Act(context.Context, *pb.ActRequest) (*pb.ActResponse, error) {
	return &pb.ActResponse{Session: n.name}, nil
}

func (n *named) Read(_ *pb.ReadRequest, stream grpc.ServerStreamingServer[pb.ReadResponse]) error {
	return stream.Send(&pb.ReadResponse{Frame: &pb.SnapshotFrame{Result: n.name}})
}

func TestSessionsAreSpreadAndRouted(t *testing.T) {
	a, b := &named{name: "a"}, &named{name: "b"}
	addresses := serve(t, Options{}, &pb.BrowserService_ServiceDesc, a).address + "," + serve(t, Options{}, &pb.BrowserService_ServiceDesc, b).address
	connect := func() pb.BrowserServiceClient {
		browsers, err := DialBrowsers(addresses, Options{})
		must(t, err)
		t.Cleanup(func() { _ = browsers.Close() })
		return pb.NewBrowserServiceClient(browsers)
	}
	gateway, differ := connect(), connect()
	for range 6 {
		held, err := gateway.OpenSession(t.Context(), &pb.OpenSessionRequest{})
		must(t, err)
		opened, err := held.Recv()
		must(t, err)
		acted, err := gateway.Act(t.Context(), &pb.ActRequest{Session: opened.GetSession()})
		must(t, err)
		stream, err := differ.Read(t.Context(), &pb.ReadRequest{Range: &pb.Range{Session: opened.GetSession()}})
		must(t, err)
		read, err := stream.Recv()
		must(t, err)
		if want := opened.GetSession()[:1]; acted.GetSession() != want || read.GetFrame().GetResult() != want {
			t.Errorf("%s went to %s and %s", opened.GetSession(), acted.GetSession(), read.GetFrame().GetResult())
		}
	}
	if a.sessions.Load() != 3 || b.sessions.Load() != 3 {
		t.Errorf("sessions are spread %d to %d", a.sessions.Load(), b.sessions.Load())
	}
	if _, err := gateway.Act(t.Context(), &pb.ActRequest{Session: "c.1"}); status.Code(err) != codes.NotFound {
		t.Errorf("a session of no instance: %v", err)
	}
}

func TestSessionsOpenOnlyWhereRestrictionsHold(t *testing.T) {
	open, strict := &named{name: "open"}, &named{name: "strict", restrictions: []string{"--isolated", "--secrets a.env"}}
	strict.sessions.Store(9)
	browsers, err := DialBrowsers(serve(t, Options{}, &pb.BrowserService_ServiceDesc, open).address+","+serve(t, Options{}, &pb.BrowserService_ServiceDesc, strict).address, Options{})
	must(t, err)
	defer func() { _ = browsers.Close() }()
	browsers.Required = []string{"--isolated"}
	if acted, err := pb.NewBrowserServiceClient(browsers).Act(t.Context(), &pb.ActRequest{}); acted.GetSession() != "strict" {
		t.Errorf("the session went to %q: %v", acted.GetSession(), err)
	}
	browsers.Required = []string{"--isolated", "--secrets b.env"}
	if _, err := pb.NewBrowserServiceClient(browsers).Act(t.Context(), &pb.ActRequest{}); status.Code(err) != codes.FailedPrecondition {
		t.Errorf("with a restriction that no instance has: %v", err)
	}
}

func TestBadAddresses(t *testing.T) {
	for _, address := range []string{"localhost", "a:1,,b:2", "a:"} {
		if _, err := Dial(address, Options{}); err == nil {
			t.Errorf("Dial(%q) succeeded", address)
		}
	}
	if _, err := DialBrowsers("http://localhost:1", Options{}); err == nil {
		t.Error("a URL passed as a browser's address")
	}
}

func TestReflectionHasComments(t *testing.T) {
	conn := dial(t, serve(t, Options{}, &pb.FilterService_ServiceDesc, &scripted{}).address, Options{})
	stream, err := reflectionpb.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	must(t, err)
	for symbol, want := range map[string]string{"pagesift.v1.FilterService": "any replica serves any call", "grpc.health.v1.Health": "HealthCheckRequest"} {
		must(t, stream.Send(&reflectionpb.ServerReflectionRequest{
			MessageRequest: &reflectionpb.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: symbol},
		}))
		response, err := stream.Recv()
		must(t, err)
		if files := response.GetFileDescriptorResponse().GetFileDescriptorProto(); len(files) == 0 || !strings.Contains(string(files[0]), want) {
			t.Errorf("the description of %s lacks %q", symbol, want)
		}
	}
	must(t, stream.CloseSend())
}

func TestDescriptorsAreCurrent(t *testing.T) {
	commented, err := commentedFiles()
	must(t, err)
	bare := func(file protoreflect.FileDescriptor) *descriptorpb.FileDescriptorProto {
		message := protodesc.ToFileDescriptorProto(file)
		message.SourceCodeInfo = nil
		return message
	}
	protoregistry.GlobalFiles.RangeFilesByPackage("pagesift.v1", func(compiled protoreflect.FileDescriptor) bool {
		if served, err := commented.FindFileByPath(compiled.Path()); err != nil || !proto.Equal(bare(served), bare(compiled)) {
			t.Errorf("%s has changed; run: go generate ./internal/transport", compiled.Path())
		}
		return true
	})
}
