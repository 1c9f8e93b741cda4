package chromium

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// family is the browser and its helper processes: a job, which Windows ends when our handle to it closes.
type family struct {
	job      windows.Handle
	process  *os.Process
	killOnce sync.Once
}

// start runs the command with its pipes as inherited handles, named on the command line.
func (f *family) start(cmd *exec.Cmd, in, out *os.File) error {
	handles := []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	// A browser that restarts itself, as it does when elevated or in a compatibility layer, loses the pipes.
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]),
		"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch")
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return err
	}
	f.process = cmd.Process
	f.enclose()
	return nil
}

// enclose puts the browser in a job. If Windows refuses, the browser still exits when its pipe closes.
func (f *family) enclose() {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return
	}
	f.job = job
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = f.process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
}

func (f *family) kill() {
	f.killOnce.Do(func() {
		_ = f.process.Kill()
		if f.job != 0 {
			_ = windows.CloseHandle(f.job)
		}
	})
}

// release kills whatever is left.
func (f *family) release() { f.kill() }

// ownedByUs is always true, since each Windows user has a temporary directory of their own.
func ownedByUs(fs.FileInfo) bool { return true }
