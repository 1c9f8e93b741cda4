package actions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/target"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

// mostListed bounds the matches that the error of an ambiguous target lists.
const mostListed = 8

// errMissing is a target that matches nothing, which may yet come.
type errMissing struct {
	text   string
	target target.Target
	// scope is set if nothing matches that part of the target.
	scope *target.Scope
}

func (e errMissing) Error() string {
	if e.scope != nil {
		return fmt.Sprintf("no element matches %s, since no %s holds %s", snapshot.Message(e.text), e.scope.Role, snapshot.Quote(e.scope.Text))
	}
	return "no element matches " + snapshot.Message(e.text)
}

func isRef(text string) bool {
	parsed, _ := target.Parse(text)
	return parsed.Ref != "" && parsed.In == nil
}

// find returns the one element that a target means in the mirror as it stands.
func (c *Call) find(text string) (*dom.Node, error) {
	text = strings.TrimSpace(text)
	wanted, err := target.Parse(text)
	if err != nil {
		return nil, fault.Invalid("%w", err)
	}
	tree, root := c.tab.Mirror.Tree()
	scopes := []*dom.Node{root}
	for _, scope := range slices.Backward(wanted.In) {
		if scopes = scopesIn(tree, scopes, scope); len(scopes) == 0 {
			return nil, errMissing{text, wanted, &scope}
		}
	}
	found, err := matches(c, wanted, outermost(scopes))
	if len(found) > 1 && wanted.In != nil {
		found = likeliest(tree, found, wanted, scopes)
	}
	if wanted.Match > 0 {
		found = found[min(wanted.Match-1, len(found)):min(wanted.Match, len(found))]
	}
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, errMissing{text, wanted, nil}
	case len(found) == 1:
		return found[0], nil
	}
	var listed strings.Builder
	headings := headingsAbove(c.tab.Mirror.Lines())
	headingOf := func(n *dom.Node) *pb.Element { return headings[tree.RefOf(n)] }
	apart := headingOf(found[0]) != headingOf(found[len(found)-1])
	for _, n := range found[:min(len(found), mostListed)] {
		listed.WriteString("\n- " + c.identify(n))
		if aim := aimOf(c.tab, n); aim.ContainerRole != "" {
			listed.WriteString(" in " + snapshot.Label(&pb.Element{Role: aim.ContainerRole, Name: aim.ContainerText}))
		}
		if heading := headingOf(n); heading != nil && apart {
			listed.WriteString(" under " + snapshot.Label(heading))
		}
	}
	if len(found) > mostListed {
		fmt.Fprintf(&listed, "\n… and %d more", len(found)-mostListed)
	}
	return nil, fault.Invalid("the target %s matches %d elements:%s", snapshot.Message(text), len(found), listed.String())
}

// headingsAbove gives the last heading before each ref.
func headingsAbove(root *axtree.Node) map[string]*pb.Element {
	above := map[string]*pb.Element{}
	var heading *pb.Element
	var visit func(*axtree.Node)
	visit = func(parent *axtree.Node) {
		for _, line := range parent.Children {
			if above[line.Element.Ref] = heading; line.Element.Role == "heading" {
				heading = line.Element
			}
			visit(line)
		}
	}
	visit(root)
	delete(above, "")
	return above
}

// matches returns what a target's own part matches inside scopes that do not overlap.
func matches(c *Call, wanted target.Target, scopes []*dom.Node) (found []*dom.Node, err error) {
	tree, _ := c.tab.Mirror.Tree()
	switch {
	case wanted.Ref != "":
		if found = []*dom.Node{tree.Resolve(wanted.Ref)}; found[0] == nil {
			return nil, fmt.Errorf("%s is stale: no element on the current page has that ref; use one from a newer reply", wanted.Ref)
		}
	case wanted.XPath != "":
		found, err = c.tab.Mirror.QueryXPath(c.ctx, wanted.XPath)
	case wanted.CSS != "":
		found, err = c.tab.Mirror.Query(c.ctx, wanted.CSS)
	}
	if wanted.In != nil {
		inScope := setOf(scopes)
		found = slices.DeleteFunc(found, func(n *dom.Node) bool { return closest(n, inScope) == nil })
	}
	if err != nil || wanted.Role == "" {
		return found, err
	}
	// A word that is both a tag and a role means the tag, unless nothing with that tag shows: <link> never does.
	tagged := slices.DeleteFunc(found, func(n *dom.Node) bool { return n.Tag != wanted.CSS })
	if slices.ContainsFunc(tagged, isShown) {
		return slices.DeleteFunc(tagged, func(n *dom.Node) bool { return !isShown(n) }), nil
	}
	found = nil
	for _, scope := range scopes {
		if wanted.Name == nil {
			found = append(found, tree.OfRole(scope, wanted.Role)...)
		} else {
			found = append(found, tree.Find(scope, wanted.Role, *wanted.Name)...)
		}
	}
	if found == nil && wanted.Role == "combobox" && wanted.Name != nil { // a drop-down without a name goes by what it shows
		for _, scope := range scopes {
			found = append(found, slices.DeleteFunc(tree.OfRole(scope, wanted.Role), func(n *dom.Node) bool {
				return axtree.Name(n) != "" || !sameWords(axtree.Value(n), *wanted.Name)
			})...)
		}
	}
	if found == nil {
		return tagged, nil
	}
	return found, nil
}

func isShown(n *dom.Node) bool {
	return !n.Is(dom.Invisible) && closest(n, func(around *dom.Node) bool { return around.Is(dom.Hidden) }) == nil
}

// identify names an element with the ref that reaches it, or else the line that it is in.
func (c *Call) identify(n *dom.Node) string {
	tree, _ := c.tab.Mirror.Tree()
	switch ref := tree.RefOf(n); {
	case ref == "":
		return page.Name(n)
	case tree.Resolve(ref) == n:
		return fmt.Sprintf("%s [ref=%s]", page.Name(n), ref)
	default:
		return fmt.Sprintf("%s in [ref=%s]", page.Name(n), ref)
	}
}
