package page

import (
	"errors"
	"fmt"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Dialogs follows the alert, confirm, prompt or leave-page dialog that a tab has open, under the group's mu. The page's
// scripts stand still meanwhile.
type Dialogs struct {
	tab  *Tab
	open *pb.Dialog
}

func (d *Dialogs) opened(event *cdp.DialogOpened) {
	t := d.tab
	d.open = &pb.Dialog{Type: event.Type, Message: clean(event.Message, longestMessage), DefaultPrompt: clean(event.DefaultPrompt, longestMessage)}
	if t.group.current != t {
		t.notice(words.Other(fmt.Sprintf("open %s; select the tab to answer it.", words.Dialog(d.open))))
		t.group.expected.fulfil(expectTab + t.id)
	}
}

func (d *Dialogs) closed(event *cdp.DialogClosed) {
	t := d.tab
	if d.open != nil && d.open.Type == "beforeunload" {
		if event.Accepted {
			t.group.expected.addFor(t, expectFrame+t.id, "a navigation", briefly)
		} else {
			t.navigating = false
			t.group.expected.fulfil(expectFrame + t.id)
		}
	}
	d.open = nil
}

// Blocked returns an error if a dialog is open.
func (d *Dialogs) Blocked() error {
	d.tab.group.mu.Lock()
	defer d.tab.group.mu.Unlock()
	if d.open != nil {
		return fault.Advise(fmt.Errorf("the page is blocked by an open %s", words.Dialog(d.open)), pb.Advice_ADVICE_ANSWER_DIALOG)
	}
	return nil
}

// heldElsewhere reports a dialog in a tab that shares this one's scripts, and so stops them too.
func (d *Dialogs) heldElsewhere() bool {
	for _, other := range d.tab.group.tabs {
		if other.Dialogs.open != nil && (other.opener == d.tab || d.tab.opener == other) {
			return true
		}
	}
	return false
}

// AnswerDialog closes the open dialog. A nil text keeps a prompt's default.
func (a *Act) AnswerDialog(accept bool, text *string) error {
	t, g := a.tab, a.tab.group
	g.mu.Lock()
	dialog := t.Dialogs.open
	g.mu.Unlock()
	if dialog == nil {
		return errors.New("no dialog is open")
	}
	if text == nil {
		text = &dialog.DefaultPrompt
	}
	// The action that opened the dialog goes on from here, so the sensors are not armed anew.
	a.resume()
	if _, err := t.session.Do(a.ctx, cdp.PageHandleJavaScriptDialog{Accept: accept, PromptText: *text}); err != nil {
		return err
	}
	return g.await(a.ctx, a.deadline(), nil, func() bool { return t.Dialogs.open != dialog || t.closed })
}
