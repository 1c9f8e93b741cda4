package page

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// Fields enters values into a form's controls.
type Fields struct{ *Act }

// mostKeystrokes is the longest text that a field which listens for keys is given key by key.
const mostKeystrokes = 200

// Entry is how Type went.
type Entry struct {
	// Indirect means that the field's value tells nothing of how it went, as when it only takes input for an editor.
	Indirect bool
}

// Type replaces what a field holds.
func (f Fields) Type(n *dom.Node, text string, keyByKey bool) (Entry, error) {
	v, field, err := f.change(n, "focusField", text)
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
	if v.frame != f.tab.main { // the browser learns of a change of frame after the frame does
		f.awaitAll([]*cdp.Call{f.tab.main.view.call("nextFrame")})
	}
	if how == "editor" {
		// Editors keep a selection of their own, which follows the browser's only after its events.
		selectAll, _ := ParseChord("ControlOrMeta+a")
		if err := errors.Join(f.Keyboard().Press(selectAll), f.settle()); err != nil {
			return entry, err
		}
		f.extend()
	}
	switch {
	case text == "":
		return entry, f.Keyboard().Press(Chord{key: cdp.Keys()["backspace"]})
	case keyByKey || (how == "keys" && utf8.RuneCountInString(text) <= mostKeystrokes && !strings.Contains(text, "\n")):
		return entry, f.Keyboard().typeKeys(text)
	}
	// As an on-screen keyboard does it: key events that name no key, around the whole text.
	unnamed := Chord{key: cdp.OtherKey("Unidentified", "")}
	f.Keyboard().event(cdp.InputDispatchKeyEventTypeKeyDown, unnamed)
	inserted := f.send(cdp.InputInsertText{Text: text})
	released := f.Keyboard().event(cdp.InputDispatchKeyEventTypeKeyUp, unnamed)
	if err = f.deliver(inserted); err == nil {
		err = f.deliver(released)
	}
	return entry, err
}

// SelectOptions chooses options of a select element by label or value.
func (f Fields) SelectOptions(n *dom.Node, values []string) error {
	_, _, err := f.change(n, "selectOptions", append([]string{}, values...))
	if errors.Is(err, ErrInterrupted) { // by the page's handler of the change, so another attempt would choose twice
		return nil
	}
	return err
}

// Focus gives an element the keyboard.
func (f Fields) Focus(n *dom.Node) error {
	_, _, err := f.change(n, "focusField", "")
	return err
}
