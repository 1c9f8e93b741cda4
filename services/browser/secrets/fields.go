package secrets

import (
	"encoding/base64"
	"strings"
)

const longestName = 64

// A field is a value that a text gives under a name that speaks of a secret.
type field struct {
	start, end int
	named      promise
	// formal is true in the syntax of a URL, a form or JSON, and false where it may be prose or source code.
	formal bool
}

// hidden reports whether the field is masked. A page may show an example, so there the value must look real.
func (f field) hidden(text string, in setting) bool {
	value := text[f.start:f.end]
	switch {
	case in != inData:
		return f.formal && credential(value, f.named) && (random(value) || strings.ContainsAny(value, "0123456789"))
	case f.formal && f.named == surely:
		// Several words are a message about the field.
		return !standsForNone(value) && (!strings.Contains(value, " ") || random(value))
	}
	// An expression has other signs, and a variable's name seldom has a digit.
	return credential(value, perhaps) && (f.formal || strings.ContainsAny(value, "0123456789")) && !strings.ContainsAny(value, "(){}[],!?")
}

// eachField finds the fields of URLs, forms, JSON and logged objects, and credentials that their form gives away.
func eachField(text string, found func(field)) {
	for i := 0; i < len(text); i++ {
		var f field
		switch text[i] {
		case '=':
			f = assigned(text, i)
		case ':':
			f = labelled(text, i)
			nested(text, i, found)
		case 'J':
			if i >= 2 && text[i-2:i] == "ey" && (i == 2 || !isAlnum(text[i-3])) {
				f, i = jwt(text, i-2)
			}
		case 'B':
			if strings.HasPrefix(text[i:], "Bearer ") {
				start := i + len("Bearer ")
				f = field{start, valueEnd(text, start), perhaps, true}
			}
		}
		if f.named != nothing && f.end > f.start {
			found(f)
			if f.named == surely && f.formal {
				i = max(i, f.end-1)
			}
		}
	}
}

// nameBefore returns the name that ends at an index, and the byte before that, which is a line break at the start.
func nameBefore(text string, end int) (name string, lead byte) {
	start := end
	for start > 0 && end-start < longestName && (isAlnum(text[start-1]) || strings.IndexByte("_-.[]", text[start-1]) >= 0) {
		start--
	}
	if start == 0 {
		return text[:end], '\n'
	}
	return text[start:end], text[start-1]
}

// assigned reads name=value, and a part of a multipart form.
func assigned(text string, equals int) field {
	name, lead := nameBefore(text, equals)
	start := equals + 1
	if name == "name" && strings.HasSuffix(text[:equals], "form-data; name") && strings.HasPrefix(text[start:], `"`) {
		end := quoteEnd(text, start)
		if !strings.HasPrefix(text[end:], "\"\r\n\r\n") {
			return field{}
		}
		value, _, _ := strings.Cut(text[end+5:], "\r\n")
		return field{end + 5, end + 5 + len(value), promiseOf(text[start+1 : end]), true}
	}
	named := promiseOf(name)
	if named == nothing || start == len(text) {
		return field{}
	}
	if text[start] == '"' || text[start] == '\'' {
		return field{start + 1, quoteEnd(text, start), named, false}
	}
	return field{start, valueEnd(text, start), named, strings.IndexByte("?&#\n", lead) >= 0}
}

// labelled reads "name": value, name: value, and the password of a URL.
func labelled(text string, colon int) field {
	if strings.HasPrefix(text[colon:], "://") {
		start := colon + len("://")
		authority := text[start:]
		if end := strings.IndexAny(authority, "/?#\\\"<> \t\r\n"); end >= 0 {
			authority = authority[:end]
		}
		if at, split := strings.LastIndexByte(authority, '@'), strings.IndexByte(authority, ':'); 0 <= split && split < at {
			return field{start + split + 1, start + at, surely, true}
		}
		return field{}
	}
	end := colon
	quoted := end > 0 && (text[end-1] == '"' || text[end-1] == '\'')
	if quoted {
		end--
	}
	name, _ := nameBefore(text, end)
	named := promiseOf(name)
	start := len(text) - len(strings.TrimLeft(text[colon+1:], " "))
	if named == nothing || start == len(text) {
		return field{}
	}
	if text[start] == '"' || text[start] == '\'' {
		before := strings.TrimRight(text[:end-len(name)], " ")
		f := field{start + 1, quoteEnd(text, start), named, quoted || strings.HasSuffix(before, "{") || strings.HasSuffix(before, ",")}
		f.start += schemeLength(text[f.start:f.end])
		return f
	}
	if quoted {
		return field{start, len(text) - len(strings.TrimLeft(text[start:], "0123456789")), named, true}
	}
	start += schemeLength(text[start:])
	return field{start, valueEnd(text, start), named, false}
}

// nested reads the strings of "name": [...] and "name": {"value": ...}. A list of tokens may be one of words,
// so each string's form decides.
func nested(text string, colon int, found func(field)) {
	skip := func(at int, set string) int { return len(text) - len(strings.TrimLeft(text[at:], set)) }
	const blank = " \t\r\n"
	at := skip(colon+1, " ")
	if colon == 0 || text[colon-1] != '"' || at == len(text) || (text[at] != '[' && text[at] != '{') {
		return
	}
	if name, _ := nameBefore(text, colon-1); promiseOf(name) != surely && promiseOf(strings.TrimSuffix(name, "s")) != surely {
		return
	}
	isList := text[at] == '['
	if at = skip(at+1, blank); !isList {
		if !strings.HasPrefix(text[at:], `"value":`) {
			return
		}
		at = skip(at+len(`"value":`), blank)
	}
	for more := true; more && at < len(text) && text[at] == '"'; more = isList {
		end := quoteEnd(text, at)
		found(field{at + 1 + schemeLength(text[at+1:end]), end, perhaps, true})
		at = skip(min(end+1, len(text)), blank+",")
	}
}

// schemeLength measures the word before the credential in an Authorization header's value.
func schemeLength(value string) int {
	for _, scheme := range []string{"Bearer ", "Basic ", "Token "} {
		if len(value) >= len(scheme) && strings.EqualFold(value[:len(scheme)], scheme) {
			return len(scheme)
		}
	}
	return 0
}

func valueEnd(text string, start int) int {
	value := text[start:min(len(text), start+longest)]
	if end := strings.IndexAny(value, "&#;\"<>\\ \t\r\n"); end >= 0 {
		value = value[:end]
	}
	return start + len(strings.TrimRight(value, ".,:')}"))
}

// quoteEnd returns where the string that opens at an index closes, or is cut off.
func quoteEnd(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[open], '\n':
			return i
		}
	}
	return len(text)
}

// jwt reads a token whose first part is a JSON object that names an algorithm. It also returns how far it has read.
func jwt(text string, start int) (field, int) {
	end := start
	for end < len(text) && (isAlnum(text[end]) || strings.IndexByte("-_.", text[end]) >= 0) {
		end++
	}
	token := strings.TrimRight(text[start:end], ".")
	first, _, dotted := strings.Cut(token, ".")
	if header, _ := base64.RawURLEncoding.DecodeString(first); !dotted || !strings.Contains(string(header), `"alg"`) {
		return field{}, end - 1
	}
	return field{start, start + len(token), surely, true}, end - 1
}
