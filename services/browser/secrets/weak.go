package secrets

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A reach says where, apart from its own field, a weak secret is masked. Masking ordinary text would give it away.
type reach int

const (
	// nowhere: the page has this very text for something else, such as a label or the user's name.
	nowhere reach = iota
	// asValue: where it is a whole text, or all that follows a name.
	asValue
	// asWord: wherever it is not part of a longer word or number.
	asWord
)

// weak is a password or a configured secret that may also be ordinary text.
type weak struct {
	value, label string
	folded       []byte
	encoded      []string
	reach        reach
	typed        bool
}

func newWeak(value, label string) *weak {
	w := &weak{value: strings.Clone(value), label: label, folded: fold(nil, value, nil), reach: asWord}
	switch size := utf8.RuneCount(w.folded); {
	case size < 3 || standsForNone(value) || (promiseOf(value) != nothing && !strings.ContainsFunc(value, notLetter)):
		w.reach = nowhere
	case size < 6:
		w.reach = asValue
	}
	for offset := range 3 {
		if encoded := inBase64(value, offset); len(encoded) >= 6 {
			w.encoded = append(w.encoded, encoded)
		}
	}
	return w
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

// narrow takes into account the texts that the page showed before the secret was typed.
func (w *weak) narrow(shown iter.Seq[string]) {
	if w.reach == nowhere || shown == nil {
		return
	}
	var in layer
	for text := range shown {
		in = layer{text: text, folded: fold(in.folded[:0], text, nil)}
		for s := range w.words(&in) {
			if w.reach = asValue; len(in.folded) == len(w.folded) || isValue(text, s) {
				w.reach = nowhere
				return
			}
		}
	}
}

// words yields the places where the secret stands as a word or number of its own, in any case.
func (w *weak) words(in *layer) iter.Seq[span] {
	return func(yield func(span) bool) {
		for at := 0; ; at++ {
			i := bytes.Index(in.folded[at:], w.folded)
			if i < 0 {
				return
			}
			at += i
			s := in.span(at, at+len(w.folded), w.label)
			// Long numbers are shown in groups, but "not able" is not "notable".
			spacedAlike := !strings.ContainsAny(in.text[s.start:s.end], spacers) || strings.ContainsAny(w.value, spacers) ||
				(len(w.value) >= 6 && allDigits(w.value))
			if spacedAlike && standsAlone(in.text, s) && !yield(s) {
				return
			}
		}
	}
}

func (w *weak) find(spans []span, in *layer) []span {
	for _, encoded := range w.encoded {
		for at := 0; ; {
			i := strings.Index(in.text[at:], encoded)
			if i < 0 {
				break
			}
			s := wholeBase64(in.text, span{at + i, at + i + len(encoded), w.label})
			spans, at = append(spans, s), s.end
		}
	}
	if w.reach == nowhere || !bytes.Contains(in.folded, w.folded) {
		return spans
	}
	for s := range w.words(in) {
		if w.reach == asWord || (in.text[s.start:s.end] == w.value && isValue(in.text, s)) {
			spans = append(spans, s)
		}
	}
	return spans
}

func standsAlone(text string, s span) bool {
	before, after := text[:s.start], text[s.end:]
	previous, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(text[s.start:])
	last, _ := utf8.DecodeLastRuneInString(text[:s.end])
	next, _ := utf8.DecodeRuneInString(after)
	decimal := unicode.IsDigit(first) && previous == '.' && len(before) > 1 && isDigit(before[len(before)-2]) ||
		unicode.IsDigit(last) && next == '.' && len(after) > 1 && isDigit(after[1])
	return !decimal && (!inWord(previous) || !inWord(first)) && (!inWord(last) || !inWord(next))
}

// inWord is false for the scripts that put no spaces round a word.
func inWord(r rune) bool {
	return unicode.IsDigit(r) || unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func isValue(text string, s span) bool {
	before, after := text[:s.start], text[s.end:]
	if before != "" && after != "" && before[len(before)-1] == '"' && after[0] == '"' {
		return !strings.HasPrefix(after, `":`)
	}
	before = strings.TrimSuffix(before, " ")
	return (before == "" || strings.IndexByte("=:\n", before[len(before)-1]) >= 0) && (after == "" || strings.IndexByte("&@;,}\r\n", after[0]) >= 0)
}
