//go:build !linux && !windows

package jq

import "os"

func executable() (string, error) { return os.Executable() }

// limitMemory leaves the limit to the watchdog, since macOS does not enforce one on mapped memory.
func limitMemory(uint64) {}
