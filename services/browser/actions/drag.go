package actions

import (
	"cmp"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

func drag(c *Call, args *pb.Drag) error {
	end := page.DragEnd{Side: args.GetPosition(), Offset: page.Point{X: args.GetOffsetX(), Y: args.GetOffsetY()}}
	_, err := oneOf("position", end.Side, "before", "after")
	if err := cmp.Or(err, finite(end.Offset.X, end.Offset.Y)); err != nil {
		return err
	}
	if _, err := c.look(args.GetEndTarget()); err != nil {
		return err
	}
	var move *reordering
	err = c.atTarget(args.GetStartTarget(), func(mouse page.Mouse, item *dom.Node, from page.Point) (err error) {
		if end.Element, err = c.find(args.GetEndTarget()); err != nil {
			return err
		}
		// Pressing may redraw the page.
		end.Refind = func() (*dom.Node, error) { return c.find(args.GetEndTarget()) }
		move = newReordering(item, end)
		return mouse.DragOnto(item, from, end)
	})
	if err != nil || move == nil {
		return err
	}
	return move.finish(c)
}

func drop(c *Call, args *pb.Drop) error {
	if len(args.GetFiles())+len(args.GetData()) == 0 {
		return fault.Invalid("give paths or data to drop")
	}
	return c.atTarget(args.GetTarget(), func(mouse page.Mouse, _ *dom.Node, at page.Point) error {
		return mouse.Drop(at, args.GetFiles(), args.GetData())
	})
}
