package cdp

import (
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/input"
)

// The bits of the modifiers that change what a key does.
const (
	Shift   = input.ModifierShift
	Meta    = input.ModifierMeta
	Control = input.ModifierControl
	Alt     = input.ModifierAlt
)

// Key is one key of a US keyboard, or a character that no such key makes.
type Key struct {
	input.KeyInfo
	Text    string // what pressing it types
	Shifted string // its name with Shift held, if that differs
	Bit     int    // as a modifier
}

// OtherKey returns a key that the keyboard does not have.
func OtherKey(name, text string) Key { return Key{KeyInfo: input.KeyInfo{Key: name}, Text: text} }

// Keys are found by character, and in lower case by name and by code.
var Keys = sync.OnceValue(func() map[string]Key {
	byName := map[string]Key{}
	add := func(k input.Key, name string) {
		known := Key{KeyInfo: k.Info(), Bit: k.Modifier()}
		if k.Printable() && k != input.Tab {
			known.Text = known.Key
		}
		if shifted, ok := k.Shift(); ok {
			known.Shifted = string(rune(shifted))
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
		"left": "arrowleft", "up": "arrowup", "right": "arrowright", "down": "arrowdown", "\t": "tab",
	}
	for alias, name := range aliases {
		byName[alias] = byName[name]
	}
	return byName
})
