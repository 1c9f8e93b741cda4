package actions

import (
	"cmp"
	"fmt"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// batch keeps what the steps before a failure did, so a failure is part of its result.
func batch(c *Call, args *pb.Batch) error {
	steps := args.GetSteps()
	if len(steps) == 0 || len(steps) > catalog.MaxSteps {
		return fault.Invalid("a batch takes 1 to %d steps, not %d", catalog.MaxSteps, len(steps))
	}
	for i, step := range steps {
		// The steps share one snapshot, which has no room for a view's own, nor for a result that is not masked.
		if tool := catalog.Find(catalog.NameOf(step)); tool == nil || !tool.Has(catalog.Acts) || step.GetBatch() != nil {
			return fault.Invalid("step %d is not an action that a batch can hold", i+1)
		}
	}
	for i, step := range steps {
		if err := cmp.Or(c.Perform(step), c.Failure); err != nil {
			return c.stopAt(fmt.Errorf("step %d of %d (browser_%s) failed: %w", i+1, len(steps), catalog.NameOf(step), err))
		}
	}
	return nil
}
