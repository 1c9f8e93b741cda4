package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

func (b *bench) memory(ctx context.Context) error {
	heading("Memory", "Resident MiB of a product's own processes, Chromium aside, for the job "+largeList.name+
		". The peak adds up the kernel's high-water marks.", "Product", "Peak", fmt.Sprint(thinkTime, " later"))
	withJq := b.ours()
	withJq.name = "pagesift, using jq too"
	for i, p := range append([]product{b.ours(), withJq}, b.products()[1:]...) {
		a, err := b.start(ctx, p)
		if err != nil {
			return err
		}
		var who player = a
		if i == 1 {
			who = refilter{a}
		}
		var used footprint
		if _, err = trial(ctx, who, largeList, 1); err == nil {
			time.Sleep(thinkTime)
			err = used.add(ctx, a.pid, p.daemon)
		}
		a.stop()
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		row(p.name, figure(used.peak), figure(used.now))
	}
	return nil
}

// A footprint is in MiB.
type footprint struct {
	peak, now float64
	counted   map[int32]bool
}

var residentLines = regexp.MustCompile(`VmHWM:\s*(\d+) kB\s+VmRSS:\s*(\d+) kB`)

// add counts a product's server, and the daemon whose id is in a file that matches the pattern.
func (f *footprint) add(ctx context.Context, server int32, daemon string) error {
	f.counted = map[int32]bool{}
	err := f.addTree(ctx, server)
	if daemon == "" {
		return err
	}
	files, _ := filepath.Glob(daemon)
	if len(files) != 1 {
		return fmt.Errorf("%d files match %s, not one", len(files), daemon)
	}
	text, readErr := os.ReadFile(files[0])
	pid, pidErr := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 32)
	if err := errors.Join(err, readErr, pidErr); err != nil {
		return err
	}
	return f.addTree(ctx, int32(pid))
}

// addTree counts a process and its descendants, apart from the browser.
func (f *footprint) addTree(ctx context.Context, pid int32) error {
	p, err := process.NewProcessWithContext(ctx, pid)
	if err != nil {
		return err
	}
	command, commandErr := p.CmdlineWithContext(ctx)
	if f.counted[pid] || strings.Contains(command, "--host-resolver-rules") { // which bench/chromium adds
		return nil
	}
	f.counted[pid] = true
	status, statusErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	children, childErr := p.ChildrenWithContext(ctx)
	if sizes := residentLines.FindStringSubmatch(string(status)); sizes != nil { // one that has ended has none
		peak, _ := strconv.ParseFloat(sizes[1], 64)
		now, _ := strconv.ParseFloat(sizes[2], 64)
		f.peak, f.now = f.peak+peak/1024, f.now+now/1024
	}
	err = errors.Join(commandErr, statusErr, childErr)
	for _, child := range children {
		err = errors.Join(err, f.addTree(ctx, child.Pid))
	}
	return err
}
