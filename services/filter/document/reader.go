package document

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Fields says which parts of an object are wanted. Nil stands for all.
type Fields struct {
	All   bool
	names []string
	inner []*Fields
}

// Add wants a field, and returns which of its own fields are wanted.
func (f *Fields) Add(name string) *Fields {
	at := slices.Index(f.names, name)
	if at < 0 {
		at, f.names, f.inner = len(f.names), append(f.names, name), append(f.inner, &Fields{})
	}
	return f.inner[at]
}

func (f *Fields) find(name string) (inner *Fields, wanted bool) {
	if f == nil || f.All {
		return nil, true
	}
	if at := slices.Index(f.names, name); at >= 0 {
		return f.inner[at], true
	}
	return nil, false
}

// emptyArray is shared, since most records have one and jq changes no value in place.
var emptyArray any = []any{}

// Reader turns a payload's lines into values, with few allocations. The zero value is ready to use.
type Reader struct {
	// recent are the short strings that recur, such as roles, each of which would cost an allocation as a value.
	recent [256]any
	// objects are all that it has made, and the first so many are in use.
	objects []map[string]any
	used    int
}

func (r *Reader) newObject() map[string]any {
	if r.used == len(r.objects) {
		r.objects = append(r.objects, map[string]any{})
	}
	object := r.objects[r.used]
	r.used++
	clear(object)
	return object
}

func (r *Reader) values(lines []string, wanted *Fields) []any {
	values := make([]any, len(lines))
	for i, line := range lines {
		values[i], _ = r.value(line, wanted)
	}
	return values
}

func (r *Reader) shared(text string) any {
	if text == "" {
		return ""
	}
	slot := &r.recent[byte(len(text))*31+text[0]*7+text[len(text)-1]]
	if known, _ := (*slot).(string); known != text {
		*slot = text
	}
	return *slot
}

// value reads the value that text begins with. It takes only what Encoder writes, so it checks nothing
// and copies no string, which makes it several times quicker than encoding/json.
func (r *Reader) value(text string, wanted *Fields) (value any, rest string) {
	switch text[0] {
	case '"':
		value, rest := readString(text)
		return r.shared(value), rest
	case '{':
		object := r.newObject()
		for text[0] != '}' {
			var key string
			key, text = readString(text[1:])
			if inner, isWanted := wanted.find(key); isWanted {
				object[key], text = r.value(text[1:], inner)
			} else {
				text = skipValue(text[1:])
			}
		}
		return object, text[1:]
	case '[':
		if text[1] == ']' {
			return emptyArray, text[2:]
		}
		var array []any
		for text[0] != ']' {
			value, text = r.value(text[1:], nil)
			array = append(array, value)
		}
		return slices.Clip(array), text[1:]
	case 't':
		return true, text[len("true"):]
	case 'f':
		return false, text[len("false"):]
	case 'n':
		return nil, text[len("null"):]
	}
	end := strings.IndexAny(text, ",]}")
	return json.Number(text[:end]), text[end:]
}

func readString(text string) (value, rest string) {
	for i := 1; ; i++ {
		switch text[i] {
		case '"':
			return text[1:i], text[i+1:]
		case '\\':
			escaped := gjson.Parse(text)
			return escaped.Str, text[len(escaped.Raw):]
		}
	}
}

// skipValue returns what follows the value that text begins with, inside an object.
func skipValue(text string) string {
	for i, depth := 0, 0; ; i++ {
		switch text[i] {
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return text[i:]
			}
		case ',':
			if depth == 0 {
				return text[i:]
			}
		}
	}
}
