package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// The kinds of payload that ReadInput takes.
const (
	// KindChanges is the result of Payload.
	KindChanges byte = 'c'
	// KindPage is the same for a whole page, whose document also has `elements`.
	KindPage byte = 'p'
	// KindJSON is any JSON text.
	KindJSON byte = 'j'
)

// Payload encodes the document of a page and some of its records for ReadInput, and returns each record's JSON too.
//
// The first line is the document without its changes, which follow one to a line. That is quicker to write than
// protobuf, and it is read straight into jq's values, with no message in between.
func Payload(page *pb.Page, records []Record) (payload []byte, encoded [][]byte) {
	const typicalChangeBytes = 256
	encoded = make([][]byte, len(records))
	parts := make([][]byte, 1+partsFor(len(records)))
	inParts(len(records), len(parts)-1, func(n, start, end int) {
		var encoder Encoder
		part := make([]byte, 0, typicalChangeBytes*(end-start))
		for i := start; i < end; i++ {
			if records[i].Change == nil {
				encoded[i] = encoder.Append(nil, &records[i])
				continue
			}
			from := len(part) + 1
			part = encoder.Append(append(part, '\n'), &records[i])
			encoded[i] = part[from:]
		}
		parts[1+n] = part
	})
	var others []Record
	for _, record := range records {
		if record.Change == nil {
			others = append(others, record)
		}
	}
	parts[0] = new(Encoder).AppendDocument(nil, page, others)
	return slices.Concat(parts...), encoded
}

// Input is jq's input, in the types that gojq takes.
type Input struct {
	Value any

	changes []any
	lines   []string
	lineOf  map[unsafe.Pointer]int // built on first use
}

// ReadInput builds jq's input from a payload.
func ReadInput(kind byte, payload []byte) (*Input, error) {
	switch kind {
	case KindJSON:
		decoder := json.NewDecoder(bytes.NewReader(payload))
		decoder.UseNumber()
		in := &Input{}
		return in, decoder.Decode(&in.Value)
	case KindChanges, KindPage:
		lines := strings.Split(string(payload), "\n")
		values := make([]any, len(lines))
		inParts(len(lines), partsFor(len(lines)), func(_, start, end int) {
			var r reader
			for i := start; i < end; i++ {
				values[i], _ = r.value(lines[i])
			}
		})
		return newInput(kind, values[0].(map[string]any), values[1:], lines[1:]), nil
	}
	return nil, fmt.Errorf("unknown kind of input %q", kind)
}

func newInput(kind byte, document map[string]any, changes []any, lines []string) *Input {
	document["changes"] = changes
	if kind == KindPage {
		elements := make([]any, len(changes))
		for i, change := range changes {
			elements[i] = change.(map[string]any)["element"]
		}
		document["elements"] = elements
	}
	return &Input{Value: document, changes: changes, lines: lines}
}

// Pieces cuts the changes of a Payload into runs of lines for ReadPiece. There is always at least one.
func Pieces(payload []byte) [][]string {
	// So many are still in the processor's cache when jq comes to them.
	const changesInPiece = 128
	lines := strings.Split(string(payload), "\n")[1:]
	if len(lines) == 0 {
		return [][]string{nil}
	}
	return slices.Collect(slices.Chunk(lines, changesInPiece))
}

// ReadPiece builds a document that has nothing but some of the changes.
func ReadPiece(kind byte, lines []string) *Input {
	var r reader
	changes := make([]any, len(lines))
	for i, line := range lines {
		changes[i], _ = r.value(line)
	}
	return newInput(kind, map[string]any{}, changes, lines)
}

// Encoded returns the JSON of a value that is one of the input's changes itself, as most of jq's outputs are.
func (in *Input) Encoded(value any) (encoded string, found bool) {
	object, isObject := value.(map[string]any)
	if !isObject || object["change_type"] == nil {
		return "", false
	}
	if in.lineOf == nil {
		in.lineOf = make(map[unsafe.Pointer]int, len(in.changes))
		for i, change := range in.changes {
			in.lineOf[reflect.ValueOf(change).UnsafePointer()] = i
		}
	}
	if i, found := in.lineOf[reflect.ValueOf(object).UnsafePointer()]; found {
		return in.lines[i], true
	}
	return "", false
}

// partsFor returns among how many threads it is worth sharing the work on n records.
func partsFor(n int) int {
	const worthAThread = 250
	return max(1, min(n/worthAThread, runtime.GOMAXPROCS(0)))
}

func inParts(n, parts int, work func(part, start, end int)) {
	var others sync.WaitGroup
	for part := 1; part < parts; part++ {
		others.Go(func() { work(part, part*n/parts, (part+1)*n/parts) })
	}
	work(0, 0, n/parts)
	others.Wait()
}

// emptyArray is shared, since most records have one and jq changes no value in place.
var emptyArray any = []any{}

// reader shares the short strings that recur, such as roles, since each would cost an allocation as a value.
type reader struct{ recent [256]any }

func (r *reader) shared(text string) any {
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
func (r *reader) value(text string) (value any, rest string) {
	switch text[0] {
	case '"':
		value, rest := readString(text)
		return r.shared(value), rest
	case '{':
		object := map[string]any{}
		for text[0] != '}' {
			var key string
			key, text = readString(text[1:])
			object[key], text = r.value(text[1:])
		}
		return object, text[1:]
	case '[':
		if text[1] == ']' {
			return emptyArray, text[2:]
		}
		var array []any
		for text[0] != ']' {
			value, text = r.value(text[1:])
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
