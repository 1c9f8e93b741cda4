package browser

import (
	"bytes"
	"strings"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func TestVideo(t *testing.T) {
	service, err := New(Config{Headless: true})
	if err != nil {
		t.Fatal(err)
	}
	defer service.Close()
	last := &pb.ActResponse{}
	for _, action := range []*pb.Action{
		{Kind: &pb.Action_StartVideo{StartVideo: &pb.StartVideo{Filename: "tour.mp4", Size: &pb.Resize{Width: 320, Height: 180}}}},
		{Kind: &pb.Action_Navigate{Navigate: &pb.Navigate{Url: "data:text/html,<marquee>Moving</marquee>"}}},
		{Kind: &pb.Action_WaitFor{WaitFor: &pb.WaitFor{Time: 1}}},
		{Kind: &pb.Action_StopVideo{StopVideo: &pb.Empty{}}},
	} {
		if last, err = service.Act(t.Context(), &pb.ActRequest{Session: last.GetSession(), Action: action}); err != nil {
			t.Fatal(err)
		}
	}
	if file := last.GetFile(); file.GetName() != "tour.mp4" || !bytes.Contains(file.GetData(), []byte("ftyp")) || !bytes.Contains(file.GetData(), []byte("mdat")) {
		t.Errorf("%s, of %d bytes, is no MP4 with frames", file.GetName(), len(file.GetData()))
	}
	_, err = service.Act(t.Context(), &pb.ActRequest{Session: last.GetSession(), Action: &pb.Action{Kind: &pb.Action_StopVideo{StopVideo: &pb.Empty{}}}})
	if err == nil || !strings.Contains(err.Error(), "no video") {
		t.Errorf("stopping twice: %v", err)
	}
}
