package page

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	if open == nil {
		return errors.New("no file chooser is open; click the file input or its button first")
	}
	answer := a.fillInput
	if open.input == 0 {
		answer = a.answerPicker
	}
	if err := answer(open, uploads); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.chooser == open {
		t.chooser = nil
	}
	return nil
}

func (a *Act) fillInput(open *chooser, uploads []*pb.File) error {
	input, err := cdp.As[cdp.DOMDescribeNodeResult](a.tab.wait(a.ctx, open.session.Start(cdp.DOMDescribeNode{BackendNodeID: open.input}), settleLimit))
	if err != nil && len(uploads) > 0 {
		return err
	}
	folder := input.Node != nil && slices.Contains(input.Node.Attributes, "webkitdirectory")
	paths, err := a.tab.stageFor(uploads, folder, open.multiple)
	if err != nil {
		return err
	}
	a.Begin()
	if len(paths) == 0 {
		return nil
	}
	return a.deliver(open.session.Start(cdp.DOMSetFileInputFiles{Files: paths, BackendNodeID: open.input}))
}

// answerPicker answers showOpenFilePicker or showDirectoryPicker, in the way that the sensor's pickers.js describes.
func (a *Act) answerPicker(_ *chooser, uploads []*pb.File) error {
	for _, v := range a.tab.Mirror.views() {
		picker, _ := a.tab.ask(a.ctx, v.call("describePicker")) // a frame that cannot say has none
		wants := picker.Get("wants").Str
		if wants == "" {
			continue
		}
		paths, err := a.tab.stageFor(uploads, wants == "folder", wants == "files")
		if err != nil {
			return err
		}
		project, err := a.tab.Layout.projection(a.ctx, v)
		if err != nil {
			return err
		}
		a.Begin()
		if err := a.deliver(v.call("answerPicker", len(paths) > 0)); err != nil || len(paths) == 0 {
			return err
		}
		return cmp.Or(a.Mouse().dropPaths(project(pointOf(picker)), paths, nil), a.deliver(v.call("awaitPicked")))
	}
	if len(uploads) > 0 {
		return errors.New("the page's picker asks where to save a file, and can only be cancelled")
	}
	return nil
}

// stageFor is stage for a chooser, which takes either files or one folder.
func (t *Tab) stageFor(uploads []*pb.File, folder, multiple bool) ([]string, error) {
	for _, upload := range uploads {
		if top, _, inFolder := strings.Cut(upload.Name, "/"); inFolder != folder {
			wanted := map[bool]string{true: "a folder, and %s is a file", false: "files, and %s is a folder"}[folder]
			return nil, fault.Invalid("the file chooser takes "+wanted, snapshot.Quote(top))
		}
	}
	paths, err := t.stage(uploads)
	if len(paths) > 1 && (folder || !multiple) {
		return nil, fault.Invalid("the file chooser takes one %s, not %d", map[bool]string{true: "folder", false: "file"}[folder], len(paths))
	}
	return paths, err
}

// stage writes files where the browser can read them, for as long as the group lives. It returns the paths of the
// files and the outermost folders.
func (t *Tab) stage(uploads []*pb.File) (paths []string, err error) {
	folders := map[string]string{} // where each outermost folder is staged
	for _, upload := range uploads {
		name, err := filepath.Localize(upload.Name)
		if err != nil || name == "." {
			return nil, fault.Invalid("%s is not a file's name, or its path within a folder", snapshot.Quote(upload.Name))
		}
		top, _, inFolder := strings.Cut(upload.Name, "/")
		place := folders[top]
		if place == "" || !inFolder {
			if place, err = os.MkdirTemp(t.group.Browser.ScratchDir(), "upload"); err != nil {
				return nil, err
			}
			t.group.staged, paths = append(t.group.staged, place), append(paths, filepath.Join(place, top))
		}
		if inFolder {
			folders[top] = place
		}
		path := filepath.Join(place, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, upload.Data, 0o600)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
