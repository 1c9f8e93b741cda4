package sent

import (
	"fmt"
	"math/rand/v2"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func TestALedgerAgreesWithAMap(t *testing.T) {
	type record struct {
		text  string
		parts Parts
	}
	r, ledger, model := rand.New(rand.NewPCG(1, 2)), Ledger(nil), map[string]record{}
	for range 300 {
		var update Update
		for range r.IntN(8) {
			ref, now := fmt.Sprint("e", r.IntN(20)), record{fmt.Sprint(r.IntN(2)), Parts(r.IntN(int(All) + 1))}
			if now.parts == 0 {
				update.Drop(ref)
			} else if update.Add(&pb.Element{Ref: ref, Text: now.text}, now.parts); model[ref].text == now.text {
				now.parts |= model[ref].parts
			}
			model[ref] = now
		}
		ledger = ledger.With(update)
		for ref, want := range model {
			if got := ledger.Has(ref, &pb.Element{Text: want.text}); got != want.parts || ledger.Has(ref, &pb.Element{Text: "other"}) != 0 {
				t.Fatalf("%s has the parts %d, want %d", ref, got, want.parts)
			}
		}
	}
}

func TestAFullLedgerKeepsTheStartOfTheNewestPage(t *testing.T) {
	var ledger Ledger
	for _, page := range []string{"a", "b"} {
		var update Update
		for i := range 2 * maxRecords {
			update.Add(&pb.Element{Ref: fmt.Sprint(page, i)}, All)
		}
		ledger = ledger.With(update)
		if _, err := Parse(ledger); err != nil || ledger.Under(page+"0") != All {
			t.Errorf("page %s: %v", page, err)
		}
	}
}
