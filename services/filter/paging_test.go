package filter_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
)

// allPages reads a reply to its last page, and checks each page against the budget.
func allPages(t *testing.T, s *stages, request *pb.FilterRequest, tokens int) []string {
	t.Helper()
	if request.Options == nil {
		request.Options = &pb.Options{}
	}
	request.Options.MaxSnapshotTokens = proto.Int32(int32(tokens))
	var pages []string
	promised := true
	for request.Page = 1; ; request.Page++ {
		reply, err := s.ask(t, request)
		if err != nil && promised {
			t.Fatal(err)
		} else if err != nil {
			return pages
		}
		text := reply.GetText()
		if cost := budget.Tokens(text); cost > tokens+tokens/20 || !utf8.ValidString(text) {
			t.Fatalf("page %d takes %d tokens of %d:\n%s", request.Page, cost, tokens, text)
		}
		pages = append(pages, text)
		promised = strings.Contains(text, fmt.Sprintf("page=%d", request.Page+1))
		if reply.GetComplete() && (promised || request.Page > 1) {
			t.Fatalf("page %d of several claims to be complete", request.Page)
		}
	}
}

// randomPage returns a page and events that hold each of the returned words once.
func randomPage(r *rand.Rand) (pair *pb.SnapshotFrame, words []string) {
	text := func(n int) string {
		var b strings.Builder
		for range n {
			words = append(words, fmt.Sprintf("w%dx", len(words)))
			b.WriteString([]string{"the ", "港", "naïve ", "🙂"}[r.IntN(4)] + words[len(words)-1] + " ")
		}
		return strings.TrimSpace(b.String())
	}
	roles := []string{"paragraph", "link", "button", "heading", "list", "listitem", "main", "navigation", "alert", "dialog", "textbox"}
	pair = &pb.SnapshotFrame{Header: &pb.Header{Whole: r.IntN(2) == 0}}
	depth := -1
	for i := range 1 + r.IntN(120) {
		depth = r.IntN(min(depth+2, 7))
		e := &pb.Element{Ref: fmt.Sprint("e", i), Role: roles[r.IntN(len(roles))], Actionable: r.IntN(3) == 0, Name: text(r.IntN(3))}
		e.Text = text([]int{0, 0, 1, 3, 8, 150}[r.IntN(6)])
		pair.After = append(pair.After, &pb.Node{Element: e, Depth: int32(depth)})
	}
	for range r.IntN(60) {
		message := &pb.ConsoleMessage{Level: []string{"log", "log", "warning", "error"}[r.IntN(4)], Message: text(1 + r.IntN(4))}
		pair.Events = append(pair.Events, &pb.Event{Kind: &pb.Event_Console{Console: message}})
	}
	if r.IntN(2) == 0 {
		pair.Header.Outcome = &pb.Outcome{ResultKind: pb.ResultKind_RESULT_KIND_VALUE}
		pair.Result = text(r.IntN(300)) + []string{"", "\n" + text(0) + "```"}[r.IntN(2)]
	}
	return pair, words
}

func TestEveryWordIsOnSomePage(t *testing.T) {
	s := startStages(t)
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 1))
		pair, words := randomPage(r)
		s.play(pair)
		tokens := []int{400, 1000, 5000}[r.IntN(3)]
		all := strings.Join(allPages(t, s, &pb.FilterRequest{}, tokens), "\n")
		for _, word := range words {
			if !strings.Contains(all, word) {
				t.Fatalf("seed %d: %s is on no page of %d tokens", seed, word, tokens)
			}
		}
	}
}

func TestALineWithoutSpacesIsPagedWhole(t *testing.T) {
	s := startStages(t)
	value := strings.Repeat("港0é", 700)
	s.play(&pb.SnapshotFrame{Header: &pb.Header{Outcome: &pb.Outcome{ResultKind: pb.ResultKind_RESULT_KIND_VALUE}}, Result: value})
	var joined strings.Builder
	for _, page := range allPages(t, s, decode(t, `{"result": {}}`, &pb.FilterRequest{}), 300) {
		joined.WriteString(strings.Trim(strings.Split(page, "\n")[1], "…"))
	}
	if joined.String() != value {
		t.Errorf("the pages hold %d bytes of %d", joined.Len(), len(value))
	}
}

func TestATinyBudgetStillGetsOn(t *testing.T) {
	s := startStages(t)
	s.play(pairOf(t, "", "- list [ref=e1]\n1..9   - listitem [ref=r#]: Entry #", ""))
	request := decode(t, `{"options": {"maxSnapshotTokens": 1}}`, &pb.FilterRequest{})
	for request.Page = 1; !strings.Contains(s.mustAsk(t, request).GetText(), "Entry 9"); request.Page++ {
		if request.Page > 10 {
			t.Fatal("ten pages did not reach the tenth line")
		}
	}
}

func TestAConsoleFloodIsCappedUnlessAskedFor(t *testing.T) {
	s := startStages(t)
	pair := pairOf(t, "", "- button \"Go\" [ref=e1]", "")
	for i := range 100 {
		message := &pb.ConsoleMessage{Level: "log", Message: fmt.Sprint("line ", i)}
		if i >= 98 {
			message.Level = []string{"warning", "error"}[i-98]
		}
		pair.Events = append(pair.Events, &pb.Event{Kind: &pb.Event_Console{Console: message}})
	}
	s.play(pair)
	for _, test := range []struct {
		request  string
		logs     int
		holds    string
		complete bool
	}{
		{`{}`, 19, "console.warning: line 98\nconsole.error: line 99\nLeft out: 79 console lines. Next: browser_changes with page=2.", false},
		{`{"page": 2}`, 79, "line 97", false},
		{`{"options": {"filterPattern": "line"}}`, 98, "line 99", false},
		{`{"snapshot": {}}`, 19, "Left out: 79 console lines, which browser_console_messages lists.", true},
		{`{"snapshot": {}, "options": {"maxSnapshotTokens": 100}}`, 0, `button "Go"`, false},
		{`{"snapshot": {}, "options": {"filterPreset": "buttons_only"}}`, 0, `button "Go"`, false},
	} {
		reply := s.mustAsk(t, decode(t, test.request, &pb.FilterRequest{}))
		if text := reply.GetText(); strings.Count(text, "console.log") != test.logs || !strings.Contains(text, test.holds) || reply.GetComplete() != test.complete {
			t.Errorf("%s gave complete=%v and\n%s", test.request, reply.GetComplete(), text)
		}
	}
}
