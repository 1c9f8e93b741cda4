package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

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
	encoded = make([][]byte, len(records))
	parts := InParts(len(records), func(start, end int) *bytes.Buffer {
		var encoder Encoder
		part := scratch.Get().(*bytes.Buffer)
		for i := start; i < end; i++ {
			if records[i].Change != nil {
				encoded[i] = encoder.Append(append(part.AvailableBuffer(), '\n'), &records[i])
				part.Write(encoded[i])
			}
		}
		return part
	})
	var others []Record
	for i, record := range records {
		if record.Change == nil {
			others, encoded[i] = append(others, record), new(Encoder).Append(nil, &records[i])
		}
	}
	texts := [][]byte{new(Encoder).AppendDocument(nil, page, others)}
	for _, part := range parts {
		texts = append(texts, part.Bytes())
	}
	payload = bytes.Join(texts, nil)
	for _, part := range parts {
		part.Reset()
		scratch.Put(part)
	}
	rest := payload[len(texts[0]):]
	for i, line := range encoded {
		if records[i].Change != nil {
			encoded[i], rest = rest[1:len(line)], rest[len(line):]
		}
	}
	return payload, encoded
}

var scratch = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// String returns bytes as a string without copying them. They must not change while it is in use.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Input is jq's input, in the types that gojq takes.
type Input struct {
	Value any

	changes []any
	lines   []string
	lineOf  map[unsafe.Pointer]int // built on first use
}

// ReadInput builds jq's input from a payload, whose bytes it shares. Changes have only the wanted fields.
func ReadInput(kind byte, payload []byte, wanted *Fields) (*Input, error) {
	switch kind {
	case KindJSON:
		decoder := json.NewDecoder(bytes.NewReader(payload))
		decoder.UseNumber()
		in := &Input{}
		return in, decoder.Decode(&in.Value)
	case KindChanges, KindPage:
		first, lines := split(payload)
		document, _ := new(Reader).value(first, nil)
		changes := InParts(len(lines), func(start, end int) []any { return new(Reader).values(lines[start:end], wanted) })
		return newInput(kind, document.(map[string]any), slices.Concat(changes...), lines), nil
	}
	return nil, fmt.Errorf("unknown kind of input %q", kind)
}

func split(payload []byte) (document string, changes []string) {
	lines := strings.Split(String(payload), "\n")
	return lines[0], lines[1:]
}

func newInput(kind byte, document map[string]any, changes []any, lines []string) *Input {
	if document["changes"] = changes; changes == nil {
		document["changes"] = emptyArray
	}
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
	_, lines := split(payload)
	if len(lines) == 0 {
		return [][]string{nil}
	}
	return slices.Collect(slices.Chunk(lines, changesInPiece))
}

// ReadPiece builds a document that has nothing but some of the changes. It takes the last one apart to do so.
func (r *Reader) ReadPiece(kind byte, lines []string, wanted *Fields) *Input {
	r.used = 0
	return newInput(kind, map[string]any{}, r.values(lines, wanted), lines)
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
