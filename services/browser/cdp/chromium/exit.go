package chromium

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	tailBytes = 16 << 10
	// exitProfileInUse is Chromium's exit code when another browser holds the profile.
	exitProfileInUse = 21
)

// tail keeps the end of what the browser prints.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if len(t.text) > 2*tailBytes {
		t.text = slices.Clone(t.text[len(t.text)-tailBytes:])
	}
	return len(p), nil
}

// explainExit names the cause of the browser's end in one sentence. Chromium logs errors that do no harm
// on every start, so only known signs and fatal lines count.
func explainExit(state *os.ProcessState, output, profile string) error {
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
	}
	switch {
	case state.ExitCode() == exitProfileInUse && !has("Permission denied"), has("existing browser session", "profile appears to be in use"):
		return fmt.Errorf("the profile %s is in use by another browser: close that one, or choose another --user-data-dir", profile)
	case has("error while loading shared libraries: "):
		_, rest, _ := strings.Cut(output, "error while loading shared libraries: ")
		library, _, _ := strings.Cut(rest, ":")
		return fmt.Errorf("the browser cannot start without the library %s: install the package that provides it", clip(library))
	case has("No usable sandbox", "SUID sandbox helper", "Failed to move to new namespace", "without --no-sandbox"):
		return errors.New("the browser cannot set up its sandbox on this system: allow unprivileged user namespaces, or pass --no-sandbox")
	case has("Missing X server", "Failed to connect to Wayland", "cannot open display"):
		return errors.New("the browser cannot open the display: pass --headless")
	case has("remote debugging requires a non-default data directory"):
		return errors.New("the browser refuses to be driven in its default profile: choose another --user-data-dir")
	case has("remote debugging is disallowed"):
		return errors.New("a policy on this computer forbids remote debugging of the browser: name another with --executable-path")
	}
	if line := lastWords(output); line != "" {
		return fmt.Errorf("the browser ended (%s): %s", state, clip(line))
	}
	if state.Success() {
		return errors.New("the browser was quit")
	}
	return fmt.Errorf("the browser ended (%s)", state)
}

// lastWords returns the last fatal log line or, from a program that never got as far as logging, its last line.
func lastWords(output string) string {
	var last string
	logged := false
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		header, message, isLog := strings.Cut(line, "] ")
		switch isLog = isLog && strings.HasPrefix(header, "["); {
		case isLog && strings.Contains(header, ":FATAL:"):
			last, logged = message, true
		case isLog && !logged:
			last, logged = "", true
		case !logged && line != "":
			last = line
		}
	}
	return last
}

func clip(text string) string {
	return fmt.Sprintf("%.300s", strings.ToValidUTF8(text, "\uFFFD"))
}
