package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/client/clienttest"
	"github.com/pagesift/pagesift/internal/catalog"
)

var must = clienttest.Must

func TestMain(m *testing.M) { clienttest.Main(m) }

const sessionRevision = "2025-11-25"

func newGateway(t *testing.T) *Gateway { return &Gateway{Client: clienttest.New(t)} }

func TestStdioKeepsTheOrderOfCalls(t *testing.T) {
	g := newGateway(t)
	serverIn, requests := io.Pipe()
	responses, serverOut := io.Pipe()
	served := make(chan error)
	go func() {
		err := g.ServeStdio(t.Context(), serverIn, serverOut)
		_ = serverOut.Close()
		served <- err
	}()

	const calls = 100
	go func() {
		send := func(format string, values ...any) {
			_, _ = fmt.Fprintf(requests, `{"jsonrpc": "2.0", `+format+"}\n", values...)
		}
		send(`"id": -1, "method": "initialize", "params": {"protocolVersion": %q, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}`, sessionRevision)
		for i := 1; i <= calls; i++ {
			send(`"id": -%d1, "method": "tools/call", "params": {"name": "unknown"}`, i)
			send(`"id": -%d2, "method": "tools/call", "params": {"name": "browser_configure_snapshots", "arguments": {"maxMatches": %d}}`, i, i)
			send(`"id": %d, "method": "tools/call", "params": {"name": "browser_configure_snapshots"}`, i)
		}
		_ = requests.Close() // what was sent is still answered
	}()
	lines := bufio.NewScanner(responses)
	for range 1 + 3*calls {
		var response struct{ ID int }
		lines.Scan()
		must(t, json.Unmarshal(lines.Bytes(), &response))
		if want := fmt.Sprintf(`maxMatches\":%d,`, response.ID); response.ID > 0 && !strings.Contains(lines.Text(), want) {
			t.Errorf("call %d ran out of turn: %s", response.ID, lines.Text())
		}
	}
	must(t, <-served)
}

func TestStdioOutlivesBadLines(t *testing.T) {
	bad := []string{"not json", "{}", "7", "[]", `[{"id": 1}]`, `{"jsonrpc": "2.0", "id": 1`, strings.Repeat(" ", mcp.DefaultMaxLineLength) + "{}"}
	input := strings.Join(bad, "\n") + "\r\n\r\n" + `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`
	var output strings.Builder
	must(t, newGateway(t).ServeStdio(t.Context(), io.NopCloser(strings.NewReader(input)), &output))
	if got := output.String(); strings.Count(got, `"code":-32700`) != len(bad) || !strings.Contains(got, `"id":1,"result"`) {
		t.Errorf("got %s", got)
	}
}

func TestALongMessageIsRefusedByItsID(t *testing.T) {
	params := `"params": {"id": 9, "text": "` + strings.Repeat("x", mcp.DefaultMaxLineLength) + `"}`
	input := `{"id": 1, ` + params + "}\n{" + params + `, "jsonrpc": "2.0", "id": "two"}` + "\n"
	var output strings.Builder
	must(t, newGateway(t).ServeStdio(t.Context(), io.NopCloser(strings.NewReader(input)), &output))
	if got := output.String(); !strings.Contains(got, `"id":1,"error"`) || !strings.Contains(got, `"id":"two","error"`) {
		t.Errorf("got %s", got)
	}
}

func serveHTTP(t *testing.T, idle time.Duration) string {
	t.Helper()
	clienttest.AwaitSessions(t, 0)
	handler := newGateway(t).NewHTTPHandler(idle)
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		handler.Close()
		server.Close()
	})
	return server.URL
}

func connect(t *testing.T, url, revision string, options *mcp.ClientOptions) (clienttest.Agent, *mcp.ClientSession) {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url, MaxRetries: -1}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("the revision is %s, want %s", got, revision)
	}
	return clienttest.Agent{T: t, Call: func(ctx context.Context, name string, arguments catalog.Args) client.Result {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			return client.Failure(err)
		}
		return client.Result{Text: result.Content[0].(*mcp.TextContent).Text, Failed: result.IsError}
	}}, session
}

func TestHTTPSessionsAreIsolated(t *testing.T) {
	url := serveHTTP(t, 0)
	first, firstSession := connect(t, url, sessionRevision, nil)
	second, _ := connect(t, url, sessionRevision, nil)
	first.Open("!session")
	second.Open()
	first.OK("evaluate", `{"function": "() => { document.cookie = 'who=first'; say('only first') }"}`, "only first")
	second.OK("evaluate", `{"function": "() => `+"`[${document.cookie}]`"+`"}`, "[]", "!only first")
	first.OK("configure_snapshots", `{"session": "main", "maxMatches": 3}`)
	second.OK("configure_snapshots", `{"session": "main"}`, "!maxMatches")
	must(t, firstSession.Close())
	clienttest.AwaitSessions(t, 1)
}

func TestSessionlessClientsAreGivenAName(t *testing.T) {
	a, _ := connect(t, serveHTTP(t, 0), sessionlessRevision, nil)
	name := regexp.MustCompile(`session ("\w+")`).FindStringSubmatch(a.OK("navigate", `{"url": "`+clienttest.PageURL+`"}`, "New session").Text)[1]
	a.OK("click", `{"target": "#add", "session": `+name+`}`, "entry 1", "!New session")
	a.OK("snapshot", ``, "New session", "!"+name, "!entry 1")
	a.OK("snapshot", `{"session": "chosen"}`, "!entry 1")
	a.Fails("snapshot", `{"session": 1}`, "must be a string")
}

func TestIdleSessionsExpire(t *testing.T) {
	for _, revision := range []string{sessionRevision, sessionlessRevision} {
		t.Run(revision, func(t *testing.T) {
			a, _ := connect(t, serveHTTP(t, time.Second), revision, nil)
			// A call that outlasts the limit is not idleness.
			a.OK("batch", `{"session": "s", "steps": [{"tool": "browser_navigate", "args": {"url": "`+clienttest.PageURL+`"}},
				{"tool": "browser_wait_for", "args": {"time": 1.2}}]}`)
			a.OK("click", `{"session": "s", "target": "#add"}`, "entry 1")
			clienttest.AwaitSessions(t, 0)
		})
	}
}

func TestProgressAndCancellation(t *testing.T) {
	for _, revision := range []string{sessionRevision, sessionlessRevision} {
		t.Run(revision, func(t *testing.T) {
			waiting, cancel := context.WithCancel(t.Context())
			a, session := connect(t, serveHTTP(t, 0), revision, &mcp.ClientOptions{
				ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { cancel() },
			})
			a.OK("navigate", `{"session": "s", "url": "`+clienttest.PageURL+`"}`)
			wait := &mcp.CallToolParams{Name: "browser_wait_for", Arguments: catalog.Args{"session": "s", "time": 30}}
			wait.SetProgressToken("wait")
			if _, err := session.CallTool(waiting, wait); err == nil {
				t.Fatal("no progress was reported")
			}
			// Were the wait still going, this call would queue behind it and time out.
			ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
			defer stop()
			if result := a.Call(ctx, "browser_snapshot", catalog.Args{"session": "s"}); result.Failed {
				t.Fatal(result.Text)
			}
		})
	}
}

func TestWebPagesCannotCall(t *testing.T) {
	url := serveHTTP(t, 0)
	for _, c := range []struct {
		host, origin string
		want         int
	}{
		{"", "", http.StatusOK},
		{"", url, http.StatusOK},
		{"", "http://page.example", http.StatusForbidden},
		{"", "http://127.0.0.1:1", http.StatusForbidden},
		{"", "null", http.StatusForbidden},
		{"page.example", "http://page.example", http.StatusForbidden},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(
			`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "`+sessionRevision+`"}}`))
		must(t, err)
		request.Host = c.host
		request.Header = http.Header{"Origin": {c.origin}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != c.want {
			t.Errorf("Host %q, Origin %q: %s", c.host, c.origin, response.Status)
		}
	}
}
