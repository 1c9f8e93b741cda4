package tab

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// mostKeystrokes is the longest text that a field which listens for keys is given key by key.
const mostKeystrokes = 200

func (t *Tab) keyEvent(kind proto.InputDispatchKeyEventType, c Chord) *devtools.Call {
	event := proto.InputDispatchKeyEvent{
		Type: kind, Modifiers: c.modifiers.bits(), Key: c.key.Key, Code: c.key.Code, WindowsVirtualKeyCode: c.key.KeyCode,
	}
	if event.IsKeypad = c.key.Location == 3; !event.IsKeypad {
		event.Location = &c.key.Location
	}
	if kind == proto.InputDispatchKeyEventTypeKeyDown {
		event.Text, event.Commands = c.key.text, c.commands()
		if event.Text == "" {
			event.Type = proto.InputDispatchKeyEventTypeRawKeyDown
		}
	}
	return t.session.Start(event)
}

func (t *Tab) holdKeys(modifiers Modifiers) {
	for i, k := range modifiers {
		t.keyEvent(proto.InputDispatchKeyEventTypeKeyDown, Chord{k, modifiers[:i+1]})
	}
}

func (t *Tab) releaseKeys(modifiers Modifiers) (last *devtools.Call) {
	for i, k := range slices.Backward(modifiers) {
		last = t.keyEvent(proto.InputDispatchKeyEventTypeKeyUp, Chord{k, modifiers[:i]})
	}
	return last
}

// PressKey presses and releases a key in whatever has the focus.
func (t *Tab) PressKey(ctx context.Context, c Chord) error {
	t.holdKeys(c.modifiers)
	t.keyEvent(proto.InputDispatchKeyEventTypeKeyDown, c)
	last := t.keyEvent(proto.InputDispatchKeyEventTypeKeyUp, c)
	if len(c.modifiers) > 0 {
		last = t.releaseKeys(c.modifiers)
	}
	if _, err := t.act(ctx, last); err != nil {
		return err
	}
	if c.scrolls() || c.key.Key == "Tab" {
		t.NeedFrame()
	}
	return nil
}

// Entry is how Type went.
type Entry struct {
	// Indirect means that the field's value tells nothing of how it went, as when it only takes input for an editor.
	Indirect bool
}

// Type replaces what a field holds.
func (t *Tab) Type(ctx context.Context, n *dom.Node, attempt Attempt, text string, keyByKey bool) (Entry, error) {
	v, field, err := t.onElement(ctx, n, attempt, false, "focusField", text)
	if errors.Is(err, ErrInterrupted) && n.Tag == "input" && formats[strings.ToLower(n.Attr("type"))] != "" {
		return Entry{Indirect: true}, nil // as in SelectOptions, that one call sets the value
	}
	if err != nil {
		return Entry{}, err
	}
	entry, how := Entry{Indirect: field.Get("indirect").Bool()}, field.Get("entry").Str
	if how == "set" {
		return entry, nil
	}
	if v.frame != t.main { // the browser learns of a change of frame after the frame does
		t.awaitAll(ctx, []*devtools.Call{t.main.view.call("nextFrame")})
	}
	if how == "editor" {
		// Editors keep a selection of their own, which follows the browser's only after its events.
		selectAll, _ := ParseChord("ControlOrMeta+a")
		if err := errors.Join(t.PressKey(ctx, selectAll), t.Settle(ctx)); err != nil {
			return entry, err
		}
		t.Follow(settleLimit)
	}
	switch {
	case text == "":
		return entry, t.PressKey(ctx, Chord{key: keys()["backspace"]})
	case keyByKey || (how == "keys" && utf8.RuneCountInString(text) <= mostKeystrokes && !strings.Contains(text, "\n")):
		return entry, t.typeKeys(ctx, text)
	}
	// As an on-screen keyboard does it: key events that name no key, around the whole text.
	unnamed := Chord{key: key{KeyInfo: input.KeyInfo{Key: "Unidentified"}}}
	t.keyEvent(proto.InputDispatchKeyEventTypeKeyDown, unnamed)
	inserted := t.session.Start(proto.InputInsertText{Text: text})
	released := t.keyEvent(proto.InputDispatchKeyEventTypeKeyUp, unnamed)
	if _, err = t.act(ctx, inserted); err == nil {
		_, err = t.act(ctx, released)
	}
	return entry, err
}

func (t *Tab) typeKeys(ctx context.Context, text string) error {
	for _, character := range strings.ReplaceAll(text, "\r\n", "\n") {
		t.Follow(settleLimit)
		if err := t.PressKey(ctx, Chord{key: keyFor(string(character))}); err != nil {
			return err
		}
		t.group.mu.Lock()
		interrupted := t.interrupted()
		t.group.mu.Unlock()
		if interrupted {
			return nil
		}
	}
	return nil
}

// SelectOptions chooses options of a select element by label or value.
func (t *Tab) SelectOptions(ctx context.Context, n *dom.Node, attempt Attempt, values []string) error {
	_, _, err := t.onElement(ctx, n, attempt, false, "selectOptions", append([]string{}, values...))
	if errors.Is(err, ErrInterrupted) { // by the page's handler of the change, so another attempt would choose twice
		return nil
	}
	return err
}

// Focus gives an element the keyboard.
func (t *Tab) Focus(ctx context.Context, n *dom.Node, attempt Attempt) error {
	_, _, err := t.onElement(ctx, n, attempt, false, "focusField", "")
	return err
}
