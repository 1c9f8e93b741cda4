package page

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

type chooser struct {
	session  *cdp.Session
	input    cdp.DOMBackendNodeID
	multiple bool
}

// Upload answers the open file chooser. No files cancel it.
func (a *Act) Upload(uploads []*pb.File) error {
	t, g := a.tab, a.tab.group
	g.mu.Lock()
	open := t.chooser
	g.mu.Unlock()
	switch {
	case open == nil:
		return errors.New("no file chooser is open; click the file input or its button first")
	case open.input == 0 && len(uploads) > 0:
		return errors.New("the page opened a picker that is not a file input, and cannot be given files")
	case len(uploads) > 1 && !open.multiple:
		return fault.Invalid("the file chooser takes one file, not %d", len(uploads))
	}
	paths, err := t.stage(uploads)
	if err != nil {
		return err
	}
	a.Begin()
	if len(paths) > 0 {
		if err = a.deliver(open.session.Start(cdp.DOMSetFileInputFiles{Files: paths, BackendNodeID: open.input})); err != nil {
			return err
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.chooser == open {
		t.chooser = nil
	}
	return nil
}

// stage writes files where the browser can read them, for as long as the group lives.
func (t *Tab) stage(uploads []*pb.File) (paths []string, err error) {
	for _, upload := range uploads {
		if !filepath.IsLocal(upload.Name) || filepath.Base(upload.Name) != upload.Name {
			return nil, fault.Invalid("%s is not a plain file name", snapshot.Quote(upload.Name))
		}
		folder, err := os.MkdirTemp(t.group.Browser.ScratchDir(), "upload")
		if err != nil {
			return nil, err
		}
		t.group.staged = append(t.group.staged, folder)
		paths = append(paths, filepath.Join(folder, upload.Name))
		if err := os.WriteFile(paths[len(paths)-1], upload.Data, 0o600); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
