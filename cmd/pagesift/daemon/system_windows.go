package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/user"
	"syscall"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// checkPrivate has nothing to check: the temporary folder is the user's own, and the pipe is guarded by itself.
func checkPrivate(string) error { return nil }

func (p Place) pipe() string { return `\\.\pipe\pagesift-` + Digest(p.file("")) }

func (p Place) listen(context.Context) (net.Listener, error) {
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	return winio.ListenPipe(p.pipe(), &winio.PipeConfig{SecurityDescriptor: fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", me.Uid)})
}

// dial returns no connection and no error if nobody listens.
func (p Place) dial(ctx context.Context) (net.Conn, error) {
	conn, err := winio.DialPipeContext(ctx, p.pipe())
	if errors.Is(err, windows.ERROR_FILE_NOT_FOUND) {
		return nil, nil
	}
	if err == nil {
		if err = checkOwner(conn); err == nil {
			return conn, nil
		}
		_ = conn.Close()
	}
	return nil, fmt.Errorf("the session's pipe is not safe to use: %w", err)
}

func checkOwner(conn net.Conn) error {
	me, err := user.Current()
	if err != nil {
		return err
	}
	handle := windows.Handle(conn.(interface{ Fd() uintptr }).Fd())
	security, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	if owner, _, err := security.Owner(); err != nil || owner.String() != me.Uid {
		return errors.New("it belongs to another user")
	}
	return nil
}

// detached keeps a process from the console's signals.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}
