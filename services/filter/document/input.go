package document

import (
	"bytes"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// The kinds of payload that Input takes.
const (
	// KindChanges is a marshalled ChangeFrame.
	KindChanges byte = 'c'
	// KindPage is a marshalled ChangeFrame of a whole page, whose document also has `elements`.
	KindPage byte = 'p'
	// KindJSON is JSON text.
	KindJSON byte = 'j'
)

// Payload encodes the document of a page and some of its records for Input.
func Payload(page *pb.Page, records []Record) ([]byte, error) {
	before := &pb.Page{Url: page.GetUrl(), Title: page.GetTitle()}
	frame := &pb.ChangeFrame{Header: &pb.Header{Before: before, After: page}, Changes: make([]*pb.Change, 0, len(records))}
	for i := range records {
		switch r := &records[i]; {
		case r.Change != nil:
			frame.Changes = append(frame.Changes, r.Change)
		case r.Console != nil:
			frame.Events = append(frame.Events, &pb.Event{Kind: &pb.Event_Console{Console: r.Console}})
		case r.Network != nil:
			frame.Events = append(frame.Events, &pb.Event{Kind: &pb.Event_Network{Network: r.Network}})
		case r.URL != nil:
			before.Url = r.URL.From
		case r.Title != nil:
			before.Title = r.Title.From
		}
	}
	return proto.Marshal(frame)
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
		var frame pb.ChangeFrame
		if err := proto.Unmarshal(payload, &frame); err != nil {
			return nil, err
		}
		var values valueSink
		(&shape{sink: &values}).document(frame.GetHeader().GetAfter(), Records(&frame))
		if kind == KindPage {
			addElements(values.root.(map[string]any))
		}
		return values.root, nil
	}
	return nil, fmt.Errorf("unknown kind of input %q", kind)
}

func addElements(document map[string]any) {
	changes := document["changes"].([]any)
	elements := make([]any, len(changes))
	for i, change := range changes {
		elements[i] = change.(map[string]any)["element"]
	}
	document["elements"] = elements
}

// valueSink builds maps and slices.
type valueSink struct {
	root any
	open []container
}

type container struct {
	key    string
	object map[string]any // nil in an array
	array  []any
}

// emptyArray is shared, since most records have one and jq changes no value in place.
var emptyArray any = []any{}

func (s *valueSink) put(key string, value any) {
	if len(s.open) == 0 {
		s.root = value
	} else if top := &s.open[len(s.open)-1]; top.object != nil {
		top.object[key] = value
	} else {
		top.array = append(top.array, value)
	}
}

func (s *valueSink) openObject(key string) {
	s.open = append(s.open, container{key: key, object: map[string]any{}})
}

func (s *valueSink) openArray(key string) {
	s.open = append(s.open, container{key: key})
}

func (s *valueSink) close() {
	top := s.open[len(s.open)-1]
	s.open = s.open[:len(s.open)-1]
	switch {
	case top.object != nil:
		s.put(top.key, top.object)
	case top.array == nil:
		s.put(top.key, emptyArray)
	default:
		s.put(top.key, top.array)
	}
}

func (s *valueSink) text(key, value string) { s.put(key, value) }

func (s *valueSink) number(key string, value float64) { s.put(key, value) }

func (s *valueSink) literal(key, value string) {
	switch value {
	case "null":
		s.put(key, nil)
	case "true", "false":
		s.put(key, value == "true")
	default:
		s.put(key, int(value[0]-'0'))
	}
}
