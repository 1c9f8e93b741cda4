package render

import (
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sent"
)

// Amend returns a ledger amended by a page of the reply: its lines come in, and those that left the page go.
func (d *Draft) Amend(ledger sent.Ledger, page budget.Page) sent.Ledger {
	var update sent.Update
	former := ledger
	if d.newPage {
		ledger = nil
	}
	for _, change := range d.changes {
		switch e := change.GetElement(); {
		case d.newPage && len(former) > 0:
			update.Add(e, carriedParts(former, change)|former.Has(e.GetRef(), e))
		case change.GetType() == removed:
			update.Drop(e.GetRef())
		}
	}
	for _, e := range d.named {
		update.Add(e, sent.Start)
	}
	for _, row := range page.Shown {
		parts := row.Parts
		if row.Was != nil { // A change adds to what the reader had, and alone gives no line.
			if parts = former.Has(row.Element.GetRef(), row.Was); parts != 0 {
				parts |= row.Parts & sent.Ref
			}
		}
		update.Add(row.Element, parts)
	}
	return ledger.With(update)
}
