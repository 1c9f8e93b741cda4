package actions

import (
	"cmp"
	"slices"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/page"
)

// Rows and items are told apart by their text, and the other containers by their names.
var (
	itemRoles      = []string{"row", "listitem", "treeitem", "article"}
	containerRoles = []string{"dialog", "alertdialog", "form", "group", "radiogroup", "region", "navigation", "menu", "toolbar", "tabpanel", "list", "table", "grid"}
)

// aimOf describes a target in terms that outlast its ref.
func aimOf(tab *page.Tab, n *dom.Node) *pb.Aim {
	tree, _ := tab.Mirror.Tree()
	described := axtree.Describe(n)
	aim := &pb.Aim{Ref: tree.RefOf(n), Role: described.Role, Name: cmp.Or(described.Name, described.Text)}
	for around := n.Parent; around != nil && aim.ContainerText == ""; around = around.Parent {
		role := axtree.OwnRole(around)
		if slices.Contains(itemRoles, role) {
			item := axtree.Describe(around)
			aim.ContainerText = cmp.Or(item.Name, item.Text)
		} else if slices.Contains(containerRoles, role) {
			aim.ContainerText = axtree.Name(around)
		}
		if aim.ContainerText != "" {
			aim.ContainerRole = role
		}
	}
	return aim
}

func (c *Call) noteAim(aim *pb.Aim) {
	outcome := c.Snapshot.Outcome
	outcome.Aimed = append(outcome.Aimed, aim)
	if aim.Ref != "" && !slices.Contains(outcome.Targets, aim.Ref) {
		outcome.Targets = append(outcome.Targets, aim.Ref)
	}
}
