//go:build unix

package daemon

import (
	"context"
	"fmt"
	"net"
	"os"
	"syscall"
)

// checkPrivate follows no link, which someone else could point elsewhere.
func checkPrivate(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", path)
	}
	if info.Mode().Perm()&0o077 != 0 || info.Mode()&os.ModeSymlink != 0 {
		return fmt.Errorf("%s is a link, or open to other users", path)
	}
	return nil
}

func (p Place) listen(ctx context.Context) (net.Listener, error) {
	// The socket gets its name only once it has its mode.
	unnamed := p.file(".tmp")
	_ = os.Remove(unnamed)
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", unnamed)
	if err != nil {
		return nil, err
	}
	if err = os.Chmod(unnamed, 0o600); err == nil {
		err = os.Rename(unnamed, p.file(".sock"))
	}
	if err != nil {
		_ = listener.Close()
	}
	return listener, err
}

// dial returns no connection and no error if nobody listens.
func (p Place) dial(ctx context.Context) (net.Conn, error) {
	if err := checkPrivate(p.file(".sock")); os.IsNotExist(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the session's socket is not safe to use: %w; remove it", err)
	}
	conn, _ := new(net.Dialer).DialContext(ctx, "unix", p.file(".sock"))
	return conn, nil
}

// detached keeps a process from the terminal's signals.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
