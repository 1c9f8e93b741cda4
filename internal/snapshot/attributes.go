package snapshot

import (
	"slices"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Difference is a state or attribute that came, went or took another value. Before or After may be nil.
type Difference struct {
	Name          string
	Before, After *pb.Attribute
}

// Differences compares two lists of states or attributes, whose order does not matter.
func Differences(before, after []*pb.Attribute) []Difference {
	if slices.EqualFunc(before, after, func(a, b *pb.Attribute) bool {
		return a.GetName() == b.GetName() && a.GetValue() == b.GetValue()
	}) {
		return nil
	}
	unmatched := make(map[string]*pb.Attribute, len(before))
	for _, old := range before {
		unmatched[old.GetName()] = old
	}
	var differences []Difference
	for _, now := range after {
		old := unmatched[now.GetName()]
		delete(unmatched, now.GetName())
		if old == nil || old.GetValue() != now.GetValue() {
			differences = append(differences, Difference{now.GetName(), old, now})
		}
	}
	for _, old := range before {
		if unmatched[old.GetName()] != nil {
			differences = append(differences, Difference{old.GetName(), old, nil})
		}
	}
	return differences
}

// SameLine reports whether two versions of an element differ in nothing that a snapshot shows.
func SameLine(a, b *pb.Element) bool {
	return a.GetRole() == b.GetRole() && a.GetName() == b.GetName() && Content(a) == Content(b) &&
		Differences(a.GetStates(), b.GetStates()) == nil
}
