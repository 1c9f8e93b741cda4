package page

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

var (
	// ErrBehind means that the page has changed since it was last read, so the target has to be found again.
	ErrBehind = errors.New("the page kept changing while the target was being found")
	// ErrInterrupted means that a dialog opened, the document is being replaced, or the tab closed, before the page answered.
	ErrInterrupted = errors.New("a dialog, a navigation or the tab closing cut the action short")
	// ErrBusy means that the page did not answer in time.
	ErrBusy = errors.New("the page's script is busy and does not answer; wait, or navigate away")
)

// Do is the only way to act on a page. It arms the sensors just before the first input that the function sends, so
// that they know what is the action's doing. Then it waits for what the input set going, and brings the mirror up to
// date. An error before any input returns at once, so that the caller may try again.
func (t *Tab) Do(ctx context.Context, input func(*Act) error) error {
	a := &Act{tab: t, ctx: ctx}
	err := input(a)
	if !a.sent && (err != nil || !a.armed) {
		return err
	}
	if err := cmp.Or(a.settle(), err); err != nil || a.verify == nil {
		return err
	}
	return a.verify()
}

// Act is the means of input during one Do.
type Act struct {
	// Attempt applies to input that is aimed at an element.
	Attempt Attempt

	tab         *Tab
	ctx         context.Context
	armed, sent bool
	since       time.Time
	frame       bool // a frame has to pass, as after a scroll or a hover
	landed      map[*view]int
	verify      func() error // runs once the page has settled
}

// Mouse returns the pointer.
func (a *Act) Mouse() Mouse { return Mouse{a} }

// Keyboard returns the keys.
func (a *Act) Keyboard() Keyboard { return Keyboard{a} }

// Fields returns what fills in a form.
func (a *Act) Fields() Fields { return Fields{a} }

// Navigator returns what goes to other pages.
func (a *Act) Navigator() Navigator { return Navigator{a} }

// Begin says that input follows. The Act's own methods call it; call it before changing the page by other means.
func (a *Act) Begin() {
	// Input travels apart from calls, so it must not be sent before the sensors are ready for it.
	if !a.armed && a.awaitAll(a.arm(nil, false)) && a.tab.group.BeforeInput != nil {
		_ = a.tab.Sync(a.ctx) // what stops it stops the input too
		a.awaitAll(a.arm(nil, false))
	}
	a.beforeInput()
	a.noteSent()
}

func (a *Act) beforeInput() {
	if hook := a.tab.group.BeforeInput; hook != nil {
		hook(a.tab)
	}
}

func (a *Act) noteSent() { a.sent, a.tab.group.BeforeInput = true, nil }

// send starts a request that is input.
func (a *Act) send(request cdp.Request) *cdp.Call {
	a.Begin()
	return a.tab.session.Start(request)
}

// deliver waits for the page to take input. If the page is kept from answering, it has had the input all the same.
func (a *Act) deliver(call *cdp.Call) error {
	_, err := a.tab.wait(a.ctx, call, time.Until(a.deadline()))
	if errors.Is(err, ErrInterrupted) || errors.Is(err, ErrBusy) || errors.Is(err, cdp.ErrDetached) {
		return nil
	}
	return err
}

// resume starts waiting anew, but leaves the sensors to follow the action before.
func (a *Act) resume() {
	a.armed, a.since = true, time.Now()
	g := a.tab.group
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.expected.byKey)
	g.downloads.begun = 0
}

// arm starts the action in every frame but the target's, which does so itself. Nothing that is under way is waited for.
func (a *Act) arm(except *view, guarded bool) (calls []*cdp.Call) {
	a.resume()
	if a.tab.Dialogs.Blocked() != nil {
		return nil
	}
	for _, v := range a.tab.Mirror.views() {
		if v != except && !v.late {
			calls = append(calls, v.call("arm", guarded))
		}
	}
	return calls
}

// awaitAll reports whether any sensor answered true. A busy or vanished frame does not stop the action.
func (a *Act) awaitAll(calls []*cdp.Call) (found bool) {
	deadline := time.Now().Add(answerGrace / 4)
	for _, call := range calls {
		answer, _ := valueOf(a.tab.wait(a.ctx, call, time.Until(deadline)))
		found = found || answer.Bool()
	}
	return found
}

func (a *Act) deadline() time.Time { return a.since.Add(settleLimit) }

// extend gives input that takes a while the whole limit to settle in.
func (a *Act) extend() { a.since = time.Now() }

func (a *Act) settle() (err error) {
	s := newSettling(a.tab, a.deadline(), true)
	s.frame, s.landed = a.frame, map[*view]int{}
	a.tab.pending, err = s.run(a.ctx)
	a.frame, a.landed = false, s.landed
	return err
}
