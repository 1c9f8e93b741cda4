package actions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/target"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// scopesIn returns the elements inside roots that hold a scope's text. A row does not hold what the rows inside it do,
// or the row of a table for layout would stand for every record.
func scopesIn(tree *axtree.Tree, roots []*dom.Node, scope target.Scope) []*dom.Node {
	var all []*dom.Node
	for _, root := range outermost(roots) {
		all = append(all, tree.OfRole(root, scope.Role)...)
	}
	nested, text := setOf(all), fold(scope.Text)
	return slices.DeleteFunc(all, func(n *dom.Node) bool { return !strings.Contains(fold(tree.Words(n, nested)), text) })
}

// likeliest narrows several matches in scopes: to those whose scope has the text as whole words, as "Item 12" has not
// "Item 1"; to those that belong to a scope and not to an item inside it; and to those with the very name.
func likeliest(tree *axtree.Tree, found []*dom.Node, wanted target.Target, scopes []*dom.Node) []*dom.Node {
	scope, isScope := wanted.In[0], setOf(scopes)
	hasRole := func(n *dom.Node) bool { return !n.IsText() && axtree.Role(n) == scope.Role }
	wholeWords := regexp.MustCompile(`(?:^|[^\pL\pN])` + regexp.QuoteMeta(fold(scope.Text)) + `(?:$|[^\pL\pN])`)
	for _, preferred := range []func(*dom.Node) bool{
		func(n *dom.Node) bool { return wholeWords.MatchString(fold(tree.Words(closest(n, isScope), hasRole))) },
		func(n *dom.Node) bool { return isScope(closest(n, hasRole)) },
		func(n *dom.Node) bool { return wanted.Name != nil && axtree.Name(n) == *wanted.Name },
	} {
		if fewer := slices.DeleteFunc(slices.Clone(found), func(n *dom.Node) bool { return !preferred(n) }); len(fewer) > 0 {
			found = fewer
		}
	}
	return found
}

func setOf(nodes []*dom.Node) (has func(*dom.Node) bool) {
	set := make(map[*dom.Node]bool, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return func(n *dom.Node) bool { return set[n] }
}

// closest returns the first of n and its ancestors that passes a test, or nil.
func closest(n *dom.Node, test func(*dom.Node) bool) *dom.Node {
	for n != nil && !test(n) {
		n = n.Parent
	}
	return n
}

func outermost(nodes []*dom.Node) []*dom.Node {
	has := setOf(nodes)
	return slices.DeleteFunc(slices.Clone(nodes), func(n *dom.Node) bool { return closest(n.Parent, has) != nil })
}
