//go:build unix

package chromium

import (
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// family is the browser and its helper processes: a process group, which also keeps a terminal's Ctrl-C from them.
type family struct {
	mu    sync.Mutex
	group int
}

// start runs the command with its pipes on descriptors 3 and 4.
func (f *family) start(cmd *exec.Cmd, in, out *os.File) error {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	f.group = cmd.Process.Pid
	return nil
}

func (f *family) kill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.group != 0 {
		_ = syscall.Kill(-f.group, syscall.SIGKILL)
	}
}

// release kills whatever is left and forgets the group, whose number the system may now reuse.
func (f *family) release() {
	f.kill()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.group = 0
}

func ownedByUs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
