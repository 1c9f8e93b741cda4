package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pagesift/pagesift/internal/frames"
	"github.com/pagesift/pagesift/internal/transport"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func addresses(replicas ...*process) string {
	var list []string
	for _, replica := range replicas {
		list = append(list, replica.address())
	}
	return strings.Join(list, ",")
}

// Each click must report exactly the next entry, so a repeated action, a lost change or a failed call all show.
func TestKilledReplicasCostNoCall(t *testing.T) {
	browser := serve(t, "browser").address()
	differs := []*process{serve(t, "differ", "--browser-addr", browser), serve(t, "differ", "--browser-addr", browser)}
	filters := []*process{serve(t, "filter", "--differ-addr", addresses(differs...)), serve(t, "filter", "--differ-addr", addresses(differs...))}
	a := start(t, "--browser-addr", browser, "--filter-addr", addresses(filters...)).overStdio()
	a.open()
	victims := map[int]*process{60: filters[0], 130: differs[1]}
	for number := 1; number <= 200; number++ {
		if victim := victims[number]; victim != nil {
			// Frozen first, so that it dies with a call in progress.
			must(t, victim.Process.Signal(syscall.SIGSTOP))
			time.AfterFunc(time.Second, func() { _ = victim.Process.Kill() })
		}
		a.add(number)
	}
	for _, victim := range victims {
		victim.exitCode()
	}
}

func TestWithoutAnyFilterNothingIsLost(t *testing.T) {
	browser := serve(t, "browser").address()
	filter := serve(t, "filter", "--browser-addr", browser)
	a := start(t, "--browser-addr", browser, "--filter-addr", filter.address()).overStdio()
	a.open()
	filter.end(syscall.SIGKILL)
	expectError(a, "The action was done", "The filter service at "+filter.address())
	serve(t, "filter", "--browser-addr", browser, "--listen", filter.address()).address()
	a.expect("changes", nil, "entry 1.")
	a.add(2)
}

func expectError(a agent, wants ...string) {
	a.t.Helper()
	text, err := a.call("click", args{"target": "#add"})
	if err == nil {
		a.t.Fatalf("the click succeeded: %s", text)
	}
	for _, want := range wants {
		if !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "rpc error") {
			a.t.Errorf("want %q, got %q", want, err)
		}
	}
}

func TestKilledChromium(t *testing.T) {
	p := start(t)
	a := p.overStdio()
	a.work()
	for id, commandLine := range p.browsers() {
		if !strings.Contains(commandLine, "--type=") {
			must(t, syscall.Kill(id, syscall.SIGKILL))
		}
	}
	eventually(t, "the browser exits", func() bool { return len(p.browsers()) == 0 })
	expectError(a, "browser")
	a.work()
}

func TestKilledBrowserService(t *testing.T) {
	browser := serve(t, "browser")
	address := browser.address()
	a := start(t, "--browser-addr", address).overStdio()
	a.work()
	browser.end(syscall.SIGKILL)
	eventually(t, "its browser exits", func() bool { return len(browser.browsers()) == 0 })
	expectError(a, "browser")
	expectError(a, "The browser service at "+address+" cannot be reached")

	browser = serve(t, "browser", "--listen", address)
	browser.address()
	a.work()

	if code := browser.end(syscall.SIGTERM); code != 0 {
		t.Errorf("exit code %d", code)
	}
	serve(t, "browser", "--listen", address).address()
	if text := a.open(); !strings.Contains(text, "pages were lost") {
		t.Errorf("the loss goes unsaid:\n%s", text)
	}
}

func TestSessionsSpreadOverBrowsersAndDieWithTheirGateway(t *testing.T) {
	first, second := serve(t, "browser"), serve(t, "browser")
	filter := serve(t, "filter", "--differ-addr", serve(t, "differ", "--browser-addr", addresses(first, second)).address())
	gateway := start(t, "--port", "0", "--browser-addr", addresses(first, second), "--filter-addr", filter.address())
	one, other := gateway.overHTTP(http.DefaultClient), gateway.overHTTP(http.DefaultClient)
	one.work()
	other.work()
	one.add(3)
	if sessionsOf(t, first) != 1 || sessionsOf(t, second) != 1 {
		t.Errorf("the sessions are spread %d to %d", sessionsOf(t, first), sessionsOf(t, second))
	}
	gateway.end(syscall.SIGKILL)
	eventually(t, "the pages are reclaimed", func() bool { return sessionsOf(t, first)+sessionsOf(t, second) == 0 })
}

func TestShutdownLetsACallFinish(t *testing.T) {
	gateway := start(t, "--port", "0", "--log-level", "debug")
	a := gateway.overHTTP(http.DefaultClient)
	a.open()
	go func() {
		// The call is under way once its pattern has been checked.
		for !strings.Contains(gateway.stderr(), "Validate") && t.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		_ = gateway.Process.Signal(syscall.SIGTERM)
	}()
	a.expect("evaluate", args{"function": "() => { setTimeout(add, 1000) }", "until": "entry"}, "entry 1.")
	if code := gateway.exitCode(); code != 0 {
		t.Errorf("exit code %d", code)
	}
}

func TestSlowWatcherLosesNoChange(t *testing.T) {
	conn, err := transport.Dial(serve(t, "all").address(), transport.Options{})
	must(t, err)
	defer func() { _ = conn.Close() }()
	browser := pb.NewBrowserServiceClient(conn)
	opened, err := browser.Act(t.Context(), &pb.ActRequest{Action: &pb.Action{Kind: &pb.Action_Navigate{Navigate: &pb.Navigate{Url: pageURL}}}})
	must(t, err)
	watch, err := pb.NewFilterServiceClient(conn).Watch(t.Context(), &pb.FilterServiceWatchRequest{
		Session: opened.GetSession(), From: opened.GetSnapshot(), JsonLines: true,
	})
	must(t, err)
	// Far more than the streams' windows hold, all before the first read.
	const rounds, lines = 25, 100
	write := &pb.Evaluate{Function: `() => { for (let i = 0; i < 100; i++) document.body.appendChild(document.createElement('p')).textContent = 'marked ' + 'x'.repeat(4000) }`}
	for range rounds {
		_, err := browser.Act(t.Context(), &pb.ActRequest{Session: opened.GetSession(), Action: &pb.Action{Kind: &pb.Action_Evaluate{Evaluate: write}}})
		must(t, err)
	}
	defer time.AfterFunc(patience, func() { _ = conn.Close() }).Stop()
	seen := 0
	for seen < rounds*lines {
		reply, err := frames.Receive(func() (*pb.Reply, error) {
			response, err := watch.Recv()
			return response.GetReply(), err
		})
		must(t, err)
		seen += strings.Count(reply.GetText(), `"marked `)
	}
	if seen != rounds*lines {
		t.Errorf("saw %d lines of %d", seen, rounds*lines)
	}
}
