//go:build unix

package files

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestFIFOIsRefusedWithoutWaiting(t *testing.T) {
	setUp(t)
	check(syscall.Mkfifo("fifo", 0o600))
	g := must(New("", false))
	if _, err := g.Read("fifo"); !strings.Contains(fmt.Sprint(err), "not a regular file") {
		t.Errorf("Read: %v", err)
	}
	if _, err := g.Write("fifo", nil); !strings.Contains(fmt.Sprint(err), "already exists") {
		t.Errorf("Write: %v", err)
	}
}
