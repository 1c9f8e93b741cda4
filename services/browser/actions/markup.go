package actions

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	longestMarkup = 60
	longestWords  = 30
)

// tellingTags say enough by themselves, since a page has few of each.
var tellingTags = []string{"html", "body", "main", "nav", "header", "footer", "aside"}

// markup names an element as a selector would: `div#cart.open`.
func markup(n *dom.Node, mostClasses int) string {
	name := n.Tag
	if id := n.Attr("id"); id != "" {
		name += "#" + id
	}
	classes := strings.Fields(n.Attr("class"))
	for _, class := range classes[:min(len(classes), mostClasses)] {
		name += "." + class
	}
	return snapshot.Message(snapshot.Cut(name, longestMarkup*max(1, mostClasses/2)))
}

func briefMarkup(n *dom.Node) string {
	if n.Attr("id") != "" {
		return markup(n, 0)
	}
	return markup(n, 2)
}

// point names an element for someone who has its source: by role and name if it has both, and otherwise by its markup.
func (c *Call) point(n *dom.Node) string {
	described := axtree.Describe(n)
	name := briefMarkup(n)
	switch {
	case described.Name != "" && described.Role != "generic":
		name = described.Role + " " + snapshot.Quote(c.brief(described.Name, longestWords))
	case name == n.Tag && described.Text != "" && !slices.Contains(tellingTags, n.Tag):
		name += " " + snapshot.Quote(c.brief(described.Text, longestWords))
	}
	if tree, _ := c.tab.Mirror.Tree(); tree.Resolve(tree.RefOf(n)) == n {
		name += " [ref=" + tree.RefOf(n) + "]"
	}
	return name
}

// brief shortens a page's text. It masks first, since the few letters that a cut leaves of a secret cannot be recognised.
func (c *Call) brief(text string, limit int) string {
	return snapshot.Cut(c.group.Masker.Text(text), limit)
}
