package files

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
)

const (
	// maxRemembered bounds the record of our own files. One that is forgotten is merely not replaced.
	maxRemembered = 10_000
	// maxNumbered is how many of "a-1.txt", "a-2.txt"... are tried before a random suffix.
	maxNumbered  = 100
	maxStemBytes = 150
	maxExtBytes  = 20
)

// Write stores data under a name that the caller chose, relative to the working directory, and returns
// the absolute path. It replaces a file only if this Guard wrote it and nobody has changed it since.
func (g *Guard) Write(filename string, data []byte) (path string, err error) {
	at, err := g.locateFile(filename)
	if err != nil {
		return "", err
	}
	defer func() { _ = at.root.Close() }()

	g.mu.Lock()
	defer g.mu.Unlock()
	var info fs.FileInfo
	if g.isOurs(at) {
		info, err = replace(at, data)
	} else if err = at.root.MkdirAll(filepath.Dir(at.name), 0o700); err == nil {
		info, err = create(at.root, at.name, bytes.NewReader(data))
		if errors.Is(err, fs.ErrExist) {
			return "", notOurs(filename)
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", quote(filename), cause(err))
	}
	if len(g.written) >= maxRemembered {
		clear(g.written)
	}
	g.written[at.path] = info
	return at.path, nil
}

// CheckWrite reports why Write would refuse a name, so that a caller can learn it before doing the work.
func (g *Guard) CheckWrite(filename string) error {
	at, err := g.locateFile(filename)
	if err != nil {
		return err
	}
	defer func() { _ = at.root.Close() }()
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, err := at.root.Lstat(at.name); err == nil && !g.isOurs(at) {
		return notOurs(filename)
	}
	return nil
}

func (g *Guard) locateFile(filename string) (place, error) {
	at, err := g.locate(filename)
	if err == nil && (at.name == "." || os.IsPathSeparator(filename[len(filename)-1])) {
		_ = at.root.Close()
		err = fmt.Errorf("cannot write %s: it names a directory", quote(filename))
	}
	return at, err
}

func notOurs(filename string) error {
	return fmt.Errorf("%w: %s already exists and this run of pagesift did not write it; choose another name", ErrDenied, quote(filename))
}

func (g *Guard) isOurs(at place) bool {
	then, ok := g.written[at.path]
	if !ok {
		return false
	}
	now, err := at.root.Lstat(at.name)
	return err == nil && os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}

// Save stores content in the output directory under an unused name, and returns the absolute path.
// The suggested name may come from a page: only its harmless part is kept.
func (g *Guard) Save(suggestedName string, content io.Reader) (path string, err error) {
	dir, err := g.makeOutputDir()
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", fmt.Errorf("cannot open the output directory %s: %w", quote(dir), cause(err))
	}
	return saveIn(root, suggestedName, content)
}

// downloadsFolder is hidden, so that build and test tools pass over what a page has put there.
const downloadsFolder = ".pagesift"

// SaveDownload is Save, but a command without an output directory gets its downloads under its own directory,
// which may be all that a sandboxed agent can read.
func (g *Guard) SaveDownload(suggestedName string, content io.Reader) (path string, err error) {
	if g.ofCaller && g.privateOutput && g.workDirGranted {
		if root, err := openDownloads(g.workDir); err == nil {
			return saveIn(root, suggestedName, content)
		}
	}
	return g.Save(suggestedName, content) // also for a directory that cannot be written
}

func openDownloads(workDir string) (*os.Root, error) {
	outer, err := os.OpenRoot(workDir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = outer.Close() }()
	if err := outer.Mkdir(downloadsFolder, 0o700); err == nil {
		_, _ = create(outer, filepath.Join(downloadsFolder, ".gitignore"), strings.NewReader("*\n")) // a courtesy
	} else if info, statErr := outer.Lstat(downloadsFolder); statErr != nil || !info.IsDir() {
		return nil, err
	}
	return os.OpenRoot(filepath.Join(workDir, downloadsFolder))
}

// saveIn closes the root.
func saveIn(root *os.Root, suggestedName string, content io.Reader) (path string, err error) {
	defer func() { _ = root.Close() }()
	dir := root.Name()
	stem, ext := safeName(suggestedName)
	name := stem + ext
	for n := 1; ; n++ {
		_, err := create(root, name, content)
		switch {
		case err == nil:
			return filepath.Join(dir, name), nil
		case !errors.Is(err, fs.ErrExist) || n > maxNumbered+1:
			return "", fmt.Errorf("cannot save %s in %s: %w", quote(name), quote(dir), cause(err))
		case n <= maxNumbered:
			name = stem + "-" + strconv.Itoa(n) + ext
		default:
			name = stem + "-" + rand.Text() + ext
		}
	}
}

// create writes a new file that only the user can read, since outputs may hold cookies. A failure leaves nothing.
func create(root *os.Root, name string, content io.Reader) (fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(file, content)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = root.Remove(name)
		return nil, err
	}
	return root.Lstat(name)
}

// replace keeps the old content until the new is whole.
func replace(at place, data []byte) (fs.FileInfo, error) {
	draft := filepath.Join(filepath.Dir(at.name), ".pagesift-"+rand.Text())
	info, err := create(at.root, draft, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if err := at.root.Rename(draft, at.name); err != nil {
		_ = at.root.Remove(draft)
		return nil, err
	}
	return info, nil
}

// safeName makes a name that is valid on every system, is not hidden, and reads as neither an option nor shell syntax.
func safeName(suggested string) (stem, ext string) {
	name := suggested[strings.LastIndexAny(suggested, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.N) || strings.ContainsRune(" .-_+,@()", r) {
			return r
		}
		return '_'
	}, name)
	name = strings.TrimRight(strings.TrimLeft(name, " .-"), " .")
	if ext = filepath.Ext(name); len(ext) > maxExtBytes {
		ext = ""
	}
	stem = strings.TrimSuffix(name, ext)
	if strings.HasSuffix(stem, ".tar") {
		stem, ext = strings.TrimSuffix(stem, ".tar"), ".tar"+ext
	}
	if len(stem) > maxStemBytes {
		stem = strings.TrimRight(strings.ToValidUTF8(stem[:maxStemBytes], ""), " .")
	}
	if stem == "" {
		stem = "file"
	}
	if isWindowsDevice(stem) {
		stem = "_" + stem
	}
	return stem, ext
}

func isWindowsDevice(stem string) bool {
	first, _, _ := strings.Cut(strings.ToUpper(stem), ".")
	first = strings.TrimSpace(first)
	switch strings.TrimRightFunc(first, unicode.IsNumber) {
	case "COM", "LPT":
		return len([]rune(first)) == len("COM1")
	case "CON", "PRN", "AUX", "NUL":
		return len(first) == len("CON")
	}
	return false
}
