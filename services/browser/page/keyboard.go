package page

import (
	"errors"
	"slices"
	"time"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Keyboard sends keys to whatever has the focus.
type Keyboard struct{ *Act }

func (k Keyboard) onMac() bool { return k.tab.group.Browser.OnMac }

func (k Keyboard) event(kind cdp.InputDispatchKeyEventType, c Chord) *cdp.Call {
	c = c.on(k.onMac())
	event := cdp.InputDispatchKeyEvent{
		Type: kind, Modifiers: c.modifiers.bits(), Key: c.key.Key, Code: c.key.Code, WindowsVirtualKeyCode: c.key.KeyCode,
	}
	if event.IsKeypad = c.key.Location == 3; !event.IsKeypad {
		event.Location = &c.key.Location
	}
	if kind == cdp.InputDispatchKeyEventTypeKeyDown {
		event.Text, event.Commands = c.key.Text, c.commands(k.onMac())
		if event.Text == "" {
			event.Type = cdp.InputDispatchKeyEventTypeRawKeyDown
		}
	}
	return k.send(event)
}

func (k Keyboard) hold(modifiers Modifiers) {
	for i, key := range modifiers {
		k.event(cdp.InputDispatchKeyEventTypeKeyDown, Chord{key, modifiers[:i+1]})
	}
}

func (k Keyboard) release(modifiers Modifiers) (last *cdp.Call) {
	for i, key := range slices.Backward(modifiers) {
		last = k.event(cdp.InputDispatchKeyEventTypeKeyUp, Chord{key, modifiers[:i]})
	}
	return last
}

func (k Keyboard) stroke(c Chord) error {
	k.hold(c.modifiers)
	down := k.event(cdp.InputDispatchKeyEventTypeKeyDown, c)
	if c.key.Key == "Enter" && k.deliver(down) == nil {
		k.letFormLeave()
	}
	last := k.event(cdp.InputDispatchKeyEventTypeKeyUp, c)
	if len(c.modifiers) > 0 {
		last = k.release(c.modifiers)
	}
	return k.deliver(last)
}

// letFormLeave holds Enter down until a form that it submitted is on its way, which takes a task of its own. A release
// that came first could mark the form as unsaved again, and the page would ask whether to leave.
func (k Keyboard) letFormLeave() {
	var calls []*cdp.Call
	for _, v := range k.tab.Mirror.views() {
		if !v.late {
			calls = append(calls, v.call("letFormLeave"))
		}
	}
	deadline := time.Now().Add(answerGrace)
	for _, call := range calls {
		_, _ = k.tab.wait(k.ctx, call, time.Until(deadline)) // The key is released whatever the page does.
	}
}

// Press presses and releases a key in whatever has the focus.
func (k Keyboard) Press(c Chord) error {
	if c = c.on(k.onMac()); c.pastes() {
		return k.pasteBy(c)
	}
	if err := k.stroke(c); err != nil {
		return err
	}
	if c.scrolls() || c.key.Key == "Tab" {
		k.frame = true
	}
	if c.reloads(k.onMac()) && !k.keyWasTaken() {
		return k.Navigator().Reload()
	}
	return nil
}

// keyWasTaken reports whether the page kept the last key from the browser.
func (k Keyboard) keyWasTaken() bool {
	return slices.ContainsFunc(k.tab.Mirror.views(), func(v *view) bool {
		taken, err := valueOf(k.tab.wait(k.ctx, v.call("keyWasTaken"), answerGrace))
		return taken.Bool() || errors.Is(err, ErrInterrupted)
	})
}
