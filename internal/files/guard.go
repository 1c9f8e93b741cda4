// Package files reads and writes the files that an agent names, within the folders that it may use.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
)

// ErrDenied is wrapped by every refusal of a path, as opposed to a failure of the file system.
var ErrDenied = errors.New("file access denied")

// Guard keeps reads and writes inside the working and output directories. It is safe for concurrent use.
type Guard struct {
	unrestricted   bool
	workDir        string
	workDirGranted bool
	// ofCaller marks the Guard of a command that is run in workDir.
	ofCaller bool
	askRoots atomic.Pointer[func() []string]
	*outputs
}

// outputs are shared by the Guards of one process.
type outputs struct {
	privateOutput bool

	mu        sync.Mutex
	outputDir string
	written   map[string]fs.FileInfo
}

// New returns a Guard for the current working directory. An empty outputDir means a private directory,
// made on first use. With unrestricted any path may be used, but other people's files are still not replaced.
func New(outputDir string, unrestricted bool) (*Guard, error) {
	workDir, err := os.Getwd()
	if err == nil {
		workDir, err = filepath.EvalSymlinks(workDir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", cause(err))
	}
	g := &Guard{
		unrestricted:   unrestricted,
		workDir:        workDir,
		workDirGranted: isProject(workDir),
		outputs:        &outputs{privateOutput: outputDir == "", written: map[string]fs.FileInfo{}},
	}
	if !g.privateOutput {
		g.outputDir = g.absolute(outputDir)
		if _, err := g.makeOutputDir(); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// In returns the Guard of a caller with another working directory, which is absolute and has its links resolved.
func (g *Guard) In(workDir string) *Guard {
	return &Guard{unrestricted: g.unrestricted, workDir: workDir, workDirGranted: isProject(workDir), ofCaller: true, outputs: g.outputs}
}

// makeOutputDir returns the output directory, which it makes again if it was cleaned away.
func (g *Guard) makeOutputDir() (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.privateOutput {
		if err := os.MkdirAll(g.outputDir, 0o700); err != nil {
			return "", fmt.Errorf("cannot make the output directory %s: %w", quote(g.outputDir), cause(err))
		}
	} else if _, err := os.Stat(g.outputDir); err != nil {
		if g.outputDir, err = os.MkdirTemp("", "pagesift-output-"); err != nil {
			return "", fmt.Errorf("cannot make an output directory in %s: %w", quote(os.TempDir()), cause(err))
		}
	}
	return g.outputDir, nil
}

// place is a permitted path. All access goes through root, so a link swapped in after the check leads nowhere.
type place struct {
	root *os.Root
	name string // relative to root
	path string // absolute, with links resolved
}

// locate checks a path that need not exist. The caller closes the root.
func (g *Guard) locate(path string) (place, error) {
	if strings.TrimSpace(path) == "" {
		return place{}, errors.New("the file name is empty")
	}
	if len(path) > maxPathBytes {
		return place{}, fmt.Errorf("the file name is longer than %d bytes", maxPathBytes)
	}
	existing, rest := resolve(g.inWorkspace(path))
	resolved := filepath.Join(existing, rest)
	dir, ok := g.grantedAbove(existing)
	if !ok {
		dir, ok = g.rootAbove(existing)
	}
	if !ok {
		return place{}, g.denial(path)
	}
	name, err := filepath.Rel(dir, resolved)
	if err != nil {
		return place{}, g.denial(path)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return place{}, fmt.Errorf("cannot open %s: %w", quote(dir), cause(err))
	}
	return place{root: root, name: name, path: resolved}, nil
}

// grantedAbove finds the nearest permitted directory that is or holds an existing path.
// It compares files and not names, which may differ in letter case.
func (g *Guard) grantedAbove(path string) (string, bool) {
	g.mu.Lock()
	outputDir := g.outputDir
	g.mu.Unlock()
	for {
		if g.unrestricted && isDir(path) || g.workDirGranted && sameFile(path, g.workDir) || sameFile(path, outputDir) {
			return path, true
		}
		parent := filepath.Dir(path)
		if parent == path {
			return "", false
		}
		path = parent
	}
}

func (g *Guard) denial(path string) error {
	const remedy = "or start pagesift with --allow-unrestricted-file-access"
	if !g.workDirGranted {
		return fmt.Errorf("%w: %s is outside the output directory, and the working directory grants nothing because it is the root or the home directory; use a project folder, %s",
			ErrDenied, quote(path), remedy)
	}
	return fmt.Errorf("%w: %s leads outside the working and output directories; use a path under %s, %s",
		ErrDenied, quote(path), quote(g.workDir), remedy)
}

func (g *Guard) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(g.workDir, path)
}

// resolve follows the links in the longest part of an absolute path that exists.
func resolve(path string) (existing, rest string) {
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved, rest
		}
		parent := filepath.Dir(path)
		if parent == path {
			return path, rest
		}
		path, rest = parent, filepath.Join(filepath.Base(path), rest)
	}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// cause drops the system call and the path, which our sentence already names.
func cause(err error) error {
	var pathErr *fs.PathError
	for errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return err
}

func quote(path string) string { return fmt.Sprintf("%.300q", path) }
