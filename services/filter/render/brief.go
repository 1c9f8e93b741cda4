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
func (l *look) head(i int, changed bool) *pb.Element {
	e := l.page[i].Element
	needless := func(state *pb.Attribute) bool {
		return l.lean && !changed && (implied(e, state) || l.samePage && l.has[i] != 0 && describes(state))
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
