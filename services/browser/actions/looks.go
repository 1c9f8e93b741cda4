package actions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// noteLooks says what an action restyled or scrolled, if it has changed no line.
func (c *Call) noteLooks() {
	before := c.group.History.Newest()
	if !c.tab.MayLookDifferent() || before == nil || c.tab.Dialogs.Blocked() != nil || !sameLines(before.Root, c.tab.Mirror.Lines()) {
		return
	}
	looks, more := c.tab.Looks(c.ctx)
	outcome := c.Snapshot.Outcome
	for _, look := range looks {
		verb := "Restyled"
		if look.Scrolled {
			verb = "Scrolled"
		}
		outcome.Looks = append(outcome.Looks, fmt.Sprintf("%s %s: %s.", verb, c.pointOut(look.Element), snapshot.Message(strings.Join(look.How, ", "))))
	}
	if more {
		outcome.Looks = append(outcome.Looks, "And others.")
	}
}

func sameLines(a, b *axtree.Node) bool {
	return a == b || snapshot.SameLine(a.Element, b.Element) && slices.EqualFunc(a.Children, b.Children, sameLines)
}

// pointOut names an element, which may have no line, with its own ref or that of the line it lies in.
func (c *Call) pointOut(n *dom.Node) string {
	if n == nil || n.Tag == "html" || n.Tag == "body" {
		return "the page"
	}
	described := axtree.Describe(n)
	label := snapshot.Label(described)
	if described.Name == "" && described.Text == "" {
		label = n.Tag
		if id, classes := n.Attr("id"), strings.Fields(n.Attr("class")); id != "" {
			label += "#" + id
		} else if len(classes) > 0 {
			label += "." + classes[0]
		}
		label = snapshot.Message(label)
	}
	tree, _ := c.tab.Mirror.Tree()
	switch ref := tree.RefOf(n); {
	case ref == "":
		return label
	case tree.Resolve(ref) == n:
		return string(snapshot.AppendRef([]byte(label), ref))
	default:
		return label + " in " + ref
	}
}
