package tab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Dialog is an alert, confirm, prompt or leave-page dialog. The page's scripts stand still while it is open.
type Dialog struct{ kind, message, prompt string }

func (d *Dialog) String() string {
	text := fmt.Sprintf("%s dialog %s", d.kind, snapshot.Quote(d.message))
	if d.kind == "beforeunload" {
		text = "dialog that asks whether to leave the page"
	} else if d.prompt != "" {
		text += " with the default " + snapshot.Quote(d.prompt)
	}
	return text
}

type chooser struct {
	session  *devtools.Session
	input    proto.DOMBackendNodeID
	multiple bool
}

func (t *Tab) dialogOpened(params gjson.Result) {
	t.dialog = &Dialog{params.Get("type").Str, clean(params.Get("message").Str, longestMessage), clean(params.Get("defaultPrompt").Str, longestMessage)}
	if t.group.current != t {
		t.notice(fmt.Sprintf("open %s; select the tab to answer it.", t.dialog))
		t.group.fulfil(expectTab + t.id)
	}
}

func (t *Tab) dialogClosed(params gjson.Result) {
	if t.dialog != nil && t.dialog.kind == "beforeunload" {
		if params.Get("result").Bool() {
			t.group.expectOf(t, expectFrame+t.id, "a navigation", briefly)
		} else {
			t.navigating = false
			t.group.fulfil(expectFrame + t.id)
		}
	}
	t.dialog = nil
}

// Blocked returns an error if a dialog is open.
func (t *Tab) Blocked() error {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	if t.dialog != nil {
		return fmt.Errorf("the page is blocked by an open %s; answer it with browser_handle_dialog", t.dialog)
	}
	return nil
}

// heldElsewhere reports a dialog in a tab that shares this one's scripts, and so stops them too.
func (t *Tab) heldElsewhere() bool {
	for _, other := range t.group.tabs {
		if other.dialog != nil && (other.opener == t || t.opener == other) {
			return true
		}
	}
	return false
}

func (t *Tab) blockers() (blockers []string) {
	if t.dialog != nil {
		blockers = append(blockers, fmt.Sprintf("Open %s; answer it with browser_handle_dialog.", t.dialog))
	}
	if t.chooser != nil {
		blockers = append(blockers, "Open file chooser; answer it with browser_file_upload.")
	}
	if t.loadError != "" {
		blockers = append(blockers, fmt.Sprintf("The page could not be loaded: %s.", t.loadError))
	}
	return blockers
}

// AnswerDialog closes the open dialog. A nil text keeps a prompt's default.
func (t *Tab) AnswerDialog(ctx context.Context, accept bool, text *string) error {
	g := t.group
	g.mu.Lock()
	dialog := t.dialog
	g.mu.Unlock()
	if dialog == nil {
		return errors.New("no dialog is open")
	}
	if text == nil {
		text = &dialog.prompt
	}
	// The action that opened the dialog goes on from here, so the sensors are not armed anew.
	t.begin()
	if _, err := t.session.Do(ctx, proto.PageHandleJavaScriptDialog{Accept: accept, PromptText: *text}); err != nil {
		return err
	}
	return g.await(ctx, t.action.deadline(), nil, func() bool { return t.dialog != dialog || t.closed })
}

// Upload answers the open file chooser. No files cancel it.
func (t *Tab) Upload(ctx context.Context, uploads []*pb.File) error {
	g := t.group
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
	t.Arm()
	if len(paths) > 0 {
		if _, err = t.act(ctx, open.session.Start(proto.DOMSetFileInputFiles{Files: paths, BackendNodeID: open.input})); err != nil {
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
