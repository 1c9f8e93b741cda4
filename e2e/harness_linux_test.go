package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pagesift/pagesift/internal/transport"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const patience = 30 * time.Second

var binary, pageURL string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "pagesift-e2e-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "pagesift")
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/pagesift").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	site := httptest.NewServer(http.FileServer(http.Dir("testdata")))
	defer site.Close()
	pageURL = site.URL + "/page.html"
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// A process is one run of the binary, with a temporary directory of its own.
type process struct {
	*exec.Cmd
	t      testing.TB
	temp   string
	stdin  io.WriteCloser
	stdout io.ReadCloser
	exited chan struct{}

	mu  sync.Mutex
	log bytes.Buffer
}

func start(t testing.TB, arguments ...string) *process {
	t.Helper()
	return launch(t, exec.Command(binary, arguments...))
}

func launch(t testing.TB, command *exec.Cmd) *process {
	t.Helper()
	// Short, because Chromium puts a socket in it.
	temp, err := os.MkdirTemp("", "e2e")
	must(t, err)
	p := &process{Cmd: command, t: t, temp: temp, exited: make(chan struct{})}
	p.Env = append(p.Environ(), "TMPDIR="+temp, "PAGESIFT_LOG_JSON=true", "DISPLAY=", "WAYLAND_DISPLAY=")
	p.Stderr, p.WaitDelay = p, time.Second
	p.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	p.stdin, err = p.StdinPipe()
	must(t, err)
	stdout, writer, err := os.Pipe()
	must(t, err)
	p.stdout, p.Stdout = stdout, writer
	must(t, p.Start())
	must(t, writer.Close())
	go func() {
		_ = p.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.end(syscall.SIGTERM)
		_ = stdout.Close()
		_ = os.RemoveAll(temp)
		if t.Failed() {
			t.Logf("%s:\n%s", p.Args[1:], p.stderr())
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(data)
}

func (p *process) stderr() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// logged waits for a log line with the message, and returns one of its values.
func (p *process) logged(message, key string) (value string) {
	p.t.Helper()
	eventually(p.t, message, func() bool {
		for line := range strings.Lines(p.stderr()) {
			var entry map[string]string
			if json.Unmarshal([]byte(line), &entry) == nil && entry["msg"] == message {
				value = entry[key]
			}
		}
		return value != ""
	})
	return value
}

func (p *process) address() string { return p.logged("serving gRPC", "address") }
func (p *process) url() string     { return p.logged("serving MCP", "url") }

// end sends a signal, and returns the exit code.
func (p *process) end(signal syscall.Signal) int {
	_ = p.Process.Signal(signal)
	return p.exitCode()
}

func (p *process) exitCode() int {
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Errorf("%s does not exit", p.Args[1:])
		_ = p.Process.Kill()
		<-p.exited
	}
	return p.ProcessState.ExitCode()
}

// browsers finds the live processes that use a profile in this process's temporary directory, by their command lines.
func (p *process) browsers() map[int]string {
	found := map[int]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); bytes.Contains(line, []byte("--user-data-dir="+p.temp+"/")) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			found[id] = string(line)
		}
	}
	return found
}

// metric adds up the samples whose name and labels match a pattern.
func (p *process) metric(client *http.Client, pattern string) (sum float64) {
	p.t.Helper()
	response, err := client.Get(p.logged("serving metrics", "url"))
	must(p.t, err)
	defer func() { _ = response.Body.Close() }()
	sample := regexp.MustCompile("^(?:" + pattern + `) (\S+)$`)
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if match := sample.FindStringSubmatch(lines.Text()); match != nil {
			value, _ := strconv.ParseFloat(match[1], 64)
			sum += value
		}
	}
	return sum
}

func serve(t testing.TB, stage string, flags ...string) *process {
	t.Helper()
	return start(t, append([]string{"serve", stage, "--listen", "127.0.0.1:0"}, flags...)...)
}

func sessionsOf(t testing.TB, browser *process) int32 {
	t.Helper()
	conn, err := transport.Dial(browser.address(), transport.Options{})
	must(t, err)
	defer func() { _ = conn.Close() }()
	description, err := pb.NewBrowserServiceClient(conn).Describe(t.Context(), &pb.DescribeRequest{})
	must(t, err)
	return description.GetSessions()
}

type args = map[string]any

// An agent is an MCP client.
type agent struct {
	t testing.TB
	*mcp.ClientSession
}

func connect(t testing.TB, over mcp.Transport) agent {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e"}, nil).Connect(t.Context(), over, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return agent{t, session}
}

func (p *process) overStdio() agent {
	return connect(p.t, &mcp.IOTransport{Reader: p.stdout, Writer: p.stdin})
}

func (p *process) overHTTP(client *http.Client) agent {
	return connect(p.t, &mcp.StreamableClientTransport{Endpoint: p.url(), HTTPClient: client, MaxRetries: -1})
}

// call returns a tool error as an error.
func (a agent) call(tool string, arguments args) (string, error) {
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: "browser_" + tool, Arguments: arguments})
	if err != nil {
		return "", err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "", fmt.Errorf("%s", text)
	}
	return text, nil
}

func (a agent) expect(tool string, arguments args, want string) string {
	a.t.Helper()
	text, err := a.call(tool, arguments)
	if err != nil || !strings.Contains(text, want) {
		a.t.Fatalf("%s: want %q, got %q, %v", tool, want, text, err)
	}
	return text
}

func (a agent) open() string {
	a.t.Helper()
	return a.expect("navigate", args{"url": pageURL}, "Standing heading")
}

// add clicks, and expects the reply to hold the new entry and no other.
func (a agent) add(number int) {
	a.t.Helper()
	if text := a.expect("click", args{"target": "#add"}, fmt.Sprintf("entry %d.", number)); strings.Count(text, "[ref=") > 2 {
		a.t.Fatalf("click %d reports more than its own change:\n%s", number, text)
	}
}

// work does the main job: an action, and its diff through jq and a pattern.
func (a agent) work() {
	a.t.Helper()
	a.open()
	a.add(1)
	a.expect("click", args{"target": "#add", "filter": args{"jqExpression": ".changes[].element.text | ascii_upcase", "filterPattern": "ENTRY"}}, "ENTRY 2.")
}
