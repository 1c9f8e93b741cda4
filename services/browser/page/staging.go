package page

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// mostStagedBytes bounds a session's uploads, which the browser reads only when a page asks. The oldest go first.
const mostStagedBytes = 256 << 20

var errElsewhere = errors.New("the browser runs on another file system, where files can only be given to a file input")

// staged is a folder that holds one upload.
type staged struct {
	path  string
	bytes int
}

// stageFor is stage for a chooser, which takes either files or one folder.
func (a *Act) stageFor(uploads []*pb.File, folder, multiple bool) ([]string, error) {
	folders := map[string]bool{}
	for _, upload := range uploads {
		top, _, inFolder := strings.Cut(upload.Name, "/")
		switch folders[top] = true; {
		case folder && !inFolder:
			return nil, fault.Invalid("the file chooser takes a folder, and %s is a file", snapshot.Quote(top))
		case inFolder && !folder:
			return nil, fault.Invalid("the file chooser takes files, and %s is a folder", snapshot.Quote(top))
		}
	}
	switch {
	case folder && len(folders) > 1:
		return nil, fault.Invalid("the file chooser takes one folder, not %d", len(folders))
	case !folder && !multiple && len(uploads) > 1:
		return nil, fault.Invalid("the file chooser takes one file, not %d", len(uploads))
	}
	return a.stage(uploads)
}

// stage writes files where the browser can read them. It returns the paths of the files and the outermost folders.
func (a *Act) stage(uploads []*pb.File) (paths []string, err error) {
	g := a.tab.group
	if len(uploads) > 0 && g.Browser.Borrowed {
		if err := a.checkSharedFiles(); err != nil {
			return nil, err
		}
	}
	defer g.trimStaged()
	folders := map[string]*staged{} // where each outermost folder is
	for _, upload := range uploads {
		name, err := filepath.Localize(upload.Name)
		if err != nil || name == "." {
			return nil, fault.Invalid("%s is not a file's name, or its path within a folder", snapshot.Quote(upload.Name))
		}
		top, _, inFolder := strings.Cut(upload.Name, "/")
		place := folders[top]
		if place == nil || !inFolder {
			place = &staged{}
			if place.path, err = os.MkdirTemp(g.Browser.ScratchDir(), "upload"); err != nil {
				return nil, err
			}
			g.staged, paths = append(g.staged, place), append(paths, filepath.Join(place.path, top))
		}
		if place.bytes += len(upload.Data); inFolder {
			folders[top] = place
		}
		path := filepath.Join(place.path, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, upload.Data, 0o600)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (g *Group) trimStaged() {
	total := 0
	for _, place := range g.staged {
		total += place.bytes
	}
	for ; total > mostStagedBytes; g.staged = g.staged[1:] {
		total -= g.staged[0].bytes
		_ = os.RemoveAll(g.staged[0].path) // it goes with the profile in any case
	}
}

// checkSharedFiles has the browser read a file of ours, since it attaches a path that it cannot read as an empty file.
func (a *Act) checkSharedFiles() error {
	t := a.tab
	probe := filepath.Join(t.group.Browser.ScratchDir(), "probe-"+t.id)
	if err := os.WriteFile(probe, []byte{1}, 0o600); err != nil {
		return err
	}
	defer func() { _ = os.Remove(probe) }()
	t.Mirror.views()
	v := t.main.view
	input, err := t.ask(a.ctx, v.evaluate("probeInput", nil, false))
	if err != nil {
		return err
	}
	v.session.Send(cdp.DOMSetFileInputFiles{Files: []string{probe}, ObjectID: cdp.RuntimeRemoteObjectID(input.Str)})
	read, err := t.ask(a.ctx, v.call("probedBytes"))
	if err == nil && read.Int() == 0 {
		return errElsewhere
	}
	return err
}
