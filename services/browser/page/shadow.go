package page

import (
	"context"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// searchSource asks whether the document's markup has closed shadow roots, which the parser attaches unseen by the
// hooks. The Page domain's own search would fetch every resource again.
func (v *view) searchSource() {
	if v.doc == nil && v.search == nil {
		v.search = v.session.Start(cdp.NetworkSearchInResponseBody{
			RequestID: cdp.NetworkRequestID(v.loader), Query: `shadowrootmode\s*=\s*.?closed`, IsRegex: true,
		})
	}
}

// declaresShadowRoots reports the search's answer, once. Markup that the network did not bring may have any.
func (m *Mirror) declaresShadowRoots(ctx context.Context, v *view) bool {
	if v.search == nil || v.doc == nil {
		return false
	}
	found, err := cdp.As[cdp.NetworkSearchInResponseBodyResult](m.tab.wait(ctx, v.search, answerGrace))
	v.search = nil
	return len(found.Result) > 0 || (isGone(err) && v.url != "" && v.url != blankURL)
}

func (m *Mirror) revealShadowRoots(ctx context.Context, v *view) {
	document, err := m.tab.ask(ctx, v.evaluate("document", nil, false))
	if err != nil {
		return
	}
	call := v.session.Start(cdp.DOMDescribeNode{ObjectID: cdp.RuntimeRemoteObjectID(document.Str), Depth: new(-1), Pierce: true})
	root, err := cdp.As[cdp.DOMDescribeNodeResult](m.tab.wait(ctx, call, settleLimit))
	if err != nil || root.Node == nil {
		return
	}
	var visit func(*cdp.DOMNode)
	visit = func(node *cdp.DOMNode) {
		if node.ShadowRootType == cdp.DOMShadowRootTypeClosed {
			_, _ = m.handOver(ctx, v, node.BackendNodeID, "addShadowRoot") // a root that has gone needs no sensor
		}
		for _, child := range append(node.Children, node.ShadowRoots...) {
			visit(child)
		}
	}
	visit(root.Node)
}
