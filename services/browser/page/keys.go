package page

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Modifiers are keys that are held while another is pressed.
type Modifiers []cdp.Key

func (m Modifiers) bits() (bits int) {
	for _, k := range m {
		bits |= k.Bit
	}
	return bits
}

func keyNamed(name string) (cdp.Key, error) {
	if utf8.RuneCountInString(name) == 1 {
		return keyFor(name), nil
	}
	if strings.EqualFold(name, commandKey.Key) {
		return commandKey, nil
	}
	if known, ok := cdp.Keys()[strings.ToLower(name)]; ok {
		return known, nil
	}
	return cdp.Key{}, fault.Invalid("%s is not a key; use a character, or a name such as Enter, ArrowDown or Control+a", snapshot.Quote(name))
}

func keyFor(character string) cdp.Key {
	if known, ok := cdp.Keys()[character]; ok {
		return known
	}
	return cdp.OtherKey(character, character)
}

// ParseModifiers reads names such as "Shift".
func ParseModifiers(names []string) (modifiers Modifiers, err error) {
	for _, name := range names {
		k, err := keyNamed(name)
		if err != nil || k.Bit == 0 {
			return nil, fault.Invalid("%s is not a modifier; use Alt, Control, ControlOrMeta, Meta or Shift", snapshot.Quote(name))
		}
		modifiers = append(modifiers, k)
	}
	return modifiers, nil
}

// Chord is a key and the modifiers held for it.
type Chord struct {
	key       cdp.Key
	modifiers Modifiers
}

// ParseChord reads "a", "Enter" or "Control+Shift+K".
func ParseChord(text string) (chord Chord, err error) {
	name := text
	if split := strings.LastIndex(text[:max(len(text)-1, 0)], "+"); split > 0 {
		name = text[split+1:]
		if chord.modifiers, err = ParseModifiers(strings.Split(text[:split], "+")); err != nil {
			return chord, err
		}
	}
	if chord.key, err = keyNamed(name); err != nil {
		return chord, err
	}
	bits := chord.modifiers.bits()
	if bits&cdp.Shift != 0 && chord.key.Shifted != "" {
		chord.key = keyFor(chord.key.Shifted)
	} else if bits != 0 && bits&cdp.Shift == 0 && len(name) == 1 {
		chord.key = keyFor(strings.ToLower(name)) // "Control+A" names the key, and does not mean Shift
	}
	if bits&^cdp.Shift != 0 {
		chord.key.Text = ""
	}
	return chord, nil
}

// scrolls reports whether the browser may scroll for the key, which it does on the compositor.
func (c Chord) scrolls() bool {
	return slices.Contains([]string{"PageUp", "PageDown", "Home", "End", " "}, c.key.Key) || strings.HasPrefix(c.key.Key, "Arrow")
}

// commandKey stands for ControlOrMeta until the browser's system is known.
var commandKey = func() cdp.Key {
	key := cdp.OtherKey("ControlOrMeta", "")
	key.Bit = cdp.Control
	return key
}()

func systemKey(key cdp.Key, mac bool) cdp.Key {
	switch {
	case key != commandKey:
		return key
	case mac:
		return cdp.Keys()["meta"]
	}
	return cdp.Keys()["control"]
}

func (m Modifiers) on(mac bool) (keys Modifiers) {
	for _, key := range m {
		keys = append(keys, systemKey(key, mac))
	}
	return keys
}

// on returns the chord as it is pressed on macOS, or on any other system.
func (c Chord) on(mac bool) Chord { return Chord{systemKey(c.key, mac), c.modifiers.on(mac)} }

type shortcut struct {
	modifiers int
	code      string
}

// On macOS the menu bar and the text system turn these keys into commands, and our input passes through neither.
var macCommands = map[shortcut]string{
	{cdp.Meta, "KeyA"}: "selectAll", {cdp.Meta, "KeyC"}: "copy", {cdp.Meta, "KeyX"}: "cut", {cdp.Meta, "KeyV"}: "paste",
	{cdp.Meta, "KeyZ"}: "undo", {cdp.Meta | cdp.Shift, "KeyZ"}: "redo",
	{cdp.Meta, "Backspace"}: "deleteToBeginningOfLine", {cdp.Alt, "Backspace"}: "deleteWordBackward", {cdp.Alt, "Delete"}: "deleteWordForward",
	{cdp.Meta, "ArrowLeft"}: "moveToLeftEndOfLine", {cdp.Meta, "ArrowRight"}: "moveToRightEndOfLine",
	{cdp.Meta, "ArrowUp"}: "moveToBeginningOfDocument", {cdp.Meta, "ArrowDown"}: "moveToEndOfDocument",
	{cdp.Alt, "ArrowLeft"}: "moveWordLeft", {cdp.Alt, "ArrowRight"}: "moveWordRight",
	{cdp.Control, "KeyA"}: "moveToBeginningOfParagraph", {cdp.Control, "KeyE"}: "moveToEndOfParagraph", {cdp.Control, "KeyK"}: "deleteToEndOfParagraph",
}

func (c Chord) commands(mac bool) []string {
	bits := c.modifiers.bits()
	exact, unshifted := macCommands[shortcut{bits, c.key.Code}], macCommands[shortcut{bits &^ cdp.Shift, c.key.Code}]
	switch {
	case mac && exact != "":
		return []string{exact}
	case mac && strings.HasPrefix(unshifted, "move"):
		return []string{unshifted + "AndModifySelection"}
	}
	return nil
}

// pastes reports whether it is a shortcut for pasting on some system.
func (c Chord) pastes() bool {
	bits := c.modifiers.bits()
	return (c.key.Code == "KeyV" && bits&(cdp.Control|cdp.Meta) != 0) || (c.key.Code == "Insert" && bits == cdp.Shift)
}

// reloads reports whether it is the browser's shortcut for reloading, which our input does not reach.
func (c Chord) reloads(mac bool) bool {
	command := systemKey(commandKey, mac).Bit
	bits := c.modifiers.bits() &^ cdp.Shift
	return (c.key.Code == "F5" && bits&^command == 0) || (c.key.Code == "KeyR" && bits == command)
}
