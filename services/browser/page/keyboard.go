package page

import (
	"errors"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Keyboard sends keys to whatever has the focus.
type Keyboard struct{ *Act }

func (k Keyboard) event(kind cdp.InputDispatchKeyEventType, c Chord) *cdp.Call {
	event := cdp.InputDispatchKeyEvent{
		Type: kind, Modifiers: c.modifiers.bits(), Key: c.key.Key, Code: c.key.Code, WindowsVirtualKeyCode: c.key.KeyCode,
	}
	if event.IsKeypad = c.key.Location == 3; !event.IsKeypad {
		event.Location = &c.key.Location
	}
	if kind == cdp.InputDispatchKeyEventTypeKeyDown {
		event.Text, event.Commands = c.key.Text, c.commands()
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

// Press presses and releases a key in whatever has the focus.
func (k Keyboard) Press(c Chord) error {
	k.hold(c.modifiers)
	k.event(cdp.InputDispatchKeyEventTypeKeyDown, c)
	last := k.event(cdp.InputDispatchKeyEventTypeKeyUp, c)
	if len(c.modifiers) > 0 {
		last = k.release(c.modifiers)
	}
	if err := k.deliver(last); err != nil {
		return err
	}
	if c.scrolls() || c.key.Key == "Tab" {
		k.frame = true
	}
	if c.reloads() && !k.keyWasTaken() {
		return k.Navigator().Reload()
	}
	return nil
}

func (k Keyboard) typeKeys(text string) error {
	for _, character := range strings.ReplaceAll(text, "\r\n", "\n") {
		k.extend()
		if err := k.Press(Chord{key: keyFor(string(character))}); err != nil {
			return err
		}
		k.tab.group.mu.Lock()
		interrupted := k.tab.interrupted()
		k.tab.group.mu.Unlock()
		if interrupted {
			return nil
		}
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
