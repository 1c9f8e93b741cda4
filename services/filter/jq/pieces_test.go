package jq

import (
	"fmt"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

func TestPiecesGiveWhatTheWholeDoes(t *testing.T) {
	comparePieces(t,
		`.changes[] | select(.element.ref | test("7$"))`,
		`.elements[] | .ref, $startTime`,
		`.changes[] | tojson`,
		`def ref: .element.ref; .changes[] | ref`,
		`.changes[] | .element.ref | if . == "e300" then halt elif . == "e400" then error else . end`,
		`.changes[] | .element.ref | if . == "e300" or . == "e400" then error else . end`,
		`.changes[] as $change | .url`,
		`.changes[].element | select(.ref == "e7") | .attributes`,
		`.elements[]?.ref`,
		`.changes[].element[.url]`,
		`.changes[].element as {$ref} | [$ref, .url]`,
		`.changes[], .url | type`,
	)
}

func TestPiecesShareTheOutputLimit(t *testing.T) { comparePieces(t, `.changes[] | range(2000)`) }

// After a definition, an expression is run on the whole document at once, with every field.
func comparePieces(t *testing.T, expressions ...string) {
	t.Helper()
	pool := newPool(t)
	for _, size := range []int{0, 1, 1000} {
		records := make([]document.Record, size)
		for i := range records {
			records[i].Change = &pb.Change{Type: pb.ChangeType_CHANGE_TYPE_ADDED, Element: &pb.Element{Ref: fmt.Sprint("e", i), Role: "button"}}
		}
		for i := 0; i < size; i += 7 { // A later record must not inherit these from the objects that it reuses.
			records[i].Change.Before = &pb.Element{Ref: "old", Name: "Old", Text: "text", Value: "value"}
		}
		payload, _ := document.Payload(&pb.Page{Url: "http://localhost/"}, records)
		for _, expression := range expressions {
			for _, kind := range []byte{document.KindChanges, document.KindPage} {
				request := Request{Expression: expression, Kind: kind, Payload: payload}
				got := outcome(t.Context(), pool, request)
				request.Expression = "(def unused: .; " + expression + ")"
				if want := outcome(t.Context(), pool, request); got != want {
					t.Errorf("%s on %d of kind %c:\n got %.200s\nwant %.200s", expression, size, kind, got, want)
				}
			}
		}
	}
}
