// Package markdown writes what a page shows as Markdown.
package markdown

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// Render returns the shown content of n, frames and shadow roots included. Links are resolved against baseURL.
// Page text is escaped so that it stays text, and a password field shows a mask.
// Each piece of it passes through mask first: masking the result would miss a secret whose punctuation was escaped.
func Render(n *dom.Node, baseURL string, mask func(string) string) string {
	base, err := url.Parse(baseURL)
	if err != nil {
		base = &url.URL{}
	}
	r := renderer{visibility: axtree.NewVisibility(n), base: base, mask: mask}
	if n.IsText() {
		r.text(n.Text, n.Parent)
	} else {
		r.element(n)
	}
	r.endBlock()
	return strings.TrimSuffix(r.out.String(), "\n")
}

type renderer struct {
	writer
	visibility axtree.Visibility
	base       *url.URL
	mask       func(string) string
	// item is the number of the next item of the enclosing ordered list, or nil.
	item *int
	// open has the inline marks in force, which do not nest in themselves.
	open map[string]bool
}

func (r *renderer) text(text string, holder *dom.Node) {
	text = axtree.Displayed(r.mask(text), holder)
	if !holder.Is(dom.Preformatted) {
		r.words(r.indented(text, holder))
		return
	}
	for line := range strings.Lines(text) {
		if r.words(r.indented(line, holder)); strings.HasSuffix(line, "\n") {
			r.lineBreak()
		}
	}
}

// indented writes the indentation of text that starts a line, and returns the rest.
func (r *renderer) indented(text string, holder *dom.Node) string {
	if !r.atStart() {
		return text
	}
	indent, rest := axtree.Indentation(text, holder)
	r.indent(indent)
	return rest
}

// eachShown visits n's shown content in order: text, generated text included, and elements.
func (r *renderer) eachShown(n *dom.Node, text func(string, *dom.Node), element func(*dom.Node)) {
	say := func(s string) {
		if s != "" && !n.Is(dom.Invisible) {
			text(s, n)
		}
	}
	say(n.Before)
	for _, child := range axtree.Rendered(n) {
		if child.IsText() {
			say(child.Text)
		} else if !r.visibility.Omits(child) {
			element(child)
		}
	}
	say(n.After)
}

func (r *renderer) content(n *dom.Node) { r.eachShown(n, r.text, r.element) }

func (r *renderer) element(n *dom.Node) {
	gap := func() {
		if n.Is(dom.Block) && n.Tag != "span" {
			r.endBlock()
		} else if n.Is(dom.Block) || n.Is(dom.InlineBox) && !n.Parent.Is(dom.Preformatted) {
			r.space()
		}
	}
	gap()
	if n.Is(dom.Invisible) {
		r.content(n)
	} else if role := axtree.OwnRole(n); !r.block(n, role) && !r.field(n, role) {
		r.phrase(n, role)
	}
	gap()
}

// block writes the elements that Markdown has a block for, and reports whether n is one.
func (r *renderer) block(n *dom.Node, role string) bool {
	if r.oneLine > 0 {
		return false
	}
	switch {
	case role == "heading":
		r.endBlock()
		r.onOneLine(func() { r.content(n) })
		r.endBlockAs(strings.Repeat("#", min(axtree.HeadingLevel(n), 6)) + " ")
	case role == "list":
		r.list(n)
	case role == "listitem":
		r.listItem(n)
	case role == "blockquote":
		r.nested("> ", "> ", func() { r.content(n) })
	case role == "separator":
		r.endBlock()
		r.lines("---")
	case role == "table" || role == "grid" || role == "treegrid" || role == "row":
		return r.table(n)
	case n.Tag == "pre":
		r.fenced(r.literal(n))
	default:
		return false
	}
	return true
}

func (r *renderer) list(n *dom.Node) {
	outer := r.item
	r.item = nil
	if n.Tag == "ol" {
		start, err := strconv.Atoi(n.Attr("start"))
		if err != nil || start < 0 {
			start = 1
		}
		r.item = &start
	}
	r.endBlock()
	r.content(n)
	r.endBlock()
	r.item = outer
	r.tight = r.tight && r.items > 0
}

func (r *renderer) listItem(n *dom.Node) {
	marker := "- "
	if r.item != nil {
		marker = strconv.Itoa(*r.item) + ". "
		*r.item++
	}
	r.endBlock()
	r.items++
	r.nested(marker, strings.Repeat(" ", len(marker)), func() { r.content(n) })
	r.items--
}

func (r *renderer) phrase(n *dom.Node, role string) {
	switch {
	case n.Tag == "br":
		r.lineBreak()
	case role == "link":
		r.link(n)
	case role == "embed" && len(n.Children) == 0:
		r.wrap("[", "]("+r.destination(n.Attr("src")+n.Attr("data"))+") ", func() { r.words(cmp.Or(r.mask(axtree.Name(n)), "embedded file")) })
	case role == "img":
		if name := axtree.Name(n); strings.TrimSpace(name) != "" {
			r.mark("![")
			r.words(r.mask(name))
			r.mark("] ")
		}
	case role == "code" || n.Tag == "kbd" || n.Tag == "samp" || n.Tag == "pre":
		text, indent := r.literal(n), ""
		if r.atStart() {
			indent, text = axtree.Indentation(text, n)
		}
		r.code(indent, text)
	case role == "strong" || n.Tag == "b":
		r.marked(n, "**")
	case role == "emphasis":
		r.marked(n, "*")
	case role == "deletion":
		r.marked(n, "~~")
	case role == "iframe":
		outer := r.base
		if src, err := outer.Parse(n.Attr("src")); err == nil && src.Host != "" {
			r.base = src
		}
		r.endBlock()
		r.content(n)
		r.endBlock()
		r.base = outer
	default:
		r.content(n)
	}
}

// marked writes n's content between two marks. Content that spans blocks goes without them.
func (r *renderer) marked(n *dom.Node, mark string) {
	if r.open[mark] {
		r.content(n)
		return
	}
	if r.open == nil {
		r.open = map[string]bool{}
	}
	r.open[mark] = true
	r.wrap(mark, mark, func() { r.content(n) })
	r.open[mark] = false
}

func (r *renderer) link(n *dom.Node) {
	target := r.destination(n.Attr("href"))
	if target == "" {
		r.content(n)
		return
	}
	blocks, length := r.blocks, len(r.line)
	r.wrap("[", "]("+target+")", func() {
		if r.content(n); r.blocks == blocks && strings.TrimSpace(string(r.line[min(length, len(r.line)):])) == "" {
			r.words(r.mask(axtree.Name(n)))
		}
	})
	if r.blocks != blocks {
		// A card: its blocks stay blocks, and the link follows them.
		r.mark(" [link](" + target + ")")
	}
}

// destination returns where a link leads, in a form that cannot end the link early, or "" if it leads nowhere.
func (r *renderer) destination(href string) string {
	href = strings.TrimSpace(r.mask(href))
	target, err := r.base.Parse(href)
	if err != nil || href == "" || href == "#" || target.Scheme == "javascript" || target.Scheme == "data" {
		return ""
	}
	if href[0] == '#' {
		target = &url.URL{Fragment: target.Fragment}
	}
	return encodeDestination(target.String())
}

// literal returns n's text with its white space as written.
func (r *renderer) literal(n *dom.Node) string {
	var text strings.Builder
	say := func(s string, _ *dom.Node) { text.WriteString(s) }
	var visit func(*dom.Node)
	visit = func(n *dom.Node) {
		r.eachShown(n, say, visit)
		if n.Tag == "br" || n.Is(dom.Block) && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n')
		}
	}
	r.eachShown(n, say, visit)
	return r.mask(text.String())
}

// field writes a control's state in brackets, and reports whether n is a control that has no other content.
func (r *renderer) field(n *dom.Node, role string) bool {
	native := n.Tag == "input" || n.Tag == "textarea" || n.Tag == "select" || n.Tag == "progress" || n.Tag == "meter"
	switch {
	case role == "checkbox" || role == "radio" || role == "switch":
		if axtree.Checked(n) {
			r.mark("[x] ")
		} else {
			r.mark("[ ] ")
		}
		if native {
			r.words(r.mask(n.Attr("aria-label")))
		}
		return native
	case !native && role != "slider" && role != "progressbar" && role != "meter":
		return false
	}
	value := r.mask(axtree.Value(n))
	switch {
	case role == "button" && value == "":
		r.words(r.mask(axtree.Name(n)))
	case strings.Contains(value, "\n") && r.oneLine == 0:
		r.fenced(value)
	case value != "":
		// A label is in the text already.
		if name := n.Attr("aria-label"); name != "" {
			value = r.mask(name) + ": " + value
		}
		r.wrap("[", "] ", func() { r.words(value) })
	}
	return true
}
