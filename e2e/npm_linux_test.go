//go:build ci

package e2e

import (
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func runIn(t *testing.T, dir, program string, arguments ...string) {
	t.Helper()
	command := exec.Command(program, arguments...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", program, arguments, err, output)
	}
}

// checkNotices holds the installed notices to the modules that the binary says it was built from.
func checkNotices(t *testing.T, pattern string) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		t.Fatalf("the notices are %q", paths)
	}
	notices, err := os.ReadFile(paths[0])
	must(t, err)
	built, err := buildinfo.ReadFile(binary)
	must(t, err)
	wanted := []string{"\nGo\n", "\nPDFium: freetype\n", "The PDFium Authors", "Permission is hereby granted"}
	for _, module := range built.Deps {
		wanted = append(wanted, "\n"+module.Path+" "+module.Version+"\n")
	}
	for _, text := range wanted {
		if !strings.Contains(string(notices), text) {
			t.Errorf("the notices lack %q", text)
		}
	}
}

// The packages are packed and installed in an empty folder, and run with no Go in PATH.
func TestNPMPackages(t *testing.T) {
	t.Setenv("npm_config_offline", "true")
	t.Setenv("npm_config_cache", t.TempDir())
	dist, project := t.TempDir(), t.TempDir()
	artifacts := fmt.Sprintf(`[{"type": "Binary", "path": %q, "goos": "linux", "goarch": %q}, {"type": "Checksum"}]`, binary, runtime.GOARCH)
	must(t, os.WriteFile(filepath.Join(dist, "artifacts.json"), []byte(artifacts), 0o600))
	must(t, os.WriteFile(filepath.Join(dist, "metadata.json"), []byte(`{"version": "1.2.3"}`), 0o600))
	runIn(t, "..", "go", "run", "./packaging", "-dist", dist)

	var entry, launcher struct{ Name, MCPName, Description, Version string }
	for path, into := range map[string]any{"server.json": &entry, "npm/pagesift/package.json": &launcher} {
		data, err := os.ReadFile(filepath.Join(dist, path))
		must(t, err)
		must(t, json.Unmarshal(data, into))
	}
	_, err := os.Stat(filepath.Join(dist, "claude-plugin", "skills", "pagesift", "SKILL.md"))
	must(t, err)
	if entry.Name != launcher.MCPName || entry.Version != launcher.Version || len(entry.Description) > 100 {
		t.Errorf("the registry would refuse %+v with the package %+v", entry, launcher)
	}

	folders, _ := filepath.Glob(filepath.Join(dist, "npm", "*"))
	runIn(t, dist, "npm", append([]string{"pack"}, folders...)...)
	tarballs, _ := filepath.Glob(filepath.Join(dist, "*.tgz"))
	runIn(t, project, "npm", append([]string{"install", "--prefix", ".", "--no-audit"}, tarballs...)...)

	checkNotices(t, filepath.Join(project, "node_modules", "@pagesift", "*", "THIRD_PARTY_NOTICES.txt"))

	npx, err := exec.LookPath("npx")
	must(t, err)
	t.Setenv("PATH", filepath.Dir(npx)+":/usr/bin:/bin")
	run := func(program string, arguments ...string) *process {
		command := exec.Command(program, arguments...)
		command.Dir = project
		return launch(t, command)
	}
	run(npx, "pagesift").overStdio().work()

	terminal := newShell(t)
	terminal.folder = project
	terminal.ok(`npx pagesift open "$URL"`, "Standing heading")
	terminal.ok(`npx pagesift click "#add"`, "entry 1.")

	installed := filepath.Join(project, "node_modules", ".bin", "pagesift")
	if code := run(installed, "--no-such-flag").exitCode(); code != 2 {
		t.Errorf("bad usage exits with %d", code)
	}
	server := run(installed)
	server.overStdio().open()
	if server.end(syscall.SIGTERM); len(server.browsers()) > 0 {
		t.Error("the browser outlives the launcher")
	}

	terminal.ok("npx pagesift close")
	must(t, os.RemoveAll(filepath.Join(project, "node_modules", "@pagesift")))
	if alone := run(installed); alone.exitCode() != 1 || !strings.Contains(alone.stderr(), "--omit=optional") {
		t.Errorf("without its binary the launcher says: %s", alone.stderr())
	}
}
