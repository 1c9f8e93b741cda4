package page

import (
	"errors"
	"fmt"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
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

// Dialogs follows the dialog that a tab has open, under the group's mu.
type Dialogs struct {
	tab  *Tab
	open *Dialog
}

func (d *Dialogs) opened(event *cdp.DialogOpened) {
	t := d.tab
	d.open = &Dialog{event.Type, clean(event.Message, longestMessage), clean(event.DefaultPrompt, longestMessage)}
	if t.group.current != t {
		t.notice(fmt.Sprintf("open %s; select the tab to answer it.", d.open))
		t.group.expected.fulfil(expectTab + t.id)
	}
}

func (d *Dialogs) closed(event *cdp.DialogClosed) {
	t := d.tab
	if d.open != nil && d.open.kind == "beforeunload" {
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
		return fmt.Errorf("the page is blocked by an open %s; answer it with browser_handle_dialog", d.open)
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
		text = &dialog.prompt
	}
	// The action that opened the dialog goes on from here, so the sensors are not armed anew.
	a.resume()
	if _, err := t.session.Do(a.ctx, cdp.PageHandleJavaScriptDialog{Accept: accept, PromptText: *text}); err != nil {
		return err
	}
	return g.await(a.ctx, a.deadline(), nil, func() bool { return t.Dialogs.open != dialog || t.closed })
}
