// Package daemon keeps a session of the command line alive between commands. Each session has a process of its own,
// so sessions share no flags, tabs or faults.
package daemon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	// patience bounds the wait for a process to start or to end.
	patience = 15 * time.Second
	// lostFor is how long a lost session is remembered.
	lostFor = 7 * 24 * time.Hour
)

// Folder is the private directory in which a user's sessions are found.
type Folder string

// OpenFolder finds or makes the folder, and refuses one that another user could enter.
func OpenFolder(env func(string) string) (Folder, error) {
	path := env("PAGESIFT_RUNTIME_DIR")
	if path == "" {
		path = filepath.Join(cmp.Or(env("XDG_RUNTIME_DIR"), os.TempDir()), fmt.Sprint("pagesift-", os.Geteuid()))
	}
	path, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(path, 0o700)
	}
	if err == nil {
		err = checkPrivate(path)
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep sessions: %w; set PAGESIFT_RUNTIME_DIR to a folder of your own", err)
	}
	return Folder(path), nil
}

// Place is where one session is found.
type Place struct {
	Name   string
	folder Folder
}

// Place returns the place of a session, which need not exist.
func (f Folder) Place(name string) Place { return Place{name, f} }

// file has a short name, because the path of a socket is limited to about 100 bytes.
func (p Place) file(extension string) string {
	return filepath.Join(string(p.folder), Digest(p.Name)[:16]+extension)
}

// Digest stands for a text without giving it away.
func Digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Record describes a session. It outlasts a process that was not closed, so that the loss can be told.
type Record struct {
	Name    string    `json:"name"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	// Lost says why its process is gone, and is empty while it runs.
	Lost string `json:"lost,omitempty"`
	// Settings are the digests of its flags.
	Settings map[string]string `json:"settings,omitempty"`
}

func (p Place) write(record Record) error {
	data, err := json.Marshal(record)
	if err == nil {
		err = os.WriteFile(p.file(".new"), data, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(p.file(".new"), p.file(".json"))
}

func readRecord(path string) (record Record, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	return record, err
}

// Sessions lists the running and the lost sessions, by name.
func (f Folder) Sessions(ctx context.Context) (records []Record, err error) {
	err = f.exclusively(ctx, func() error {
		entries, err := os.ReadDir(string(f))
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".json" {
				continue
			}
			record, unread := readRecord(filepath.Join(string(f), entry.Name()))
			place := f.Place(record.Name)
			if unread != nil {
				continue // It has just been closed.
			} else if !place.isHeld() {
				record.Lost = cmp.Or(record.Lost, killed)
			}
			if info, err := entry.Info(); err == nil && record.Lost != "" && time.Since(info.ModTime()) > lostFor {
				place.forget()
			} else {
				records = append(records, record)
			}
		}
		return err
	})
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(a.Name, b.Name) })
	return records, err
}

// exclusively keeps other commands from starting or forgetting a session meanwhile.
func (f Folder) exclusively(ctx context.Context, do func() error) error {
	lock, err := acquire(ctx, filepath.Join(string(f), "lock"), 2*patience)
	if err != nil {
		return fmt.Errorf("another command is stuck while starting a session: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	return do()
}

// acquire takes a lock that the system releases when its holder dies.
func acquire(ctx context.Context, path string, limit time.Duration) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	lock := flock.New(path)
	_, err := lock.TryLockContext(ctx, 2*time.Millisecond)
	return lock, err
}

// isHeld reports whether the session's process is alive.
func (p Place) isHeld() bool {
	lock := flock.New(p.file(".lock"), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryLock()
	_ = lock.Unlock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

// forget removes every trace of a session whose process is gone.
func (p Place) forget() {
	for _, extension := range []string{".json", ".sock", ".log", ".lock"} {
		_ = os.Remove(p.file(extension))
	}
}
