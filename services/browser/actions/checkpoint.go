package actions

import (
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/layout"
)

// checkpoint takes a snapshot that has the page's geometry too.
func checkpoint(c *Call, args *pb.Checkpoint) (err error) {
	if err = c.sync(); err == nil {
		c.Snapshot.Layout, _, err = c.tab.Layout.Capture(c.ctx)
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, "Checkpoint "+snapshot.Quote(args.GetName())+" is set.")
	return err
}

func compareLayout(c *Call, args *pb.CompareLayout) error {
	then, err := c.group.History.Get(args.GetSnapshot())
	if err != nil {
		return err
	}
	if then.Layout == nil {
		return fault.Invalid("snapshot %d is no checkpoint, so it has no layout", then.ID)
	}
	if err := c.sync(); err != nil {
		return err
	}
	if err := c.tab.Dialogs.Blocked(); err != nil {
		return err
	}
	now, nodes, err := c.tab.Layout.Capture(c.ctx)
	if err != nil {
		return err
	}
	text := "Layout: no change."
	if lines := layout.Compare(then.Layout, now, func(i int) string { return c.point(nodes[i]) }); len(lines) > 0 {
		text = "Layout:\n  " + strings.Join(lines, "\n  ")
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, text)
	return nil
}
