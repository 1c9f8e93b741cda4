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
