// Package chromium finds, starts and cleans up a browser, and carries DevTools protocol messages to and from it.
package chromium

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// maxSendBytes is the size of Chromium's receive buffer. It drops the connection on a larger message.
	maxSendBytes = 100<<20 - 1
	maxReadBytes = 512 << 20
	// sendTimeout is how long a browser may leave its input unread before it counts as hung.
	sendTimeout = 30 * time.Second
)

// ErrClosed is the error of Send and Read once Close has been called.
var ErrClosed = errors.New("the browser was closed")

// link is a way to reach a browser. After one failure, all its reads and sends fail.
type link interface {
	send(message []byte) error
	read() ([]byte, error)
	// close also ends a send or read in progress.
	close()
}

// Browser is a connection to a browser. Send and Close may be called from any goroutine, and Read from one at a time.
type Browser struct {
	link     link
	name     string
	headless bool
	dir      *runDir

	closed    chan struct{}
	closeOnce sync.Once
	closeErr  error
}

// Send writes one message, which it neither changes nor keeps.
func (b *Browser) Send(message []byte) error {
	if len(message) > maxSendBytes {
		return fmt.Errorf("a command of %d MB is more than the browser accepts", len(message)>>20)
	}
	return b.unlessClosed(b.link.send(message))
}

// Read returns the next message, which is the caller's to keep. An error is final, and says why the browser is gone.
func (b *Browser) Read() ([]byte, error) {
	message, err := b.link.read()
	return message, b.unlessClosed(err)
}

func (b *Browser) unlessClosed(err error) error {
	if err == nil {
		return nil
	}
	select {
	case <-b.closed:
		return ErrClosed
	default:
		return err
	}
}

// Close ends a browser that Launch started, or leaves one that Connect reached, and removes the temporary files.
// Call it after a crash too. Later calls wait for the first and give its result.
func (b *Browser) Close() error {
	b.closeOnce.Do(func() {
		close(b.closed)
		b.link.close()
		b.closeErr = b.dir.remove()
	})
	return b.closeErr
}

// Name returns the executable's path, or the endpoint without its credentials.
func (b *Browser) Name() string { return b.name }

// Headless reports whether Launch started the browser without a window. It is false after Connect.
func (b *Browser) Headless() bool { return b.headless }

// ScratchDir returns a private folder for downloads and copies of uploads, which Close removes.
func (b *Browser) ScratchDir() string { return b.dir.scratch() }
