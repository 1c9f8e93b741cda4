package actions

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/page"
)

// longestQuoted is the longest text, in bytes, that a note gives whole.
const longestQuoted = 200

// asWritten undoes what editing HTML does to keep spaces and the caret visible.
var asWritten = strings.NewReplacer("\r\n", "\n", "\u00a0", " ", "\u200b", "", "\ufeff", "").Replace

func unspaced(text string) string { return strings.Join(strings.Fields(asWritten(text)), "") }

func lettersAndDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}

// holds reports whether what a field holds is the text.
func (t *typist) holds(held string) bool {
	text := t.text
	if t.entry.Kind != page.PlainField {
		held, text = asWritten(held), asWritten(text)
	}
	switch {
	case t.entry.Split != "":
		return lettersAndDigits(held) == lettersAndDigits(text)
	case t.entry.Kind == page.SegmentField:
		return strings.TrimLeft(lettersAndDigits(held), "0") == strings.TrimLeft(lettersAndDigits(text), "0")
	case t.entry.Kind == page.PickerField:
		return strings.EqualFold(held, strings.TrimSpace(text))
	case t.entry.Kind == page.EditorField && (t.atCaret || t.entry.Partial):
		return drawsLines(held, text)
	case t.atCaret && t.entry.Kind == page.PlainField:
		return isSpliced(held, t.entry.Before, t.entry.Selected, text)
	case t.atCaret && t.entry.Kind == page.RichField: // its placeholder goes, and it may wrap and space the rest anew
		times := func(in string) int { return strings.Count(unspaced(in), unspaced(text)) }
		return strings.Contains(held+"\n", text) && (held == text || times(held) == times(t.entry.Before)+1 ||
			isSpliced(unspaced(held), unspaced(t.entry.Before), unspaced(t.entry.Selected), unspaced(text)))
	case t.atCaret || t.entry.Partial:
		return strings.Contains(held+"\n", text)
	case text == "" && t.entry.Kind != page.PlainField: // with nothing to select, an editor copies the empty line
		return strings.Trim(held, "\n") == ""
	}
	return held == text
}

// isSpliced reports whether held is before, with text in place of the selected piece.
func isSpliced(held, before, selected, text string) bool {
	kept := len(before) - len(selected)
	if kept < 0 || len(held) != kept+len(text) {
		return false
	}
	head, tail := 0, 0
	for head < kept && held[head] == before[head] {
		head++
	}
	for tail < kept && held[len(held)-1-tail] == before[len(before)-1-tail] {
		tail++
	}
	return kept-tail <= head && strings.Contains(held[kept-tail:head+len(text)], text)
}

// drawsLines reports whether an editor draws a text's lines. It keeps them in any order, and draws tabs as spaces.
func drawsLines(drawn, text string) bool {
	lines := strings.Split(drawn, "\n")
	for i, line := range strings.Split(text, "\n") {
		if !slices.ContainsFunc(lines, func(shown string) bool {
			return strings.HasPrefix(shown, line) || i == 0 && strings.Contains(shown, line) || strings.Contains(line, "\t") && unspaced(shown) == unspaced(line)
		}) {
			return false
		}
	}
	return true
}

func (t *typist) noteHolding(held page.Holding) {
	name := page.Name(t.field)
	text := t.group.Masker.Text(held.Text)
	switch {
	case held.Consumed || held.Text == "" && t.field.Tag == "textarea" && t.entry.Listens && !held.Edited:
		t.note("The page took the text, and left %s empty.", name)
	case t.field.Is(dom.Password):
		t.note("%s does not hold what was typed.", name)
	case t.entry.Kind == page.EditorField && (t.atCaret || t.entry.Partial):
		t.note("%s does not show all of the text as it was typed: it may have indented, completed or scrolled it.", name)
	case t.atCaret && t.entry.Before != "" && held.Text == t.entry.Before:
		t.note("%s did not take the text, and still holds %s.", name, snapshot.Quote(text))
	case len(text) <= longestQuoted || t.atCaret || t.entry.Partial:
		t.note("%s holds %s, not what was typed.", name, snapshot.Quote(text))
	default:
		t.note("%s does not hold what was typed: %s.", name, firstDifference(asWritten(text), asWritten(t.group.Masker.Text(t.text))))
	}
}

// firstDifference says how a long text that is held differs from the one that was typed.
func firstDifference(held, typed string) string {
	got, want := []rune(held), []rune(typed)
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	if same == len(got) {
		return fmt.Sprintf("it has only the first %d of %d characters", same, len(want))
	}
	before := string(got[:same])
	start := max(same-len([]rune(before[strings.LastIndex(before, "\n")+1:])), same-longestQuoted/4)
	return fmt.Sprintf("it has %d characters for %d, and in line %d goes on %s",
		len(got), len(want), strings.Count(before, "\n")+1, snapshot.Quote(snapshot.Cut(string(got[start:]), longestQuoted)))
}
