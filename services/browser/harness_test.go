package browser

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// A user has one session of a service of its own.
type user struct {
	testing.TB
	service *Service
	session string
	last    *pb.ActResponse
}

func newUser(t testing.TB, config Config) *user {
	t.Helper()
	var err error
	if config.Files, err = files.New(t.TempDir(), false); err != nil {
		t.Fatal(err)
	}
	config.Headless = true
	service, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(service.Close)
	return &user{TB: t, service: service}
}

// try does an action that is given as JSON, and returns the frame since the last one as text.
func (u *user) try(action string) (string, error) {
	u.Helper()
	request := &pb.ActRequest{Session: u.session, Action: &pb.Action{}}
	if err := protojson.Unmarshal([]byte(action), request.Action); err != nil {
		u.Fatal(err)
	}
	acted, err := u.service.Act(u.Context(), request)
	if err != nil {
		return "", err
	}
	span := &pb.Range{From: u.last.GetSnapshot(), To: acted.GetSnapshot()}
	u.session, u.last = acted.GetSession(), acted
	var frame *pb.SnapshotFrame
	err = u.service.sessions.use(u.session, func(found *entry) (err error) {
		frame, err = found.Read(span, pb.Extent_EXTENT_UNSPECIFIED)
		return err
	})
	return frame.String(), err
}

// do is try for an action that must succeed, with a frame that holds each of the texts.
func (u *user) do(action string, wanted ...string) string {
	u.Helper()
	frame, err := u.try(action)
	if err != nil {
		u.Fatalf("%s: %v", action, err)
	}
	for _, text := range wanted {
		if !strings.Contains(frame, text) {
			u.Errorf("%s: no %s in %.2000s", action, text, frame)
		}
	}
	return frame
}

func (u *user) fails(action, wanted string) {
	u.Helper()
	if _, err := u.try(action); err == nil || !strings.Contains(err.Error(), wanted) {
		u.Errorf("%s gave %v, want %s", action, err, wanted)
	}
}

func navigate(url string) string { return `{"navigate": {"url": "` + url + `"}}` }

func evaluate(function string) string {
	return protojson.Format(&pb.Action{Kind: &pb.Action_Evaluate{Evaluate: &pb.Evaluate{Function: function}}})
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(15 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
