// Package domtest makes DOM mirrors from HTML, for tests that need no browser.
//
// There is no style sheet. An element's facts come from its tag, from the hidden attribute, and from the display,
// visibility, cursor, text-transform and like properties of its style attribute. What only
// a live page knows is given in attributes that are not mirrored: x-listens, x-modal, x-password, x-indeterminate,
// x-out (out of sight, with all within), x-pinhole, x-partial, x-colour,
// x-before, x-after, x-value, x-validation, x-url and x-base on the html element, and x-key, which Show explains.
package domtest

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// Page is a mirror with a stand-in for the sensor.
type Page struct {
	*dom.Document
	// Markup is what Show was last given.
	Markup string

	t      testing.TB
	ids    map[*html.Node]int
	keys   map[string]int
	sent   map[sentKey]string
	frames map[int]*Page
	lastID int
}

type sentKey struct{ id, op int }

// The operations of a patch.
const (
	opText = iota
	opElement
	opChildren
)

// New returns a page that shows the markup.
func New(t testing.TB, markup string) *Page {
	t.Helper()
	p := Empty(t)
	p.Show(markup)
	return p
}

// Empty returns a page with nothing in it.
func Empty(t testing.TB) *Page {
	return &Page{Document: dom.NewDocument(), t: t, lastID: dom.RootID, frames: map[int]*Page{}}
}

// Parse returns the document that the markup describes.
func Parse(t testing.TB, markup string) *html.Node {
	t.Helper()
	document, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		t.Fatal(err)
	}
	return document
}

// Show replaces the page's content. Every node is a new one except for html, body, and elements whose x-key
// attribute the page had before.
func (p *Page) Show(markup string) {
	p.t.Helper()
	p.Markup = markup
	p.Sync(Parse(p.t, markup))
}

// Sync sends the mirror a patch with what has changed in the document, whose nodes the caller may have edited.
func (p *Page) Sync(document *html.Node) {
	p.t.Helper()
	p.Apply(p.Patch(document))
	for n, id := range p.ids {
		if source, ok := attribute(n, "srcdoc"); ok {
			if p.frames[id] == nil {
				p.frames[id] = Empty(p.t)
			}
			p.frames[id].Show(source)
			p.Node(id).Embed(p.frames[id].Document)
		} else if p.frames[id] != nil {
			p.Node(id).Embed(nil)
			delete(p.frames, id)
		}
	}
}

// Apply applies a patch.
func (p *Page) Apply(patch string) {
	p.t.Helper()
	if _, err := p.Document.Apply(patch); err != nil {
		p.t.Fatal(err)
	}
}

// Patch returns what Sync would send. It has to be applied before the next one is made.
func (p *Page) Patch(document *html.Node) string {
	s := scan{Page: p, ids: map[*html.Node]int{}, keys: map[string]int{}, sent: map[sentKey]string{}}
	if root := document.LastChild; root != nil {
		s.send(opElement, dom.RootID, "#document", 0, dom.Block, 2, dom.URLAttribute, attr(root, "x-url"), dom.BaseAttribute, attr(root, "x-base"), 0)
	}
	s.children(document, dom.RootID, 0)
	p.ids, p.keys, p.sent = s.ids, s.keys, s.sent
	return "[" + strings.Join(s.patch, ",") + "]"
}

// ByID returns the element with an id attribute.
func (p *Page) ByID(id string) *dom.Node {
	p.t.Helper()
	n := p.Root.ByID(id)
	if n == nil {
		p.t.Fatalf("the page has no #%s", id)
	}
	return n
}

type scan struct {
	*Page
	ids   map[*html.Node]int
	keys  map[string]int
	sent  map[sentKey]string
	patch []string
}

func (s *scan) send(op, id int, operands ...any) {
	list, err := json.Marshal(append([]any{op, id}, operands...))
	if err != nil {
		s.t.Fatal(err)
	}
	key, text := sentKey{id, op}, string(list[1:len(list)-1])
	if s.sent[key] = text; s.Page.sent[key] != text {
		s.patch = append(s.patch, text)
	}
}

func (s *scan) identify(n *html.Node) int {
	key, _ := attribute(n, "x-key")
	if n.Type == html.ElementNode && (n.Data == "html" || n.Data == "body") {
		key = n.Data
	}
	id := max(s.Page.ids[n], s.Page.keys[key])
	if id == 0 {
		s.lastID++
		id = s.lastID
	}
	if s.ids[n] = id; key != "" {
		s.keys[key] = id
	}
	return id
}

func (s *scan) children(parent *html.Node, parentID int, outer dom.Flags) {
	var ids []any
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			ids = append(ids, s.identify(n))
			s.send(opText, s.ids[n], n.Data)
		case n.Type == html.ElementNode && !slices.Contains([]string{"head", "script", "style", "template"}, n.Data):
			ids = append(ids, s.element(n, outer))
		}
	}
	s.send(opChildren, parentID, append([]any{len(ids)}, ids...)...)
}

func (s *scan) element(n *html.Node, outer dom.Flags) int {
	id, flags := s.identify(n), styleOf(n, outer)
	var attrs []any
	for _, attr := range n.Attr {
		if attr.Key != "style" && !strings.HasPrefix(attr.Key, "x-") {
			attrs = append(attrs, attr.Key, attr.Val)
		}
	}
	extras := []any{5, attr(n, "x-before"), attr(n, "x-after"), valueOf(n), attr(n, "x-validation"), attr(n, "x-colour")}
	s.send(opElement, id, slices.Concat([]any{n.Data, 0, flags | stateOf(n), len(attrs) / 2}, attrs, extras)...)
	if n.Data != "iframe" && n.Data != "textarea" {
		s.children(n, id, flags|outer&dom.Hidden)
	}
	return id
}
