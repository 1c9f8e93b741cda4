package render

import (
	"slices"
	"strconv"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// Prior tells the changes after an action's input that only go on from what was there before it.
type Prior struct {
	frame   *pb.ChangeFrame
	earlier map[string]*pb.Change
	// refsAtLoad is 0 if it is not known.
	refsAtLoad uint64
	// aimed holds the action's targets and, as far as the frame has them, their ancestors.
	aimed map[string]bool
	// targetWent means that the action removed its own target, as a record's Delete button does.
	targetWent bool
}

// NewPrior takes the diffs after and before the input. The latter may be nil.
func NewPrior(frame, earlier *pb.ChangeFrame, refsAtLoad uint64) *Prior {
	p := &Prior{frame: frame, refsAtLoad: refsAtLoad, earlier: map[string]*pb.Change{}}
	if !earlier.GetHeader().GetWhole() {
		for _, change := range earlier.GetChanges() {
			p.earlier[change.GetElement().GetRef()] = change
		}
	}
	p.targetWent = slices.ContainsFunc(frame.GetChanges(), func(change *pb.Change) bool {
		return change.GetType() == removed && slices.Contains(frame.GetHeader().GetOutcome().GetTargets(), change.GetElement().GetRef())
	})
	return p
}

// explains reports whether a change is no outcome, whatever of it a pattern matches: the next tick of a line that
// matched already, or the going of a message when the pattern is for the message itself.
func (p *Prior) explains(until *sift.Pattern, change *pb.Change) bool {
	e := change.GetElement()
	then := p.earlier[e.GetRef()]
	switch {
	case then != nil && ticks(then) && ticks(change):
		return matchChange(until, then) != nil && !p.isAimedAt(e)
	case asSeen(change).GetType() == removed && p.isMessage(e, then):
		return matchChange(until, &pb.Change{Type: added, Element: asSeen(change).GetElement()}) != nil && !p.isAimedAt(e)
	}
	return false
}

func (p *Prior) isMessage(e *pb.Element, earlier *pb.Change) bool {
	return e.GetRole() == "alert" || e.GetRole() == "status" || !p.targetWent && (asSeen(earlier).GetType() == added || p.isLateText(e))
}

// isLateText reports whether a text has come since the page loaded, as a message does, and is no item of a list.
func (p *Prior) isLateText(e *pb.Element) bool {
	number, _ := strconv.ParseUint(strings.TrimPrefix(e.GetRef(), "e"), 10, 64)
	return p.refsAtLoad != 0 && number > p.refsAtLoad && e.GetText() != "" && !isItem(e.GetRole())
}

func (p *Prior) isAimedAt(e *pb.Element) bool {
	if p.aimed == nil {
		p.aimed = map[string]bool{}
		for _, ref := range p.frame.GetHeader().GetOutcome().GetTargets() {
			p.aimed[ref] = true
		}
		for _, change := range slices.Backward(p.frame.GetChanges()) {
			if p.aimed[change.GetElement().GetRef()] {
				p.aimed[change.GetParent()] = true
			}
		}
	}
	return p.aimed[e.GetRef()]
}
