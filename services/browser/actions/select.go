package actions

import (
	"cmp"
	"errors"
	"strconv"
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

func selectOption(c *Call, args *pb.SelectOption) error {
	var custom *dom.Node
	err := c.withTarget(args.GetTarget(), func(a *page.Act, n *dom.Node) error {
		list := controlOf(n, isSelect)
		if list == nil {
			custom = n
			return openList(a, n)
		}
		if err := enabled(list); err != nil {
			return err
		}
		custom = nil
		return listOptions(a.Fields().SelectOptions(list, args.GetValues()), list)
	})
	if err != nil || custom == nil {
		return err
	}
	for _, value := range args.GetValues() {
		if err := click(c, &pb.Click{Target: "option " + strconv.Quote(value)}); err != nil {
			return c.stopAt(err)
		}
	}
	return nil
}

// openList opens a drop-down that the page has built itself.
func openList(a *page.Act, n *dom.Node) error {
	role := axtree.Role(n)
	if role == "listbox" || n.Attr("aria-expanded") == "true" {
		return nil
	}
	if role != "combobox" && !n.Has("aria-haspopup") && controlOf(n, func(inner *dom.Node) bool { return axtree.Role(inner) == "combobox" }) == nil {
		return fault.Invalid("%s is not a drop-down or a list of options", page.Name(n))
	}
	return clickOn(a, n, leftClick)
}

// listOptions adds what can be chosen to an error about what cannot.
func listOptions(err error, list *dom.Node) error {
	var obstacle *page.Obstacle
	if !errors.As(err, &obstacle) || !obstacle.NoOption {
		return err
	}
	var names []string
	for _, option := range descendants(list, func(n *dom.Node) bool { return n.Tag == "option" }) {
		if len(names) == mostOptionsNamed {
			names = append(names, "…")
			break
		}
		names = append(names, snapshot.Quote(axtree.Describe(option).Name))
	}
	obstacle.Reason += "; it has " + cmp.Or(strings.Join(names, ", "), "none")
	return obstacle
}
