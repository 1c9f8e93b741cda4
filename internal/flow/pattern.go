package flow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/linediff"
	"github.com/pagesift/pagesift/internal/snapshot"
)

// Wild stands for any text in a pattern. A file writes it as *, and page text never holds it.
const Wild = "\x00"

// accidents are what JavaScript prints for a value that is missing, squeezed. A wildcard does not stand for them.
var accidents = []string{"undefined", "null", "NaN", "InvalidDate", "[objectObject]"}

// glob reports whether a pattern stands for a text.
func glob(pattern, text string) bool {
	first, pattern, isWild := strings.Cut(pattern, Wild)
	if !isWild {
		return first == text
	}
	text, ok := strings.CutPrefix(text, first)
	if first+pattern == "" && text == "" {
		return false
	}
	for ok && isWild {
		var literal, skipped string
		if literal, pattern, isWild = strings.Cut(pattern, Wild); isWild {
			skipped, text, ok = strings.Cut(text, literal)
		} else {
			skipped, ok = strings.CutSuffix(text, literal)
		}
		ok = ok && !slices.Contains(accidents, skipped)
	}
	return ok
}

// squeeze drops what depends on the markup round a text: white space, and the marks between cells and blocks.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '|' || r == '·' {
			return -1
		}
		return r
	}, text)
}

// escape writes a pattern for a file. Spaces at its ends are escaped too, since editors trim them.
func escape(pattern string, inQuotes bool) string {
	var written strings.Builder
	for i, r := range pattern {
		switch {
		case r == 0:
			written.WriteByte('*')
		case r == '*' || r == '\\' || r == '"' && inQuotes:
			written.WriteString(`\` + string(r))
		case r == '\n':
			written.WriteString(`\n`)
		case r == '\t':
			written.WriteString(`\t`)
		case snapshot.IsControl(r) || r == '\uFEFF' || unicode.IsSpace(r) && !inQuotes && (i == 0 || i+utf8.RuneLen(r) == len(pattern)):
			fmt.Fprintf(&written, `\u%04x`, r)
		default:
			written.WriteRune(r)
		}
	}
	return written.String()
}

// unescape reads a pattern. A backslash that starts no escape is itself, as in C:\Users.
func unescape(text string) string {
	var pattern strings.Builder
	for i := 0; i < len(text); i++ {
		next := text[i+1 : min(i+2, len(text))]
		code, err := strconv.ParseUint(text[min(i+2, len(text)):min(i+6, len(text))], 16, 16)
		switch {
		case text[i] == '*':
			pattern.WriteString(Wild)
		case text[i] == '\\' && next != "" && strings.Contains(`*\"nt`, next):
			pattern.WriteString(strings.NewReplacer("n", "\n", "t", "\t").Replace(next))
			i++
		case text[i] == '\\' && next == "u" && err == nil && i+6 <= len(text):
			pattern.WriteRune(rune(code))
			i += 5
		default:
			pattern.WriteByte(text[i])
		}
	}
	return pattern.String()
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// hasWords reports whether a pattern says anything beside its wildcards and punctuation.
func hasWords(pattern string) bool { return strings.ContainsFunc(pattern, isWordy) }

// tokens splits a pattern into words and single other characters. In scripts without spaces each character is a word.
func tokens(pattern string) (all []string) {
	ends := func(r rune) bool { return !isWordy(r) || r >= '\u2e80' }
	for pattern != "" {
		size := strings.IndexFunc(pattern, ends)
		if size == 0 {
			_, size = utf8.DecodeRuneInString(pattern)
		} else if size < 0 {
			size = len(pattern)
		}
		all, pattern = append(all, pattern[:size]), pattern[size:]
	}
	return all
}

// blend keeps what two patterns share, and asks what is to stand where they differ.
func blend(older, newer string, choose func(older, newer string) string) string {
	if older == newer {
		return older
	}
	a, b := tokens(older), tokens(newer)
	aKept, bKept := linediff.Kept(a, b)
	var blended strings.Builder
	for i, j := 0, 0; i <= len(a); i, j = i+1, j+1 {
		aStart, bStart := i, j
		for ; i < len(a) && !aKept[i]; i++ {
		}
		for ; j < len(b) && !bKept[j]; j++ {
		}
		if i > aStart || j > bStart {
			blended.WriteString(choose(strings.Join(a[aStart:i], ""), strings.Join(b[bStart:j], "")))
		}
		if i < len(a) {
			blended.WriteString(a[i])
		}
	}
	return joinWilds(blended.String())
}

// joinWilds makes one wildcard of several that have no word between them.
func joinWilds(pattern string) string {
	parts := strings.Split(pattern, Wild)
	if len(parts) < 3 {
		return pattern
	}
	inner := slices.DeleteFunc(slices.Clone(parts[1:len(parts)-1]), func(part string) bool { return !hasWords(part) })
	return strings.Join(slices.Concat(parts[:1], inner, parts[len(parts)-1:]), Wild)
}

// loosened is the blend that stands for both.
func loosened(_, _ string) string { return Wild }

// updated is the blend that takes the newer text, but keeps the older one's wildcards.
func updated(older, newer string) string {
	if strings.Contains(older, Wild) && newer != "" && !slices.Contains(accidents, squeeze(newer)) {
		return Wild
	}
	return newer
}

// likeness is the share of words that two patterns have in common, from 0 to 1.
func likeness(a, b string) float64 {
	words := func(pattern string) []string {
		return slices.DeleteFunc(tokens(pattern), func(token string) bool { return !hasWords(token) })
	}
	aWords, bWords := words(a), words(b)
	kept, _ := linediff.Kept(aWords, bWords)
	shared := len(slices.DeleteFunc(kept, func(is bool) bool { return !is }))
	return float64(shared) / float64(max(len(aWords), len(bWords), 1))
}

// withoutNumbers puts a wildcard for each word that has a digit.
func withoutNumbers(pattern string) string {
	if !strings.ContainsFunc(pattern, unicode.IsDigit) {
		return pattern
	}
	all := tokens(pattern)
	for i, token := range all {
		if strings.ContainsFunc(token, unicode.IsDigit) {
			all[i] = Wild
		}
	}
	return joinWilds(strings.Join(all, ""))
}
