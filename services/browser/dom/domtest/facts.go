package domtest

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	blockTags = " address article aside blockquote body caption dd details dialog div dl dt fieldset figcaption figure" +
		" footer form h1 h2 h3 h4 h5 h6 header hr html legend li main nav ol optgroup option p pre section summary" +
		" table tbody td tfoot th thead tr ul "
	inlineBoxTags = " button input meter progress select textarea "
)

func attribute(n *html.Node, name string) (string, bool) {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val, true
	}
	return "", false
}

func attr(n *html.Node, name string) string {
	value, _ := attribute(n, name)
	return value
}

func hasAttr(n *html.Node, name string) bool {
	_, ok := attribute(n, name)
	return ok
}

// styleOf returns the facts that a browser's own style sheet and the style attribute give.
func styleOf(n *html.Node, outer dom.Flags) dom.Flags {
	if outer&dom.Hidden != 0 {
		return 0
	}
	const box = dom.Hidden | dom.Block | dom.InlineBox
	flags := outer & (dom.Invisible | dom.Pointer | dom.Uppercase | dom.Capitalize | dom.Untouchable | dom.Sizeless | dom.Preformatted | dom.OutOfSight)
	if hasAttr(n, "x-out") || hasAttr(n, "x-pinhole") {
		flags |= dom.OutOfSight
	}
	if n.Data == "pre" {
		flags |= dom.Preformatted
	}
	switch {
	case hasAttr(n, "hidden"), n.Data == "datalist", n.Data == "dialog" && !hasAttr(n, "open"), attr(n, "type") == "hidden":
		flags |= dom.Hidden
	case strings.Contains(blockTags, " "+n.Data+" "):
		flags |= dom.Block
	case strings.Contains(inlineBoxTags, " "+n.Data+" "):
		flags = flags&^dom.Pointer | dom.InlineBox
	case n.Data == "a" && hasAttr(n, "href"):
		flags |= dom.Pointer
	}
	effects := map[string]struct{ clear, set dom.Flags }{
		"display:none": {box, dom.Hidden}, "display:block": {box, dom.Block}, "display:inline": {box, 0},
		"display:inline-block": {box, dom.InlineBox},
		"visibility:hidden":    {0, dom.Invisible}, "visibility:visible": {dom.Invisible, 0},
		"cursor:pointer": {0, dom.Pointer}, "overflow:auto": {0, dom.Scrollable},
		"text-transform:uppercase": {0, dom.Uppercase}, "text-transform:capitalize": {0, dom.Capitalize},
		"content-visibility:hidden": {0, dom.Collapsed}, "opacity:0": {0, dom.Transparent}, "font-size:0": {0, dom.Sizeless},
		"pointer-events:none": {0, dom.Untouchable}, "pointer-events:auto": {dom.Untouchable, 0},
		"white-space:pre": {0, dom.Preformatted}, "position:absolute": {box, dom.Block | dom.Floating},
	}
	for declaration := range strings.SplitSeq(attr(n, "style"), ";") {
		flags = flags&^effects[declaration].clear | effects[declaration].set
	}
	if flags&dom.Hidden != 0 {
		return dom.Hidden
	}
	return flags
}

func stateOf(n *html.Node) (flags dom.Flags) {
	marks := map[string]dom.Flags{
		"checked": dom.Checked, "selected": dom.Checked, "x-indeterminate": dom.Indeterminate,
		"x-listens": dom.Listens, "x-modal": dom.Modal, "x-password": dom.Password,
		"x-pinhole": dom.Pinhole, "x-partial": dom.Partial,
	}
	for _, a := range n.Attr {
		flags |= marks[a.Key]
	}
	if attr(n, "type") == "password" {
		flags |= dom.Password
	}
	return flags
}

func valueOf(n *html.Node) string {
	switch kind := attr(n, "type"); {
	case hasAttr(n, "x-value"):
		return attr(n, "x-value")
	case n.Data == "textarea" && n.FirstChild != nil:
		return n.FirstChild.Data
	case n.Data == "input" && kind != "checkbox" && kind != "radio":
		return attr(n, "value")
	}
	return ""
}
