package jq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

func TestMain(m *testing.M) {
	RunWorkerIfAsked()
	os.Exit(m.Run())
}

const forever = `def f: f; f`

func newPool(t testing.TB) *Pool {
	pool := NewPool()
	t.Cleanup(pool.Close)
	return pool
}

func onJSON(expression, input string) Request {
	return Request{Expression: expression, StartTime: 1500.5, Kind: document.KindJSON, Payload: []byte(input)}
}

// outcome gives the outputs with spaces between, or the error.
func outcome(ctx context.Context, pool *Pool, request Request) string {
	result, err := pool.Run(ctx, request)
	if err != nil {
		return "error: " + err.Error()
	}
	return string(bytes.Join(result.Outputs, []byte(" ")))
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

var runCases = []struct{ expression, input, want string }{
	{`.`, `{"b": 1, "a": "<é>\n"}`, `{"a":"<é>\n","b":1}`},
	{``, `1`, `1`},
	{`def f: 2;`, `1`, `1`},
	{`.[] | select(. > $startTime)`, `[1500, 1501, 12345678901234567890]`, `1501 12345678901234567890`},
	{`empty`, `1`, ``},
	{`1, halt, 2`, `1`, `1`},
	{`keys_unsorted, ([leaf_paths] | length), debug, debug("x"), stderr`, `[7]`, `[0] 1 [7] [7] [7]`},
	{`env, $ENV, [inputs]`, `1`, `{} {} []`},
	{`def test(x): "mine"; test(1)`, `1`, `"mine"`},
	{`test("\\bna\\b"), test("^\\w+$"), test("NAÏVE"; "i"), test(["N A", "ix"])`, `"naïve"`, `false true true true`},
	{`test("^b"), test("a.b"), test("a.b"; "p"), test("a\nb$"), test("x*"; "n")`, `"a\nb\n"`, `false false true true false`},
	{`match("(?<n>\\d)(x)?")`, `"é٣"`, `{"captures":[{"length":1,"name":"n","offset":1,"string":"٣"},{"length":0,"name":null,"offset":-1,"string":null}],"length":1,"offset":1,"string":"٣"}`},
	{`[match("\\w+"; "g").offset]`, `"да и нет"`, `[0,3,5]`},
	{`capture("(?<word>\\w+) (?<n>\\d+)")`, `"Größe 42"`, `{"n":"42","word":"Größe"}`},
	{`[scan("\\b\\w")], [scan("(\\w)(\\w)")]`, `"él ha"`, `["é","h"] [["é","l"],["h","a"]]`},
	{`split(",\\s*"; null), [splits("é")], split(",")`, `"a,\u00a0é,"`, "[\"a\",\"é\",\"\"] [\"a,\u00a0\",\",\"] [\"a\",\"\u00a0é\",\"\"]"},
	{`sub("\\w"; "x"), gsub("(?<c>\\w)"; .c + .c), sub("z"; "x"), gsub("é"; "1", "2")`, `"é-a"`, `"x-a" "éé-aa" "é-a" "1-a" "2-a"`},
	{`gsub(""; "-"), gsub("^"; ">"), gsub("A"; ""; "i")`, `"ab"`, `"-a-b-" ">ab" "b"`},
	{`try test("a") catch "caught"`, `null`, `"caught"`},
	{`test("a")`, `null`, `error: null (null) cannot be matched, as it is not a string`},
	{`test("a"; "gl")`, `"a"`, `error: the regular expression flag "l" is not supported; the flags are g, i, m, n, p, s and x`},
	{`sub("a"; 1)`, `"a"`, `error: number (1) cannot replace a match, as it is not a string`},
	{`1, .[]`, `null`, `error: cannot iterate over: null`},
	{`error("a\nb" + "c" * 999)`, `1`, `error: error: a b` + strings.Repeat("c", 290) + "…"},
	{`input`, `1`, `error: error: No more inputs`},
	{`.`, `{`, `error: the input cannot be read: unexpected EOF`},
}

func TestRun(t *testing.T) {
	pool := newPool(t)
	for _, c := range runCases {
		if got := outcome(t.Context(), pool, onJSON(c.expression, c.input)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.expression, got, c.want)
		}
	}
	request := onJSON(`., input, [inputs]`, `{"a": 1}`)
	request.NullInput = true
	if got := outcome(t.Context(), pool, request); got != `null {"a":1} []` {
		t.Errorf("with null input: %s", got)
	}
}

func TestCheck(t *testing.T) {
	for expression, want := range map[string]string{
		`.changes[] | select(.timestamp > $startTime)`: "",
		forever:                  "",
		`"é" | .a ]`:             "at character 10 (`]`)",
		`select(.a == 'b')`:      "double quotes",
		`.changes[] | select(.a`: "at its end",
		`nope(1)`:                "function not defined: nope/1",
		`$nope`:                  "variable not defined: $nope",
		`import "a" as a; .`:     "no access to files",
		strings.Repeat("[", 8000) + strings.Repeat("]", 8000): "",
		strings.Repeat(".a", MaxExpressionBytes):              "longer than the limit",
	} {
		if err := Check(expression); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s: got %v, want %q", expression, err, want)
		}
	}
}

// On a slow machine the time limit may come before the one that an expression is heading for.
func TestLimits(t *testing.T) {
	outputLimit := "output limit"
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		// The race detector's shadow memory counts against the worker.
		outputLimit = " limit"
	}
	pool := newPool(t)
	for expression, want := range map[string]string{
		forever: "time limit",
		`reduce range(40) as $i (0; [., .]) | . == .`: "time limit",
		`"x" * 1e9`:             "memory limit",
		`[] | .[500000000] = 1`: "memory limit",
		`"x" * 1e6 | [limit(9999; repeat(. + "y"))]`: "memory limit",
		`reduce range(1e6) as $i (0; [.]) | tojson`:  " limit",
		`"x" * 1e6 | repeat(.)`:                      outputLimit,
		`range(1e9)`:                                 " limit",
	} {
		got := outcome(t.Context(), pool, Request{Expression: expression, NullInput: true})
		if !strings.HasPrefix(got, "error: the expression passed its") || !strings.Contains(got, want) && !strings.Contains(got, "time limit") {
			t.Errorf("%s: got %.200s, want %q", expression, got, want)
		}
		if got := outcome(t.Context(), pool, onJSON(". + 1", "1")); got != "2" {
			t.Errorf("after %s: %s", expression, got)
		}
	}
}

func TestRunawayHoldsOnlyItsOwnWorker(t *testing.T) {
	pool := newPool(t)
	// The padding lengthens the runaway's time limit.
	runaway := Request{Expression: forever, NullInput: true, Payload: make([]byte, 64<<20)}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := pool.Run(ctx, runaway)
		ended <- err
	}()
	eventually(t, "it runs", func() bool { return len(pool.running) == 1 })
	if got := outcome(t.Context(), pool, onJSON(".", "1")); got != "1" {
		t.Errorf("beside it: %s", got)
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the runaway ended with %v", err)
	}
}

func TestOverloadIsRefused(t *testing.T) {
	pool := newPool(t)
	for range cap(pool.running) {
		pool.running <- struct{}{}
	}
	pool.admitted = make(chan struct{}, 1)
	waited := make(chan string)
	go func() { waited <- outcome(t.Context(), pool, onJSON(".", "1")) }()
	eventually(t, "a call waits", func() bool { return len(pool.admitted) == 1 })
	if _, err := pool.Run(t.Context(), onJSON(".", "2")); !errors.Is(err, ErrBusy) {
		t.Errorf("with the queue full: %v", err)
	}
	<-pool.running
	if got := <-waited; got != "1" {
		t.Errorf("the call that waited: %s", got)
	}
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	pool := newPool(t)
	pool.Warm()
	var group sync.WaitGroup
	for caller := range 25 {
		group.Go(func() {
			for call := range 20 {
				want := fmt.Sprintf("[%d,%d]", caller, call)
				if got := outcome(t.Context(), pool, onJSON(".", want)); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			}
		})
	}
	group.Wait()
	if len(pool.idle) > cap(pool.running)+1 {
		t.Errorf("%d workers were started", len(pool.idle))
	}
}

func TestKilledIdleWorkerIsReplaced(t *testing.T) {
	pool := newPool(t)
	outcome(t.Context(), pool, onJSON(".", "1"))
	if err := pool.idle[0].cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if got := outcome(t.Context(), pool, onJSON(".", "2")); got != "2" {
		t.Error(got)
	}
}

func TestCloseEndsCalls(t *testing.T) {
	pool := NewPool()
	ended := make(chan error)
	go func() {
		_, err := pool.Run(t.Context(), Request{Expression: forever, NullInput: true})
		ended <- err
	}()
	eventually(t, "it runs", func() bool { return len(pool.running) == 1 })
	pool.Close()
	if _, later := pool.Run(t.Context(), onJSON(".", "1")); !errors.Is(<-ended, errClosed) || !errors.Is(later, errClosed) || len(pool.idle) > 0 {
		t.Errorf("the pool is still at work: %v", later)
	}
}

func FuzzCheck(f *testing.F) {
	for _, c := range runCases {
		f.Add(c.expression)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if err := Check(expression); err != nil {
			if message := err.Error(); len(message) > 2000 || strings.Contains(message, "\n") || !utf8.ValidString(message) {
				t.Fatalf("the error is not one short line: %q", message)
			}
		}
	})
}

func BenchmarkRun(b *testing.B) {
	for _, size := range []int{20, 1000, 10_000} {
		frame := &pb.ChangeFrame{}
		for i := range size {
			frame.Changes = append(frame.Changes, &pb.Change{Type: pb.ChangeType_CHANGE_TYPE_ADDED, Parent: "e1", Element: &pb.Element{
				Ref: fmt.Sprint("e", i), Role: []string{"button", "link"}[i%2], Name: fmt.Sprint("Order ", i), Tag: "a",
				Attributes: []*pb.Attribute{{Name: "class", Value: "row wide"}, {Name: "href", Value: fmt.Sprint("/orders/", i)}},
			}})
		}
		payload, _ := document.Payload(nil, document.Records(frame))
		request := Request{Expression: `.changes[] | select(.element.role == "button")`, Kind: document.KindChanges, Payload: payload}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			pool := newPool(b)
			outcome(b.Context(), pool, request)
			for b.Loop() {
				if result, err := pool.Run(b.Context(), request); err != nil || len(result.Outputs) != size/2 {
					b.Fatal(len(result.Outputs), err)
				}
			}
		})
	}
}

func TestThePoolFitsItsMemory(t *testing.T) {
	for _, test := range []struct {
		cores   int
		memory  uint64
		workers int
	}{{2, 0, 6}, {64, 0, 16}, {64, 2 << 30, 2}, {2, 64 << 30, 6}, {8, 256 << 20, 1}} {
		if got := poolSize(test.cores, test.memory); got != test.workers {
			t.Errorf("%d cores and %d MiB give %d workers, want %d", test.cores, test.memory>>20, got, test.workers)
		}
	}
}
