package page

import (
	"context"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Query returns the elements that match a CSS selector, in every frame and shadow root.
func (m *Mirror) Query(ctx context.Context, selector string) ([]*dom.Node, error) {
	var found []*dom.Node
	for _, v := range m.views() {
		if v.late && v.frame == m.tab.main {
			return nil, ErrBusy
		}
		if v.doc == nil || v.late || (v.frame != m.tab.main && v.owner == nil) {
			continue
		}
		ids, err := m.tab.ask(ctx, v.call("query", selector))
		if err != nil {
			return nil, err
		}
		if !ids.IsArray() {
			return nil, fault.Invalid(`%s is not a ref, a CSS selector or role "name"`, snapshot.Quote(selector))
		}
		for _, id := range ids.Array() {
			if n := v.doc.Node(int(id.Int())); n != nil {
				found = append(found, n)
			}
		}
	}
	return found, nil
}
