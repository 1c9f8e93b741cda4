package axtree

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

var (
	seeds = flag.Uint64("seeds", 50, "how many random pages to try")

	fragments = []string{
		`W`, `<span>W</span>`, `<div>W</div>`, `<p>W <a href=/W>W</a> W</p>`, `<button>W</button>`, `<h2 id=I>W</h2>`,
		`<input id=I value=W>`, `<label for=I>W</label>`, `<label>W <input type=checkbox></label>`, `<span id=I>W</span>`,
		`<button aria-labelledby="I I"></button>`, `<a href=/ aria-owns=I>W</a>`, `<select id=I><option selected>W<option>W</select>`,
		`<ul><li>W <button>Delete</button><li>W <button>Delete</button><li><a href=/>W</a></ul>`,
		`<table><tr><th>W<th>W<tr><td>W<td><a href=/>W</a><tr><td>W<td>W</table>`,
		`<div role=grid aria-rowcount=9><div role=row aria-rowindex=2><div role=gridcell>W</div></div><div role=row aria-rowindex=1>W</div></div>`,
		`<details><summary>W</summary>W</details>`, `<fieldset><legend>W</legend><input></fieldset>`, `<div role=dialog>W</div>`,
		`<div role=menu><div role=menuitem>W</div></div>`, `<div contenteditable>W</div>`, `<pre>W` + "\n" + `W</pre>`,
		`<iframe srcdoc="<p id=I>W</p><input aria-labelledby=I>"></iframe>`, `<div role=alert></div>`, `<section><header>W</header></section>`,
		`<i class=icon-W></i>`, `<input type=checkbox>`, `<input list=I>`, `<datalist id=I><option value=W></datalist>`,
	}
	edits = []string{
		"hidden=", "aria-hidden=true", "inert=", "open=", "disabled=", "id=I", "for=I", "aria-label=W", "aria-labelledby=I",
		"role=button", "role=none", "role=row", "role=listitem", "role=dialog", "role=group", "x-listens=", "x-before=W", "x-value=W",
		"tabindex=0", "checked=", "class=W", "style=cursor:pointer", "style=display:block", "style=display:inline",
		"style=visibility:hidden", "style=visibility:visible", "style=overflow:auto", "style=content-visibility:hidden",
		"style=opacity:0", "style=font-size:0", "style=pointer-events:none", "style=white-space:pre", "style=position:absolute", "x-out=", "x-pinhole=", "x-partial=",
	}
)

// editor makes random changes to a document.
type editor struct {
	*rand.Rand
	body *html.Node
}

func pick[T any](e editor, from []T) T { return from[e.IntN(len(from))] }

func (e editor) fill(template string) string {
	var out strings.Builder
	for _, r := range template {
		switch r {
		case 'W':
			out.WriteString(pick(e, []string{"oak", "elm", "ash", "fir", "yew", "7", "12"}))
		case 'I':
			out.WriteString(pick(e, []string{"a", "b", "c", "d"}))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (e editor) insert(n, parent *html.Node) {
	parent.InsertBefore(n, pick(e, append(slices.Collect(parent.ChildNodes()), nil)))
}

func (e editor) change(t *testing.T) {
	nodes := slices.Collect(e.body.Descendants())
	parents := append(slices.DeleteFunc(slices.Clone(nodes), func(n *html.Node) bool { return n.Type != html.ElementNode }), e.body, e.body)
	parent := pick(e, parents)
	if len(nodes) < 20 || e.IntN(5) == 0 {
		added, err := html.ParseFragment(strings.NewReader(e.fill(pick(e, fragments))), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
		if err != nil {
			t.Fatal(err)
		}
		e.insert(added[0], parent)
		return
	}
	switch n, action := pick(e, nodes), e.IntN(8); {
	case action == 0:
		n.Parent.RemoveChild(n)
	case action == 1 && n != parent && !slices.Contains(slices.Collect(parent.Ancestors()), n):
		n.Parent.RemoveChild(n)
		e.insert(n, parent)
	case action == 2:
		n.Parent.InsertBefore(redrawn(n), n)
		n.Parent.RemoveChild(n)
	case n.Type == html.TextNode:
		n.Data = e.fill("W W")
	case action == 3 && len(n.Attr) > 0:
		n.Attr = n.Attr[:len(n.Attr)-1]
	default:
		key, value, _ := strings.Cut(e.fill(pick(e, edits)), "=")
		n.Attr = append(slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key }), html.Attribute{Key: key, Val: value})
	}
}

func redrawn(n *html.Node) *html.Node {
	twin := &html.Node{Type: n.Type, Data: n.Data, Attr: slices.Clone(n.Attr)}
	for child := range n.ChildNodes() {
		twin.AppendChild(redrawn(child))
	}
	return twin
}

func elementsOf(root *Node) (elements []*pb.Element) {
	walk(root, 0, func(n *Node, _ int) { elements = append(elements, n.Element) })
	return elements
}

func equalButForRef(a, b *pb.Element) bool {
	a = proto.CloneOf(a)
	a.Ref = b.Ref
	return proto.Equal(a, b)
}

func TestUpdateEqualsFreshBuild(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			document := domtest.Parse(t, "")
			e := editor{rand.New(rand.NewPCG(seed, 1)), document.FirstChild.LastChild} //nolint:gosec // seeded on purpose
			page, tree := domtest.Empty(t), New(NewRefs())
			retired := map[string]bool{}
			for range 40 {
				for range 1 + e.IntN(2) {
					for range 1 + e.IntN(3) {
						e.change(t)
					}
					page.Sync(document)
				}
				known := slices.Collect(maps.Keys(tree.byRef))
				got := tree.Update(page.Root)
				fresh := domtest.Empty(t)
				fresh.Sync(document)
				want := New(NewRefs()).Update(fresh.Root)
				if showWithoutRefs(got) != showWithoutRefs(want) || !slices.EqualFunc(elementsOf(got), elementsOf(want), equalButForRef) {
					t.Fatalf("updated\n%s\nbuilt afresh\n%s", show(got), show(want))
				}
				for _, ref := range known {
					retired[ref] = tree.Resolve(ref) == nil
				}
				checkRefs(t, tree, got, retired)
			}
			page.Show("")
			if tree.Update(page.Root); len(tree.byRef)+len(tree.watchers)+len(tree.popups) > 2 {
				t.Errorf("an emptied page keeps %d refs, %d watched ids and %d popups", len(tree.byRef), len(tree.watchers), len(tree.popups))
			}
		})
	}
}

func checkRefs(t *testing.T, tree *Tree, root *Node, retired map[string]bool) {
	t.Helper()
	seen := map[string]bool{}
	for _, e := range elementsOf(root) {
		n := tree.Resolve(e.Ref)
		switch {
		case seen[e.Ref], retired[e.Ref], n == nil:
			t.Fatalf("%s: duplicate %t, retired %t, resolves %t, in\n%s", e.Ref, seen[e.Ref], retired[e.Ref], n != nil, show(root))
		case e.Tag != "" && (n.Tag != e.Tag || tree.RefOf(n) != e.Ref):
			t.Fatalf("%s resolves to a %s whose ref is %s, in\n%s", e.Ref, n.Tag, tree.RefOf(n), show(root))
		}
		seen[e.Ref] = true
	}
	for ref, n := range tree.byRef {
		if tree.Resolve(ref) != n || retired[ref] {
			t.Fatalf("%s is kept for a node that is gone, or has come back", ref)
		}
	}
}

func TestUnchangedLinesKeepTheirPointers(t *testing.T) {
	const page = `<main x-key=m><div x-key=d class=%s><ul><li>Ann <button>Delete</button><li>Bob</ul></div><p x-key=p>%s</p></main>`
	mirror, tree := domtest.New(t, fmt.Sprintf(page, "a", "one")), New(NewRefs())
	first := tree.Update(mirror.Root)
	mirror.Show(fmt.Sprintf(page, "b", "one"))
	if tree.Update(mirror.Root) != first {
		t.Error("a redrawing and a change to a folded wrapper gave a new root")
	}
	mirror.Show(fmt.Sprintf(page, "b", "two"))
	before, after := first.Children[0], tree.Update(mirror.Root).Children[0]
	if before == after || before.Element != after.Element || before.Children[0] != after.Children[0] {
		t.Error("only the changed paragraph and the Nodes above it should be new")
	}
	if text := before.Children[1].Element.Text; text != "one" {
		t.Errorf("the earlier snapshot now says %q", text)
	}
}

func TestRefsOfAFrameEndWithItsDocument(t *testing.T) {
	page, tree := domtest.New(t, `<iframe id=f srcdoc="<button>Pay</button>"></iframe>`), New(NewRefs())
	ref := elementsOf(tree.Update(page.Root))[1].Ref
	page.ByID("f").Embed(domtest.New(t, "<button>Pay</button>").Document)
	if now := elementsOf(tree.Update(page.Root))[1].Ref; now == ref || tree.Resolve(ref) != nil {
		t.Errorf("the button of the next document has %s, and %s resolves to %v", now, ref, tree.Resolve(ref))
	}
}
