package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"
)

// describe prints the machine and the version of everything that is measured.
func (b *bench) describe(ctx context.Context) error {
	processors, cpuErr := cpu.InfoWithContext(ctx)
	memory, memErr := mem.VirtualMemoryWithContext(ctx)
	manifest, npmErr := os.ReadFile(filepath.Join(b.home, "package.json"))
	if err := errors.Join(cpuErr, memErr, npmErr); err != nil {
		return err
	}
	var programs, packages []string
	for _, program := range []string{b.pagesift, b.chromium(), "node"} {
		version, err := exec.CommandContext(ctx, program, "--version").Output()
		if err != nil {
			return fmt.Errorf("%s --version: %w", program, err)
		}
		programs = append(programs, strings.TrimSpace(string(version)))
	}
	for name, version := range gjson.GetBytes(manifest, "dependencies").ForEach {
		packages = append(packages, name.Str+" "+version.Str)
	}
	fmt.Printf("- Machine: %d cores of %s, %d GiB, %s/%s\n", runtime.NumCPU(), processors[0].ModelName, memory.Total>>30, runtime.GOOS, runtime.GOARCH)
	fmt.Printf("- Programs: %s; %s; Node %s; %s\n", programs[0], programs[1], programs[2], runtime.Version())
	fmt.Printf("- Packages: %s\n- Rounds: %d\n", strings.Join(packages, ", "), b.rounds)
	return nil
}

// ownMemory adds up the resident MiB of a process and its descendants, apart from the browser.
func ownMemory(ctx context.Context, pid int32) (float64, error) {
	p, err := process.NewProcessWithContext(ctx, pid)
	if err != nil {
		return 0, err
	}
	command, commandErr := p.CmdlineWithContext(ctx)
	if strings.Contains(command, "--host-resolver-rules") { // which bench/chromium adds
		return 0, nil
	}
	memory, memErr := p.MemoryInfoWithContext(ctx)
	children, childErr := p.ChildrenWithContext(ctx)
	if err := errors.Join(commandErr, memErr, childErr); err != nil {
		return 0, err
	}
	total := float64(memory.RSS) / (1 << 20)
	for _, child := range children {
		more, err := ownMemory(ctx, child.Pid)
		if err != nil {
			return 0, err
		}
		total += more
	}
	return total, nil
}
