package filter

import (
	"context"
	"slices"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// splitAtInput reads what had changed before the action's input. What the action then undid, such as a late banner
// that it dismissed, is the same at both ends of the range, so it is added to the frame from the action's own diff.
// Should the snapshot between them be gone, the frame stays as it is.
func (s *Service) splitAtInput(ctx context.Context, j *job, frame *pb.ChangeFrame) {
	span, acted := j.GetRange(), j.GetActedFrom()
	part := func(from, to uint64) *pb.DiffRequest_Range {
		return &pb.DiffRequest_Range{Range: &pb.Range{Session: span.GetSession(), From: from, To: to}}
	}
	j.earlier, _ = s.diff(ctx, &pb.DiffRequest{Source: part(span.GetFrom(), acted)})
	undone := undoneRefs(j.earlier, frame)
	if len(undone) == 0 {
		return
	}
	request := j.diffRequest()
	request.Source = part(acted, span.GetTo())
	if own, err := s.diff(ctx, request); err == nil && !own.GetHeader().GetWhole() {
		addUndone(frame, own, undone)
	}
}

// undoneRefs returns the elements whose earlier change the whole range does not show.
func undoneRefs(earlier, whole *pb.ChangeFrame) map[string]bool {
	undone := map[string]bool{}
	for _, change := range earlier.GetChanges() {
		if shows(change) {
			undone[change.GetElement().GetRef()] = true
		}
	}
	for _, change := range whole.GetChanges() {
		if shows(change) {
			delete(undone, change.GetElement().GetRef())
		}
	}
	return undone
}

func shows(change *pb.Change) bool {
	return change.GetType() != pb.ChangeType_CHANGE_TYPE_MODIFIED || !snapshot.SameLine(change.GetBefore(), change.GetElement())
}

func addUndone(frame, own *pb.ChangeFrame, undone map[string]bool) {
	frame.Changes = slices.DeleteFunc(frame.Changes, func(change *pb.Change) bool { return undone[change.GetElement().GetRef()] })
	// An element that went with an ancestor which the frame removes has been told of.
	told := map[string]bool{}
	for _, change := range frame.GetChanges() {
		told[change.GetElement().GetRef()] = change.GetType() == pb.ChangeType_CHANGE_TYPE_REMOVED
	}
	for _, change := range own.GetChanges() {
		switch ref := change.GetElement().GetRef(); {
		case !undone[ref]:
		case change.GetType() == pb.ChangeType_CHANGE_TYPE_REMOVED && told[change.GetParent()]:
			told[ref] = true
		default:
			frame.Changes = append(frame.Changes, change)
		}
	}
	frame.Ancestors = append(own.GetAncestors(), frame.GetAncestors()...)
	frame.Neighbours = append(own.GetNeighbours(), frame.GetNeighbours()...)
	if len(frame.GetLines()) == 0 {
		frame.Lines = own.GetLines()
	}
}
