package axtree

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// maxText bounds each string of an Element, so that any Element fits a frame.
const maxText = 64 << 10

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// unseen reports whether a character shows no letter: a soft hyphen, a zero-width space or an icon font's glyph.
func unseen(r rune) bool {
	return r == '\u00ad' || r == '\u200b' || r == '\ufeff' || r >= '\ue000' && unicode.Is(unicode.Co, r)
}

// fold trims s, turns each stretch of white space into one space, and drops unseen characters.
func fold(s string) string {
	s = strings.TrimSpace(s)
	if folded(s) {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	gap := false
	for _, r := range s {
		switch {
		case unicode.IsSpace(r):
			gap = out.Len() > 0
		case !unseen(r):
			if gap {
				out.WriteByte(' ')
			}
			gap = false
			out.WriteRune(r)
		}
	}
	return out.String()
}

func folded(s string) bool {
	for i, r := range s {
		if r > ' ' && r < utf8.RuneSelf {
			continue
		}
		if r == ' ' && s[i-1] == ' ' || r != ' ' && unicode.IsSpace(r) || unseen(r) {
			return false
		}
	}
	return true
}

// Displayed returns text as the style of the element that holds it shows it.
func Displayed(text string, holder *dom.Node) string {
	switch {
	case holder.Is(dom.Uppercase):
		return strings.ToUpper(text)
	case holder.Is(dom.Lowercase):
		return strings.ToLower(text)
	case holder.Is(dom.Capitalize):
		return Capitalized(text)
	}
	return text
}

// Capitalized is text as text-transform: capitalize shows it.
func Capitalized(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		starts := !inWord
		inWord = wordy(r) || inWord && (r == '\'' || r == '’' || r == '_')
		return either(starts, unicode.ToTitle(r), r)
	}, text)
}

func wordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// meaningful reports whether s is more than the marks that pages put between links.
func meaningful(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool {
		return wordy(r) || !unicode.IsSpace(r) && !unseen(r) && !strings.ContainsRune("|/·•»«›‹>,.;:()[]-–—", r)
	})
}

// repeats reports whether text says nothing that name does not, spacing and letter case aside.
func repeats(text, name string) bool {
	if len(text) > 2*len(name)+16 {
		return false
	}
	return text == name || strings.Contains(letters(name), letters(text))
}

func letters(s string) string {
	return strings.Map(func(r rune) rune { return either(wordy(r), unicode.ToLower(r), -1) }, s)
}

// split takes at most limit bytes off s. It splits between words where it can, so that a secret stays in one piece
// and is found by whoever masks it.
func split(s string, limit int) (head, rest string) {
	if len(s) <= limit {
		return s, ""
	}
	if gap := strings.LastIndexAny(s[:limit], " \n"); gap > 0 {
		return s[:gap], s[gap+1:]
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit], s[limit:]
}

func clip(s string, limit int) string {
	head, rest := split(s, limit)
	if rest != "" {
		return head + "…"
	}
	return head
}

func joinWords(a, separator, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + separator + b
}
