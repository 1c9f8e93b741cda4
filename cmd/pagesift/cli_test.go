package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/services/filter/jq"
)

func TestMain(m *testing.M) {
	jq.RunWorkerIfAsked()
	m.Run()
}

// An invocation is a command line and what must come of it. A wanted text that starts with "!" must be absent.
type invocation struct {
	line           string // arguments, separated by "|"
	env            map[string]string
	stdin          string
	code           int
	stdout, stderr []string
}

func (in invocation) check(t *testing.T) (stdout string) {
	t.Helper()
	var out, errOut bytes.Buffer
	c := &cli{in: io.NopCloser(strings.NewReader(in.stdin)), out: &out, err: &errOut, env: func(name string) string {
		if name == "PAGESIFT_HEADLESS" {
			return "true"
		}
		return in.env[name]
	}}
	code := c.run(t.Context(), strings.FieldsFunc(in.line, func(r rune) bool { return r == '|' }))
	ok := code == in.code
	for got, wants := range map[*bytes.Buffer][]string{&out: append(in.stdout, "!\x1b"), &errOut: append(in.stderr, "!rpc error", "!strconv")} {
		for _, want := range wants {
			text, unwanted := strings.CutPrefix(want, "!")
			ok = ok && strings.Contains(got.String(), text) != unwanted
		}
	}
	if !ok {
		t.Errorf("%+v\nexit code %d\nstdout: %s\nstderr: %s", in, code, &out, &errOut)
	}
	return out.String()
}

func has(texts ...string) []string { return texts }

func TestCommandLine(t *testing.T) {
	for _, in := range []invocation{
		{line: "--version", stdout: has("pagesift ")},
		{line: "--help", stdout: has("Examples:", "--timeout-action", "PAGESIFT_"), env: map[string]string{"PAGESIFT_PORT": "bad"}},
		{line: "batch|open localhost|clack", code: exitUsage, stderr: has("line 2", "clack")},
		{line: "batch", stdin: "# nothing\n", code: exitUsage, stderr: has("no steps")},
		{line: "help|snapshot", stdout: has("--jq")},
		{line: "completion|zsh", stdout: has("#compdef pagesift")},
		{line: "__complete|serve|d", stdout: has("differ")},
		{line: "snapshop", code: 2, stderr: has("snapshot")},
		{line: "--headles", code: 2, stderr: has("--headles", "pagesift --help")},
		{line: "watch", code: 2, stderr: has("a URL")},
		{line: "__complete|scroll|b", stdout: has("bottom")},
		{line: "__complete|click|e1|--ex", stdout: has("--expect")},
		{line: "-s|a|click|--help", stdout: has("click TARGET", "--double-click")},
		{line: "serve|everything", code: 2, stderr: has("everything")},
		{line: "--timeout-action|-1", code: 2, stderr: has("milliseconds")},
		{line: "--caps|pdf,sound", code: 2, stderr: has(`"sound"`, "vision")},
		{line: "--viewport-size|wide", code: 2, stderr: has("wide")},
		{line: "--filter-addr|localhost:1", code: 2, stderr: has("--browser-addr")},
		{line: "--browser-addr|localhost", code: 2, stderr: has("HOST:PORT")},
		{line: "--port|99999", code: 2, stderr: has("--port", "out of range")},
		{line: "--host|127.0.0.1", code: 2, stderr: has("--port")},
		{line: "--port|0|--host|0.0.0.0", code: 1, stderr: has("--auth-token")},
		{line: "serve|all|--tls-cert|cert.pem", code: 2, stderr: has("--tls-key")},
		{line: "doctor|--executable-path|missing-browser", code: 1, stdout: has("FAIL browser", "missing-browser", "ok   filter")},
		{line: "doctor|--json", stdout: has(`"check":"pipeline"`, `!"ok":false`)},
		{line: "", env: map[string]string{"PAGESIFT_TIMEOUT_ACTION": "soon"}, code: 2, stderr: has("PAGESIFT_TIMEOUT_ACTION")},
		{line: "--timeout-action|2s", env: map[string]string{"PAGESIFT_TIMEOUT_ACTION": "soon"}},
	} {
		in.check(t)
	}
}

func TestFlagValues(t *testing.T) {
	c := &cli{}
	if err := c.rootCommand().ParseFlags([]string{
		"--timeout-action=1500", "--timeout-navigation=1m", "--allowed-origins=https://a.example; b.example:*", "--allowed-origins=c.example",
	}); err != nil {
		t.Fatal(err)
	}
	browser := c.stages.Browser
	if browser.ActionTimeout.String() != "1.5s" || browser.NavigationTimeout.String() != "1m0s" ||
		strings.Join(browser.AllowedOrigins, " ") != "https://a.example b.example:* c.example" {
		t.Errorf("got %+v", browser)
	}
}

func TestStepsAreCheckedFirst(t *testing.T) {
	const first = `{"tool": "browser_configure_snapshots"}`
	for steps, want := range map[string]string{
		"[\n" + first + ",\n{tool}]": "line 3",
		first:                        "must be a list",
		"[]":                         "No steps",
		"[" + first + `, 7]`:         `Step 2 of stdin: it must be an object with a "tool"`,
		"[" + first + `, {"tool": "browser_clack"}]`:     `Step 2 of stdin: there is no tool "browser_clack"`,
		"[" + first + `, {"tool": "browser_click"}]`:     `needs the parameter "target"`,
		`[{"tool": "browser_close", "arguments": {}}]`:   `"arguments" is not one of`,
		`[{"tool": "browser_close", "args": "nothing"}]`: `"args" an object`,
	} {
		invocation{line: "run|-", stdin: steps, code: 2, stdout: has("!configure"), stderr: has(want)}.check(t)
	}
	invocation{line: "run|missing.json", code: 2, stderr: has("Cannot read missing.json")}.check(t)
}

func TestStepsAsWindowsSavesThem(t *testing.T) {
	text := "\ufeff[{\"Tool\": \"browser_configure_snapshots\",\r\n \"Args\": {\"filterPattern\": \"café\"}}]\r\n"
	var utf16 []byte
	for _, r := range text {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	for _, content := range [][]byte{[]byte(text), utf16} {
		path := filepath.Join(t.TempDir(), "my steps.JSON")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		invocation{line: "run|" + path, stdout: has(`"filterPattern":"café"`)}.check(t)
	}
}

func TestRunStopsAtAFailure(t *testing.T) {
	const steps = `[{"tool": "browser_changes"}, {"tool": "browser_configure_snapshots"}]`
	invocation{line: "run|-|--json", stdin: steps, code: 1, stdout: has(`{"step":1,"tool":"browser_changes","error":true`, `!"step":2`), stderr: has("Step 1")}.check(t)
	invocation{line: "run|-|--keep-going", stdin: steps, code: 1, stdout: has("maxSnapshotTokens")}.check(t)
}

func TestDemo(t *testing.T) {
	replies := strings.Split(invocation{line: "run|../../examples/demo.json|--site|../../examples"}.check(t), "\n> ")[1:]
	for i, c := range []struct{ shown, hidden string }{
		{"Your basket", "Delivery"}, {"sowing calendar", "Your basket"}, {"Place order", "sowing calendar"}, {"needs an @", "validating the form"},
	} {
		if len(replies) <= i || !strings.Contains(replies[i], c.shown) || strings.Contains(replies[i], c.hidden) {
			t.Fatalf("reply %d must show %q and not %q: %q", i+1, c.shown, c.hidden, replies)
		}
	}
}

func TestSnapshot(t *testing.T) {
	site := httptest.NewServer(http.FileServer(http.Dir("../../examples")))
	defer site.Close()
	page := "snapshot|" + strings.TrimPrefix(site.URL, "http://") + "/checkout.html|"
	for _, in := range []invocation{
		{line: page + "--pattern|check OUT|-i", stdout: has(`button "Check out"`, "!Runner bean")},
		{line: page + "-r|--jq|.url", stdout: has("/checkout.html", "!Page:", "!```", `!"`)},
		{line: page + "--pattern|(", code: 2},
		{line: page + "--jq|.elements == []|-e", code: 1, stdout: has("false"), stderr: has("!pagesift")},
		{line: page + `--jq|error("broken")`, code: 5, stderr: has("broken")},
	} {
		in.check(t)
	}
	for line := range strings.Lines(invocation{line: page + "--json", stdout: has("Runner bean")}.check(t)) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	site.Close()
	invocation{line: page, code: 1, stderr: has("ERR_CONNECTION_REFUSED")}.check(t)
}

func TestTerminalOutput(t *testing.T) {
	got := paint(printable("in list:\n + new\x1b[2J\n- old\n~ changed"), byChange)
	if want := "in list:\n\x1b[32m + new\ufffd[2J\x1b[0m\n\x1b[31m- old\x1b[0m\n\x1b[33m~ changed\x1b[0m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
