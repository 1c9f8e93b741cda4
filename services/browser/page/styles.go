package page

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/pagesift/pagesift/services/browser/cascade"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/sourcemap"
)

// Styles are the rules that bear on an element, strongest first.
type Styles struct {
	Rules []*cascade.Rule
	// Asked are the longhands of the property that was asked about.
	Asked []string

	sources *Sources
	view    *view
	sheets  map[string]cdp.Sheet
}

// Styles returns an element's rules. The browser follows style sheets only for as long as this takes.
func (s *Sources) Styles(ctx context.Context, n *dom.Node, property string, rightToLeft bool) (*Styles, error) {
	t := s.tab
	v, err := t.Mirror.viewOf(n)
	if err != nil {
		return nil, err
	}
	element, err := t.ask(ctx, v.evaluate("element", []any{n.ID}, false))
	if err != nil {
		return nil, err
	}
	defer v.session.Send(cdp.Raw{Method: "CSS.disable"}, cdp.Raw{Method: "DOM.disable"}, cdp.RuntimeReleaseObjectGroup{ObjectGroup: objectGroup})
	styles := &Styles{sources: s, view: v, sheets: map[string]cdp.Sheet{}}
	call := func(method string, params map[string]any) (cdp.Reply, error) {
		return t.wait(ctx, v.session.Start(cdp.Raw{Method: method, Params: params}), settleLimit)
	}
	return styles, s.during(func(event cdp.Event) {
		if added, ok := event.(*cdp.SheetAdded); ok {
			styles.sheets[added.Header.ID] = added.Header
		}
	}, func() error {
		v.session.Send(cdp.DOMGetDocument{Depth: new(0)})
		if _, err := call("CSS.enable", nil); err != nil {
			return err
		}
		node, err := cdp.As[map[string]any](call("DOM.requestNode", map[string]any{"objectId": element.Str}))
		if err != nil {
			return err
		}
		matched, err := cdp.As[cascade.Matched](call("CSS.getMatchedStylesForNode", node))
		if err != nil {
			return err
		}
		reply, err := t.ask(ctx, v.session.Start(probe(v.world, "longhands", append(matched.Properties(), property))))
		if err != nil {
			return err
		}
		var longhands cascade.Longhands
		err = json.Unmarshal([]byte(reply.Raw), &longhands)
		longhands.MakePhysical(rightToLeft)
		styles.Rules, styles.Asked = cascade.Resolve(matched, longhands), longhands.Of(property)
		return err
	})
}

// Where returns the file and line of a rule, as far as the page tells.
func (st *Styles) Where(ctx context.Context, rule *cascade.Rule) string {
	t := st.sources.tab
	sheet, known := st.sheets[rule.Sheet]
	switch {
	case !known || rule.Place == nil && sheet.URL == "":
		return ""
	case rule.Place == nil:
		return t.fileName(sheet.URL)
	}
	ctx, cancel := context.WithTimeout(ctx, mapWait)
	defer cancel()
	st.sources.refresh()
	at := sourcemap.Position{URL: sheet.URL, Line: rule.Place.Line, Column: rule.Place.Column}
	base := sheet.URL
	if base == "" {
		base = st.view.url
	}
	if source, ok := st.sources.mapOf(sheet.FrameID, base, sheet.Map).await(ctx).Find(at.Line, at.Column); ok {
		return t.fileAndLine(source)
	}
	if sheet.URL == "" {
		return st.injected(ctx, sheet, at)
	}
	if !sheet.Named {
		if at.Line == 0 {
			at.Column += int(sheet.Column)
		}
		at.Line += int(sheet.Line)
	}
	return t.fileAndLine(at)
}

// injected names a sheet that a script put in the page. Vite says which file it was made from.
func (st *Styles) injected(ctx context.Context, sheet cdp.Sheet, at sourcemap.Position) string {
	t := st.sources.tab
	owner, err := cdp.As[cdp.DOMDescribeNodeResult](t.wait(ctx, st.view.session.Start(cdp.DOMDescribeNode{BackendNodeID: sheet.Owner}), answerGrace))
	if err == nil && owner.Node != nil {
		for attribute := range slices.Chunk(owner.Node.Attributes, 2) {
			if attribute[0] == "data-vite-dev-id" {
				at.URL = query().ReplaceAllString("file://"+attribute[1], "$1")[len("file://"):]
				return t.fileAndLine(at) + " as built"
			}
		}
	}
	return "added by a script"
}
