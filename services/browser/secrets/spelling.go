package secrets

import (
	"encoding/base64"
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Instead of listing the ways to write a secret, the masker undoes them: it peels escapes off a text layer by layer,
// and folds both the text and the secret. Each step can record, for every byte that it writes, where that came from.

// spacers are what formatting and escaping put between the characters of a value.
const spacers = " \t\r\n\f\v-+\\"

// foldedASCII is 0 for a byte that folding drops.
var foldedASCII = func() (table [utf8.RuneSelf]byte) {
	for c := range table {
		if !strings.ContainsRune(spacers, rune(c)) {
			table[c] = byte(unicode.ToLower(rune(c)))
		}
	}
	return table
}()

// fold appends text in lower case and without spacers.
func fold(dst []byte, text string, from *[]int32) []byte {
	for i := 0; i < len(text); {
		at := i
		if c := text[i]; c < utf8.RuneSelf {
			if i++; foldedASCII[c] != 0 {
				dst = append(dst, foldedASCII[c])
			}
		} else {
			r, size := utf8.DecodeRuneInString(text[i:])
			if i += size; r == 'ß' {
				dst = append(dst, "ss"...)
			} else if !unicode.IsSpace(r) && !unicode.In(r, unicode.Cf, unicode.Pd) {
				dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
			}
		}
		for from != nil && len(*from) < len(dst) {
			*from = append(*from, int32(at))
		}
	}
	return dst
}

// unescape undoes one layer of the escapes of URLs, JSON, scripts and HTML. from gets one more entry, for the end.
func unescape(text string, from *[]int32) string {
	if !strings.ContainsAny(text, `%\&`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		size := 0
		switch text[i] {
		case '%':
			if code, ok := hexAt(text, i+1, 2); ok {
				plain, size = append(plain, byte(code)), 3
			}
		case '\\':
			plain, size = unslash(plain, text[i:])
		case '&':
			if end := strings.IndexByte(text[i:min(i+10, len(text))], ';'); end > 0 {
				if meant := html.UnescapeString(text[i : i+end+1]); utf8.RuneCountInString(meant) == 1 {
					plain, size = append(plain, meant...), end+1
				}
			}
		}
		if size == 0 {
			plain, size = append(plain, text[i]), 1
		}
		for from != nil && len(*from) < len(plain) {
			*from = append(*from, int32(i))
		}
		i += size
	}
	if from != nil {
		*from = append(*from, int32(len(text)))
	}
	return string(plain)
}

// unslash appends what the backslash escape at the start of text means, and returns its length, or 0 if it is none.
func unslash(dst []byte, text string) ([]byte, int) {
	if len(text) < 2 {
		return dst, 0
	}
	if i := strings.IndexByte(`nrt"'\/`, text[1]); i >= 0 {
		return append(dst, "\n\r\t\"'\\/"[i]), 2
	}
	if code, ok := hexAt(text, 2, 2); ok && text[1] == 'x' {
		return utf8.AppendRune(dst, code), 4
	}
	code, ok := hexAt(text, 2, 4)
	if !ok || text[1] != 'u' {
		return dst, 0
	}
	if low, ok := hexAt(text, 8, 4); ok && utf16.IsSurrogate(code) && text[6:8] == `\u` {
		return utf8.AppendRune(dst, utf16.DecodeRune(code, low)), 12
	}
	return utf8.AppendRune(dst, code), 6
}

func hexAt(text string, at, digits int) (rune, bool) {
	if at+digits > len(text) || strings.Trim(text[at:at+digits], "0123456789abcdefABCDEF") != "" {
		return 0, false
	}
	code, err := strconv.ParseUint(text[at:at+digits], 16, 16)
	return rune(code), err == nil
}

// inBase64 returns the characters that a value alone decides when it is encoded after 0, 1 or 2 other bytes.
func inBase64(value string, offset int) string {
	encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
	return encoded[min((8*offset+5)/6, len(encoded)-1) : 8*(offset+len(value))/6]
}

// wholeBase64 widens a span to the encoded text that it is a part of.
func wholeBase64(text string, s span) span {
	for s.start > 0 && (isAlnum(text[s.start-1]) || text[s.start-1] == '+') {
		s.start--
	}
	for s.end < len(text) && (isAlnum(text[s.end]) || text[s.end] == '+' || text[s.end] == '=') {
		s.end++
	}
	return s
}

// A layer is a text with some of its escapes undone, as it is searched.
type layer struct {
	text   string
	folded []byte
	from   []int32 // made on first need
}

// span returns the part of the text that a part of its folded form came from.
func (l *layer) span(start, end int, label string) span {
	if l.from == nil {
		l.from = make([]int32, 0, len(l.folded))
		fold(make([]byte, 0, len(l.folded)), l.text, &l.from)
	}
	last := int(l.from[end-1])
	_, size := utf8.DecodeRuneInString(l.text[last:])
	return span{int(l.from[start]), last + size, label}
}

func lettersAndDigits(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return notLetter(r) && !unicode.IsDigit(r) }), ""))
}
