package actions

import (
	"cmp"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

var leftClick = page.Click{Button: "left", Count: 1}

func click(c *Call, args *pb.Click) (err error) {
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
func (c *Call) atTarget(target string, use func(page.Mouse, page.Point) error) error {
	var failure error
	err := c.withTarget(target, func(a *page.Act, n *dom.Node) error {
		at, err := a.Mouse().Aim(n)
		if err == nil {
			failure = use(a.Mouse(), at)
		}
		return err
	})
	return cmp.Or(failure, err)
}

func hover(c *Call, args *pb.Hover) error { return c.atTarget(args.GetTarget(), page.Mouse.MoveTo) }

func drag(c *Call, args *pb.Drag) error {
	if _, err := c.look(args.GetEndTarget()); err != nil {
		return err
	}
	return c.atTarget(args.GetStartTarget(), func(mouse page.Mouse, from page.Point) error {
		end, err := c.find(args.GetEndTarget())
		if err != nil {
			return err
		}
		return dragFrom(mouse, from, func() (page.Point, error) {
			// The drag must have begun before the page scrolls under it.
			const nudge = 8
			if err := mouse.MoveTo(page.Point{X: from.X + nudge, Y: from.Y + nudge}); err != nil {
				return from, err
			}
			// What is being dragged may well cover the end, so it is not hit-tested.
			box, err := c.tab.Layout.Reveal(c.ctx, end)
			return page.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2}, err
		})
	})
}

// dragFrom always lets go of the button, where the drag began if it cannot end where it should.
func dragFrom(mouse page.Mouse, from page.Point, end func() (page.Point, error)) error {
	if err := mouse.MoveTo(from); err != nil {
		return err
	}
	to, err := from, mouse.Press("left")
	if err == nil {
		to, err = end()
	}
	if err != nil {
		to = from
	}
	return cmp.Or(err, mouse.MoveTo(to), mouse.Release("left"))
}

func drop(c *Call, args *pb.Drop) error {
	if len(args.GetFiles())+len(args.GetData()) == 0 {
		return fault.Invalid("give paths or data to drop")
	}
	return c.atTarget(args.GetTarget(), func(mouse page.Mouse, at page.Point) error { return mouse.Drop(at, args.GetFiles(), args.GetData()) })
}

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
