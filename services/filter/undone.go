package filter

import (
	"context"
	"slices"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/sent"
)

// followUp fits a diff between the two ends of a range to what happened within it. What came and went, or changed and
// changed back, is the same at both ends. It is told all the same if a view has shown it, or if the action undid it,
// as by dismissing a late banner.
func (s *Service) followUp(ctx context.Context, j *job, frame *pb.ChangeFrame) {
	from, acted, to := j.GetRange().GetFrom(), j.GetActedFrom(), j.GetRange().GetTo()
	known := map[string]*pb.Change{}
	for _, glimpse := range slices.Backward(j.GetGlimpses()) {
		at := glimpse.GetSnapshot()
		seen, err := s.diff(ctx, &pb.DiffRequest{Source: j.part(from, at)})
		if err != nil || seen.GetHeader().GetWhole() {
			continue
		}
		seen.Changes = slices.DeleteFunc(seen.Changes, func(change *pb.Change) bool {
			return !glimpse.GetAnyLine() && j.sentAtFirst.Has(change.GetElement().GetRef(), change.GetElement()) == 0
		})
		s.restore(ctx, j, frame, seen, at, to)
		if j.earlier != nil && at < acted {
			s.restore(ctx, j, j.earlier, seen, at, acted)
		}
		for _, change := range seen.GetChanges() {
			known[change.GetElement().GetRef()] = change
		}
	}
	s.restore(ctx, j, frame, j.earlier, acted, to)
	if len(known) > 0 && j.isPlain() && j.until == nil {
		j.dropKnown(frame, known)
	}
}

func (j *job) part(from, to uint64) *pb.DiffRequest_Range {
	return &pb.DiffRequest_Range{Range: &pb.Range{Session: j.GetRange().GetSession(), From: from, To: to}}
}

// restore adds to a frame the undoing of the changes that lead up to a snapshot within it. Should that snapshot be
// gone, the frame stays as it is.
func (s *Service) restore(ctx context.Context, j *job, frame, upTo *pb.ChangeFrame, within, end uint64) {
	undone := undoneRefs(upTo, frame)
	if len(undone) == 0 {
		return
	}
	request := j.diffRequest()
	request.Source = j.part(within, end)
	if rest, err := s.diff(ctx, request); err == nil && !rest.GetHeader().GetWhole() {
		addUndone(frame, rest, undone)
	}
}

// dropKnown leaves out what came before the input and a view has given in full and in its place, with all that is inside it.
func (j *job) dropKnown(frame *pb.ChangeFrame, known map[string]*pb.Change) {
	stood, parents := map[string]*pb.Element{}, map[string]string{}
	for _, change := range j.earlier.GetChanges() {
		stood[change.GetElement().GetRef()] = change.GetElement()
	}
	repeats, rearranged := map[string]bool{}, map[string]bool{}
	for _, change := range frame.GetChanges() {
		e, ref := change.GetElement(), change.GetElement().GetRef()
		switch kind := change.GetType(); {
		case kind == pb.ChangeType_CHANGE_TYPE_ADDED:
			parents[ref] = change.GetParent()
			if then := known[ref]; then != nil && (then.GetParent() != change.GetParent() || then.GetAfter() != change.GetAfter()) {
				rearranged[change.GetParent()] = true
			}
			fallthrough
		case kind == pb.ChangeType_CHANGE_TYPE_MODIFIED && shows(change):
			repeats[ref] = known[ref] != nil && stood[ref] != nil && snapshot.SameLine(stood[ref], e) && j.sentAtFirst.Has(ref, e) == sent.All
		}
	}
	// An added subtree is told whole or not at all.
	rootOf := func(ref string) string {
		for _, added := parents[parents[ref]]; added; _, added = parents[parents[ref]] {
			ref = parents[ref]
		}
		return ref
	}
	for ref, parent := range parents {
		if !repeats[ref] || rearranged[parent] {
			repeats[rootOf(ref)] = false
		}
	}
	frame.Changes = slices.DeleteFunc(frame.Changes, func(change *pb.Change) bool {
		e := change.GetElement()
		if repeats[rootOf(e.GetRef())] { // It may still place another change.
			frame.Neighbours = append(frame.Neighbours, &pb.Ancestor{Element: e, Parent: change.GetParent()})
		}
		return repeats[rootOf(e.GetRef())]
	})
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
	gone := map[string]bool{}
	for _, change := range own.GetChanges() {
		switch ref := change.GetElement().GetRef(); {
		case !undone[ref]:
		case change.GetType() == pb.ChangeType_CHANGE_TYPE_REMOVED && told[change.GetParent()]:
			told[ref] = true
		default:
			frame.Changes = append(frame.Changes, change)
			if change.GetType() == pb.ChangeType_CHANGE_TYPE_REMOVED {
				gone[change.GetElement().GetText()] = true
			}
		}
	}
	// A message that is now told as removed did not also come and go.
	frame.Events = slices.DeleteFunc(frame.Events, func(event *pb.Event) bool {
		text := event.GetTransient().GetText()
		once := text != "" && gone[text]
		delete(gone, text)
		return once
	})
	frame.Ancestors = append(own.GetAncestors(), frame.GetAncestors()...)
	frame.Neighbours = append(own.GetNeighbours(), frame.GetNeighbours()...)
	if len(frame.GetLines()) == 0 {
		frame.Lines = own.GetLines()
	}
}
