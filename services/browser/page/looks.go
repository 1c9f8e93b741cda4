package page

import (
	"context"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// A Look is how an element was restyled or scrolled.
type Look struct {
	// Element is nil for the page itself.
	Element  *dom.Node
	Scrolled bool
	How      []string
}

// MayLookDifferent reports whether a sensor saw an attribute change or a scroll after the last action's first input.
func (t *Tab) MayLookDifferent() bool { return len(t.restyled) > 0 }

// ForgetLooks keeps what one action restyled from being told of the next.
func (t *Tab) ForgetLooks() { t.restyled = nil }

// Looks asks those sensors what shows of it. It returns the first few, and whether there are others.
func (t *Tab) Looks(ctx context.Context) (looks []Look, more bool) {
	for _, v := range t.restyled {
		if v.late || v.doc == nil {
			continue
		}
		answer, _ := t.ask(ctx, v.call("readLooks")) // a document that does not answer has none to give
		more = more || answer.Get("more").Bool()
		for _, seen := range answer.Get("looks").Array() {
			look := Look{Element: v.owner, Scrolled: seen.Get("scrolled").Bool()}
			if id := int(seen.Get("id").Int()); id != 0 {
				look.Element = v.doc.Node(id)
			}
			for _, how := range seen.Get("how").Array() {
				look.How = append(look.How, clean(how.Str, longestMessage))
			}
			looks = append(looks, look)
		}
	}
	return looks, more
}
