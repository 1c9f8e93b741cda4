package snapshot

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ellipsis marks where text was cut.
const Ellipsis = "…"

// Cut shortens s to at most n characters and an ellipsis.
func Cut(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for i := range s {
		if n == 0 {
			return s[:i] + Ellipsis
		}
		n--
	}
	return s
}

// Quote cuts s at MaxChars and returns it as a JSON string that holds no line break.
func Quote(s string) string {
	return string(appendQuoted(nil, Cut(s, MaxChars)))
}

// Message cuts s at MaxChars and makes it safe to stand, unquoted, in a line.
func Message(s string) string {
	return string(AppendText(nil, Cut(s, MaxChars)))
}

// AppendText appends s with its line breaks, control characters and imitations of a ref escaped as in JSON.
func AppendText(dst []byte, s string) []byte {
	return appendEscaped(dst, s, false)
}

func appendQuoted(dst []byte, s string) []byte {
	return append(appendEscaped(append(dst, '"'), s, true), '"')
}

// plain marks the bytes that are always copied as they are.
var plain = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = c != '"' && c != '\\' && c != '='
	}
	return table
}()

func appendEscaped(dst []byte, s string, quoted bool) []byte {
	copied := 0
	for i := 0; i < len(s); {
		if plain[s[i]] {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		var escape string
		switch {
		case r == '"' || r == '\\':
			if quoted {
				escape = `\` + string(r)
			}
		case r == '\n':
			escape = `\n`
		case r == '\r':
			escape = `\r`
		case r == '\t':
			escape = `\t`
		case r == utf8.RuneError && size == 1:
			escape = string(utf8.RuneError)
		case IsControl(r), r == '=' && strings.HasSuffix(s[:i], "[ref"):
			escape = fmt.Sprintf(`\u%04x`, r)
		}
		if escape != "" {
			dst = append(append(dst, s[copied:i]...), escape...)
			copied = i + size
		}
		i += size
	}
	return append(dst, s[copied:]...)
}

// IsControl reports whether r can end a line or command a terminal.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029'
}
