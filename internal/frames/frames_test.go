package frames_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// cut returns the pieces as they are after a trip over the wire.
func cut[T proto.Message](t *testing.T, whole T) (pieces []T) {
	t.Helper()
	err := frames.Send(whole, func(piece T) error {
		wire, err := proto.Marshal(piece)
		if err != nil {
			return err
		}
		if len(wire) > frames.MaxBytes {
			t.Errorf("piece %d has %d bytes", len(pieces), len(wire))
		}
		arrived := piece.ProtoReflect().New().Interface().(T)
		pieces = append(pieces, arrived)
		return proto.Unmarshal(wire, arrived)
	})
	if err != nil {
		t.Fatal(err)
	}
	return pieces
}

func streamOf[T any](pieces []T) func() (T, error) {
	return func() (piece T, err error) {
		if len(pieces) == 0 {
			return piece, io.EOF
		}
		piece, pieces = pieces[0], pieces[1:]
		return piece, nil
	}
}

func roundTrip[T proto.Message](t *testing.T, whole T) []T {
	t.Helper()
	pieces := cut(t, whole)
	if joined, err := frames.ReceiveOnly(streamOf(pieces)); err != nil || !proto.Equal(joined, whole) {
		t.Errorf("%d pieces did not give the whole again: %v", len(pieces), err)
	}
	return pieces
}

func nodes(sizes ...int) (nodes []*pb.Node) {
	for i, size := range sizes {
		nodes = append(nodes, &pb.Node{Depth: int32(i), Element: &pb.Element{Text: strings.Repeat("x", size)}})
	}
	return nodes
}

func TestRoundTrips(t *testing.T) {
	const kib = 1 << 10
	header := &pb.Header{PageBytes: 7}
	if pieces := roundTrip(t, &pb.SnapshotFrame{Header: header, After: nodes(10)}); len(pieces) != 1 || !pieces[0].GetLast() {
		t.Errorf("a small frame went as %v", pieces)
	}
	pieces := roundTrip(t, &pb.SnapshotFrame{
		Header: header, Before: nodes(600*kib, 600*kib, 1), After: nodes(1, 5000*kib, 1100*kib, 2), Result: strings.Repeat("a港", 600*kib),
	})
	if pieces[0].GetHeader() == nil {
		t.Error("the first piece has no header")
	}
	roundTrip(t, &pb.ChangeFrame{Header: &pb.Header{After: &pb.Page{Url: strings.Repeat("u", 2000*kib)}}, Lines: []*pb.Line{{Text: "a"}}})
	replies := roundTrip(t, &pb.Reply{Text: strings.Repeat("🙂", 700*kib), Total: 3, JqPerformance: &pb.JqPerformance{InputSizeBytes: 1}})
	if replies[0].GetTotal() != 0 || replies[len(replies)-1].GetTotal() != 3 {
		t.Error("a reply's figures belong in its last piece alone")
	}
}

func TestAStreamThatEndsEarly(t *testing.T) {
	if _, err := frames.Receive(streamOf([]*pb.Reply{})); !errors.Is(err, io.EOF) {
		t.Errorf("between wholes: %v", err)
	}
	if _, err := frames.Receive(streamOf([]*pb.Reply{{Text: "half"}})); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("within a whole: %v", err)
	}
	if _, err := frames.ReceiveOnly(streamOf([]*pb.Reply{})); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("before the only whole: %v", err)
	}
}

func TestSendStopsAtAnError(t *testing.T) {
	calls := 0
	err := frames.Send(&pb.Reply{Text: strings.Repeat("x", 4*frames.MaxBytes)}, func(*pb.Reply) error {
		calls++
		return io.ErrClosedPipe
	})
	if !errors.Is(err, io.ErrClosedPipe) || calls != 1 {
		t.Errorf("%d calls gave %v", calls, err)
	}
}
