package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// placeChars is the length of the words by which an element is known when it is not the subject of a line.
const placeChars = 40

// places knows the ancestors of a frame's changes.
type places struct {
	frame *pb.ChangeFrame
	nodes map[string]*node // built on first use
}

type node struct {
	element *pb.Element
	parent  string
	summary string
	place   *place // remembered by placeOf
	// isNeighbour marks the unchanged sibling before a change.
	isNeighbour bool
}

// place is the nearest ancestor that tells a reader where something is.
type place struct {
	ref, label string
}

func (p *places) node(ref string) *node {
	if ref == "" {
		return nil
	}
	if p.nodes == nil {
		p.index()
	}
	return p.nodes[ref]
}

func (p *places) index() {
	p.nodes = make(map[string]*node, len(p.frame.GetAncestors()))
	for _, ancestor := range p.frame.GetAncestors() {
		p.nodes[ancestor.GetElement().GetRef()] = &node{element: ancestor.GetElement(), parent: ancestor.GetParent(), summary: ancestor.GetSummary()}
	}
	for _, neighbour := range p.frame.GetNeighbours() {
		p.nodes[neighbour.GetElement().GetRef()] = &node{
			element: neighbour.GetElement(), parent: neighbour.GetParent(), summary: neighbour.GetSummary(), isNeighbour: true,
		}
	}
	// In page order, an added or removed parent comes just before its first child.
	changes := p.frame.GetChanges()
	for i := 1; i < len(changes); i++ {
		parent := changes[i-1]
		if ref := parent.GetElement().GetRef(); changes[i].GetParent() == ref && p.nodes[ref] == nil {
			p.nodes[ref] = &node{element: parent.GetElement(), parent: parent.GetParent(), summary: firstWords(changes[i-1:])}
		}
	}
}

// firstWords returns the first words in the subtree that the changes begin with.
func firstWords(changes []*pb.Change) string {
	const lookAhead = 12
	var inside []string
	for i, change := range changes[:min(len(changes), lookAhead)] {
		if i > 0 && !slices.Contains(inside, change.GetParent()) {
			break
		}
		if words := cmp.Or(wordsOf(change.GetElement()), change.GetSummary()); words != "" {
			return words
		}
		inside = append(inside, change.GetElement().GetRef())
	}
	return ""
}

func wordsOf(e *pb.Element) string {
	return cmp.Or(e.GetName(), snapshot.Content(e))
}

// summaryOf returns some words inside an element that has none of its own.
func (p *places) summaryOf(change *pb.Change) string {
	if wordsOf(change.GetElement()) != "" {
		return ""
	}
	if n := p.node(change.GetElement().GetRef()); n != nil && change.GetSummary() == "" {
		return n.summary
	}
	return change.GetSummary()
}

// placeOf returns the place of the children of an element, which is empty if no ancestor is telling.
func (p *places) placeOf(parent string) place {
	n := p.node(parent)
	if n == nil {
		return place{}
	}
	if n.place == nil {
		n.place = &place{} // Also ends a loop of parents in inline input.
		if label := tellingLabel(n); label != "" {
			*n.place = place{parent, label}
		} else {
			*n.place = p.placeOf(n.parent)
		}
	}
	return *n.place
}

func tellingLabel(n *node) string {
	role, words := n.element.GetRole(), wordsOf(n.element)
	if words == "" && isItem(role) {
		words = n.summary
	}
	if words == "" && !isContainer(role) {
		return ""
	}
	return label(role, words, placeChars)
}

func label(role, words string, chars int) string {
	if words == "" {
		return safe(role)
	}
	return safe(role) + " " + snapshot.Quote(cutAtWord(words, chars))
}

// labels names elements by some of their words, and does not repeat the role of the one before.
func labels[T any](things []T, describe func(T) (role, words string), chars int) []string {
	names, previous := make([]string, len(things)), ""
	for i, thing := range things {
		role, words := describe(thing)
		if names[i] = label(role, words, chars); role == previous && words != "" {
			names[i] = snapshot.Quote(cutAtWord(words, chars))
		}
		previous = role
	}
	return names
}

// cutAtWord is snapshot.Cut, but ends between words if one ends near the cut.
func cutAtWord(text string, chars int) string {
	cut := snapshot.Cut(text, chars)
	if space := strings.LastIndexByte(cut, ' '); cut != text && space > len(cut)*2/3 {
		return strings.TrimRight(cut[:space], " |") + snapshot.Ellipsis
	}
	return cut
}

// isItem reports whether elements of a role come in series, and are told apart by what they hold.
func isItem(role string) bool {
	switch role {
	case "listitem", "row", "article", "treeitem", "group", "figure":
		return true
	}
	return false
}

// isContainer reports whether a role alone gives a sense of place.
func isContainer(role string) bool {
	switch role {
	case "list", "table", "grid", "treegrid", "tree", "listbox", "menu", "menubar", "tablist", "tabpanel", "toolbar", "feed", "iframe":
		return true
	}
	return role != "main" && placesItself(role)
}

// placesItself reports whether a page has so few elements of a role that they need no ancestor.
func placesItself(role string) bool {
	switch role {
	case "alert", "alertdialog", "dialog", "status", "log", "timer", "tooltip":
		return true
	}
	return isLandmark(role)
}

func isLandmark(role string) bool {
	switch role {
	case "banner", "navigation", "main", "complementary", "contentinfo", "search", "form", "region":
		return true
	}
	return false
}

// isUrgent reports whether an element asks for attention before anything else on the page.
func isUrgent(e *pb.Element) bool {
	switch e.GetRole() {
	case "alert", "alertdialog", "dialog", "status":
		return true
	}
	return hasState(e, "invalid")
}
