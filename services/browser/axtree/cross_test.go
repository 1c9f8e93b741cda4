package axtree

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

// In these templates N is a record's number, and a control marked M acts on that record. Each tells the record
// in just one way.
var (
	recordPages = []struct{ path, markup string }{
		{"/r/N", `<h1>Record</h1><button M>Delete</button>`},
		{"/r?id=N", `<h1>Record</h1><form><input name=memo aria-label=Memo M><button M>Save</button></form>`},
		{"/r?id=N", `<h1>Record</h1><form method=post action=/save><button M>Save</button></form>`},
		{"/#/r/N", `<h1>Record</h1><a href=# M>Delete</a><a href="javascript:drop()" M>Drop</a>`},
		{"/r/N/", `<a href=delete M>Delete</a>`},
		{"/r/N", `<header><button M>Delete</button></header><nav><button M>Drop</button></nav>`},
		{"/queue", `<h1>Record N</h1><form method=post><button M>Accept</button></form>`},
		{"/queue", `<form method=post><input type=hidden name=token_id value=1000000000N><button M>Revoke</button></form>`},
		{"/queue", `<form method=post><input type=hidden name=invite_token value=1000000000N><button M>Revoke</button></form>`},
		{"/queue", `<form method=post id=f><button M>Accept</button></form><input type=hidden form=f name=id value=N>`},
		{"/queue", `<form method=post><input type=hidden name=return value=N><button M>Refund</button></form>`},
		{"/queue", `<form method=post><input readonly aria-label=Id value=N><button M>Refund</button></form>`},
		{"/queue", `<form method=post action=/r/N id=f></form><button form=f M>Accept</button>`},
		{"/queue", `<form method=post><button name=id value=N M>Accept</button><button formaction=/r/N M>Refuse</button></form>`},
		{"/queue", `<button hx-delete=/r/N M>Delete</button><a href=/drop data-id=N M>Drop</a>`},
	}
	recordRows = []struct{ list, row string }{
		{"<table>%s</table>", `<tr><td>Record N<td><button M>Delete</button>`},
		{"<table>%s</table>", `<tr><td><a href=/r/N M>Untitled</a><td><button M>Delete</button>`},
		{"<form method=post><table>%s</table></form>", `<tr><td><input type=checkbox aria-label=Pick value=N M><td>Untitled`},
		{"<ul>%s</ul>", `<li>Record N<ul><li><button M>Delete</button></ul>`},
		{"<ul>%s</ul>", `<li data-id=N>Untitled <button M>Delete</button>`},
		{"<div>%s</div>", `<div><p>Record N</p><div><button M>Delete</button></div></div>`},
		{"<div>%s</div>", `<p>Record N</p><button M>Delete</button>`},
	}
)

func recordMarkup(template string, id int) string {
	n := strconv.Itoa(id)
	return strings.NewReplacer(" M", " aria-description="+n, "N", n).Replace(template)
}

// TestRefNeverActsOnAnotherRecord walks at random over sites, by new documents and by redrawing everything.
func TestRefNeverActsOnAnotherRecord(t *testing.T) {
	const frame = `<html x-url="https://a.test%s"><div><nav><a href=/ aria-description=home>Home</a></nav>%s</div>`
	for seed := range *seeds * 4 {
		random := rand.New(rand.NewPCG(seed, 3)) //nolint:gosec // seeded on purpose
		kind, redraws := random.IntN(len(recordPages)+len(recordRows)), random.IntN(3) == 0
		page, tree := domtest.Empty(t), New(NewRefs())
		records := map[string]string{}
		for range 8 {
			var markup string
			if id := random.IntN(4); kind < len(recordPages) {
				markup = fmt.Sprintf(frame, recordMarkup(recordPages[kind].path, id), recordMarkup(recordPages[kind].markup, id))
			} else {
				list, rows := recordRows[kind-len(recordPages)], ""
				for _, row := range random.Perm(5)[:1+id] {
					rows += recordMarkup(list.row, row)
				}
				markup = fmt.Sprintf(frame, "/list", fmt.Sprintf(list.list, rows))
			}
			before := page.Markup
			if !redraws {
				page, tree = domtest.Empty(t), tree.Next()
			}
			page.Show(markup)
			for _, e := range elementsOf(tree.Update(page.Root)) {
				record := tree.Resolve(e.Ref).Attr("aria-description")
				was, known := records[e.Ref]
				if known && was != record || !known && before != "" && record == "home" {
					t.Fatalf("seed %d, redrawn %t: %s of record %q (known: %t) is now of %q, from\n%s\nto\n%s", seed, redraws, e.Ref, was, known, record, before, markup)
				}
				records[e.Ref] = record
			}
		}
	}
}
