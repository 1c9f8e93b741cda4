package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's content as UTF-8 without a byte order mark. UTF-16 is known by its mark.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil {
		return nil, errors.New("the file is not UTF-8 or UTF-16 text; save it as UTF-8")
	}
	return text, nil
}

// DecodeJSON decodes a file's content, read as by Text. An error gives the name, the place and the cause.
func DecodeJSON(name string, data []byte, into any) error {
	text, err := Text(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return fmt.Errorf("%s: the file is empty, where JSON was expected", name)
	}
	var (
		syntaxErr *json.SyntaxError
		typeErr   *json.UnmarshalTypeError
	)
	switch err := json.Unmarshal(text, into); {
	case err == nil:
		return nil
	case errors.As(err, &syntaxErr):
		return fmt.Errorf("%s: %s: %w", name, position(text, syntaxErr.Offset), err)
	case errors.As(err, &typeErr):
		subject := "the value"
		if typeErr.Field != "" {
			subject = quote(typeErr.Field)
		}
		found, _, _ := strings.Cut(typeErr.Value, " ")
		return fmt.Errorf("%s: %s: %s must be %s, but is a JSON %s", name, position(text, typeErr.Offset), subject, jsonKind(typeErr.Type), found)
	default:
		return fmt.Errorf("%s: %w", name, err)
	}
}

// position names the last byte that the decoder read.
func position(text []byte, read int64) string {
	before := text[:max(min(int(read), len(text))-1, 0)]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
