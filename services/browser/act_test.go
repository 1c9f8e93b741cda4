package browser

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// visit is a session of a service of its own.
type visit struct {
	*testing.T
	service *Service
	session string
}

func open(t *testing.T, config Config, html string) (*visit, *pb.ActResponse) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>"+html) }))
	t.Cleanup(site.Close)
	config.Headless = true
	service, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(service.Close)
	v := &visit{T: t, service: service}
	first := v.act(`action {navigate {url: "` + site.URL + `"}}`)
	v.session = first.Session
	return v, first
}

func (v *visit) try(text string) (*pb.ActResponse, error) {
	request := &pb.ActRequest{}
	if err := prototext.Unmarshal([]byte(text), request); err != nil {
		v.Fatal(err)
	}
	request.Session = v.session
	return v.service.Act(v.Context(), request)
}

func (v *visit) act(text string) *pb.ActResponse {
	v.Helper()
	response, err := v.try(text)
	if err != nil {
		v.Fatal(err)
	}
	return response
}

func (v *visit) read(from, to uint64) (frame *pb.SnapshotFrame) {
	v.Helper()
	if err := v.service.sessions.use(v.session, func(found *entry) (err error) {
		frame, err = found.Read(&pb.Range{From: from, To: to}, pb.Extent_EXTENT_WHOLE)
		return err
	}); err != nil {
		v.Fatal(err)
	}
	return frame
}

func (v *visit) shows(id uint64, text string) bool {
	return strings.Contains(v.read(0, id).String(), text)
}

func TestBeforeSeparatesTheBackgroundFromTheAction(t *testing.T) {
	v, first := open(t, Config{}, `<ul><li>Ann <button onclick="out.append('Clicked')">Delete</button></ul><p id=out><p id=news>
		<script>onkeydown = () => out.append('Pressed')</script>`)
	clicked := v.act(`action {click {target: "button"}}`)
	if first.Before != 0 || clicked.Before != first.Snapshot || clicked.Document != first.Document || clicked.Says {
		t.Errorf("after %v came %v", first, clicked)
	}
	aimed := v.read(0, clicked.Snapshot).Header.Outcome.Aimed
	if len(aimed) != 1 || aimed[0].Role != "button" || aimed[0].Name != "Delete" || aimed[0].ContainerRole != "listitem" || !strings.Contains(aimed[0].ContainerText, "Ann") {
		t.Errorf("aimed at %v", aimed)
	}

	// The page changes behind the session's back.
	v.act(`action {evaluate {function: "void setTimeout(() => news.append('Headline'), 600)"}}`)
	time.Sleep(time.Second)
	pressed := v.act(`action {press_key {key: "a"}}`)
	if !v.shows(pressed.Before, "Headline") || v.shows(pressed.Before, "Pressed") || !v.shows(pressed.Snapshot, "Pressed") {
		t.Errorf("before the key: %v", v.read(0, pressed.Before))
	}
}

func TestKeptSnapshotsOutliveOthers(t *testing.T) {
	v, first := open(t, Config{}, "Text")
	for range 300 {
		v.act(fmt.Sprintf("keep: %d action {route_list {}}", first.Snapshot))
	}
	if v.read(first.Snapshot, 0).Header.BaselineLost || !v.read(first.Snapshot+1, 0).Header.BaselineLost {
		t.Error("only the snapshot that was kept should be held")
	}
}

func TestAwaitChangeContinuesTheSnapshotThatItNames(t *testing.T) {
	v, _ := open(t, Config{}, "Text")
	asked := v.act(`action {evaluate {function: "6 * 7"}}`)
	v.act(`action {evaluate {function: "console.log('later')"}}`)
	continued := v.act(fmt.Sprintf("action {await_change {timeout_ms: 30000 snapshot: %d}}", asked.Snapshot))
	if frame := v.read(asked.Snapshot, continued.Snapshot); !continued.Says || frame.Result != "42" || len(frame.Events) != 1 {
		t.Errorf("got %v", frame)
	}
}
