package axtree

import (
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// itemText is what an item says, without the items nested in it.
type itemText struct {
	pieces   []string
	values   []string // of its fields: text that moved into an editor is not gone
	captions []string // of its buttons, which say what can be done and not what the item is
	edits    bool     // it has an editor or a text area
	lead     string   // the first text with a letter in it
	controls int
	nodes    int
}

func (t itemText) tooLarge() bool { return t.nodes > maxItemNodes }
func (t itemText) whole() string  { return strings.Join(t.pieces, "\n") }

// filled tells apart the rows of a form, which say the same and hold different values.
func (t itemText) filled() string { return t.whole() + "\x00" + strings.Join(t.values, "\n") }

func readItem(n *dom.Node, former bool) itemText {
	var text itemText
	text.read(n, former, false)
	if len(text.pieces) == 0 {
		text.pieces = text.captions
	}
	return text
}

func (t *itemText) read(n *dom.Node, former, inButton bool) {
	state := stateOf(n, former)
	if t.nodes++; t.nodes > 1 && !n.IsText() && isItem(n.Tag, state) {
		return
	}
	if !n.IsText() && isControl(n, state) {
		t.controls++
		inButton = inButton || n.Tag != "a" && t.nodes > 1
	}
	if label, _ := split(fold(labelOf(n, state)), maxNameShown); label != "" {
		list := either(inButton, &t.captions, &t.pieces)
		*list = append(*list, label)
		if t.lead == "" && strings.ContainsFunc(label, unicode.IsLetter) {
			t.lead = label
		}
	}
	if state.Value != "" && has(OwnRole(n), field) {
		t.values = append(t.values, state.Value)
	}
	editable, _ := editability(n)
	if t.edits = t.edits || editable || n.Tag == "textarea"; editable {
		t.controls++
		if typed := typedIn(n, former); typed != "" {
			t.values = append(t.values, typed)
		}
		return
	}
	if isFrame(n) {
		return
	}
	for _, child := range state.Children {
		if t.tooLarge() {
			return
		}
		t.read(child, former, inButton)
	}
}

// typedIn returns the start of an editor's text.
func typedIn(editor *dom.Node, former bool) string {
	var text strings.Builder
	var read func(n *dom.Node)
	read = func(n *dom.Node) {
		state := stateOf(n, former)
		text.WriteString(state.Text)
		for _, child := range state.Children {
			if text.Len() < maxNameShown {
				read(child)
			}
		}
	}
	read(editor)
	return fold(text.String())
}

// wordsOf splits text at what is no letter or digit, and round the numbers in scripts that put no space there.
func wordsOf(text string) (words []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !wordy(r) }) {
		start, last := 0, rune(0)
		for i, r := range word {
			if unicode.IsDigit(r) && unspaced(last) || unicode.IsDigit(last) && unspaced(r) {
				words, start = append(words, word[start:i]), i
			}
			last = r
		}
		words = append(words, word[start:])
	}
	return words
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && !unicode.IsDigit(r) && (r == 'ー' || unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func numeric(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsNumber(r) })
}
