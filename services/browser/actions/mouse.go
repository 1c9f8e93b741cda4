package actions

import (
	"cmp"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

const (
	mostClicks  = 10
	longestHold = 10 * time.Second
)

func mouseMove(c *Call, args *pb.MouseMove) error {
	if err := finite(args.GetX(), args.GetY()); err != nil {
		return err
	}
	return c.do(func(a *page.Act) error { return a.Mouse().MoveTo(page.Point{X: args.GetX(), Y: args.GetY()}) })
}

func mouseClick(c *Call, args *pb.MouseClick) error {
	button, err := page.ParseButton(args.GetButton())
	if err := cmp.Or(err, finite(args.GetX(), args.GetY(), args.GetDelay())); err != nil {
		return err
	}
	click := page.Click{Button: button, Count: max(int(args.GetClickCount()), 1), Hold: time.Duration(args.GetDelay() * float64(time.Millisecond))}
	if click.Count > mostClicks || click.Hold > longestHold {
		return fault.Invalid("clickCount is at most %d, and delay at most %d ms", mostClicks, longestHold.Milliseconds())
	}
	return c.do(func(a *page.Act) error { return a.Mouse().ClickAt(page.Point{X: args.GetX(), Y: args.GetY()}, click) })
}

func mouseDrag(c *Call, args *pb.MouseDrag) error {
	if err := finite(args.GetStartX(), args.GetStartY(), args.GetEndX(), args.GetEndY()); err != nil {
		return err
	}
	from, to := page.Point{X: args.GetStartX(), Y: args.GetStartY()}, page.Point{X: args.GetEndX(), Y: args.GetEndY()}
	return c.do(func(a *page.Act) error {
		return a.Mouse().Drag(from, func() error { return a.Mouse().MoveTo(to) })
	})
}

func mouseButton(change func(page.Mouse, page.Button) error) handler {
	return with(func(c *Call, args *pb.MouseButton) error {
		button, err := page.ParseButton(args.GetButton())
		if err != nil {
			return err
		}
		return c.do(func(a *page.Act) error { return change(a.Mouse(), button) })
	})
}

func mouseWheel(c *Call, args *pb.MouseWheel) error {
	if err := finite(args.GetDeltaX(), args.GetDeltaY()); err != nil {
		return err
	}
	return c.do(func(a *page.Act) error { return a.Mouse().Wheel(args.GetDeltaX(), args.GetDeltaY()) })
}
