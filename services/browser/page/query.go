package page

import (
	"context"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Query returns the elements that match a CSS selector, in every frame and shadow root.
func (m *Mirror) Query(ctx context.Context, selector string) ([]*dom.Node, error) {
	return m.query(ctx, "query", selector, `a ref, a CSS selector or role "name"`)
}

// QueryXPath returns the elements that an XPath expression selects, in every frame.
func (m *Mirror) QueryXPath(ctx context.Context, path string) ([]*dom.Node, error) {
	return m.query(ctx, "xpath", path, "an XPath expression that selects elements")
}

func (m *Mirror) query(ctx context.Context, method, selector, kind string) ([]*dom.Node, error) {
	var found []*dom.Node
	for _, v := range m.views() {
		if v.late && v.frame == m.tab.main {
			return nil, ErrBusy
		}
		if v.doc == nil || v.late || !m.shows(v.doc) {
			continue
		}
		ids, err := m.tab.ask(ctx, v.call(method, selector))
		if err != nil {
			return nil, err
		}
		if !ids.IsArray() {
			return nil, fault.Invalid("the target %s is not %s", snapshot.Quote(selector), kind)
		}
		for _, id := range ids.Array() {
			if n := v.doc.Node(int(id.Int())); n != nil {
				found = append(found, n)
			}
		}
	}
	return found, nil
}

// shows reports whether a document hangs from the page's own. Those inside the browser's PDF viewer do not.
func (m *Mirror) shows(doc *dom.Document) bool {
	top := doc.Root
	for top.Parent != nil {
		top = top.Parent
	}
	return top.Doc == m.tab.main.view.doc
}
