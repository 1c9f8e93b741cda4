// Package e2e tests the built binary as real processes: MCP clients, stages apart, faults, and load.
// The tests read /proc, so they run on Linux only. Those that need more than Go and Chromium have the build tag "ci".
package e2e
