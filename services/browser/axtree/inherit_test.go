package axtree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

// lists are ways to draw a list. An item's template takes the key of its nodes, its name, its number and its status.
var lists = []struct{ name, list, item string }{
	{"list", `<ul x-key=l>%s</ul>`, `<li x-key=i%[1]d>%[2]s%[3]s <i>%[4]s</i> <button x-key=b%[1]d aria-description="%[2]s">Delete</button>`},
	{"table", `<table x-key=l><tbody x-key=t>%s</table>`,
		`<tr x-key=i%[1]d><td x-key=c%[1]d><button x-key=b%[1]d aria-description="%[2]s">Delete</button><td>%[2]s%[3]s<td>%[4]s<td>2024`},
	{"cards", `<div x-key=l>%s</div>`,
		`<div x-key=i%[1]d class=card><h3>%[2]s%[3]s</h3><p>%[4]s</p><button x-key=b%[1]d aria-description="%[2]s">Pay</button></div>`},
	{"bare blocks", `<div x-key=l>%s</div>`,
		`<div x-key=i%[1]d>%[2]s%[3]s <i>%[4]s</i> <button x-key=b%[1]d aria-description="%[2]s">Pay</button></div>`},
	{"notebook", `<div x-key=l>%s</div>`,
		`<article x-key=i%[1]d><div>%[4]s</div><div contenteditable>%[2]s</div><div>%[3]s</div><button x-key=b%[1]d aria-description="%[2]s">Run</button></article>`},
}

type wording struct {
	name   func(int) string
	amount string
}

var wordings = map[string]wording{
	"words":    {func(i int) string { return string(rune('A'+i%26)) + string(rune('a'+i/26)) + "x" }, " × %d"},
	"phrases":  {func(i int) string { return "Buy more " + string(rune('a'+i%26)) + string(rune('a'+i/26)) + " today" }, ", %d"},
	"numbered": {func(i int) string { return fmt.Sprint("Order ", 1000+i) }, " (%d)"},
	"Chinese":  {func(i int) string { return string(rune('苹'+i)) + "果" }, "%d个"},
	"Japanese": {func(i int) string { return string(rune('海'+i)) + "のケーキ" }, "%dセット"},
}

type record struct {
	id, amount int
	done       bool
}

// TestRefsFollowTheirItems changes lists that keep a node for each record, that reuse their nodes by index, and that
// are redrawn whole. A ref must never lead to another record, nor leave a node that still shows its own.
func TestRefsFollowTheirItems(t *testing.T) {
	for _, kind := range lists {
		for naming, words := range wordings {
			for _, mode := range []string{"keyed", "reused", "redrawn"} {
				item := either(mode == "redrawn", strings.ReplaceAll(kind.item, "x-key", "x-none"), kind.item)
				t.Run(kind.name+"/"+naming+"/"+mode, func(t *testing.T) {
					for seed := range *seeds / 10 {
						followItems(t, seed, mode, words.name, func(records []record) string {
							var items strings.Builder
							for place, r := range records {
								fmt.Fprintf(&items, item, either(mode == "keyed", r.id, place), words.name(r.id),
									fmt.Sprintf(words.amount, r.amount), either(r.done, "done", "open"))
							}
							return fmt.Sprintf(kind.list, &items)
						})
					}
				})
			}
		}
	}
}

// changeList returns the list after a random change, and the record that was edited, if any. An editor whose text is
// replaced has been edited, so a list of editors has no record replaced in its place.
func changeList(random *rand.Rand, records []record, made *int, editors bool) (_ []record, edited int) {
	fresh := func() record {
		*made++
		return record{id: *made, amount: 1}
	}
	at, change := random.IntN(max(len(records), 1)), random.IntN(8)
	switch {
	case len(records) < 3 || change == 0:
		return slices.Insert(records, at, fresh()), 0
	case change == 1:
		return slices.Delete(records, at, at+1), 0
	case change == 2 && !editors:
		records[at] = fresh()
	case change == 3:
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	case change == 4:
		return append(records[2:], fresh(), fresh()), 0
	case change == 5:
		records[at].amount++
		return records, records[at].id
	default:
		records[at].done = !records[at].done
		return either(change == 6, records, append(records, fresh())), records[at].id
	}
	return records, 0
}

func followItems(t *testing.T, seed uint64, mode string, nameOf func(int) string, draw func([]record) string) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 2)) //nolint:gosec // seeded on purpose
	page, tree := domtest.Empty(t), New(NewRefs())
	var records []record
	refs, made := map[string]string{}, 0
	for range 30 {
		before, edited := slices.Clone(records), 0
		records, edited = changeList(random, records, &made, strings.Contains(page.Markup, "contenteditable"))
		page.Show(draw(records))
		tree.Update(page.Root)
		// In doubt are a redrawn record that was edited, and the last one when it alone is pushed along.
		last := len(before) - 1
		pushed := mode == "reused" && last >= 0 && len(records) > len(before) && slices.Equal(before[:last], records[:last]) && before[last].id != records[last].id
		for name, ref := range refs {
			stands := slices.ContainsFunc(records, func(r record) bool {
				return nameOf(r.id) == name && (mode != "redrawn" || r.id != edited) && (!pushed || r != before[last])
			})
			if n := tree.Resolve(ref); n != nil && n.Attr("aria-description") != name || n == nil && stands {
				t.Fatalf("seed %d: from %v to %v, the ref of %q is lost (%t) or leads to another", seed, before, records, name, n == nil)
			}
		}
		for ref, n := range tree.byRef {
			if n.Tag == "button" {
				refs[n.Attr("aria-description")] = ref
			}
		}
	}
}
