package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A terminal runs a product's command line. Its session lasts until stop.
type terminal struct {
	program, dir string
	env          []string
	verbose      bool
}

func (b *bench) terminal(program string) *terminal {
	return &terminal{program: program, dir: b.scratch, verbose: b.verbose, env: append(os.Environ(),
		"PAGESIFT_HEADLESS=true", "PAGESIFT_EXECUTABLE_PATH="+b.chromium(), "PATH="+b.scratch+string(filepath.ListSeparator)+os.Getenv("PATH"))}
}

// run starts the program itself, with no shell around it.
func (t *terminal) run(ctx context.Context, words ...string) (string, error) {
	return t.execute(ctx, t.program, words...)
}

// call runs a command as a coding agent's shell tool does.
func (t *terminal) call(ctx context.Context, shell string, arguments args) (string, error) {
	return t.execute(ctx, shell, "-c", fmt.Sprint(arguments["command"]))
}

func (t *terminal) execute(ctx context.Context, program string, words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, words...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = t.dir, t.env, thinkTime
	output, err := cmd.CombinedOutput()
	if t.verbose {
		fmt.Fprintf(os.Stderr, "$ %s\n%.1200s\n", strings.Join(words, " "), output)
	}
	if err != nil {
		return "", fmt.Errorf("%.200s: %w: %.300q", strings.Join(words, " "), err, output)
	}
	return string(output), nil
}

func (t *terminal) stop() { _, _ = t.run(context.Background(), "close") }
