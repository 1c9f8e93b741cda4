package filter_test

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/frames"
	"github.com/pagesift/pagesift/internal/transport"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/differ"
	"github.com/pagesift/pagesift/services/filter"
	"github.com/pagesift/pagesift/services/filter/jq"
)

func TestMain(m *testing.M) {
	jq.RunWorkerIfAsked()
	os.Exit(m.Run())
}

// stages is a real differ and filter over real gRPC, behind a browser that plays back the pairs it is given.
type stages struct {
	pb.UnimplementedBrowserServiceServer
	client pb.FilterServiceClient

	mu    sync.Mutex
	pairs []*pb.SnapshotFrame
}

func startStages(t testing.TB) *stages {
	t.Helper()
	listener, conn, err := transport.Pipe(transport.Options{})
	if err != nil {
		t.Fatal(err)
	}
	server, err := transport.NewServer(transport.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := &stages{client: pb.NewFilterServiceClient(conn)}
	service := filter.New(pb.NewDifferServiceClient(conn))
	pb.RegisterBrowserServiceServer(server, s)
	pb.RegisterDifferServiceServer(server, differ.New(pb.NewBrowserServiceClient(conn)))
	pb.RegisterFilterServiceServer(server, service)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(ctx, listener, time.Second) })
	t.Cleanup(func() {
		_ = conn.Close()
		cancel()
		serving.Wait()
		service.Close()
	})
	return s
}

func (s *stages) play(pairs ...*pb.SnapshotFrame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pairs = pairs
}

func (s *stages) played() []*pb.SnapshotFrame {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pairs
}

// actedFrom is the snapshot at which the second pair being played ends.
const actedFrom = 7

func (s *stages) Read(request *pb.ReadRequest, stream grpc.ServerStreamingServer[pb.ReadResponse]) error {
	if request.GetRange().GetSession() == "lost" {
		return status.Error(codes.NotFound, "No such session.")
	}
	pair := s.played()[0]
	if request.GetRange().GetTo() == actedFrom {
		pair = s.played()[1]
	}
	return frames.Send(pair, func(frame *pb.SnapshotFrame) error { return stream.Send(&pb.ReadResponse{Frame: frame}) })
}

func (s *stages) Watch(_ *pb.BrowserServiceWatchRequest, stream grpc.ServerStreamingServer[pb.BrowserServiceWatchResponse]) error {
	for _, pair := range s.played() {
		if err := frames.Send(pair, func(frame *pb.SnapshotFrame) error {
			return stream.Send(&pb.BrowserServiceWatchResponse{Frame: frame})
		}); err != nil {
			return err
		}
	}
	return nil
}

// ask sends a request, about the pair being played unless it has a source.
func (s *stages) ask(t testing.TB, request *pb.FilterRequest) (*pb.Reply, error) {
	if request.GetSource() == nil {
		request.Source = &pb.FilterRequest_Range{Range: &pb.Range{Session: "s", From: 1, To: 2}}
	}
	stream, err := s.client.Filter(t.Context(), request)
	if err != nil {
		return nil, err
	}
	return frames.ReceiveOnly(func() (*pb.Reply, error) {
		response, err := stream.Recv()
		return response.GetReply(), err
	})
}

func (s *stages) mustAsk(t testing.TB, request *pb.FilterRequest) *pb.Reply {
	t.Helper()
	reply, err := s.ask(t, request)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func decode[T proto.Message](t testing.TB, text string, into T) T {
	t.Helper()
	if err := protojson.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return into
}

var (
	linePattern   = regexp.MustCompile(`^( *)- (\w+)(?: ("(?:[^"\\]|\\.)*"))?((?: \[[^\]]*\])*)(?: \{([^}]*)\})?(?:: (.*))?$`)
	statePattern  = regexp.MustCompile(`\[(\w+)=?([^\]]*)\]`)
	rangePattern  = regexp.MustCompile(`^(\d+)\.\.(\d+) `)
	repeatPattern = regexp.MustCompile(`(?s)«(\d+)\.\.(\d+) (.*?)»`)

	fieldRoles   = []string{"textbox", "searchbox", "combobox"}
	controlRoles = append([]string{"button", "link", "checkbox", "tab", "columnheader"}, fieldRoles...)
)

// nodesOf reads snapshot lines. DOM attributes go in braces after the ref, as in {tag=a,class=big red}, and
// a line that starts with "1..3 " stands for three, with their numbers in place of each #. So does «1..3 #» in a text.
func nodesOf(t testing.TB, text string) (nodes []*pb.Node) {
	t.Helper()
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if bounds := rangePattern.FindStringSubmatch(line); bounds != nil {
			first, _ := strconv.Atoi(bounds[1])
			last, _ := strconv.Atoi(bounds[2])
			for n := first; n <= last; n++ {
				lines := strings.ReplaceAll(line[len(bounds[0]):], "#", strconv.Itoa(n))
				nodes = append(nodes, nodesOf(t, strings.ReplaceAll(lines, " ⏎", "\n"))...)
			}
		} else if line != "" {
			nodes = append(nodes, nodeOf(t, line))
		}
	}
	return nodes
}

func nodeOf(t testing.TB, line string) *pb.Node {
	t.Helper()
	parts := linePattern.FindStringSubmatch(line)
	if parts == nil {
		t.Fatalf("not a snapshot line: %q", line)
	}
	e := &pb.Element{Role: parts[2], Text: parts[6], Actionable: slices.Contains(controlRoles, parts[2])}
	e.Name, _ = strconv.Unquote(parts[3])
	if unquoted, err := strconv.Unquote(e.Text); err == nil {
		e.Text = unquoted
	}
	for _, bounds := range repeatPattern.FindAllStringSubmatch(e.Text, -1) {
		first, _ := strconv.Atoi(bounds[1])
		last, _ := strconv.Atoi(bounds[2])
		var repeated strings.Builder
		for n := first; n <= last; n++ {
			repeated.WriteString(strings.ReplaceAll(bounds[3], "#", strconv.Itoa(n)))
		}
		e.Text = strings.Replace(e.Text, bounds[0], repeated.String(), 1)
	}
	if slices.Contains(fieldRoles, e.Role) {
		e.Value, e.Text = e.Text, ""
	}
	for _, state := range statePattern.FindAllStringSubmatch(parts[4], -1) {
		if state[1] == "ref" {
			e.Ref = state[2]
		} else {
			e.States = append(e.States, &pb.Attribute{Name: state[1], Value: state[2]})
		}
	}
	for pair := range strings.SplitSeq(parts[5], ",") {
		if name, value, _ := strings.Cut(pair, "="); name == "tag" {
			e.Tag = value
		} else if name != "" {
			e.Attributes = append(e.Attributes, &pb.Attribute{Name: name, Value: value})
		}
	}
	return &pb.Node{Element: e, Depth: int32(len(parts[1]) / 2)}
}

// pairOf makes a pair from two snapshots' lines, and the rest of the frame in JSON.
func pairOf(t testing.TB, before, after, rest string) *pb.SnapshotFrame {
	t.Helper()
	page := func() *pb.Page { return &pb.Page{Document: 1, Url: "https://shop.test/cart", Title: "Cart"} }
	pair := &pb.SnapshotFrame{Header: &pb.Header{Before: page(), After: page()}, Before: nodesOf(t, before), After: nodesOf(t, after)}
	if rest != "" {
		proto.Merge(pair, decode(t, rest, &pb.SnapshotFrame{}))
	}
	return pair
}
