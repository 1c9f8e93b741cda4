package gateway

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const add = `{"target": "#add"}`

func TestEachChangeIsReportedOnce(t *testing.T) {
	a, _ := onPage(t)
	a.ok("click", add, "entry 1", "!Standing heading")
	a.ok("click", `{"target": "#add", "filter": {"filterPattern": "nothing"}}`, "!entry")
	a.ok("changes", ``, "entry 2", "!entry 1")
	a.ok("click", add, "entry 3", "!entry 2")
}

func TestOnlyAWholeSnapshotMovesTheBaseline(t *testing.T) {
	a, session := onPage(t)
	changeUnseen := func() {
		_, err := stages.Browser.Act(t.Context(), &pb.ActRequest{
			Session: session.pages.id, Action: &pb.Action{Kind: &pb.Action_Click{Click: &pb.Click{Target: "#add"}}},
		})
		must(t, err)
	}
	changeUnseen()
	for _, partial := range []string{`{"target": "h1"}`, `{"depth": 1}`, `{"boxes": true}`, `{"filename": "page.txt"}`, `{"filter": {"filterPattern": "entry"}}`} {
		a.ok("snapshot", partial)
	}
	a.ok("find", `{"text": "ENTRY"}`, "entry 1")
	a.ok("read", ``, "# Standing heading")
	a.ok("tabs", `{"action": "list"}`, "Counter", "!entry")
	a.ok("click", add, "entry 1", "entry 2")

	changeUnseen()
	a.ok("snapshot", ``, "entry 3")
	a.ok("click", add, "entry 4", "!entry 3")
}

func TestSessionOptions(t *testing.T) {
	a, _ := onPage(t)
	a.ok("configure_snapshots", `{"filterPattern": "entry [2<]", "filterMode": "count"}`, `"filterPattern":"entry [2<]"`, `"maxSnapshotTokens":5000`)
	a.fails("configure_snapshots", `{"filterMode": "", "jqExpression": "]["}`)
	a.fails("click", `{"target": "#add", "filter": {"filterPattern": "("}}`)
	a.fails("click", `{"target": "#add", "until": "("}`, "until")
	a.ok("configure_snapshots", ``, `"filterMode":"count"`)
	a.ok("snapshot", ``, "Standing heading", "!entry")
	a.ok("configure_snapshots", `{"filterMode": ""}`)
	a.ok("close", ``)
	a.fails("changes", ``, "no action")
	a.ok("navigate", `{"url": "`+pageURL+`"}`, "!Standing heading", "!lost")
	a.ok("batch", `{"steps": [{"tool": "browser_click", "args": `+add+`}, {"tool": "browser_click", "args": `+add+`}]}`, "entry 2", "!entry 1")
}

func TestLaterPageContinuesTheFilteredReply(t *testing.T) {
	a, _ := onPage(t)
	a.ok("evaluate", `{"function": "() => { for (let i = 0; i < 400; i++) say((i % 2 ? 'odd ' : 'even ') + i) }",
		"filter": {"filterPattern": "odd", "maxSnapshotTokens": 300}}`, "odd 1", "page=2")
	a.ok("changes", `{"page": 2}`, "odd", "!even")
	a.ok("changes", ``, "even 0")
}

// flakyFilter fails while it is down.
type flakyFilter struct {
	pb.FilterServiceClient
	down bool
}

func (f *flakyFilter) Filter(ctx context.Context, request *pb.FilterRequest, options ...grpc.CallOption) (grpc.ServerStreamingClient[pb.FilterResponse], error) {
	if f.down {
		return nil, status.Error(codes.Unavailable, "The filter is down.")
	}
	return f.FilterServiceClient.Filter(ctx, request, options...)
}

func TestFailedFilterLosesNothing(t *testing.T) {
	filter := &flakyFilter{FilterServiceClient: stages.Filter}
	a, _ := onPage(t, func(config *Config) { config.Filter = filter })
	filter.down = true
	a.fails("click", add, "The action was done", "browser_changes", "The filter is down.")
	filter.down = false
	a.ok("click", add, "entry 1", "entry 2")

	filter.down = true
	a.fails("click", add)
	filter.down = false
	a.ok("changes", ``, "entry 3", "!entry 2")
	a.ok("click", add, "entry 4", "!entry 3")
}

func TestUntil(t *testing.T) {
	a, session := onPage(t)
	a.ok("click", `{"target": "#slow", "until": "slow r.sult"}`, "slow result", "!matched until")
	session.gateway.config.ActionTimeout = 100 * time.Millisecond
	a.ok("evaluate", `{"function": "() => { setTimeout(say, 1500, 'later still') }"}`)
	a.ok("wait_for", `{"until": "later still", "time": 30}`, "later still", "!matched until")
	a.ok("click", `{"target": "#add", "until": "never"}`, "entry 1", "No change matched until")
	a.ok("evaluate", `{"function": "() => 6 * 7", "until": "never"}`, "42", "!entry 1")
}

func TestCancelledWaitLosesNothing(t *testing.T) {
	a, session := onPage(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if result := session.Call(ctx, "browser_click", args{"target": "#add", "until": "never"}); !result.Failed {
		t.Fatalf("a cancelled call replied: %s", result.Text)
	}
	a.ok("click", add, "entry 1")
}

func TestFailedBatchStillReportsItsChanges(t *testing.T) {
	a, _ := onPage(t)
	a.fails("batch", `{"steps": [{"tool": "browser_click", "args": `+add+`}, {"tool": "browser_click", "args": {"target": "e999"}},
		{"tool": "browser_click", "args": `+add+`}]}`, "2", "e999", "entry 1", "!entry 2")
	a.ok("click", add, "entry 2", "!entry 1")
}

func TestLists(t *testing.T) {
	a, _ := onPage(t)
	a.ok("configure_snapshots", `{"filterPattern": "nothing", "invertMatch": true}`)
	a.ok("click", `{"target": "#noisy"}`)
	a.ok("console_messages", `{"filter": {"invertMatch": false, "jqExpression": ".console_activity[] | select(.timestamp > $startTime)"}}`, "early trouble")
	a.ok("network_requests", `{"filter": "wan+ted$"}`, "?wanted", "!?other")
	a.ok("network_requests", `{"filter": "other", "jqExpression": "[.network_activity[].status] | tojson"}`, "[200]")
}

func TestLostSession(t *testing.T) {
	a, session := onPage(t)
	lose := func() {
		_, err := stages.Browser.CloseSession(t.Context(), &pb.CloseSessionRequest{Session: session.pages.id})
		must(t, err)
	}
	lose()
	a.fails("click", add, "pages are gone")
	a.open("!lost")
	lose()
	a.open("pages were lost")
	session.Close()
	awaitSessions(t, 0)
}

func TestOutputFiles(t *testing.T) {
	a, _ := onPage(t)
	content := func(name string) string {
		data, err := os.ReadFile(name)
		must(t, err)
		return string(data)
	}
	a.ok("configure_snapshots", `{"maxSnapshotTokens": 200}`)
	a.ok("evaluate", `{"function": "() => { say('side effect'); return 'line\\n'.repeat(5000) }", "format": "string", "filename": "value.txt"}`,
		"value.txt", "side effect", "!line\n")
	if content("value.txt") != strings.Repeat("line\n", 5000) {
		t.Errorf("value.txt holds %.50q", content("value.txt"))
	}
	for name, c := range map[string]struct{ tool, holds string }{
		"page.txt": {"snapshot", "Standing heading"}, "shot.JPG": {"take_screenshot", "JFIF"},
		"page.pdf": {"pdf_save", "%PDF"}, "state.json": {"storage_state", `"cookies"`},
	} {
		if result := a.ok(c.tool, `{"filename": "`+name+`"}`, name); result.Image != nil || !strings.Contains(content(name), c.holds) {
			t.Errorf("%s lacks %q, or came back too", name, c.holds)
		}
	}
	a.ok("set_storage_state", `{"filename": "state.json"}`)
	a.ok("pdf_save", ``, "out", ".pdf")
	if image := a.ok("take_screenshot", ``).Image; image.GetMimeType() != "image/png" || !bytes.HasPrefix(image.GetData(), []byte("\x89PNG")) {
		t.Errorf("the screenshot is %q", image.GetMimeType())
	}

	must(t, os.WriteFile("mine.txt", []byte("mine"), 0o600))
	for _, name := range []string{"mine.txt", "../outside.txt", "."} {
		a.fails("evaluate", `{"function": "() => say('must not run')", "filename": "`+name+`"}`)
	}
	a.ok("find", `{"text": "must not"}`, "!must not run")
	if content("mine.txt") != "mine" {
		t.Error("a file was replaced")
	}
}

func TestUpload(t *testing.T) {
	a, _ := onPage(t)
	must(t, os.WriteFile("note.txt", []byte("three herons"), 0o600))
	a.ok("click", `{"target": "input"}`)
	a.fails("file_upload", `{"paths": ["missing.txt"]}`, "missing.txt")
	a.ok("file_upload", `{"paths": ["note.txt"], "until": "holds"}`, "note.txt holds three herons")
}
