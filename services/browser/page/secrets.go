package page

import (
	"iter"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// AddPassword tells the masker of a password, with what the page showed before it.
func (m *Mirror) AddPassword(password string) {
	m.tab.group.Masker.AddPassword(password, m.shown(m.doc, false))
}

// notePasswords tells the masker what the fields hold that a patch to a document has touched.
func (m *Mirror) notePasswords(doc *dom.Document, fields []*dom.Node, first bool) {
	for _, field := range fields {
		m.tab.group.Masker.AddPassword(field.Value, m.shown(doc, first))
		m.tab.group.Masker.AddPassword(field.Attr("value"), m.shown(doc, first))
	}
}

// shown yields a document's texts as they were before the patches that are not yet committed, or after its first.
func (m *Mirror) shown(doc *dom.Document, first bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		var walk func(*dom.Node) bool
		walk = func(n *dom.Node) bool {
			state := n.Former()
			if (n.Fresh && !first) || state.Is(dom.Hidden) {
				return true
			}
			texts := []string{state.Text, state.Attr("placeholder"), state.Attr("aria-label"), state.Attr("title"), state.Attr("alt")}
			if !state.Is(dom.Password) {
				texts = append(texts, state.Value)
			}
			for _, text := range texts {
				if text != "" && !yield(text) {
					return false
				}
			}
			for _, child := range state.Children {
				if !walk(child) {
					return false
				}
			}
			return true
		}
		if doc != nil && yield(m.title) && yield(m.tab.URL()) {
			walk(doc.Root)
		}
	}
}
