package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// The kinds of payload that Input takes.
const (
	// KindChanges is the result of Payload.
	KindChanges byte = 'c'
	// KindPage is the same for a whole page, whose document also has `elements`.
	KindPage byte = 'p'
	// KindJSON is any JSON text.
	KindJSON byte = 'j'
)

// Payload encodes the document of a page and some of its records for Input, and returns each record's JSON too.
//
// The first line is the document without its changes, which follow one to a line. That is quicker to write than
// protobuf, and it is read straight into jq's values, with no message in between.
func Payload(page *pb.Page, records []Record) (payload []byte, encoded [][]byte) {
	const typicalChangeBytes = 256
	encoded = make([][]byte, len(records))
	var parts [2][]byte
	inHalves(len(records), func(half, start, end int) {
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
		parts[half] = part
	})
	var others []Record
	for _, record := range records {
		if record.Change == nil {
			others = append(others, record)
		}
	}
	return slices.Concat(new(Encoder).AppendDocument(nil, page, others), parts[0], parts[1]), encoded
}

// Input builds jq's input from a payload, in the types that gojq takes.
func Input(kind byte, payload []byte) (any, error) {
	switch kind {
	case KindJSON:
		decoder := json.NewDecoder(bytes.NewReader(payload))
		decoder.UseNumber()
		var value any
		err := decoder.Decode(&value)
		return value, err
	case KindChanges, KindPage:
		lines := strings.Split(string(payload), "\n")
		values := make([]any, len(lines))
		inHalves(len(lines), func(_, start, end int) {
			for i := start; i < end; i++ {
				values[i], _ = readValue(lines[i])
			}
		})
		document, changes := values[0].(map[string]any), values[1:]
		document["changes"] = changes
		if kind == KindPage {
			elements := make([]any, len(changes))
			for i, change := range changes {
				elements[i] = change.(map[string]any)["element"]
			}
			document["elements"] = elements
		}
		return document, nil
	}
	return nil, fmt.Errorf("unknown kind of input %q", kind)
}

// inHalves shares the work on n records between two threads, if there is enough of it.
func inHalves(n int, work func(half, start, end int)) {
	const worthAThread = 250
	if n/2 < worthAThread {
		work(0, 0, n)
		return
	}
	var first sync.WaitGroup
	first.Go(func() { work(0, 0, n/2) })
	work(1, n/2, n)
	first.Wait()
}

// emptyArray is shared, since most records have one and jq changes no value in place.
var emptyArray any = []any{}

// readValue reads the value that text begins with. It takes only what Encoder writes, so it checks nothing
// and copies no string, which makes it several times quicker than encoding/json.
func readValue(text string) (value any, rest string) {
	switch text[0] {
	case '"':
		return readString(text)
	case '{':
		object := map[string]any{}
		for text[0] != '}' {
			var key string
			key, text = readString(text[1:])
			object[key], text = readValue(text[1:])
		}
		return object, text[1:]
	case '[':
		if text[1] == ']' {
			return emptyArray, text[2:]
		}
		var array []any
		for text[0] != ']' {
			value, text = readValue(text[1:])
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
