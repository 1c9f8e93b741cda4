package actions

import (
	"errors"
	"slices"

	"github.com/pagesift/pagesift/internal/target"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/page"
)

// revealer finds a target that hovering may bring out, where nothing that shows matches.
type revealer struct {
	*Call
	text    string
	hovered bool
}

func (r *revealer) findOrReveal() (*dom.Node, error) {
	n, err := r.find(r.text)
	missing, ok := errors.AsType[errMissing](err)
	if !ok || missing.scope != nil {
		return n, err
	}
	tree, root := r.tab.Mirror.Tree()
	scopes := []*dom.Node{root}
	for _, scope := range slices.Backward(missing.target.In) {
		scopes = scopesIn(tree, scopes, scope)
	}
	var hidden []*dom.Node
	for _, scope := range outermost(scopes) {
		hidden = append(hidden, everyNode(scope, func(n *dom.Node) bool { return isHiddenMatch(n, missing.target) })...)
	}
	if len(hidden) == 1 {
		return hidden[0], nil // aiming at it hovers over what is around it
	}
	// A row may draw its controls only once the pointer is on it.
	if row := scopes[len(scopes)-1]; len(hidden) == 0 && missing.target.In != nil && len(outermost(scopes)) == 1 && !r.hovered {
		r.hovered = true
		if r.withElement(func() (*dom.Node, error) { return row, nil }, false, hoverOver) == nil {
			return r.findOrReveal()
		}
	}
	return nil, err
}

func isHiddenMatch(n *dom.Node, wanted target.Target) bool {
	if wanted.Name == nil || (wanted.Role == target.TextRole && !hasOwnText(n)) || (wanted.Role != target.TextRole && axtree.OwnRole(n) != wanted.Role) {
		return false
	}
	var text string
	for _, holder := range everyNode(n, hasOwnText) {
		for _, child := range holder.Children {
			text += child.Text
		}
	}
	return !isShown(n) && (sameWords(axtree.Name(n), *wanted.Name) || sameWords(text, *wanted.Name))
}

func hoverOver(a *page.Act, n *dom.Node) error {
	at, err := a.Mouse().Aim(n)
	if err != nil {
		return err
	}
	return a.Mouse().MoveTo(at)
}
