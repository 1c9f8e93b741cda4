package render

import (
	"slices"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// implied reports whether the rest of an element's line makes one of its states needless.
func implied(e *pb.Element, state *pb.Attribute) bool {
	switch state.GetName() {
	case "clickable": // What opens and closes can be operated.
		return hasState(e, "collapsed") || hasState(e, "expanded")
	case "collapsed": // A drop-down is closed unless it says otherwise, as a native one is.
		return e.GetRole() == "combobox"
	case "placeholder": // A value covers it.
		return e.GetName() != "" && snapshot.Content(e) != ""
	}
	return false
}

// describes reports whether a state tells the kind of a control, which its reader knows if only the ref is new.
func describes(state *pb.Attribute) bool {
	switch state.GetName() {
	case "collapsed", "required", "type":
		return true
	}
	return false
}

// head returns the role, name and states that a first look prints of a line, or nil if that is all of them.
// It is called in the order of printing, since a heading has its level only where the one before had another.
func (l *look) head(i int, changed bool) *pb.Element {
	e, level := l.page[i].Element, levelOf(l.page[i].Element)
	sameLevel := level != "" && level == l.level
	if level != "" {
		l.level = level
	}
	needless := func(state *pb.Attribute) bool {
		return l.lean && !changed && (implied(e, state) || sameLevel && state.GetName() == "level" || l.samePage && l.has[i] != 0 && describes(state))
	}
	if !l.echoes(i) && !slices.ContainsFunc(e.GetStates(), needless) {
		return nil
	}
	head := &pb.Element{Role: e.GetRole(), States: slices.DeleteFunc(slices.Clone(e.GetStates()), needless)}
	if !l.echoes(i) {
		head.Name = e.GetName()
	}
	return head
}

// markOwnTargets marks the containers that a role and a name pick out, and that so need no ref to scope by.
func (p page) markOwnTargets() {
	type target struct{ role, name string }
	var containers []int
	counts := map[target]int{}
	for i := range p {
		if role, name := p[i].GetRole(), p[i].GetName(); onlyScopes(role) {
			if containers, counts[target{role, ""}] = append(containers, i), counts[target{role, ""}]+1; name != "" {
				counts[target{role, name}]++
			}
		}
	}
	for _, i := range containers {
		l := &p[i]
		isTag := l.GetName() == "" && l.GetRole() == "table" // As a target it also finds tables that only lay out.
		l.isOwnTarget = counts[target{l.GetRole(), l.GetName()}] == 1 && !isTag && !needsRef(l.Element) && !l.focused
	}
}

// onlyScopes reports whether elements of a role hold others, and are not themselves pointed at or dropped on.
func onlyScopes(role string) bool {
	return isLandmark(role) && role != "region" || role == "group" || role == "toolbar" || role == "note" || role == "table"
}
