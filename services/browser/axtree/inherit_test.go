package axtree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

// lists are ways to draw a list. An item's template takes its place, which keys its nodes, and its name.
var lists = []struct{ name, list, item string }{
	{"list", `<ul x-key=l>%s</ul>`, `<li x-key=i%[1]d>%[2]s <button x-key=b%[1]d data-item="%[2]s">Delete</button>`},
	{"table", `<table x-key=l><tbody x-key=t>%s</table>`,
		`<tr x-key=i%[1]d><td x-key=c%[1]d><button x-key=b%[1]d data-item="%[2]s">Delete</button><td>%[2]s<td>open<td>2024`},
	{"cards", `<div x-key=l>%s</div>`,
		`<div x-key=i%[1]d class=card><h3>%[2]s</h3><p>Due soon</p><button x-key=b%[1]d data-item="%[2]s">Pay</button></div>`},
	{"bare blocks", `<div x-key=l>%s</div>`, `<div x-key=i%[1]d>%[2]s <button x-key=b%[1]d data-item="%[2]s">Pay</button></div>`},
}

var itemNames = map[string]func(int) string{
	"words":    func(i int) string { return string(rune('A'+i%26)) + string(rune('a'+i/26)) + "x" },
	"phrases":  func(i int) string { return "Buy more " + string(rune('a'+i%26)) + string(rune('a'+i/26)) + " today" },
	"numbered": func(i int) string { return fmt.Sprint("Order ", 1000+i) },
}

// TestRefsFollowTheirItems shuffles lists that are redrawn whole, and lists that reuse their nodes by index.
func TestRefsFollowTheirItems(t *testing.T) {
	for _, kind := range lists {
		for naming, nameOf := range itemNames {
			for mode, item := range map[string]string{"reused": kind.item, "redrawn": strings.ReplaceAll(kind.item, "x-key", "x-none")} {
				t.Run(kind.name+"/"+naming+"/"+mode, func(t *testing.T) {
					for seed := range *seeds / 10 {
						followItems(t, seed, nameOf, func(names []string) string {
							var items strings.Builder
							for place, name := range names {
								fmt.Fprintf(&items, item, place, name)
							}
							return fmt.Sprintf(kind.list, &items)
						})
					}
				})
			}
		}
	}
}

func followItems(t *testing.T, seed uint64, nameOf func(int) string, draw func([]string) string) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 2)) //nolint:gosec // seeded on purpose
	page, tree := domtest.Empty(t), New(NewRefs())
	var names []string
	refs := map[string]string{}
	for made := range 30 {
		before := slices.Clone(names)
		switch at := random.IntN(max(len(names), 1)); {
		case len(names) < 3 || random.IntN(4) == 0:
			names = slices.Insert(names, at, nameOf(made))
		case random.IntN(3) == 0:
			names = slices.Delete(names, at, at+1)
		case random.IntN(2) == 0:
			names[at] = nameOf(made)
		default:
			random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		}
		page.Show(draw(names))
		tree.Update(page.Root)
		for name, ref := range refs {
			if n := tree.Resolve(ref); n != nil && n.Attr("data-item") != name || n == nil && slices.Contains(names, name) {
				t.Fatalf("from %q to %q, the ref of %q is lost (%t) or leads to another", before, names, name, n == nil)
			}
		}
		for ref, n := range tree.byRef {
			if n.Tag == "button" {
				refs[n.Attr("data-item")] = ref
			}
		}
	}
}
