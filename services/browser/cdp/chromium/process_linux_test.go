package chromium

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// processesUsing counts the living processes whose command line names a folder.
func processesUsing(dir string) int {
	count := 0
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if commandLine, _ := os.ReadFile(path); strings.Contains(string(commandLine), dir+"/") {
			count++
		}
	}
	return count
}

func TestBrowserEndsWithItsOwner(t *testing.T) {
	const asOwner = "CHROMIUM_TEST_OWNER"
	if os.Getenv(asOwner) != "" {
		c := launch(t, Options{})
		c.open(servePage(t))
		c.evaluate(`onbeforeunload = (event) => event.preventDefault(); setTimeout(() => { for (;;); })`)
		fmt.Println("ready")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}

	temp := ownTempDir(t)
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), asOwner+"=1")
	_, _ = owner.StdinPipe()
	stdout, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); line != "ready\n" || processesUsing(temp) == 0 {
		t.Fatalf("the owner has no browser: %s", line)
	}
	_ = owner.Process.Kill()
	_ = owner.Wait()
	eventually(t, "the browser is gone", func() bool { return processesUsing(temp) == 0 })

	next := launch(t, Options{})
	next.open("about:blank")
	if err := next.Close(); err != nil || len(names(temp)) > 0 {
		t.Errorf("the next start left %v: %v", names(temp), err)
	}
	eventually(t, "the closed browser is gone", func() bool { return processesUsing(temp) == 0 })
}

func TestKilledBrowser(t *testing.T) {
	c := launch(t, Options{})
	c.open("about:blank")
	if err := syscall.Kill(c.link.(*process).family.group, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	_, err := c.try("Runtime.evaluate", object{"expression": "new Promise(() => {})", "awaitPromise": true})
	wantError(t, err, "the browser ended (signal: killed)")
}

func TestEarlyExitNamesTheCause(t *testing.T) {
	const noise = "[1:1:0101/000000.0:ERROR:bus.cc(1)] Failed to connect to the bus\n"
	for output, want := range map[string]string{
		"chrome: error while loading shared libraries: libnss3.so: cannot open shared object file": "without the library libnss3.so:",
		noise + "[1:1:0101/000000.0:FATAL:zygote.cc(1)] No usable sandbox! Update your kernel":     "pass --no-sandbox",
		"[1:1:0101/000000.0:ERROR:x11.cc(1)] Missing X server or $DISPLAY":                         "pass --headless",
		"Opening in existing browser session.":                                                     "in use by another browser",
		"[1:1:0101/000000.0:FATAL:a.cc(1)] Out of handles\n#0 0x55 base::Debug\n" + noise:          "(exit status 1): Out of handles",
		strings.Repeat("chatter\n", 9000) + "this command needs the chromium snap\n\n":             "(exit status 1): this command needs the chromium snap",
	} {
		script := filepath.Join(t.TempDir(), "browser")
		if err := os.WriteFile(script, []byte("#!/bin/sh\ncat >&2 <<'END'\n"+output+"\nEND\nexit 1\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		c := launch(t, Options{ExecutablePath: script})
		_, err := c.Read()
		wantError(t, err, want)
		wantError(t, c.Send([]byte("{}")), want)
	}
}
