package jq

import (
	"fmt"
	"os"
	"syscall"
)

// executable names this very program, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// limitMemory has the kernel refuse more than so many bytes beyond what the runtime has mapped at its start.
func limitMemory(bytes uint64) {
	// Should the machine run short all the same, a worker is the process to lose.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	statm, _ := os.ReadFile("/proc/self/statm")
	var skipped, dataPages uint64
	_, _ = fmt.Sscan(string(statm), &skipped, &skipped, &skipped, &skipped, &skipped, &dataPages)
	bytes += dataPages * uint64(os.Getpagesize())
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: bytes, Max: bytes})
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
}
