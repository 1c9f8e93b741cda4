package filter

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/jq"
	"github.com/pagesift/pagesift/services/filter/render"
	"github.com/pagesift/pagesift/services/filter/sift"
)

func TestOverloadRefusesInlineInputButNotAnActionsReply(t *testing.T) {
	overloaded := func(request *pb.FilterRequest) (*pb.Reply, error) {
		j, err := new(Service).newJob(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		source := render.Source{Frame: &pb.ChangeFrame{}, Plan: j.plan, Selection: &sift.Selection{JqError: jq.ErrBusy}}
		return j.finish(&pb.Reply{}, source, source.Selection, render.Action)
	}
	if _, err := overloaded(&pb.FilterRequest{Source: &pb.FilterRequest_Changes{}}); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("inline input gave %v", err)
	}
	reply, err := overloaded(&pb.FilterRequest{Source: &pb.FilterRequest_Range{Range: &pb.Range{}}})
	if err != nil || !strings.HasPrefix(reply.GetText(), "jq failed: too many") {
		t.Errorf("a range gave %v, %v", reply, err)
	}
}
