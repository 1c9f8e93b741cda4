package tab

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// key is one key of a US keyboard, or a character that no such key makes.
type key struct {
	input.KeyInfo
	text    string // what pressing it types
	shifted string // its name with Shift held, if that differs
	bit     int    // as a modifier
}

// Modifiers are keys that are held while another is pressed.
type Modifiers []key

func (m Modifiers) bits() (bits int) {
	for _, k := range m {
		bits |= k.bit
	}
	return bits
}

// keys are found by character, and in lower case by name and by code.
var keys = sync.OnceValue(func() map[string]key {
	byName := map[string]key{}
	add := func(k input.Key, name string) {
		known := key{KeyInfo: k.Info(), bit: k.Modifier()}
		if k.Printable() && k != input.Tab {
			known.text = known.Key
		}
		if shifted, ok := k.Shift(); ok {
			known.shifted = string(rune(shifted))
		}
		if name != "" {
			known.Key = name
		}
		for _, name := range []string{known.Key, known.Code} {
			if len(name) > 1 {
				name = strings.ToLower(name)
			}
			if _, taken := byName[name]; !taken {
				byName[name] = known
			}
		}
	}
	add(input.Enter, "Enter")
	add(input.NumpadEnter, "Enter")
	add(input.Tab, "Tab")
	for character := input.Key('~'); character >= ' '; character-- {
		add(character, "")
	}
	for _, k := range []input.Key{
		input.Escape, input.Backspace, input.Delete, input.Insert, input.Home, input.End, input.PageUp, input.PageDown,
		input.ArrowLeft, input.ArrowUp, input.ArrowRight, input.ArrowDown, input.CapsLock, input.ContextMenu,
		input.ShiftLeft, input.ShiftRight, input.ControlLeft, input.ControlRight, input.AltLeft, input.AltRight, input.MetaLeft, input.MetaRight,
		input.F1, input.F2, input.F3, input.F4, input.F5, input.F6, input.F7, input.F8, input.F9, input.F10, input.F11, input.F12,
		input.Numpad0, input.Numpad1, input.Numpad2, input.Numpad3, input.Numpad4, input.Numpad5, input.Numpad6, input.Numpad7,
		input.Numpad8, input.Numpad9, input.NumpadAdd, input.NumpadSubtract, input.NumpadMultiply, input.NumpadDivide, input.NumpadDecimal,
	} {
		add(k, "")
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		byName["key"+string(letter)] = byName[string(letter)]
	}
	for digit := '0'; digit <= '9'; digit++ {
		byName["digit"+string(digit)] = byName[string(digit)]
	}
	aliases := map[string]string{
		"\n": "enter", "return": "enter", "esc": "escape", "del": "delete", "ctrl": "control", "cmd": "meta", "command": "meta", "option": "alt",
		"left": "arrowleft", "up": "arrowup", "right": "arrowright", "down": "arrowdown", "controlormeta": "control",
	}
	if runtime.GOOS == "darwin" {
		aliases["controlormeta"] = "meta"
	}
	for alias, name := range aliases {
		byName[alias] = byName[name]
	}
	return byName
})

func keyNamed(name string) (key, error) {
	if utf8.RuneCountInString(name) == 1 {
		return keyFor(name), nil
	}
	if known, ok := keys()[strings.ToLower(name)]; ok {
		return known, nil
	}
	return key{}, fault.Invalid("%s is not a key; use a character, or a name such as Enter, ArrowDown or Control+a", snapshot.Quote(name))
}

func keyFor(character string) key {
	if known, ok := keys()[character]; ok {
		return known
	}
	return key{KeyInfo: input.KeyInfo{Key: character}, text: character}
}

// ParseModifiers reads names such as "Shift".
func ParseModifiers(names []string) (modifiers Modifiers, err error) {
	for _, name := range names {
		k, err := keyNamed(name)
		if err != nil || k.bit == 0 {
			return nil, fault.Invalid("%s is not a modifier; use Alt, Control, ControlOrMeta, Meta or Shift", snapshot.Quote(name))
		}
		modifiers = append(modifiers, k)
	}
	return modifiers, nil
}

// Chord is a key and the modifiers held for it.
type Chord struct {
	key       key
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
	if bits&input.ModifierShift != 0 && chord.key.shifted != "" {
		chord.key = keyFor(chord.key.shifted)
	} else if bits != 0 && bits&input.ModifierShift == 0 && len(name) == 1 {
		chord.key = keyFor(strings.ToLower(name)) // "Control+A" names the key, and does not mean Shift
	}
	if bits&^input.ModifierShift != 0 {
		chord.key.text = ""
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
	if command := macCommands[c.key.Key]; runtime.GOOS == "darwin" && c.modifiers.bits()&input.ModifierMeta != 0 && command != "" {
		return []string{command}
	}
	return nil
}
