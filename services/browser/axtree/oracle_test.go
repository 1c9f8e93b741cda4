package axtree_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
	"github.com/pagesift/pagesift/services/browser/engine"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/intercept"
	"github.com/pagesift/pagesift/services/browser/journal"
	"github.com/pagesift/pagesift/services/browser/page"
	"github.com/pagesift/pagesift/services/browser/secrets"
)

const bundledPages = "testdata/pages"

var pages = flag.String("pages", bundledPages, "a folder of HTML pages, or a file with a URL on each line, to compare with Chromium")

// mark is the attribute that numbers the elements, so that the two trees can be joined.
const (
	mark         = "data-oracle"
	markElements = `() => {
		let count = 0;
		const visit = (root) => root.querySelectorAll('*').forEach((element) => {
			element.setAttribute('` + mark + `', ++count);
			if (element.shadowRoot) visit(element.shadowRoot);
		});
		visit(document);
	}`
)

var (
	comparedRoles = strings.Fields(`button checkbox columnheader combobox link listbox menuitem menuitemcheckbox
		menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem`)
	comparedStates = strings.Fields("checked collapsed disabled expanded invalid pressed readonly required selected")
	// ariaRoles has the ARIA role for those that only Chromium has, and for kinds of link.
	ariaRoles = map[string]string{
		"DisclosureTriangle": "button", "DisclosureTriangleGrouped": "button", "Date": "textbox", "DateTime": "textbox",
		"InputTime": "textbox", "ColorWell": "textbox",
		"doc-backlink": "link", "doc-biblioref": "link", "doc-glossref": "link", "doc-noteref": "link",
	}
)

// facts are what both trees say of an element.
type facts struct{ role, name, states string }

// spacingOnly is the kind of difference that a reader would not notice. The snapshot drops zero-width spaces and
// icon glyphs, and does not break a word at <wbr>.
const spacingOnly = "spacing or unseen characters in a name"

// TestAgreesWithChromium compares every element that either tree gives an operable role. The bundled pages must
// agree fully, and other pages in 99% of their elements, spacing aside.
func TestAgreesWithChromium(t *testing.T) {
	tab := openTab(t)
	differences := map[string][]string{}
	total, differing := 0, 0
	for _, url := range addresses(t) {
		load(t, tab, url)
		ours, theirs := ourFacts(tab.Mirror.Lines()), chromiumFacts(t, tab)
		for _, id := range operableInEither(ours, theirs) {
			total++
			if kind := kindOfDifference(ours[id], theirs[id]); kind != "" {
				differing++
				differences[kind] = append(differences[kind], fmt.Sprintf("ours %q, Chromium's %q, element %s of %s", ours[id], theirs[id], id, url))
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(differences)) {
		examples := slices.Compact(differences[kind])
		t.Logf("%d × %s, such as\n%s", len(differences[kind]), kind, strings.Join(examples[:min(len(examples), 5)], "\n"))
	}
	serious := differing - len(differences[spacingOnly])
	share := func(differing int) float64 { return 100 * float64(total-differing) / float64(total) }
	t.Logf("of %d elements, %d agree exactly (%.2f%%), and %d spacing aside (%.2f%%)",
		total, total-differing, share(differing), total-serious, share(serious))
	if total == 0 || share(serious) < 99 || *pages == bundledPages && differing > 0 {
		t.Error("too few elements agree")
	}
}

func openTab(t *testing.T) *page.Tab {
	t.Helper()
	browsers := engine.New(chromium.Options{Headless: true}, "")
	t.Cleanup(browsers.Close)
	browser, err := browsers.Browser(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	settings := &page.Settings{Device: page.Device{Width: 1280, Height: 720}, NavigationTimeout: time.Minute}
	tab, err := page.NewGroup(browser, settings, page.Shared{
		Refs: axtree.NewRefs(), Masker: secrets.New(nil), Rules: intercept.New(intercept.Origins{}, nil),
		Journal: &journal.Journal{}, History: &history.History{},
	}).Current(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return tab
}

func addresses(t *testing.T) (urls []string) {
	t.Helper()
	if list, err := os.ReadFile(*pages); err == nil {
		return strings.Fields(string(list))
	}
	server := httptest.NewServer(http.FileServer(http.Dir(*pages)))
	t.Cleanup(server.Close)
	err := fs.WalkDir(os.DirFS(*pages), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".html") {
			urls = append(urls, server.URL+"/"+path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return urls
}

func load(t *testing.T, tab *page.Tab, url string) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", url, err)
		}
	}
	must(tab.Do(t.Context(), func(a *page.Act) error { return a.Navigator().Open(url) }))
	_, err := tab.Call(t.Context(), cdp.RuntimeEvaluate{Expression: "(" + markElements + ")()"})
	must(err)
	must(tab.Sync(t.Context()))
}

func ourFacts(root *axtree.Node) map[string]facts {
	found := map[string]facts{}
	var visit func(*axtree.Node)
	visit = func(n *axtree.Node) {
		for _, child := range n.Children {
			e := child.Element
			if i := slices.IndexFunc(e.Attributes, func(a *pb.Attribute) bool { return a.Name == mark }); i >= 0 {
				states := map[string]string{}
				for _, state := range e.States {
					states[state.Name] = state.Value
				}
				if e.Tag == "select" && e.Role == "combobox" {
					states["collapsed"] = "" // it always is, so the snapshot does not say so
				}
				found[e.Attributes[i].Value] = facts{e.Role, e.Name, listStates(states)}
			}
			visit(child)
		}
	}
	visit(root)
	return found
}

func listStates(states map[string]string) string {
	var list []string
	for _, name := range comparedStates {
		if value, set := states[name]; set && value == "mixed" {
			list = append(list, name+"=mixed")
		} else if set {
			list = append(list, name)
		}
	}
	return strings.Join(list, " ")
}

func chromiumFacts(t *testing.T, tab *page.Tab) map[string]facts {
	t.Helper()
	document, err := tab.Call(t.Context(), cdp.DOMGetDocument{Depth: new(-1), Pierce: true})
	if err != nil {
		t.Fatal(err)
	}
	marks := map[int64]string{}
	readMarks(gjson.GetBytes(document, "root"), marks)
	tree, err := tab.Call(t.Context(), cdp.AccessibilityGetFullAXTree{})
	if err != nil {
		t.Fatal(err)
	}
	// The options of a drop-down select share one line, and are not compared.
	inDropDown := map[string]bool{}
	found := map[string]facts{}
	for _, node := range gjson.GetBytes(tree, "nodes").Array() {
		role := node.Get("role.value").Str
		if role == "MenuListPopup" || inDropDown[node.Get("parentId").Str] {
			inDropDown[node.Get("nodeId").Str] = true
		} else if id := marks[node.Get("backendDOMNodeId").Int()]; id != "" && !node.Get("ignored").Bool() {
			if aria, renamed := ariaRoles[role]; renamed {
				role = aria
			}
			found[id] = facts{role, strings.Join(strings.Fields(node.Get("name.value").Str), " "), chromiumStates(node)}
		}
	}
	return found
}

func readMarks(node gjson.Result, marks map[int64]string) {
	var id int64
	node.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "backendNodeId":
			id = value.Int()
		case "attributes":
			for pair := range slices.Chunk(value.Array(), 2) {
				if pair[0].Str == mark {
					marks[id] = pair[1].Str
				}
			}
		case "children", "shadowRoots":
			value.ForEach(func(_, child gjson.Result) bool {
				readMarks(child, marks)
				return true
			})
		}
		return true
	})
}

func chromiumStates(node gjson.Result) string {
	states := map[string]string{}
	for _, property := range node.Get("properties").Array() {
		switch name, value := property.Get("name").Str, property.Get("value.value").String(); {
		case name == "expanded" && value == "false":
			states["collapsed"] = ""
		case value != "false":
			states[name] = value
		}
	}
	return listStates(states)
}

func operableInEither(ours, theirs map[string]facts) []string {
	ids := map[string]bool{}
	for _, side := range []map[string]facts{ours, theirs} {
		for id, f := range side {
			if slices.Contains(comparedRoles, f.role) {
				ids[id] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(ids))
}

func kindOfDifference(ours, theirs facts) string {
	letters := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsGraphic(r) && !unicode.IsSpace(r) {
				return r
			}
			return -1
		}, name)
	}
	switch {
	case ours == theirs:
		return ""
	case ours.role == "":
		return "no line for a " + theirs.role
	case theirs.role == "":
		return "a " + ours.role + " that Chromium leaves out"
	case ours.role != theirs.role:
		return "role " + ours.role + " for " + theirs.role
	case ours.name == theirs.name:
		return fmt.Sprintf("states [%s] for [%s] on a %s", ours.states, theirs.states, ours.role)
	case letters(ours.name) == letters(theirs.name):
		return spacingOnly
	}
	return "another name for a " + ours.role
}
