package chromium

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	runDirPrefix = "pagesift-browser-"
	lockName     = "lock"
	scratchName  = "scratch"
	profileName  = "profile"
)

// runDir holds the temporary files of one browser. Its owner keeps it locked, and the system releases the lock
// when the owner dies, so an unlocked one is abandoned.
type runDir struct {
	path     string
	lock     *flock.Flock
	sweeping sync.WaitGroup
}

// newRunDir makes a private directory in parent, and in the background removes abandoned ones beside it.
func newRunDir(parent string) (*runDir, error) {
	path, err := os.MkdirTemp(parent, runDirPrefix)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder for the browser: %w", err)
	}
	dir := &runDir{path: path, lock: flock.New(filepath.Join(path, lockName))}
	// Where the file system has no locks, no sweep can take this one either.
	_, _ = dir.lock.TryLock()
	if err := os.Mkdir(dir.scratch(), 0o700); err != nil {
		_ = dir.remove()
		return nil, fmt.Errorf("cannot make a temporary folder for the browser: %w", err)
	}
	dir.sweeping.Go(func() { sweep(parent) })
	return dir, nil
}

func (d *runDir) scratch() string { return filepath.Join(d.path, scratchName) }
func (d *runDir) profile() string { return filepath.Join(d.path, profileName) }

func (d *runDir) remove() error {
	d.sweeping.Wait()
	removeSingleton(d.profile())
	// Windows cannot remove a file that is open.
	_ = d.lock.Unlock()
	var err error
	// Helper processes may write or hold files for a moment after the browser has gone.
	for delay := 5 * time.Millisecond; delay < time.Second; delay *= 2 {
		if err = os.RemoveAll(d.path); err == nil {
			return nil
		}
		time.Sleep(delay)
	}
	return fmt.Errorf("cannot remove the browser's temporary folder: %w", err)
}

// removeSingleton removes the folder for its socket that a killed Chromium leaves outside its profile.
func removeSingleton(profile string) {
	const socketName = "SingletonSocket"
	socket, err := os.Readlink(filepath.Join(profile, socketName))
	if err != nil || filepath.Base(socket) != socketName {
		return
	}
	folder := filepath.Dir(socket)
	_ = errors.Join(os.Remove(socket), os.Remove(filepath.Join(folder, "SingletonCookie")), os.Remove(folder))
}

func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		suffix, named := strings.CutPrefix(entry.Name(), runDirPrefix)
		if !named || suffix == "" || strings.Trim(suffix, "0123456789") != "" || !entry.IsDir() {
			continue
		}
		info, err := entry.Info()
		if err != nil || !ownedByUs(info) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		dir := &runDir{path: path, lock: flock.New(filepath.Join(path, lockName))}
		// The scratch folder is made after locking. A young directory without it may be about to be locked.
		if _, err := os.Lstat(dir.scratch()); err != nil && time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if locked, _ := dir.lock.TryLock(); locked {
			_ = dir.remove()
		}
	}
}
