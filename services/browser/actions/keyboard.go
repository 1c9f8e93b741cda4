package actions

import (
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/page"
)

func pressKey(c *Call, args *pb.PressKey) error {
	chord, err := page.ParseChord(args.GetKey())
	if err != nil {
		return err
	}
	return c.do(func(a *page.Act) error { return a.Keyboard().Press(chord) })
}
