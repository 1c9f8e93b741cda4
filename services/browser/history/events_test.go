package history

import (
	"fmt"
	"strings"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
)

func TestLogLinesDoNotPushOutAnError(t *testing.T) {
	h := &History{}
	add := func(level, message string) {
		event := &pb.Event{Kind: &pb.Event_Console{Console: &pb.ConsoleMessage{Level: level, Message: message}}}
		h.Add(&Snapshot{Root: &axtree.Node{}}, []Entry{{Event: event}})
	}
	add("error", "first")
	for range 1000 {
		add("log", strings.Repeat("x", 10_000))
	}
	events := h.events(0, 1001)
	want := fmt.Sprintf("%d older events are no longer held, 0 of them", 1002-len(events))
	if !strings.HasPrefix(events[0].GetNotice(), want) || events[1].GetConsole().GetMessage() != "first" {
		t.Errorf("got %v and %.50v, want %s", events[0], events[1], want)
	}
	if events := h.events(1000, 1001); len(events) != 1 {
		t.Errorf("a later range has %d events", len(events))
	}
}
