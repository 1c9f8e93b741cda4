package e2e

import (
	"bufio"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestNoBrowserOutlivesTheProcess(t *testing.T) {
	for name, end := range map[string]func(*process){
		"stdin closed": func(p *process) { _ = p.stdin.Close() },
		"SIGTERM":      func(p *process) { _ = p.Process.Signal(syscall.SIGTERM) },
		"SIGKILL":      func(p *process) { _ = p.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t)
			a := p.overStdio()
			a.work()
			if len(p.browsers()) == 0 {
				t.Fatal("the browser was not found while it runs")
			}
			// A call in progress must not hold the end up for long.
			go func() { _, _ = a.call("wait_for", args{"time": 30}) }()
			must(t, a.Ping(t.Context(), nil))
			end(p)
			code := p.exitCode()
			eventually(t, "the browser exits", func() bool { return len(p.browsers()) == 0 })
			if left, _ := os.ReadDir(p.temp); name != "SIGKILL" && (code != 0 || len(left) > 0 || p.stderr() != "") {
				t.Errorf("exit code %d, left %v, said %q", code, left, p.stderr())
			}
		})
	}
}

func TestWatchEndsQuietly(t *testing.T) {
	for name, end := range map[string]func(*process){
		"Ctrl-C":      func(p *process) { _ = p.Process.Signal(syscall.SIGINT) },
		"closed pipe": func(p *process) { _ = p.stdout.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t, "watch", pageURL+"?tick", "--json", "--jq", ".changes[].element.text | select(length > 0)")
			line, err := bufio.NewReader(p.stdout).ReadString('\n')
			if !strings.HasPrefix(line, `"entry `) {
				t.Fatalf("got %q, %v", line, err)
			}
			end(p)
			if code := p.exitCode(); code != 0 || strings.Count(p.stderr(), "\n") != 1 {
				t.Errorf("exit code %d, said %q", code, p.stderr())
			}
			eventually(t, "the browser exits", func() bool { return len(p.browsers()) == 0 })
		})
	}
}

func TestDoctorNamesTheStageThatIsDown(t *testing.T) {
	all, gone := serve(t, "all"), serve(t, "filter")
	filter := gone.address()
	gone.end(syscall.SIGTERM)
	doctor := start(t, "doctor", "--browser-addr", all.address(), "--differ-addr", all.address(), "--filter-addr", filter, "--headless")
	report, err := io.ReadAll(doctor.stdout)
	must(t, err)
	for _, want := range []string{"ok   browser", "ok   differ", "FAIL filter    The filter service at " + filter} {
		if !strings.Contains(string(report), want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
	if code := doctor.exitCode(); code != 1 || !strings.Contains(doctor.stderr(), "--headless") {
		t.Errorf("exit code %d, said %q", code, doctor.stderr())
	}
}
