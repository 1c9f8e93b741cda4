package session

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/tab"
)

const (
	mostClicks  = 10
	longestHold = 10 * time.Second
)

var leftClick = tab.Click{Button: "left", Count: 1}

func (c *call) click(args *pb.Click) (err error) {
	click := leftClick
	if click.Button, err = tab.ParseButton(args.GetButton()); err != nil {
		return err
	}
	if click.Modifiers, err = tab.ParseModifiers(args.GetModifiers()); err != nil {
		return err
	}
	if args.GetDoubleClick() {
		click.Count = 2
	}
	return c.withTarget(args.GetTarget(), func(n *dom.Node, attempt tab.Attempt) error { return c.clickOn(n, attempt, click) })
}

func (c *call) clickOn(n *dom.Node, attempt tab.Attempt, click tab.Click) error {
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
		return c.tab.SelectOptions(c.ctx, list, attempt, []string{axtree.Describe(n).Name})
	}
	return c.tab.ClickOn(c.ctx, n, attempt, click)
}

func enclosing(n *dom.Node, tag string) *dom.Node {
	for n != nil && n.Tag != tag {
		n = n.Parent
	}
	return n
}

// aimAt starts an action and returns where a target can be reached.
func (c *call) aimAt(target string) (at tab.Point, err error) {
	err = c.withTarget(target, func(n *dom.Node, attempt tab.Attempt) (err error) {
		at, err = c.tab.Aim(c.ctx, n, attempt)
		return err
	})
	return at, err
}

func (c *call) hover(target string) error {
	at, err := c.aimAt(target)
	if err != nil {
		return err
	}
	return c.tab.MoveTo(c.ctx, at)
}

func (c *call) drag(args *pb.Drag) error {
	if _, err := c.look(args.GetEndTarget()); err != nil {
		return err
	}
	from, err := c.aimAt(args.GetStartTarget())
	if err != nil {
		return err
	}
	end, err := c.find(strings.TrimSpace(args.GetEndTarget()))
	if err != nil {
		return err
	}
	return c.dragFrom(from, func() (tab.Point, error) {
		// The drag must have begun before the page scrolls under it.
		const nudge = 8
		if err := c.tab.MoveTo(c.ctx, tab.Point{X: from.X + nudge, Y: from.Y + nudge}); err != nil {
			return from, err
		}
		// What is being dragged may well cover the end, so it is not hit-tested.
		box, err := c.tab.Reveal(c.ctx, end)
		return tab.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2}, err
	})
}

// dragFrom always lets go of the button, where the drag began if it cannot end where it should.
func (c *call) dragFrom(from tab.Point, end func() (tab.Point, error)) error {
	if err := c.tab.MoveTo(c.ctx, from); err != nil {
		return err
	}
	to, err := from, c.tab.Press(c.ctx, "left")
	if err == nil {
		to, err = end()
	}
	if err != nil {
		to = from
	}
	return cmp.Or(err, c.tab.MoveTo(c.ctx, to), c.tab.Release(c.ctx, "left"))
}

func (c *call) drop(args *pb.Drop) error {
	if len(args.GetFiles())+len(args.GetData()) == 0 {
		return fault.Invalid("give paths or data to drop")
	}
	at, err := c.aimAt(args.GetTarget())
	if err != nil {
		return err
	}
	return c.tab.Drop(c.ctx, at, args.GetFiles(), args.GetData())
}

func (c *call) scroll(args *pb.Scroll) error {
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
	position, err := c.tab.Scroll(c.ctx, n, direction, args.GetPixels())
	c.note("%s", position)
	return err
}

func (c *call) mouseMove(args *pb.MouseMove) error {
	if err := finite(args.GetX(), args.GetY()); err != nil {
		return err
	}
	c.tab.Arm()
	return c.tab.MoveTo(c.ctx, tab.Point{X: args.GetX(), Y: args.GetY()})
}

func (c *call) mouseClick(args *pb.MouseClick) error {
	button, err := tab.ParseButton(args.GetButton())
	if err := cmp.Or(err, finite(args.GetX(), args.GetY(), args.GetDelay())); err != nil {
		return err
	}
	click := tab.Click{Button: button, Count: max(int(args.GetClickCount()), 1), Hold: time.Duration(args.GetDelay() * float64(time.Millisecond))}
	if click.Count > mostClicks || click.Hold > longestHold {
		return fault.Invalid("clickCount is at most %d, and delay at most %d ms", mostClicks, longestHold.Milliseconds())
	}
	c.tab.Arm()
	return c.tab.ClickAt(c.ctx, tab.Point{X: args.GetX(), Y: args.GetY()}, click)
}

func (c *call) mouseDrag(args *pb.MouseDrag) error {
	if err := finite(args.GetStartX(), args.GetStartY(), args.GetEndX(), args.GetEndY()); err != nil {
		return err
	}
	c.tab.Arm()
	return c.dragFrom(tab.Point{X: args.GetStartX(), Y: args.GetStartY()}, func() (tab.Point, error) {
		return tab.Point{X: args.GetEndX(), Y: args.GetEndY()}, nil
	})
}

func (c *call) mouseButton(args *pb.MouseButton, change func(context.Context, tab.Button) error) error {
	button, err := tab.ParseButton(args.GetButton())
	if err != nil {
		return err
	}
	c.tab.Arm()
	return change(c.ctx, button)
}

func (c *call) mouseWheel(args *pb.MouseWheel) error {
	if err := finite(args.GetDeltaX(), args.GetDeltaY()); err != nil {
		return err
	}
	c.tab.Arm()
	return c.tab.Wheel(c.ctx, args.GetDeltaX(), args.GetDeltaY())
}

func finite(numbers ...float64) error {
	const farthest = 1e8
	if slices.ContainsFunc(numbers, func(number float64) bool { return !(math.Abs(number) < farthest) }) {
		return fault.Invalid("a number is out of range")
	}
	return nil
}

// oneOf checks a choice, whose default is the first.
func oneOf(name, value string, choices ...string) (string, error) {
	if value == "" {
		return choices[0], nil
	}
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
		return choices[i], nil
	}
	return "", fault.Invalid("%s is %s, but must be one of %s", name, snapshot.Quote(value), strings.Join(choices, ", "))
}
