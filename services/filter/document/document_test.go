package document_test

import (
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/itchyny/gojq"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

func attributes(pairs ...string) (list []*pb.Attribute) {
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, &pb.Attribute{Name: pairs[i], Value: pairs[i+1]})
	}
	return list
}

func TestWhatAnElementIsWinsOverItsMarkup(t *testing.T) {
	change := &pb.Change{
		Type: pb.ChangeType_CHANGE_TYPE_MODIFIED, Parent: "e1", Changed: []string{"name"},
		Before: &pb.Element{Ref: "e2", Role: "text", Text: "Old"},
		Element: &pb.Element{
			Ref: "e2", Role: "textbox", Name: "New", Tag: "input", States: attributes("required", "", "sort", "ascending"),
			Attributes: attributes("value", "stale", "checked", "", "required", "required", "disabled", "", "tag", "x", "data-on", "true"),
		},
	}
	const want = `{"before":{"attributes":{"class":"","tag":""},"ref":"e2","role":"text","text":"Old"},"change_type":"modified","changed":["text"],` +
		`"element":{"attributes":{"class":"","data-on":"true","disabled":true,"required":true,"sort":"ascending","tag":"input","value":""},` +
		`"ref":"e2","role":"textbox","text":"New"},"parent":"e1","type":"modified"}`
	if got := string(new(document.Encoder).Append(nil, &document.Record{Change: change})); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestALargePageKeepsItsOrder(t *testing.T) {
	frame := &pb.ChangeFrame{}
	for i := range 1001 {
		frame.Changes = append(frame.Changes, &pb.Change{Element: &pb.Element{Ref: strconv.Itoa(i)}})
	}
	payload, _ := document.Payload(nil, document.Records(frame))
	input, err := document.ReadInput(document.KindPage, payload, nil)
	if err != nil {
		t.Fatal(err)
	}
	elements := input.Value.(map[string]any)["elements"].([]any)
	for i := range frame.Changes {
		if ref := elements[i].(map[string]any)["ref"]; ref != strconv.Itoa(i) {
			t.Fatalf("element %d has the ref %v", i, ref)
		}
	}
}

// Outputs are recognised as records by their bytes, so the encoder must agree with jq on every string.
func FuzzEncoderAgreesWithJq(f *testing.F) {
	for _, seed := range []string{"", "class", "<a href=\"x\">&\\", "\x00\b\t\n\v\f\r\x1f\x7f", "é港🙂\u2028\ufffd"} {
		f.Add(seed, uint32(1798900123))
	}
	f.Fuzz(func(t *testing.T, text string, time uint32) {
		element := &pb.Element{Ref: "e1", Name: text, Text: text, States: attributes("level", "2", "invalid", text), Attributes: attributes(text, text, text, "twice")}
		page := &pb.Page{Url: text + "/new", Title: text, Focus: text}
		records := document.Records(&pb.ChangeFrame{
			Header:  &pb.Header{Before: &pb.Page{Url: text}, After: page},
			Changes: []*pb.Change{{Type: pb.ChangeType_CHANGE_TYPE_MOVED, Element: element, Before: element, Changed: []string{text}}},
			Events: []*pb.Event{
				{Kind: &pb.Event_Console{Console: &pb.ConsoleMessage{Message: text, Timestamp: float64(time) * 1000.1}}},
				{Kind: &pb.Event_Network{Network: &pb.NetworkRequest{Url: text, Status: 500, Failed: true}}},
				{Kind: &pb.Event_Transient{Transient: element}},
			},
		})
		if !utf8.ValidString(text) {
			t.Skip("protobuf lets no such string through")
		}
		payload, _ := document.Payload(page, records)
		input, err := document.ReadInput(document.KindChanges, payload, nil)
		if err != nil {
			t.Fatal(err)
		}
		want, err := gojq.Marshal(input.Value)
		if got := new(document.Encoder).AppendDocument(nil, page, records); err != nil || string(got) != string(want) {
			t.Errorf("got  %s\nwant %s (%v)", got, want, err)
		}
	})
}

func TestOnlyAnUntouchedChangeIsKnownByItsJSON(t *testing.T) {
	frame := &pb.ChangeFrame{Changes: []*pb.Change{{Element: &pb.Element{Ref: "e1"}}, {Element: &pb.Element{Ref: "e2"}}}}
	payload, _ := document.Payload(nil, document.Records(frame))
	for expression, known := range map[string]bool{
		`.changes | reverse[]`: true, `.changes[] | .element.role = "x"`: false, `.changes[] | del(.parent)`: false,
		`.changes | add | .a = 1`: false, `.changes[].element.ref |= "x" | .changes[]`: false, `(.changes[] | .a += 1 | empty), .changes[]`: true,
	} {
		input, _ := document.ReadInput(document.KindChanges, payload, nil)
		query, err := gojq.Parse(expression)
		if err != nil {
			t.Fatal(err)
		}
		outputs := query.Run(input.Value)
		for value, ok := outputs.Next(); ok; value, ok = outputs.Next() {
			want, _ := gojq.Marshal(value)
			if got, found := input.Encoded(value); found != known || found && got != string(want) {
				t.Errorf("%s gave %s for %s", expression, got, want)
			}
		}
	}
}
