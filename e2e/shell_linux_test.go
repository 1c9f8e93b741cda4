package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pagesift/pagesift/skills"
)

// A shell runs commands in a folder of its own. When the test ends, no process may be left of them.
type shell struct {
	*testing.T
	folder, temp, url string
}

func newShell(t *testing.T) shell {
	temp, err := os.MkdirTemp("", "e2e") // Short, for the sockets in it.
	must(t, err)
	s := shell{t, t.TempDir(), temp, pageURL}
	t.Cleanup(func() {
		s.ok("pagesift close --all")
		eventually(t, "every process ends", func() bool { return s.processes() == 0 })
		must(t, os.RemoveAll(temp))
	})
	return s
}

// processes counts the live processes that the shell's commands started.
func (s shell) processes() (count int) {
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		environment, _ := os.ReadFile(path + "/environ")
		line, _ := os.ReadFile(path + "/cmdline")
		if bytes.Contains(append(environment, line...), []byte(s.temp)) {
			count++
		}
	}
	return count
}

func (s shell) run(script string) (stdout, stderr string, code int) {
	command := exec.Command("bash", "-ec", script)
	command.Dir, command.Env = s.folder, append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"), "URL="+s.url,
		"TMPDIR="+s.temp, "PAGESIFT_RUNTIME_DIR="+s.temp+"/run", "DISPLAY=", "WAYLAND_DISPLAY=")
	var out, errOut strings.Builder
	command.Stdout, command.Stderr = &out, &errOut
	_ = command.Run()
	return out.String(), errOut.String(), command.ProcessState.ExitCode()
}

// exits runs a script. Its output must hold each wanted text, and none of those that start with "!".
func (s shell) exits(want int, script string, wants ...string) string {
	s.Helper()
	stdout, stderr, code := s.run(script)
	for _, wanted := range append(wants, "!rpc error", "!browser_") {
		if text, unwanted := strings.CutPrefix(wanted, "!"); code != want || strings.Contains(stdout+stderr, text) == unwanted {
			s.Fatalf("%s: want exit code %d and %q, got %d:\n%s%s", script, want, wanted, code, stdout, stderr)
		}
	}
	return stdout
}

func (s shell) ok(script string, wants ...string) string {
	s.Helper()
	return s.exits(0, script, wants...)
}

func (s shell) signalSession(signal syscall.Signal) {
	var session struct{ PID int }
	must(s, json.Unmarshal([]byte(s.ok("pagesift sessions --json")), &session))
	must(s, syscall.Kill(session.PID, signal))
}

func TestCommandsShareASession(t *testing.T) {
	s := newShell(t)
	s.exits(1, "pagesift click '#add'", "no session")
	s.ok("pagesift open $URL", "Standing heading")
	s.ok("pagesift click '#add'", "entry 1.", "!Standing heading")
	if got := s.ok(`pagesift click '#add' -r --jq '.changes[].element.text'`); got != "entry 2.\n" {
		t.Errorf("-r printed %q", got)
	}
	for line := range strings.Lines(s.ok(`pagesift --json batch 'click #add' 'find entry' 'eval 1' screenshot; pagesift --json click nothing --timeout-action 1 || true`)) {
		if !json.Valid([]byte(line)) {
			t.Errorf("--json printed %q", line)
		}
	}
	s.exits(1, "pagesift click '#add' --expect never --timeout 1", "entry 4.")
	s.exits(2, "pagesift click", "TARGET")
	s.exits(2, "printf 'click #add\\r\\nclack\\r\\n' | pagesift batch", "line 2")
	s.ok("pagesift snapshot heading", "Standing heading", "!entry")

	s.ok("mkdir sub; cd sub; pagesift -s $(dirname $PWD) screenshot --filename shot.png; test -s shot.png")
	s.exits(1, "cd sub; pagesift -s $(dirname $PWD) screenshot --filename ../shot.png", "outside")
	s.ok("pagesift -s other open $URL; pagesift -s other click '#add'; pagesift sessions", "entry 1.", "other\t")
}

func TestASessionKeepsItsFlags(t *testing.T) {
	s := newShell(t)
	s.exits(2, "pagesift open $URL --viewport-size wide", "wide")
	s.exits(1, "pagesift open $URL --executable-path /missing", "/missing", "flags again")
	s.ok("PAGESIFT_BLOCKED_ORIGINS=a.test pagesift open $URL --blocked-origins b.test")
	s.ok("PAGESIFT_BLOCKED_ORIGINS=a.test pagesift reload; pagesift reload --blocked-origins b.test")
	s.exits(1, "pagesift reload --allowed-origins c.test", "--allowed-origins differs")
	s.exits(1, "PAGESIFT_BLOCKED_ORIGINS=c.test pagesift reload", "--blocked-origins differs")
	s.exits(1, "cp $(which pagesift) newer; ./newer reload", "another build")

	// The kill leaves a stale socket too.
	s.signalSession(syscall.SIGKILL)
	eventually(t, "the browser goes too", func() bool { return s.processes() == 0 })
	s.exits(1, "pagesift click '#add'", "was lost", "killed")
	s.exits(1, "pagesift open $URL", "it had --blocked-origins")
	s.ok("pagesift open $URL --blocked-origins b.test", "was lost", "Standing heading")
	s.ok("./newer close; ./newer open $URL", "!lost")
}

func TestASessionEndsByItself(t *testing.T) {
	s := newShell(t)
	s.ok("pagesift open $URL --idle-timeout 500")
	eventually(t, "the idle session ends", func() bool { return s.processes() == 0 })
	s.exits(1, "pagesift snapshot", "idle for too long")
}

func TestASessionThatHangsCanBeClosed(t *testing.T) {
	s := newShell(t)
	s.ok("pagesift open $URL")
	s.signalSession(syscall.SIGSTOP)
}

func TestFirstCommandsThatRace(t *testing.T) {
	s := newShell(t)
	var commands sync.WaitGroup
	for range 20 {
		commands.Go(func() {
			if stdout, stderr, code := s.run("pagesift batch \"open $URL\" 'find Standing'"); code != 0 || !strings.Contains(stdout, "Standing") {
				t.Errorf("exit code %d: %s%s", code, stdout, stderr)
			}
		})
	}
	commands.Wait()
	if list := s.ok("pagesift sessions"); strings.Count(list, "\n") != 1 {
		t.Errorf("the sessions are:\n%s", list)
	}
}

func TestOnlyAPrivateSocketIsUsed(t *testing.T) {
	s := newShell(t)
	s.ok("pagesift hold >/dev/null 2>&1 & until pagesift sessions | grep -q process; do sleep 0.02; done; pagesift open $URL", "Standing heading")
	spoilers := map[string]string{"chmod 666 $S": "open to other users", "chmod 755 $(dirname $S)": "open to other users"}
	if os.Geteuid() == 0 { // Nobody else can give a file away.
		spoilers["chown 65534 $S"] = "belongs to another user"
	}
	for spoil, want := range spoilers {
		const socket = "S=$(echo $PAGESIFT_RUNTIME_DIR/*.sock); "
		s.exits(1, socket+spoil+"; pagesift click '#add'", want)
		s.ok(socket + "chown $(id -u) $S; chmod 600 $S; chmod 700 $(dirname $S)")
	}
	s.ok("pagesift click '#add'", "entry 1.")
}

func TestTheSkillsExamplesRun(t *testing.T) {
	s := newShell(t)
	// The site reloads its pages when a file is saved, as a development server does.
	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir("testdata")))
	site.HandleFunc("/edits", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for ; r.Context().Err() == nil && http.NewResponseController(w).Flush() == nil; time.Sleep(10 * time.Millisecond) {
			if os.Remove(filepath.Join(s.folder, "saved")) == nil {
				_, _ = io.WriteString(w, "data: reload\n\n")
			}
		}
	})
	server := httptest.NewServer(site)
	defer func() { server.CloseClientConnections(); server.Close() }()
	here := strings.NewReplacer("localhost:3000", server.URL+"/shop.html", "pagesift wait --reload", "touch saved; pagesift wait --reload")
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(skills.Pagesift, -1) {
		script.WriteString(here.Replace(block[1]))
	}
	s.ok(script.String(), "Total 30", "Plan saved", "Renews on 1 March")

	s.ok("pagesift skill install; pagesift skill install; pagesift skill | cmp - .claude/skills/pagesift/SKILL.md")
	s.exits(1, "echo mine >.agents/skills/pagesift/SKILL.md; pagesift skill install", "left alone")
	s.ok("grep -qx mine .agents/skills/pagesift/SKILL.md")
}
