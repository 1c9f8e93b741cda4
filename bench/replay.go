package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// booking is the job that is saved as a test. It has a check, a debounce, a request and a dialog.
var booking = []string{
	`type textbox "Your name" Ann`,
	`type textbox "Member code" abc`,
	`type textbox "Member code" 123456`,
	`select combobox Layout Theatre`,
	`type textbox "Near street" Quay`,
	`click checkbox Projector`,
	`click checkbox Lunch`,
	`click button "Find a free slot"`,
	`click button "Read the terms"`,
	`click button Accept`,
}

// replay times a saved test beside its export under Playwright Test.
func (b *bench) replay(ctx context.Context) error {
	project := filepath.Join(b.home, "..", "e2e", "playwright")
	specs, err := os.MkdirTemp(project, "specs-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(specs) }()
	run := func(dir, program string, arguments ...string) ([]byte, error) {
		command := exec.CommandContext(ctx, program, arguments...)
		command.Dir, command.Stderr = dir, os.Stderr
		command.Env = append(os.Environ(), "PAGESIFT_HEADLESS=true", "PAGESIFT_EXECUTABLE_PATH="+b.chromium(), "CHROMIUM="+b.chromium(), "SPECS="+specs)
		output, err := command.Output()
		if err != nil {
			err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), arguments[0], err, output)
		}
		return output, err
	}

	script := append(append([]string{"batch", "open " + b.site + "/booking.html"}, booking...), "save booking.flow")
	_, err = run(specs, b.pagesift, script...)
	if _, closeErr := run(specs, b.pagesift, "close"); err != nil || closeErr != nil {
		return cmp.Or(err, closeErr)
	}
	exported, err := run(specs, b.pagesift, "export", "booking.flow")
	if err == nil {
		err = os.WriteFile(filepath.Join(specs, "booking.spec.js"), exported, 0o600)
	}
	if err != nil {
		return err
	}

	runners := []struct {
		name, dir string
		command   []string
		times     []float64
	}{
		{name: "pagesift test", dir: specs, command: []string{b.pagesift, "test", "booking.flow"}},
		{name: "Playwright Test", dir: project, command: []string{filepath.Join(project, "node_modules", ".bin", "playwright"), "test"}},
	}
	// The first round fills Playwright's cache of compiled tests, and does not count.
	for range b.rounds + 1 {
		for i, r := range runners {
			time.Sleep(thinkTime) // for the last browser to go
			began := time.Now()
			if _, err := run(r.dir, r.command[0], r.command[1:]...); err != nil {
				return err
			}
			runners[i].times = append(r.times, msSince(began))
		}
	}
	heading("Saved tests", fmt.Sprintf("Median ms for the whole command, on a test of %d steps and its export.", len(booking)+1), "Runner", "Time", "Ratio")
	for _, r := range runners {
		row(r.name, figure(median(r.times[1:])), figure(median(r.times[1:])/median(runners[0].times[1:])))
	}
	return nil
}
