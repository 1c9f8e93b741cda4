package axtree

import (
	"path"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	maxHint = 48
	// iconReach is how many levels down a control's icon is looked for.
	iconReach = 3
)

// hint adds something to tell a nameless element from its like.
func (s *states) hint(n *dom.Node) {
	if href := n.Attr("href"); len(href) > 1 && !strings.HasPrefix(href, "javascript:") {
		s.value("url", href)
		return
	}
	file, _, _ := strings.Cut(n.Attr("src"), "?")
	if file != "" && !strings.HasPrefix(file, "data:") {
		file = path.Base(file)
	}
	id := n.Attr("id")
	candidates := []string{
		glyphs(n, iconReach), n.Attr("data-testid"), n.Attr("data-test"), n.Attr("name"), n.Attr("data-name"),
		icon(n, iconReach), either(generated(id), "", id), file, firstClass(&n.State), id,
	}
	for _, candidate := range candidates {
		if candidate = fold(candidate); candidate != "" && len(candidate) <= maxHint {
			s.value("hint", candidate)
			return
		}
	}
}

// embedded adds what an embed or object element shows.
func (s *states) embedded(n *dom.Node) {
	s.value("type", either(showsPDF(n), pdfType, n.Attr("type")))
	if source := firstOf(n.Attr("src"), n.Attr("data")); !strings.HasPrefix(source, "data:") && !strings.HasPrefix(source, "blob:") {
		s.value("url", source)
	}
}

// embedsDocument reports whether an object element holds a page, and not what shows where it cannot be loaded.
func embedsDocument(n *dom.Node) bool { return len(n.Children) == 1 && n.Children[0].Doc != n.Doc }

const pdfType = "application/pdf"

func showsPDF(n *dom.Node) bool {
	return embedsDocument(n) && n.Children[0].Attr(dom.TypeAttribute) == pdfType
}

func isIconSet(prefix string) bool {
	return prefix == "fa" || prefix == "bi" || prefix == "mdi" || prefix == "lucide"
}

// generated reports whether an id looks made up by a library, and so says nothing and may change on a redrawing.
func generated(id string) bool {
	return strings.ContainsAny(id, "0123456789:«") || strings.HasPrefix(id, "_r_")
}

// glyphs returns the text that names leave out for being aria-hidden: a "×", or the ligature of an icon font.
func glyphs(n *dom.Node, reach int) string {
	if has(OwnRole(n), field|separate) || isFrame(n) {
		return ""
	}
	text := firstOf(n.Text, n.Before, n.After)
	for _, child := range n.Children {
		if fold(text) == "" && reach > 0 {
			text = glyphs(child, reach-1)
		}
	}
	return text
}

// icon returns the name of the icon that n shows, as icon sets write it.
func icon(n *dom.Node, reach int) string {
	best := firstOf(n.Attr("data-icon"), either(n.Tag == "svg", n.Attr("data-testid"), ""))
	if n.Tag == "use" {
		_, best, _ = strings.Cut(firstOf(n.Attr("href"), n.Attr("xlink:href")), "#")
	}
	if best != "" {
		return best
	}
	for class := range strings.FieldsSeq(n.Attr("class")) {
		set, _, _ := strings.Cut(class, "-")
		names := isIconSet(set) && set != class || strings.Contains(class, "icon-") || strings.Contains(class, "icons-")
		if names && len(class) > len(best) && class != "fa-solid" && class != "fa-regular" {
			best = class
		}
	}
	for _, child := range n.Children {
		if best == "" && reach > 0 {
			best = icon(child, reach-1)
		}
	}
	return best
}

func firstClass(s *dom.State) string {
	class, _, _ := strings.Cut(strings.TrimSpace(s.Attr("class")), " ")
	return class
}
