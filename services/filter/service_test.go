package filter_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/frames"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func TestValidate(t *testing.T) {
	s := startStages(t)
	for request, want := range map[string]codes.Code{
		`{}`: codes.OK,
		// It would fail on an empty document, but it compiles.
		`{"options": {"jqExpression": ".changes[] | select(.timestamp > $startTime)"}}`: codes.OK,
		`{"options": {"jqExpression": "nosuch(1)"}}`:                                    codes.InvalidArgument,
		`{"until": "("}`: codes.InvalidArgument,
	} {
		if _, err := s.client.Validate(t.Context(), decode(t, request, &pb.ValidateRequest{})); status.Code(err) != want {
			t.Errorf("%s gave %v, want %v", request, err, want)
		}
	}
}

func TestWatchSkipsWhatTheFilterEmpties(t *testing.T) {
	s := startStages(t)
	s.play(
		pairOf(t, "", `- button "Pay" [ref=e1]`, `{"header": {"range": {"to": 2}}}`),
		pairOf(t, "", `- link "Help" [ref=e2]`, `{"header": {"range": {"to": 3}}}`),
		pairOf(t, "", "", `{"header": {"range": {"to": 4}}, "events": [{"notice": "Tab 1 opened."}]}`),
		pairOf(t, "", `1..900 - button "Row #" [ref=r#]`, `{"header": {"range": {"to": 5}}}`),
	)
	stream, err := s.client.Watch(t.Context(), decode(t, `{"options": {"filterPreset": "buttons_only"}}`, &pb.FilterServiceWatchRequest{}))
	if err != nil {
		t.Fatal(err)
	}
	var snapshots []uint64
	var last string
	for {
		reply, err := frames.Receive(func() (*pb.Reply, error) {
			response, err := stream.Recv()
			return response.GetReply(), err
		})
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		snapshots, last = append(snapshots, reply.GetSnapshot()), reply.GetText()
	}
	if !slices.Equal(snapshots, []uint64{2, 4, 5}) || strings.Count(last, "+ button") != 900 {
		t.Errorf("got snapshots %v, the last with %d buttons", snapshots, strings.Count(last, "+ button"))
	}
}

func TestMetrics(t *testing.T) {
	s := startStages(t)
	// Eight lines of 25 bytes each, on a page of 2,000.
	s.play(pairOf(t, "", "1..4 - button \"Go #\" [ref=b#]\n1..4 - link \"Page #\" [ref=l#]", `{"header": {"pageBytes": 2000}}`))
	reply := s.mustAsk(t, decode(t, `{"options": {"jqExpression": ".changes[] | select(.element.role == \"link\")",
		"filterPattern": "Page 1", "filterStats": true}}`, &pb.FilterRequest{}))
	all, jq := reply.GetCombinedPerformance(), reply.GetJqPerformance()
	for name, values := range map[string][2]float64{
		"differential": {all.GetDifferentialReduction(), 90},
		"ripgrep":      {all.GetRipgrepReduction(), 75},
		"total":        {all.GetTotalReduction(), 98.75},
		"jq":           {all.GetJqReduction(), 100 - 100*float64(jq.GetOutputSizeBytes())/float64(jq.GetInputSizeBytes())},
	} {
		if math.Abs(values[0]-values[1]) > 0.01 {
			t.Errorf("the %s reduction is %v, want %v", name, values[0], values[1])
		}
	}
	if all.GetJqReduction() < 50 || jq.GetExecutionTimeMs() <= 0 || reply.GetTotal() != 8 || reply.GetMatched() != 1 ||
		!strings.Contains(reply.GetText(), "ripgrep_reduction=75.0%") || !strings.Contains(reply.GetText(), "jq_performance") {
		t.Errorf("unexpected reply %v", reply)
	}
}

func TestAReplyLargerThanAFrameArrivesWhole(t *testing.T) {
	s := startStages(t)
	text := strings.Repeat("né ", 1<<20) + "end"
	s.play(&pb.SnapshotFrame{After: []*pb.Node{{Element: &pb.Element{Ref: "e1", Role: "code", Text: text}}}})
	reply := s.mustAsk(t, decode(t, `{"snapshot": {}, "options": {"maxSnapshotTokens": 0}}`, &pb.FilterRequest{}))
	if reply.GetText() != "- code [ref=e1]: "+text || !reply.GetComplete() {
		t.Errorf("got %d bytes, complete=%v", len(reply.GetText()), reply.GetComplete())
	}
}
