package page

import (
	"runtime"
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

// On macOS these shortcuts belong to the menu bar, which our input does not pass through.
var macCommands = map[string]string{"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo", "Z": "redo"}

func (c Chord) commands() []string {
	if command := macCommands[c.key.Key]; runtime.GOOS == "darwin" && c.modifiers.bits()&cdp.Meta != 0 && command != "" {
		return []string{command}
	}
	return nil
}

// reloads reports whether it is the browser's shortcut for reloading, which our input does not reach.
func (c Chord) reloads() bool {
	command := cdp.Keys()["controlormeta"].Bit
	bits := c.modifiers.bits() &^ cdp.Shift
	return (c.key.Code == "F5" && bits&^command == 0) || (c.key.Code == "KeyR" && bits == command)
}
