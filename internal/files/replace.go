package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes a file that belongs in a project, whole or not at all, and returns its absolute path. A file that is
// there keeps its permissions, and is left alone unless it is empty or allow accepts its content.
func (g *Guard) Replace(filename string, data []byte, allow func(old []byte) error) (path string, err error) {
	at, err := g.locateFile(filename)
	if err != nil {
		return "", err
	}
	defer func() { _ = at.root.Close() }()
	old, err := readRegular(at)
	if errors.Is(err, fs.ErrNotExist) {
		err = at.root.MkdirAll(filepath.Dir(at.name), 0o777)
	} else if err == nil && len(old) > 0 {
		if err := allow(old); err != nil {
			return "", fmt.Errorf("%w: %s is left as it is, because %w", ErrDenied, quote(filename), err)
		}
	}
	if err == nil {
		err = replaceShared(at, data)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", quote(filename), cause(err))
	}
	return at.path, nil
}

func replaceShared(at place, data []byte) error {
	draft := filepath.Join(filepath.Dir(at.name), ".pagesift-"+rand.Text())
	file, err := at.root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old, statErr := at.root.Stat(at.name); statErr == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	_, writeErr := file.Write(data)
	if err = errors.Join(err, writeErr, file.Sync(), file.Close()); err == nil {
		err = at.root.Rename(draft, at.name)
	}
	if err != nil {
		_ = at.root.Remove(draft)
	}
	return err
}
