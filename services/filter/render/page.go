package render

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// none stands for a missing line, and for the parent of the lines at the top.
const none = -1

// page is a whole page's lines, with what their places say about them.
type page []line

type line struct {
	*pb.Element
	counterpart *pb.Counterpart
	parent      int
	end         int // the index after its last descendant
	zone        zone
	// ordinal counts the earlier siblings of the same role, and item is the ordinal of the row or item that it is in.
	ordinal, item int
	// lists counts the lists round it, and form is the form that it is in.
	lists, form int
	minor       minor
	focused     bool
}

type zone uint8

const (
	content zone = iota
	aside        // navigation, a banner or a sidebar
	footer
)

func pageOf(changes []*pb.Change, focus string) page {
	type series struct {
		parent int
		role   string
	}
	p, counts, parent := make(page, len(changes)), map[series]int{}, none
	for i, change := range changes {
		for ; parent != none && p[parent].GetRef() != change.GetParent(); parent = p[parent].parent {
			p[parent].end = i
		}
		l, role := line{form: none}, change.GetElement().GetRole()
		if parent != none {
			l = p[parent]
		}
		l.Element, l.counterpart, l.parent, l.end = change.GetElement(), change.GetCounterpart(), parent, len(changes)
		l.ordinal = counts[series{parent, role}]
		counts[series{parent, role}]++
		switch role {
		case "banner", "navigation", "complementary":
			l.zone = max(l.zone, aside)
		case "contentinfo":
			l.zone = max(l.zone, footer)
		case "main":
			l.zone = content
		case "list":
			l.lists++
		case "form":
			l.form = i
		case "row", "listitem", "article":
			l.item = max(l.item, l.ordinal)
		}
		p[i], parent = l, i
	}
	p.markMinor()
	p.markSecondBars()
	if at := slices.IndexFunc(p, func(l line) bool { return l.GetRef() == focus }); at >= 0 {
		p[at].minor, p[at].focused = 0, true
	}
	return p
}

// inside returns the range of a line's descendants, or of all lines for none.
func (p page) inside(i int) (start, end int) {
	if i == none {
		return 0, len(p)
	}
	return i + 1, p[i].end
}

// mainContent returns the main landmark, or else the page, and the line at which a reader would start on it:
// its top heading, or else its first words that are not a link's.
func (p page) mainContent() (top, end int) {
	start, end := 0, len(p)
	if main := slices.IndexFunc(p, func(l line) bool { return l.GetRole() == "main" }); main >= 0 {
		start, end = main, p[main].end
	}
	top = slices.IndexFunc(p[start:end], func(l line) bool { return l.zone == content && levelOf(l.Element) == "1" })
	if top < 0 {
		top = slices.IndexFunc(p[start:end], func(l line) bool {
			return l.zone == content && l.GetRole() != "link" && l.GetRole() != "main" && wordsOf(l.Element) != ""
		})
	}
	return start + max(top, 0), end
}

// isCarried reports whether the page before had the very same line.
func (l *line) isCarried() bool {
	return l.counterpart != nil && l.counterpart.GetDiffering() == nil
}

// isWrapper reports whether a line only groups others, which read as well without it.
func isWrapper(e *pb.Element) bool {
	if e.GetActionable() || len(e.GetStates()) > 1 || len(e.GetStates()) == 1 && !isUnseen(e) || snapshot.Content(e) != "" {
		return false
	}
	switch e.GetRole() {
	case "main", "list", "form", "definition":
		return e.GetName() == ""
	}
	return false
}

// isPlain reports whether a line is text that nothing acts on, scrolls or scopes by, so that it needs no ref.
func isPlain(e *pb.Element) bool {
	switch e.GetRole() {
	case "text", "paragraph", "heading", "term", "definition", "blockquote", "code", "caption", "separator":
		return !needsRef(e) && wordsOf(e) != ""
	case "columnheader":
		return !needsRef(e) && e.GetTag() == "th" && !hasState(e, "sort")
	}
	return false
}

// echoes reports whether a heading or a cell holds nothing but a control, its only child, whose line has the name.
func echoes(e, child *pb.Element) bool {
	role := e.GetRole()
	return (role == "heading" || role == "columnheader" || role == "cell") && !e.GetActionable() && e.GetText() == "" &&
		child.GetActionable() && e.GetName() != "" && e.GetName() == child.GetName()
}

func nameless(e *pb.Element) *pb.Element {
	return &pb.Element{Ref: e.GetRef(), Role: e.GetRole(), States: e.GetStates()}
}

// needsRef reports whether a line is of little use without its ref.
func needsRef(e *pb.Element) bool {
	return e.GetActionable() && !isOptions(e) || hasState(e, "scrollable")
}

// optionSeparator stands between the options of a drop-down, which share one line.
const optionSeparator = " | "

func isOptions(e *pb.Element) bool {
	return e.GetRole() == "listbox" && strings.Contains(e.GetText(), optionSeparator)
}

// isSeries reports whether a role's elements come in long lists, of which a sample says much.
func isSeries(role string) bool {
	switch role {
	case "row", "listitem", "article", "treeitem", "option", "link", "menuitem", "checkbox":
		return true
	}
	return false
}

func hasState(e *pb.Element, name string) bool {
	return slices.ContainsFunc(e.GetStates(), func(state *pb.Attribute) bool { return state.GetName() == name })
}

func attributeOf(e *pb.Element, name string) string {
	for _, attribute := range e.GetAttributes() {
		if attribute.GetName() == name {
			return attribute.GetValue()
		}
	}
	return ""
}

// levelOf returns the level of a heading, or "".
func levelOf(e *pb.Element) string {
	for _, state := range e.GetStates() {
		if state.GetName() == "level" && e.GetRole() == "heading" {
			return state.GetValue()
		}
	}
	return ""
}
