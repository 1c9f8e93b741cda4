package chromium

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// flushTimeout is how long a browser gets to save a kept profile.
	flushTimeout = 5 * time.Second
	// exitTimeout is how long a browser that closed its pipe gets to finish saying why.
	exitTimeout = 2 * time.Second
	pipeBuffer  = 64 << 10
)

// quietPreferences turn off the offers to save passwords, addresses and cards, which no switch does.
const quietPreferences = `{"credentials_enable_service":false,"profile":{"password_manager_leak_detection":false},` +
	`"autofill":{"profile_enabled":false,"credit_card_enabled":false},"translate":{"enabled":false}}`

// Launch starts a browser with no tab. It does not wait for the browser to be ready: messages may be sent at
// once, and a failure to start is the error of Send or Read. The browser does not end with the context.
func Launch(ctx context.Context, o Options) (*Browser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	executable, err := o.executable()
	if err != nil {
		return nil, err
	}
	dir, err := newRunDir(tempDirFor(executable))
	if err != nil {
		return nil, err
	}
	o.Headless = o.Headless || !hasDisplay()
	p, err := start(executable, o, dir)
	if err != nil {
		_ = dir.remove()
		return nil, fmt.Errorf("cannot start the browser %s: %w", executable, err)
	}
	return &Browser{link: p, name: executable, headless: o.Headless, dir: dir, closed: make(chan struct{})}, nil
}

func (o Options) executable() (string, error) {
	if o.ExecutablePath == "" && o.Channel != "" {
		return findChannel(o.Channel)
	} else if o.ExecutablePath == "" {
		return Find()
	}
	path, err := exec.LookPath(o.ExecutablePath)
	if err != nil {
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return "", fmt.Errorf("cannot run the browser %q named by --executable-path: %w", o.ExecutablePath, err)
	}
	return path, nil
}

// tempDirFor returns a folder that both we and the browser see. A snap has a /tmp of its own.
func tempDirFor(executable string) string {
	if home, err := os.UserHomeDir(); err == nil && filepath.Dir(executable) == "/snap/bin" {
		shared := filepath.Join(home, "snap", filepath.Base(executable), "common")
		if os.MkdirAll(shared, 0o700) == nil {
			return shared
		}
	}
	return os.TempDir()
}

// prepareProfile makes the profile's folder. The preferences of one that has been used are left alone.
func prepareProfile(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	first := filepath.Join(path, "Default")
	if _, err := os.Stat(first); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(first, 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(filepath.Join(first, "Preferences"), []byte(quietPreferences), 0o600)
}

// process is the link to a browser of our own: two pipes of messages, each ended by a zero byte.
type process struct {
	keepsProfile bool
	family       family
	exited       chan struct{}
	// exitErr says why the browser ended, and is set before exited is closed.
	exitErr error

	sendMu   sync.Mutex
	commands *os.File
	writer   *bufio.Writer
	replies  *os.File
	reader   *bufio.Reader
}

func start(executable string, o Options, dir *runDir) (_ *process, err error) {
	p := &process{keepsProfile: o.UserDataDir != "", exited: make(chan struct{})}
	if !p.keepsProfile {
		o.UserDataDir = dir.profile()
	}
	if o.UserDataDir, err = prepareProfile(o.UserDataDir); err != nil {
		return nil, err
	}

	var childIn, childOut *os.File
	defer func() {
		_, _ = childIn.Close(), childOut.Close()
		if err != nil {
			p.closePipes()
		}
	}()
	if childIn, p.commands, err = os.Pipe(); err != nil {
		return nil, err
	}
	if p.replies, childOut, err = os.Pipe(); err != nil {
		return nil, err
	}
	p.writer, p.reader = bufio.NewWriterSize(p.commands, pipeBuffer), bufio.NewReaderSize(p.replies, pipeBuffer)

	output := &tail{}
	cmd := exec.Command(executable, o.flags()...)
	cmd.Stdout, cmd.Stderr = output, output
	// Helper processes inherit the output, and must not hold up the news of the browser's end.
	cmd.WaitDelay = 100 * time.Millisecond
	// Our settings may hold a token, and crash dumps hold the memory of pages.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "PAGESIFT_") || strings.HasPrefix(entry, "PLAYWRIGHT_MCP_")
	})
	cmd.Env = append(cmd.Env, "BREAKPAD_DUMP_LOCATION="+filepath.Join(dir.path, "crashes"))
	if runtime.GOOS == "linux" {
		if err := dir.claimSchemes(); err != nil {
			return nil, err
		}
		cmd.Env = append(cmd.Env, "PATH="+dir.programs()+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	if err := p.family.start(cmd, childIn, childOut); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait()
		p.family.release()
		p.exitErr = explainExit(cmd.ProcessState, string(output.text), o.UserDataDir)
		close(p.exited)
	}()
	return p, nil
}

func (p *process) send(message []byte) error {
	p.sendMu.Lock()
	defer p.sendMu.Unlock()
	_ = p.commands.SetWriteDeadline(time.Now().Add(sendTimeout))
	// The writer keeps its first error for Flush.
	_, _ = p.writer.Write(message)
	_ = p.writer.WriteByte(0)
	if p.writer.Flush() != nil {
		return p.lost()
	}
	return nil
}

func (p *process) read() ([]byte, error) {
	var pieces [][]byte
	for len(pieces) < maxReadBytes/pipeBuffer {
		piece, err := p.reader.ReadSlice(0)
		if err == nil {
			return slices.Concat(append(pieces, piece[:len(piece)-1])...), nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return nil, p.lost()
		}
		pieces = append(pieces, slices.Clone(piece))
	}
	p.close()
	return nil, fmt.Errorf("the browser was stopped because it sent a message of over %d MB", maxReadBytes>>20)
}

// lost ends a browser whose pipe has failed, and says what became of it.
func (p *process) lost() error {
	if p.stop(exitTimeout) {
		return p.exitErr
	}
	return errors.New("the browser stopped answering and was ended")
}

func (p *process) close() {
	// On macOS a killed Chrome leaves its clone of Chrome.app behind.
	if p.keepsProfile || runtime.GOOS == "darwin" {
		p.stop(flushTimeout)
	} else {
		p.stop(0)
	}
}

// stop closes the pipes, on which Chromium saves its profile and exits, and kills it if that takes longer than grace.
func (p *process) stop(grace time.Duration) (byItself bool) {
	p.closePipes()
	select {
	case <-p.exited:
		return true
	case <-time.After(grace):
		p.family.kill()
		<-p.exited
		return false
	}
}

func (p *process) closePipes() {
	_, _ = p.commands.Close(), p.replies.Close()
}
