package axtree

import (
	"strconv"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// Roles that ARIA does not define, or that have a meaning of their own here.
const (
	roleText    = "text"
	roleGeneric = "generic"
	roleNone    = "none"
	roleFrame   = "iframe"
	roleEmbed   = "embed"
)

// traits say how the snapshot treats a role.
type traits uint16

const (
	known    traits = 1 << iota
	operable        // a person can operate it
	titled          // its content is its name
	field           // it holds a value
	toggle          // it can be checked
	silent          // it says nothing without a name, and is folded
	live            // it announces changes, so it keeps its line when empty
	separate        // its content is no part of an ancestor's name
	item            // one of many alike, whose nodes a list may reuse
	brief           // its short blocks of text are put on one line
	cellular        // a cell of a row
	tabular         // it holds rows
	plain           // within a row, its words are all that matters
)

func traitsOf(role string) traits {
	switch role {
	case "button", "link", "tab", "menuitem":
		return known | operable | titled
	case "checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio":
		return known | operable | titled | toggle
	case "option", "treeitem":
		return known | operable | titled | item
	case "textbox", "searchbox", "combobox", "spinbutton", "slider", "scrollbar":
		return known | operable | field
	case "progressbar", "meter":
		return known | field
	case "listbox":
		return known | operable | separate
	case "heading", "tooltip":
		return known | titled
	case "columnheader", "rowheader", "cell", "gridcell":
		return known | titled | cellular
	case "row":
		return known | titled | item
	case "table", "grid", "treegrid":
		return known | tabular
	case "listitem":
		return known | item | brief | plain
	case "article":
		return known | item
	case "alert", "status", "timer":
		return known | live | brief
	case "log":
		return known | live
	case "group":
		return known | silent | separate
	case "dialog", "alertdialog", "menu", "menubar", "tree", "tabpanel":
		return known | separate
	case "term", "definition", "blockquote":
		return known | brief | plain
	case roleText, "paragraph", "list", "img", "separator":
		return known | plain
	case roleGeneric, roleNone, "rowgroup", "figure", "region", "document", "caption", "code", "emphasis", "strong",
		"subscript", "superscript", "time", "mark", "deletion", "insertion", "sectionheader", "sectionfooter":
		return known | silent | plain
	case "application", "banner", "complementary", "contentinfo", "feed", "form", "main", "marquee", "math",
		"navigation", "note", "radiogroup", "search", "tablist", "toolbar", "comment", "suggestion":
		return known
	}
	if strings.HasPrefix(role, "doc-") || strings.HasPrefix(role, "graphics-") {
		return known | silent
	}
	return 0
}

func has(role string, wanted traits) bool { return traitsOf(role)&wanted != 0 }

// Role returns the ARIA role of an element, "generic" if it has none, and "text" for a text node.
func Role(n *dom.Node) string {
	if n.IsText() {
		return roleText
	}
	if role := roleIn(n, contextOf(n)); role != roleNone {
		return role
	}
	return roleGeneric
}

// OwnRole is Role in constant time. It disregards ancestors, so every th is a row header and every header a banner.
func OwnRole(n *dom.Node) string { return roleIn(n, 0) }

func roleIn(n *dom.Node, ctx context) string {
	role := explicitRole(&n.State)
	if role == "" || role == roleNone && refusesPresentation(n) {
		role = implicitRole(n, ctx)
	}
	if editingHost(n, ctx) && !has(role, field) {
		return "textbox"
	}
	return role
}

func explicitRole(s *dom.State) string {
	for role := range strings.FieldsSeq(strings.ToLower(s.Attr("role"))) {
		switch role {
		case "presentation":
			return roleNone
		case "image":
			return "img"
		case "doc-backlink", "doc-biblioref", "doc-glossref", "doc-noteref":
			return "link"
		case "directory":
			return "list"
		}
		if role != roleText && has(role, known) {
			return role
		}
	}
	return ""
}

func refusesPresentation(n *dom.Node) bool {
	return n.Has("tabindex") || authorNamed(n) || isFrame(n) || has(implicitRole(n, 0), operable)
}

func authorNamed(n *dom.Node) bool {
	return !blank(n.Attr("aria-label")) || n.Attr("aria-labelledby") != ""
}

func isFrame(n *dom.Node) bool { return n.Tag == "iframe" || n.Tag == "frame" }

func implicitRole(n *dom.Node, ctx context) string {
	switch n.Tag {
	case "a", "area":
		return either(n.Has("href") || n.Has("xlink:href") || n.Is(dom.Listens) || n.Has("onclick"), "link", roleGeneric)
	case "input":
		return inputRole(n)
	case "select":
		size, _ := strconv.Atoi(n.Attr("size"))
		return either(size > 1 || n.Has("multiple") && size != 1, "listbox", "combobox")
	case "img":
		alt, written := n.Lookup("alt")
		return either(written && alt == "" && !authorNamed(n) && n.Attr("title") == "", roleNone, "img")
	case "svg":
		return either(authorNamed(n) || childByTag(n, "title") != nil, "img", roleGeneric)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return "heading"
	case "header":
		return either(ctx&inSection == 0, "banner", roleGeneric)
	case "footer":
		return either(ctx&inSection == 0, "contentinfo", roleGeneric)
	case "section":
		return either(authorNamed(n) || n.Attr("title") != "", "region", roleGeneric)
	case "li":
		return either(ctx&inBareList == 0, "listitem", roleGeneric)
	case "summary":
		return either(ctx&inDetails != 0, "button", roleGeneric)
	case "tr", "td", "th", "thead", "tbody", "tfoot":
		return tablePartRole(n, ctx)
	case "button", "article", "blockquote", "caption", "code", "dialog", "figure", "form", "main", "mark", "math",
		"meter", "option", "search", "strong", "table", "time", "video", "audio", "canvas":
		return n.Tag
	}
	return tagRole(n.Tag)
}

func tagRole(tag string) string {
	switch tag {
	case "p":
		return "paragraph"
	case "ul", "ol", "menu":
		return "list"
	case "dt":
		return "term"
	case "dd":
		return "definition"
	case "nav":
		return "navigation"
	case "aside":
		return "complementary"
	case "details", "fieldset", "optgroup", "address", "hgroup":
		return "group"
	case "textarea":
		return "textbox"
	case "output":
		return "status"
	case "progress":
		return "progressbar"
	case "hr":
		return "separator"
	case "em":
		return "emphasis"
	case "del", "s":
		return "deletion"
	case "ins":
		return "insertion"
	case "iframe", "frame":
		return roleFrame
	case "embed", "object":
		return roleEmbed
	}
	return roleGeneric
}

func inputType(n *dom.Node) string {
	if n.Tag != "input" {
		return ""
	}
	return strings.ToLower(n.Attr("type"))
}

func inputRole(n *dom.Node) string {
	switch kind := inputType(n); kind {
	case "button", "submit", "reset", "image", "file":
		return "button"
	case "checkbox":
		return either(n.Has("switch"), "switch", kind)
	case "radio":
		return kind
	case "range":
		return "slider"
	case "number":
		return "spinbutton"
	case "hidden":
		return roleNone
	case "search":
		return either(n.Has("list"), "combobox", "searchbox")
	case "", "text", "email", "tel", "url":
		return either(n.Has("list"), "combobox", "textbox")
	}
	return "textbox"
}

func tablePartRole(n *dom.Node, ctx context) string {
	if ctx&inLayoutTable != 0 {
		return roleGeneric
	}
	switch n.Tag {
	case "tr":
		return "row"
	case "td":
		return either(ctx&inGrid != 0, "gridcell", "cell")
	case "th":
		scope := strings.ToLower(n.Attr("scope"))
		heads := strings.HasPrefix(scope, "col") || ctx&inHeaderRow != 0 && !strings.HasPrefix(scope, "row")
		return either(heads, "columnheader", "rowheader")
	}
	return "rowgroup"
}

// editingHost reports whether n is the outermost element of an editable region.
func editingHost(n *dom.Node, ctx context) bool {
	editable, _ := editability(n)
	return editable && ctx&inEditor == 0
}

func editability(n *dom.Node) (editable, stated bool) {
	if n.Is(dom.EditingHost) {
		return true, true
	}
	value, stated := n.Lookup("contenteditable")
	if !stated {
		return false, false
	}
	switch strings.ToLower(value) {
	case "", "true", "plaintext-only":
		return true, true
	case "false":
		return false, true
	}
	return false, false
}

func childByTag(n *dom.Node, tag string) *dom.Node {
	for _, child := range n.Children {
		if child.Tag == tag {
			return child
		}
	}
	return nil
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
