package actions

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

const mostOptionsNamed = 20

func isSelect(n *dom.Node) bool { return n.Tag == "select" }

// suggestionsOf returns the datalist of an input, or nil.
func suggestionsOf(n *dom.Node) *dom.Node {
	if n.Tag != "input" || !n.Has("list") {
		return nil
	}
	return n.ByID(n.Attr("list"))
}

func selectOption(c *Call, args *pb.SelectOption) error {
	var custom *dom.Node
	err := c.withTarget(args.GetTarget(), func(a *page.Act, n *dom.Node) error {
		list := controlOf(n, isSelect)
		if custom = nil; list == nil {
			if custom = n; !a.Attempt.Fresh {
				return page.ErrBehind
			}
			return enabled(n)
		}
		if err := enabled(list); err != nil {
			return err
		}
		return listOptions(a.Fields().SelectOptions(list, args.GetValues()), list)
	})
	if err != nil || custom == nil {
		return err
	}
	if input := controlOf(custom, func(n *dom.Node) bool { return n.Tag == "input" && n.Has("list") }); input != nil && suggestionsOf(input) != nil {
		return takeSuggestion(c, input, args)
	}
	return chooseIn(c, custom, args)
}

// takeSuggestion types an option of a datalist, whose popup is drawn outside the page.
func takeSuggestion(c *Call, input *dom.Node, args *pb.SelectOption) error {
	if len(args.GetValues()) != 1 {
		return fault.Invalid("%s takes one value", page.Name(input))
	}
	wanted := args.GetValues()[0]
	var values []string
	for _, option := range everyNode(suggestionsOf(input), func(n *dom.Node) bool { return n.Tag == "option" }) {
		var text string
		for _, child := range option.Children {
			text += child.Text
		}
		value := cmp.Or(option.Attr("value"), strings.TrimSpace(text))
		if values = append(values, value); sameWords(value, wanted) || sameWords(cmp.Or(option.Attr("label"), text), wanted) {
			return typeText(c, &pb.Type{Target: args.GetTarget(), Text: value})
		}
	}
	return fmt.Errorf("%s does not suggest %s; %s", page.Name(input), snapshot.Quote(wanted), itHas(values))
}

func sameWords(a, b string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(a), " "), strings.Join(strings.Fields(b), " "))
}

// listOptions adds what can be chosen to an error about what cannot.
func listOptions(err error, list *dom.Node) error {
	obstacle, ok := errors.AsType[*page.Obstacle](err)
	if !ok || !obstacle.NoOption {
		return err
	}
	var names []string
	for _, option := range descendants(list, func(n *dom.Node) bool { return n.Tag == "option" }) {
		names = append(names, axtree.Describe(option).Name)
	}
	obstacle.Reason += "; " + itHas(names)
	return obstacle
}

func itHas(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), mostOptionsNamed)] {
		quoted = append(quoted, snapshot.Quote(name))
	}
	if len(names) > mostOptionsNamed {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-mostOptionsNamed))
	}
	return "it has " + cmp.Or(strings.Join(quoted, ", "), "none")
}
