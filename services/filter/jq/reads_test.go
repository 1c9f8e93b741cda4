package jq

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/itchyny/gojq"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

func variedPayload() []byte {
	frame := &pb.ChangeFrame{}
	for i, name := range []string{`a "b", {c}`, `back\`, "", "]"} {
		e := &pb.Element{Ref: fmt.Sprint("e", i), Role: []string{"button", "link"}[i%2], Name: name, Attributes: []*pb.Attribute{{Name: "id", Value: name}}}
		frame.Changes = append(frame.Changes, &pb.Change{Element: e, Before: []*pb.Element{nil, nil, e}[i%3], Changed: []string{name, "role"}[:i%3]})
	}
	payload, _ := document.Payload(&pb.Page{Url: "role"}, document.Records(frame))
	return payload
}

func TestOnlyFieldsThatAreReadAreBuilt(t *testing.T) {
	for expression, want := range map[string]string{
		`.changes[] | select(.element.role == "link" and (.element.attributes.id | test("a")))`: `{"attributes":{"id":"back\\"},"role":"link"}`,
		`.elements | map({ref, size: (.text | length)})`:                                        `{"ref":"e1","text":"back\\"}`,
		`.console_activity`: `null`,
	} {
		code, err := newEvaluator().compile(expression)
		if err != nil {
			t.Fatal(err)
		}
		input, _ := document.ReadInput(document.KindPage, variedPayload(), code.reads)
		if got, _ := gojq.Marshal(input.Value.(map[string]any)["elements"].([]any)[1]); string(got) != want {
			t.Errorf("%s is given %s, want %s", expression, got, want)
		}
	}
}

func TestLeavingFieldsOutChangesNoResult(t *testing.T) {
	leaves := strings.Fields(`. .element .element.role .role .text .before .before.text? .attributes .attributes.id .changed .changed[] .[] .[]? .url
		.changes .changes[] .elements[] .changes[0] .changes[1:][] .changes.x ."element" length keys tojson not .. "button" 1 null {role} {element,type} $startTime`)
	forms := []string{
		`A | B`, `A | B`, `select(A)`, `select(A) | B`, `map(A)`, `(A, B)`, `A == B`, `(A) + (B)`, `(A // B)`, `[A]`, `{k: (A)}`, `{(A): 1}`, `(A)?`, `(A).role`,
		`.element[A]`, `.element."\(A)"`, `"\(A)"`, `(A) as $x | B | $x`, `(def select(f): tojson; A)`, `(A) |= 1`, `if A then B end`, `try (A) catch .`, `path(A)`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	var generate func(depth int) string
	generate = func(depth int) string {
		if depth == 0 || random.IntN(4) == 0 {
			return leaves[random.IntN(len(leaves))]
		}
		return strings.NewReplacer("A", generate(depth-1), "B", generate(depth-1)).Replace(forms[random.IntN(len(forms))])
	}
	e, payload := newEvaluator(), variedPayload()
	for n := range 1500 {
		expression := []string{"", ".changes[] | ", ".elements[] | ", ".changes | ", ".changes[].element | "}[n%5] + generate(2)
		code, err := e.compile(expression)
		if err != nil {
			continue
		}
		whole, _ := document.ReadInput(document.KindPage, payload, nil)
		want, wantErr := code.run(whole, 0).result()
		got, gotErr := e.evaluate(Request{Expression: expression, Kind: document.KindPage, Payload: payload})
		if string(got) != string(want) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
			t.Errorf("%s\n got %s (%v)\nwant %s (%v)", expression, got, gotErr, want, wantErr)
		}
	}
}
