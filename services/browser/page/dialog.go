package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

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
	// holds has the other tabs that have been tried, and whether the open dialog stops their scripts too.
	holds map[*Tab]bool
}

func (d *Dialogs) opened(event *cdp.DialogOpened) {
	t := d.tab
	d.open = &pb.Dialog{Type: event.Type, Message: clean(event.Message, longestMessage), DefaultPrompt: clean(event.DefaultPrompt, longestMessage)}
	d.holds = map[*Tab]bool{t: true}
	if t.group.current != t {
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
	d.open, d.holds = nil, nil
}

// Blocked returns an error if a dialog is known to stop the tab's scripts.
func (d *Dialogs) Blocked() error {
	d.tab.group.mu.Lock()
	defer d.tab.group.mu.Unlock()
	holder := d.holder()
	if holder == nil {
		return nil
	}
	dialog := words.Dialog(holder.Dialogs.open)
	if holder != d.tab {
		dialog += fmt.Sprint(" in tab ", holder.index())
	}
	return fault.Advise(errors.New("the page is blocked by an open "+dialog), pb.Advice_ADVICE_ANSWER_DIALOG)
}

// holder returns the tab whose dialog is known to stop this one's scripts, or nil.
func (d *Dialogs) holder() *Tab {
	return d.first(func(other *Dialogs) bool { return other.holds[d.tab] })
}

// untried returns a tab whose dialog may stop this one's scripts, or nil.
func (d *Dialogs) untried() *Tab {
	return d.first(func(other *Dialogs) bool {
		_, tried := other.holds[d.tab]
		return !tried
	})
}

// first returns a tab with an open dialog that passes a test, this one before the others.
func (d *Dialogs) first(test func(*Dialogs) bool) *Tab {
	if d.open != nil && test(d) {
		return d.tab
	}
	for _, other := range d.tab.group.tabs {
		if other.Dialogs.open != nil && test(&other.Dialogs) {
			return other
		}
	}
	return nil
}

// Try finds out whether other tabs' dialogs stop this one. They do if the tabs share a process, which only a call tells.
func (d *Dialogs) Try(ctx context.Context) {
	t, g := d.tab, d.tab.group
	for ctx.Err() == nil {
		g.mu.Lock()
		other := d.untried()
		if other == nil || t.interrupted() {
			g.mu.Unlock()
			return
		}
		holds := other.Dialogs.holds
		g.mu.Unlock()
		call := t.session.Start(cdp.RuntimeEvaluate{Expression: "0", Silent: true})
		err := g.await(ctx, time.Now().Add(answerGrace), call.Done(), t.interrupted)
		g.mu.Lock()
		holds[t] = errors.Is(err, errTimeUp)
		g.mu.Unlock()
	}
}

// notices lists the open dialogs of all tabs.
func (d *Dialogs) notices() (notices []*pb.Notice) {
	for _, t := range d.tab.group.tabs {
		if t.Dialogs.open != nil {
			notice := &pb.Notice{Kind: &pb.Notice_Dialog{Dialog: t.Dialogs.open}}
			if t != d.tab {
				notice.Tab = new(t.index())
			}
			notices = append(notices, notice)
		}
	}
	return notices
}

// AnswerDialog closes the tab's dialog, or else another tab's. A nil text keeps a prompt's default.
func (a *Act) AnswerDialog(accept bool, text *string) error {
	g := a.tab.group
	g.mu.Lock()
	t := cmp.Or(a.tab.Dialogs.holder(), a.tab.Dialogs.first(func(*Dialogs) bool { return true }), a.tab)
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
