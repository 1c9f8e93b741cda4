package page

import (
	"fmt"
	"testing"
)

func TestCommandsFollowTheBrowsersSystem(t *testing.T) {
	// Each is the modifiers' bits and the commands, on macOS and then elsewhere.
	for text, want := range map[string]string{
		"ControlOrMeta+a": "4 [selectAll] 2 []", "Meta+Shift+z": "12 [redo] 12 []", "Meta+Backspace": "4 [deleteToBeginningOfLine] 4 []",
		"Meta+ArrowLeft": "4 [moveToLeftEndOfLine] 4 []", "Meta+Shift+ArrowDown": "12 [moveToEndOfDocumentAndModifySelection] 12 []",
		"Meta+Alt+a": "5 [] 5 []", "ArrowLeft": "0 [] 0 []",
	} {
		chord, err := ParseChord(text)
		mac, other := chord.on(true), chord.on(false)
		if got := fmt.Sprint(mac.modifiers.bits(), mac.commands(true), other.modifiers.bits(), other.commands(false)); got != want || err != nil {
			t.Errorf("%q is %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestParseChord(t *testing.T) {
	// Each is the key, its code, what it types, and the modifiers' bits. A chord that is refused has none.
	for text, want := range map[string]string{
		"a": `a KeyA "a" 0`, "A": `A KeyA "A" 0`, "Shift+a": `A KeyA "A" 8`, "ctrl+A": `a KeyA "" 2`, "Control+Shift+KeyK": `K KeyK "" 10`,
		"+": `+ NumpadAdd "+" 0`, "Control++": `+ NumpadAdd "" 2`, "Shift+Digit1": `! Digit1 "!" 8`, "é": `é  "é" 0`, "Space": `  Space " " 0`,
		"enter": `Enter Enter "\r" 0`, "Shift+Tab": `Tab Tab "" 8`, "Esc": `Escape Escape "" 0`, "Shift": `Shift ShiftLeft "" 0`,
		"": "", "Control+": "", "a+b": "", "Nope": "",
	} {
		got := ""
		if chord, err := ParseChord(text); err == nil {
			got = fmt.Sprintf("%s %s %q %d", chord.key.Key, chord.key.Code, chord.key.Text, chord.modifiers.bits())
		}
		if got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
