package actions

import (
	"cmp"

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
			return c.stopAt(fault.InStep(err, &pb.FailedStep{Number: int32(i + 1), Count: int32(len(steps)), Tool: catalog.NameOf(step)}))
		}
	}
	return nil
}
