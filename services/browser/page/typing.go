package page

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// FieldKind says where a field keeps its text. The sensor's fields.js tells them apart.
type FieldKind string

// The kinds of field.
const (
	PlainField   FieldKind = "plain"   // in its value
	RichField    FieldKind = "rich"    // in its content
	EditorField  FieldKind = "editor"  // in a model of the page's, which is drawn apart from it
	ConsoleField FieldKind = "console" // nowhere: it passes keys on, as a terminal does
	SegmentField FieldKind = "segment" // a part of a date, which takes one digit at a time
	PickerField  FieldKind = "picker"  // in a value that is set, not typed
)

// Way is a way to enter text.
type Way int

// The ways to enter text.
const (
	ByInsertion Way = iota // all at once, as an on-screen keyboard does
	ByKeys
	ByBoxes  // by keys, waiting after each for the page to pass the focus on
	ByPaste  // if the page handles pasting itself; otherwise by insertion
	ByMarkup // the same, with HTML beside the text
)

// manyLines is where the browser's own insertion, whose time grows with the square of the lines, gets slow.
const manyLines = 50

// Entry is a text on its way into a field that has the focus.
type Entry struct {
	Kind FieldKind
	// Listens means that the field has key listeners of its own.
	Listens bool
	// Partial means that a piece of a rich field is replaced, and not all of it.
	Partial bool
	// Split is "characters" or "groups" if the text is meant for a row of boxes.
	Split string
	// Before and Selected are what a plain or rich field held, and had selected, if the text goes in at the caret.
	Before, Selected string
	// Stalled means that the page has not finished taking the text.
	Stalled bool

	view    *view
	atCaret bool
	pastes  bool // the page handles pasting itself, and so has a model that markup would bypass
}

// Begin focuses a field and, unless the text goes in at the caret, selects what it holds. It sets a picker at once.
func (f Fields) Begin(n *dom.Node, text string, atCaret bool) (*Entry, error) {
	v, field, err := f.change(n, "beginTyping", map[string]any{"text": text, "atCaret": atCaret})
	if errors.Is(err, ErrInterrupted) && n.Tag == "input" && pickerFormats[strings.ToLower(n.Attr("type"))] != "" {
		return &Entry{Kind: PickerField, Stalled: true}, nil // as in SelectOptions, that one call sets the value
	}
	if err != nil {
		return nil, err
	}
	e := &Entry{
		Kind: FieldKind(field.Get("kind").Str), Listens: field.Get("listens").Bool(), Partial: field.Get("partial").Bool(),
		Split: field.Get("split").Str, Before: field.Get("before").Str, Selected: field.Get("selected").Str, view: v, atCaret: atCaret,
	}
	if v.frame != f.tab.main { // the browser learns of a change of frame after the frame does
		f.awaitAll([]*cdp.Call{f.tab.main.view.call("nextFrame")})
	}
	return e, f.awaitSelection(e, !atCaret)
}

// awaitSelection lets an editor's own selection follow the browser's, or with all makes it the whole text.
func (f Fields) awaitSelection(e *Entry, all bool) error {
	if e.Kind == EditorField && all {
		selectAll, _ := ParseChord("ControlOrMeta+a")
		if err := f.Keyboard().Press(selectAll); err != nil {
			return err
		}
	}
	if e.Kind == EditorField || e.Kind == RichField {
		_, err := f.step(e, "nextFrame")
		return err
	}
	return nil
}

// Reselect goes on with an entry, in a later Do, by selecting again what the text is to replace.
func (f Fields) Reselect(e *Entry) error {
	f.resume()
	f.Act.Begin()
	if _, err := f.step(e, "selectField"); err != nil {
		return err
	}
	return f.awaitSelection(e, true)
}

// step calls the sensor in the middle of an entry. A page that cannot answer has the input so far, and stalls the entry.
func (f Fields) step(e *Entry, method string, args ...any) (gjson.Result, error) {
	if e.Stalled {
		return gjson.Result{}, nil
	}
	reply, err := f.tab.ask(f.ctx, e.view.call(method, args...))
	if e.Stalled = errors.Is(err, ErrInterrupted) || errors.Is(err, ErrBusy) || errors.Is(err, ErrBehind); e.Stalled {
		return reply, nil
	}
	return reply, err
}

// Enter puts text in place of the selection.
func (f Fields) Enter(e *Entry, text string, way Way) error {
	f.extend()
	switch {
	case e.Stalled || e.Kind == PickerField || (text == "" && (e.atCaret || e.Kind == ConsoleField)):
		return nil
	case text == "":
		return f.Keyboard().Press(Chord{key: cdp.Keys()["backspace"]})
	case way == ByKeys || way == ByBoxes:
		return f.typeKeys(e, text, way == ByBoxes)
	case way == ByPaste || way == ByMarkup:
		f.frame = true
		if taken, err := f.step(e, "pasteText", text, way == ByMarkup); err != nil || taken.Bool() {
			e.pastes = true
			return err
		}
	}
	if (e.Kind == PlainField || e.Kind == RichField && !e.pastes) && strings.Count(text, "\n") > manyLines {
		if done, err := f.step(e, "insertLines", text); err != nil || done.Bool() {
			return err
		}
	}
	if e.Stalled {
		return nil
	}
	// Key events that name no key go around the text, for pages that read the field on a key.
	unnamed := Chord{key: cdp.OtherKey("Unidentified", "")}
	if e.Kind != ConsoleField {
		f.Keyboard().event(cdp.InputDispatchKeyEventTypeKeyDown, unnamed)
	}
	inserted := f.send(cdp.InputInsertText{Text: text})
	released := f.Keyboard().event(cdp.InputDispatchKeyEventTypeKeyUp, unnamed)
	err := cmp.Or(f.deliver(inserted), f.deliver(released))
	e.Stalled = !inserted.Finished()
	return err
}

func (f Fields) typeKeys(e *Entry, text string, boxes bool) error {
	for at, character := range text {
		if boxes && at > 0 {
			if err := f.settle(); err != nil {
				return err
			}
			if ready, err := f.step(e, "enterNextBox"); err != nil || !ready.Bool() {
				return err
			}
		}
		f.extend()
		var err error
		// A key event carries one UTF-16 unit, and Tab would leave the field.
		if utf8.RuneLen(character) == utf8.UTFMax || (character == '\t' && e.Kind != ConsoleField) {
			err = f.deliver(f.send(cdp.InputInsertText{Text: string(character)}))
		} else {
			err = f.Keyboard().Press(Chord{key: keyFor(string(character))})
		}
		f.tab.group.mu.Lock()
		e.Stalled = f.tab.interrupted()
		f.tab.group.mu.Unlock()
		if err != nil || e.Stalled {
			return err
		}
	}
	return nil
}

// Holding is what a field holds after an entry.
type Holding struct {
	// Text is only what is drawn, for an editor that has not been asked.
	Text string
	// Parts are what each box holds, if the text went into several.
	Parts []string
	// Unknown means that the field has gone, or that the page cannot answer.
	Unknown bool
	Focused bool
	// Edited means that the browser has put the text in, whatever the page has made of it since.
	Edited bool
	// PassedOn means that the page has moved the focus to an empty input.
	PassedOn bool
	// Consumed means that the field is empty, and the page shows the text elsewhere.
	Consumed bool
}

// Read says what the document shows of the field. It sends no input.
func (f Fields) Read(e *Entry) (Holding, error) {
	reply, err := f.step(e, "readTyping")
	var parts []string
	for _, part := range reply.Get("parts").Array() {
		parts = append(parts, part.Str)
	}
	return Holding{
		Parts: parts,
		Text:  reply.Get("held").Str, Unknown: e.Stalled || reply.Get("gone").Bool(), Focused: reply.Get("focused").Bool(),
		Edited: reply.Get("edited").Bool(), PassedOn: reply.Get("passedOn").Bool(), Consumed: reply.Get("consumed").Bool(),
	}, err
}

// AskEditor gets all of an editor's text by selecting it and offering to copy it, and leaves the caret at its end.
func (f Fields) AskEditor(e *Entry) (text string, answered bool, err error) {
	if err := f.Reselect(e); err != nil {
		return "", false, err
	}
	reply, err := f.step(e, "readSelectedField")
	if err == nil && e.Kind == EditorField && !e.Stalled {
		err = f.Keyboard().Press(Chord{key: cdp.Keys()["arrowright"]})
	} else if err == nil {
		_, err = f.step(e, "collapseToEnd")
	}
	f.frame = true
	return reply.Str, reply.Type == gjson.String, err
}
