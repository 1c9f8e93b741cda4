package actions

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

var leftClick = page.Click{Button: "left", Count: 1}

func click(c *Call, args *pb.Click) (err error) {
	if args.GetSelectText() != "" {
		return selectText(c, args)
	}
	click := leftClick
	if click.Button, err = page.ParseButton(args.GetButton()); err != nil {
		return err
	}
	if click.Modifiers, err = page.ParseModifiers(args.GetModifiers()); err != nil {
		return err
	}
	if args.GetDoubleClick() {
		click.Count = 2
	}
	return c.withTarget(args.GetTarget(), func(a *page.Act, n *dom.Node) error { return clickOn(a, n, click) })
}

func selectText(c *Call, args *pb.Click) error {
	wanted := args.GetSelectText()
	if args.GetDoubleClick() || args.GetButton() != "" || len(args.GetModifiers()) > 0 {
		return fault.Invalid("text is selected without a button, modifiers or a double click")
	}
	if strings.TrimSpace(wanted) == "" || len(wanted) > longestSlowText {
		return fault.Invalid("the text to select is more than spaces, and at most %d bytes", longestSlowText)
	}
	var occurrences int
	var selected string
	err := c.withTarget(args.GetTarget(), func(a *page.Act, n *dom.Node) (err error) {
		occurrences, selected, err = a.Fields().SelectText(textHolder(n), wanted)
		return err
	})
	switch quoted := snapshot.Quote(c.group.Masker.Text(selected)); {
	case err != nil:
		return err
	case !strings.EqualFold(unspaced(selected), unspaced(wanted)):
		return c.stopAt(fmt.Errorf("the page made the selection %s instead", quoted))
	case occurrences > 1:
		c.note("Selected %s, the first of %d.", quoted, occurrences)
	default:
		c.note("Selected %s.", quoted)
	}
	return nil
}

// textHolder returns the field that a label or a wrapper without text of its own stands for.
func textHolder(n *dom.Node) *dom.Node {
	if field := controlOf(n, takesText); field != nil && (n.Tag == "label" || len(descendants(n, hasOwnText)) == 0) {
		return field
	}
	return n
}

func clickOn(a *page.Act, n *dom.Node, click page.Click) error {
	if err := enabled(n); err != nil {
		return err
	}
	if control := axtree.Control(n); n.Tag == "label" && control != nil {
		if err := enabled(control); err != nil {
			return err
		}
	}
	// The options of a drop-down are drawn outside the page, where no click can reach.
	if list := enclosing(n, "select"); n.Tag == "option" && list != nil && axtree.Role(list) == "combobox" {
		return a.Fields().SelectOptions(list, []string{axtree.Describe(n).Name})
	}
	return a.Mouse().ClickOn(n, click)
}

func enclosing(n *dom.Node, tag string) *dom.Node {
	for n != nil && n.Tag != tag {
		n = n.Parent
	}
	return n
}

// atTarget uses the mouse at the point where a target can be reached. Only the aiming is ever repeated.
func (c *Call) atTarget(target string, use func(page.Mouse, *dom.Node, page.Point) error) error {
	var failure error
	err := c.withTarget(target, func(a *page.Act, n *dom.Node) error {
		at, err := a.Mouse().Aim(n)
		if err == nil {
			failure = use(a.Mouse(), n, at)
		}
		return err
	})
	return cmp.Or(failure, err)
}

func hover(c *Call, args *pb.Hover) error { return c.withTarget(args.GetTarget(), hoverOver) }

func scroll(c *Call, args *pb.Scroll) error {
	direction, err := oneOf("direction", args.GetDirection(), "down", "up", "left", "right", "top", "bottom")
	if err := cmp.Or(err, finite(args.GetPixels())); err != nil {
		return err
	}
	var n *dom.Node
	if args.GetTarget() != "" {
		n, err = c.look(args.GetTarget())
	} else {
		err = c.sync()
	}
	if err != nil {
		return err
	}
	return c.do(func(a *page.Act) error {
		position, err := a.Scroll(n, direction, args.GetPixels())
		c.note("%s", position)
		return err
	})
}
