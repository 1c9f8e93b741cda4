package axtree

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

const shop = `<main id=main><div id=wrap><h1 id=title>Shop</h1><p id=prose>Read <b id=bold>the <a id=link href=/t>terms</a></b></p></div>
<table><tr id=row><td id=cell>Rope<td><button id=buy>Buy rope</button><tr><td>Lamp<td><button id=buy2>Buy</button></table>
<div hidden id=drawer><div>Ask</div><p>first</p><button id=secret>Buy</button></div><div id=card style="cursor:pointer">Overnight <i>barge</i></div>
<fieldset disabled><label id=label><input id=box type=checkbox checked>Gift</label></fieldset><input id=code readonly></main>`

func open(t *testing.T, markup string) (*domtest.Page, *Tree, *Node) {
	t.Helper()
	page, tree := domtest.New(t, markup), New(NewRefs())
	return page, tree, tree.Update(page.Root)
}

func TestScoped(t *testing.T) {
	page, tree, root := open(t, shop)
	for id, want := range map[string]string{
		"wrap":   "- generic\n  - heading \"Shop\" [level=1]\n  - paragraph: Read the terms\n    - link \"terms\"",
		"row":    "- row \"Rope Buy rope\"\n  - cell: Rope\n  - cell\n    - button \"Buy rope\"",
		"cell":   `- cell "Rope"`,
		"secret": `- button "Buy" [hidden]`,
		"drawer": "- generic [hidden]\n  - text: Ask\n  - paragraph: first\n  - button \"Buy\"",
		"label":  "- generic\n  - checkbox \"Gift\" [checked] [disabled]",
	} {
		view := tree.Scoped(page.ByID(id))
		if got := showWithoutRefs(view); got != want {
			t.Errorf("#%s:\n%s\nwant\n%s", id, got, want)
		}
		if tree.Resolve(view.Children[0].Element.Ref) != page.ByID(id) {
			t.Errorf("the ref of #%s does not resolve to it", id)
		}
	}
	page.Show(shop)
	if tree.Update(page.Root) != root {
		t.Error("scoped views disturbed the tree")
	}
}

func TestFind(t *testing.T) {
	page, tree, _ := open(t, shop)
	for _, c := range []struct{ role, name, want string }{
		{"button", "Buy", "buy2"},
		{"button", "buy", "buy buy2"},
		{"cell", "Rope", "cell"},
		{"row", "rope", "row"},
		{"checkbox", "Gift", "box"},
		{"paragraph", "Read the terms", "prose"},
		{"text", "Overnight barge", "card"},
		{"generic", "Overnight barge", "card"},
		{"text", "terms", "link"},
		{"link", "Buy", ""},
	} {
		var ids []string
		for _, n := range tree.Find(page.Root, c.role, c.name) {
			ids = append(ids, n.Attr("id"))
		}
		if got := strings.Join(ids, " "); got != c.want {
			t.Errorf("%s %q found %q, want %q", c.role, c.name, got, c.want)
		}
	}
}

func TestRefOfGivesTheNearestLine(t *testing.T) {
	page, tree, _ := open(t, shop)
	tree.Scoped(page.ByID("cell"))
	for id, want := range map[string]string{"link": "link", "bold": "prose", "cell": "row", "wrap": "main", "secret": "main"} {
		if got := tree.Resolve(tree.RefOf(page.ByID(id))).Attr("id"); got != want {
			t.Errorf("#%s is on the line of #%s, want #%s", id, got, want)
		}
	}
	if ref := tree.RefOf(page.Root); ref != "" {
		t.Errorf("the document has the ref %s", ref)
	}
}

func TestFactsAboutOneElement(t *testing.T) {
	page, _, root := open(t, shop)
	label, box, code := page.ByID("label"), page.ByID("box"), page.ByID("code")
	if Control(label) != box || !Checked(label) || !Disabled(box) || Disabled(code) || !ReadOnly(code) || ReadOnly(box) {
		t.Error("wrong control or state")
	}
	for id, want := range map[string]string{"cell": `cell "Rope"`, "wrap": "generic: Shop Read the terms", "code": "textbox [hint=code]"} {
		if got := snapshot.Line(Describe(page.ByID(id))); got != want {
			t.Errorf("#%s is described as %s, want %s", id, got, want)
		}
	}
	if got, want := Summary(root), "Shop Read the terms Rope Lamp Overnight barge Gift"; got != want {
		t.Errorf("summary %q, want %q", got, want)
	}
}

func TestPasswordIsNowhere(t *testing.T) {
	page, tree, root := open(t, `<h1 id=h>Key <input id=p type=password value=hunter2 data-old=hunter2></h1>
		<button aria-labelledby=p></button><input type=button x-password value=hunter2><a href=/><input x-password value=hunter2></a>`)
	field := page.ByID("p")
	for _, e := range append(slices.Concat(elementsOf(root), elementsOf(tree.Scoped(field))), Describe(field), Describe(page.ByID("h"))) {
		if strings.Contains(e.String(), "hunter2") {
			t.Errorf("leaked in %v", e)
		}
	}
}

func TestHugeTextIsSplitAndKept(t *testing.T) {
	text := strings.TrimSpace(strings.Repeat("wörd ", 300_000))
	_, _, root := open(t, "<p>"+text+"</p><textarea>"+text+"</textarea><button>"+text+"</button><img alt=a src='data:"+text+"'>")
	for _, e := range elementsOf(root) {
		if size := proto.Size(e); size > 256<<10 {
			t.Errorf("a %s takes %d bytes", e.Role, size)
		}
	}
	for _, line := range root.Children[:3] {
		var pieces []string
		for _, e := range elementsOf(&Node{Children: []*Node{line}}) {
			pieces = append(pieces, snapshot.Content(e))
		}
		if strings.Join(pieces, " ") != text {
			t.Errorf("the pieces of the %s do not add up to its text", line.Element.Role)
		}
	}
}

func TestRoleDependsOnAncestors(t *testing.T) {
	page := domtest.New(t, `<table role=grid><tr><th id=a>A<tr><th id=b>B<td id=c>C</table><article><footer id=d></footer></article>`)
	for n, want := range map[*dom.Node]string{
		page.ByID("a"): "columnheader", page.ByID("b"): "rowheader", page.ByID("c"): "gridcell", page.ByID("d"): "generic",
	} {
		if got := Role(n); got != want {
			t.Errorf("#%s is a %s, want %s", n.Attr("id"), got, want)
		}
	}
}
