package client_test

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

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/client/clienttest"
	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

var must = clienttest.Must

func TestMain(m *testing.M) { clienttest.Main(m) }

const add = `{"target": "#add"}`

func TestEachChangeIsReportedOnce(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("click", add, "entry 1", "!Standing heading")
	a.OK("click", `{"target": "#add", "filter": {"filterPattern": "nothing"}}`, "!entry")
	a.OK("changes", ``, "entry 2", "!entry 1")
	a.OK("click", add, "entry 3", "!entry 2")
}

func TestOnlyAWholeSnapshotMovesTheBaseline(t *testing.T) {
	a, session := clienttest.OnPage(t)
	changeUnseen := func() {
		_, err := clienttest.Stages.Browser.Act(t.Context(), &pb.ActRequest{
			Session: session.PagesID(), Action: &pb.Action{Kind: &pb.Action_Click{Click: &pb.Click{Target: "#add"}}},
		})
		must(t, err)
	}
	changeUnseen()
	for _, partial := range []string{`{"target": "h1"}`, `{"depth": 1}`, `{"boxes": true}`, `{"filename": "page.txt"}`, `{"filter": {"filterPattern": "entry"}}`} {
		a.OK("snapshot", partial)
	}
	a.OK("find", `{"text": "ENTRY"}`, "entry 1")
	a.OK("read", ``, "# Standing heading")
	a.OK("tabs", `{"action": "list"}`, "Counter", "!entry")
	a.OK("click", add, "entry 1", "entry 2")

	changeUnseen()
	a.OK("snapshot", ``, "entry 3")
	a.OK("click", add, "entry 4", "!entry 3")
}

func TestSessionOptions(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("configure_snapshots", `{"filterPattern": "entry [2<]", "filterMode": "count"}`, `"filterPattern":"entry [2<]"`, `"maxSnapshotTokens":5000`)
	a.Fails("configure_snapshots", `{"filterMode": "", "jqExpression": "]["}`)
	a.Fails("click", `{"target": "#add", "filter": {"filterPattern": "("}}`)
	a.Fails("click", `{"target": "#add", "until": "("}`, "until")
	a.OK("configure_snapshots", ``, `"filterMode":"count"`)
	a.OK("snapshot", ``, "Standing heading", "!entry")
	a.OK("configure_snapshots", `{"filterMode": ""}`)
	a.OK("close", ``)
	a.Fails("changes", ``, "no action")
	a.OK("navigate", `{"url": "`+clienttest.PageURL+`"}`, "!Standing heading", "!lost")
	a.OK("batch", `{"steps": [{"tool": "browser_click", "args": `+add+`}, {"tool": "browser_click", "args": `+add+`}]}`, "entry 2", "!entry 1")
}

func TestLaterPageContinuesTheFilteredReply(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("evaluate", `{"function": "() => { for (let i = 0; i < 400; i++) say((i % 2 ? 'odd ' : 'even ') + i) }",
		"filter": {"filterPattern": "odd", "maxSnapshotTokens": 300}}`, "odd 1", "page=2")
	a.OK("changes", `{"page": 2}`, "odd", "!even")
	a.OK("changes", ``, "even 0")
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
	filter := &flakyFilter{FilterServiceClient: clienttest.Stages.Filter}
	a, _ := clienttest.OnPage(t, func(config *client.Config) { config.Filter = filter })
	filter.down = true
	a.Fails("click", add, "The action was done", "browser_changes", "The filter is down.")
	filter.down = false
	a.OK("click", add, "entry 1", "entry 2")

	filter.down = true
	a.Fails("click", add)
	filter.down = false
	a.OK("changes", ``, "entry 3", "!entry 2")
	a.OK("click", add, "entry 4", "!entry 3")
}

func TestUntil(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("click", `{"target": "#slow", "until": "slow r.sult"}`, "slow result", "!matched until")
	a.OK("evaluate", `{"function": "() => { setTimeout(say, 1500, 'later still') }"}`)
	a.OK("wait_for", `{"until": "later still", "time": 30}`, "later still", "!matched until")
	a.OK("click", `{"target": "#add", "until": "never", "timeout": 100}`, "entry 1", "No change matched until")
	a.OK("evaluate", `{"function": "() => 6 * 7", "until": "never", "timeout": 100}`, "42", "!entry 1")
}

func TestCancelledWaitLosesNothing(t *testing.T) {
	a, session := clienttest.OnPage(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if result := session.Call(ctx, "browser_click", catalog.Args{"target": "#add", "until": "never"}); !result.Failed {
		t.Fatalf("a cancelled call replied: %s", result.Text)
	}
	a.OK("changes", ``, "entry 1", "!Standing heading")
	a.OK("click", add, "entry 2", "!entry 1")
}

func TestALostReplyIsSaidAgain(t *testing.T) {
	a, session := clienttest.OnPage(t)
	lose := func() {
		receipt := &client.Receipt{}
		session.Do(t.Context(), client.Request{Tool: "click", Args: catalog.Args{"target": "#add"}, Receipt: receipt})
		receipt.Lose()
	}
	lose()
	lose()
	a.OK("find", `{"text": "nothing"}`, "may not have reached you", "entry 1", "entry 2")
	a.OK("click", add, "entry 3", "!entry 2", "!reached you")
	lose()
	a.OK("changes", ``, "entry 4", "!reached you")
}

func TestALostViewIsNotTakenAsSent(t *testing.T) {
	a, session := clienttest.OnPage(t)
	a.OK("close", ``)
	a.OK("navigate", `{"url": "`+clienttest.PageURL+`", "filter": {"filterPattern": "nothing"}}`)
	receipt := &client.Receipt{}
	session.Do(t.Context(), client.Request{Tool: "snapshot", Args: catalog.Args{"depth": 9.0}, Receipt: receipt})
	receipt.Lose()
	a.OK("reload", ``, "Standing heading", `button "Slow" [ref=`)
}

func TestUndoingABackgroundChangeIsAChange(t *testing.T) {
	a, session := clienttest.OnPage(t)
	unseen := func(code string) {
		_, err := clienttest.Stages.Browser.Act(t.Context(), &pb.ActRequest{
			Session: session.PagesID(), Action: &pb.Action{Kind: &pb.Action_Evaluate{Evaluate: &pb.Evaluate{Function: "() => { " + code + " }"}}},
		})
		must(t, err)
	}
	const banner = `document.body.insertAdjacentHTML('beforeend', '<section aria-label=Cookies><button id=ok onclick=parentNode.remove()>OK</button></section>');`
	unseen(banner)
	a.OK("click", `{"target": "#ok"}`, `- region "Cookies"`, "!No change")
	unseen(banner + `say('other news')`)
	a.OK("click", `{"target": "#ok"}`, "- region \"Cookies\"\nMeanwhile:", "other news")
	unseen(`const h = document.querySelector('h1'), was = h.innerText; h.innerText = 'Offline'; add.onclick = () => { h.innerText = was; h.className = 'up' }`)
	a.OK("batch", script("click #add --expect Standing --timeout 50"), `Standing heading`, `Offline`)
	a.OK("click", add, "No change.")
}

func TestFailedBatchStillReportsItsChanges(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.Fails("batch", `{"steps": [{"tool": "browser_click", "args": `+add+`}, {"tool": "browser_click", "args": {"target": "e999"}},
		{"tool": "browser_click", "args": `+add+`}]}`, "2", "e999", "entry 1", "!entry 2")
	a.OK("click", add, "entry 2", "!entry 1")
}

func TestLists(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("configure_snapshots", `{"filterPattern": "nothing", "invertMatch": true}`)
	a.OK("click", `{"target": "#noisy"}`)
	a.OK("console_messages", `{"filter": {"invertMatch": false, "jqExpression": ".console_activity[] | select(.timestamp > $startTime)"}}`, "early trouble")
	a.OK("network_requests", `{"filter": "wan+ted$"}`, "?wanted", "!?other")
	a.OK("network_requests", `{"filter": "other", "jqExpression": "[.network_activity[].status] | tojson"}`, "[200]")
}

func TestLostSession(t *testing.T) {
	a, session := clienttest.OnPage(t)
	lose := func() {
		_, err := clienttest.Stages.Browser.CloseSession(t.Context(), &pb.CloseSessionRequest{Session: session.PagesID()})
		must(t, err)
	}
	lose()
	a.Fails("click", add, "pages are gone")
	a.Open("!lost")
	lose()
	a.Open("pages were lost")
	session.Close()
	clienttest.AwaitSessions(t, 0)
}

func TestOutputFiles(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	content := func(name string) string {
		data, err := os.ReadFile(name)
		must(t, err)
		return string(data)
	}
	a.OK("configure_snapshots", `{"maxSnapshotTokens": 200}`)
	a.OK("evaluate", `{"function": "() => { say('side effect'); return 'line\\n'.repeat(5000) }", "format": "string", "filename": "value.txt"}`,
		"value.txt", "side effect", "!line\n")
	if content("value.txt") != strings.Repeat("line\n", 5000) {
		t.Errorf("value.txt holds %.50q", content("value.txt"))
	}
	for name, c := range map[string]struct{ tool, holds string }{
		"page.txt": {"snapshot", "Standing heading"}, "shot.JPG": {"take_screenshot", "JFIF"},
		"page.pdf": {"pdf_save", "%PDF"}, "state.json": {"storage_state", `"cookies"`},
	} {
		if result := a.OK(c.tool, `{"filename": "`+name+`"}`, name); result.Images != nil || !strings.Contains(content(name), c.holds) {
			t.Errorf("%s lacks %q, or came back too", name, c.holds)
		}
	}
	a.OK("set_storage_state", `{"filename": "state.json"}`)
	a.OK("pdf_save", ``, "out", ".pdf")
	if image := a.OK("take_screenshot", ``).Images[0]; image.GetMimeType() != "image/png" || !bytes.HasPrefix(image.GetData(), []byte("\x89PNG")) {
		t.Errorf("the screenshot is %q", image.GetMimeType())
	}

	must(t, os.WriteFile("mine.txt", []byte("mine"), 0o600))
	for _, name := range []string{"mine.txt", "../outside.txt", "."} {
		a.Fails("evaluate", `{"function": "() => say('must not run')", "filename": "`+name+`"}`)
	}
	a.OK("find", `{"text": "must not"}`, "!must not run")
	if content("mine.txt") != "mine" {
		t.Error("a file was replaced")
	}
}

func TestUpload(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	must(t, os.WriteFile("note.txt", []byte("three herons"), 0o600))
	a.OK("click", `{"target": "input"}`)
	a.Fails("file_upload", `{"paths": ["missing.txt"]}`, "missing.txt")
	a.OK("file_upload", `{"paths": ["note.txt"], "until": "holds"}`, "note.txt holds three herons")
}
