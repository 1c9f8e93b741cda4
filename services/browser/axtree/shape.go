package axtree

import (
	"hash/maphash"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	// manyLeaves is how many pieces of text make a container more than one item.
	manyLeaves = 8
	// maxCompared bounds the nodes read to tell whether a container's content stayed.
	maxCompared = 4000
)

// shape is a subtree reduced to what tells whether another is its redrawing. State, such as classes and values,
// is no part of it.
type shape struct {
	node     *dom.Node
	memo     *memo // of a former node, already taken off it
	children []*shape

	kind   uint64 // what the element is, apart from its content
	hash   uint64 // its structure and content
	words  uint64 // its text, labels and keys
	lead   uint64 // its first piece of text
	text   uint64 // its own text or label
	leaves int    // how many pieces of text it has

	control, item, holdsItems bool
	holdsLandmark             bool
	survives, recycled        bool
	// frame is true if it is paired for its place alone.
	frame bool

	partner *shape
	place   uint64
}

func (s *shape) free() bool { return s.partner == nil && !s.survives }

// container reports whether the shape may keep its identity while its content changes.
func (s *shape) container() bool { return len(s.children) > 0 && !s.control && !s.item && !s.recycled }

func appendShape(shapes []*shape, s *shape) []*shape {
	if s.node.IsText() && either(s.survives, blank(s.node.Text), s.text == 0) {
		return shapes
	}
	return append(shapes, s)
}

// formerShape describes a subtree as it was, and takes the memos off those of its nodes that are its own:
// all but the ones that moved elsewhere.
func (t *Tree) formerShape(n *dom.Node, own bool) *shape {
	s := &shape{node: n}
	if own {
		s.memo = t.detach(n)
	}
	for _, child := range n.Former().Children {
		if !isFrame(n) {
			s.children = appendShape(s.children, t.formerShape(child, own && (!child.Live() || child.Parent == n)))
		}
	}
	return s.summarize(n.Former())
}

func presentShape(n *dom.Node) *shape {
	s := &shape{node: n}
	for _, child := range n.Children {
		if !isFrame(n) {
			s.children = appendShape(s.children, presentShape(child))
		}
	}
	return s.summarize(&n.State)
}

func (s *shape) summarize(state *dom.State) *shape {
	tag := s.node.Tag
	if label := fold(labelOf(s.node, state)); label != "" {
		s.text, s.leaves = hashOf(label), 1
	}
	s.kind, s.lead = kindOf(tag, state), s.text
	s.words = mix(s.text, keyOf(state))
	s.hash = mix(hashOf(tag, state.Attr("role"), state.Attr("type"), state.Attr("name"), state.Attr("href"), state.Attr("src")), s.words)
	s.control, s.item = isControl(s.node, state), isItem(tag, state)
	s.holdsLandmark = tag == "nav" || tag == "main" || state.Attr("role") == "navigation"
	for _, child := range s.children {
		s.holdsLandmark = s.holdsLandmark || child.holdsLandmark
		s.hash = mix(s.hash, child.hash)
		if child.leaves > 0 {
			// A sum of powers, so that wrapping text in another element changes nothing.
			s.words = s.words*power(child.leaves) + child.words
		}
		s.lead = either(s.lead == 0, child.lead, s.lead)
		s.leaves += child.leaves
		s.holdsItems = s.holdsItems || child.item || child.holdsItems
	}
	return s
}

// labelOf returns the text that a node itself shows or is named by.
func labelOf(n *dom.Node, state *dom.State) string {
	if n.IsText() {
		return state.Text
	}
	if len(state.Attrs) == 0 {
		return ""
	}
	caption := ""
	if kind := state.Attr("type"); kind == "submit" || kind == "button" || kind == "radio" || kind == "checkbox" {
		caption = state.Attr("value")
	}
	return firstOf(state.Attr("aria-label"), state.Attr("alt"), caption, state.Attr("placeholder"))
}

// keyOf hashes the attributes by which pages say which record an element shows.
func keyOf(state *dom.State) (key uint64) {
	for _, attr := range state.Attrs {
		switch attr.Name {
		case "data-id", "data-key", "data-row-key", "data-row-id", "data-item-id":
			key = mix(key, hashOf(attr.Value))
		}
	}
	return key
}

// kindOf hashes what look-alike elements share. Digits are left out of the id, since they count or are made up.
func kindOf(tag string, state *dom.State) uint64 {
	if len(state.Attrs) == 0 {
		return hashOf(tag, "", "", "", "")
	}
	id := state.Attr("id")
	if digit := strings.IndexFunc(id, unicode.IsDigit); digit >= 0 {
		id = ""
	}
	return hashOf(tag, state.Attr("role"), state.Attr("type"), firstClass(state), id)
}

// lookOf hashes an element's tag, class and first few children, which the items of one list have in common.
func lookOf(n *dom.Node, former bool) uint64 {
	state := stateOf(n, former)
	class := firstClass(state)
	look := either(class == "", kindOf(n.Tag, state), hashOf(n.Tag, class))
	for _, child := range state.Children[:min(len(state.Children), 6)] {
		if !child.IsText() {
			look = mix(look, hashOf(child.Tag))
		}
	}
	return look
}

func isControl(n *dom.Node, state *dom.State) bool {
	switch n.Tag {
	case "a", "button", "input", "select", "textarea", "summary":
		return true
	}
	role := explicitRole(state)
	return has(role, operable) && role != "listbox"
}

func isItem(tag string, state *dom.State) bool {
	role := explicitRole(state)
	return has(role, item) && role != "article" || role == "" && (tag == "li" || tag == "tr" || tag == "option")
}

// mostlyStayed reports whether most of the smaller shape's text is in the other. The labels of controls count only
// where there is no other text, since every item has its "Delete".
func mostlyStayed(old, now *shape) bool {
	for _, controls := range []bool{false, true} {
		before, after := old.texts(controls), now.texts(controls)
		if len(before) == 0 && len(after) == 0 {
			continue
		}
		common := 0
		for text := range before {
			common += either(after[text], 1, 0)
		}
		smaller := min(len(before), len(after))
		// A title and one value is the smallest panel, and then half is all that can stay.
		return 2*common > smaller || 2*common == smaller && common > 0 && old.lead == now.lead
	}
	return true
}

func (s *shape) texts(ofControls bool) map[uint64]bool {
	texts := map[uint64]bool{}
	budget := maxCompared
	var collect func(s *shape)
	collect = func(s *shape) {
		if s.control && s.node.Tag != "a" && !s.item && !ofControls {
			return
		}
		if s.text != 0 {
			texts[s.text] = true
		}
		for _, child := range s.children {
			if budget--; budget < 0 {
				return
			}
			collect(child)
		}
	}
	collect(s)
	return texts
}

var hashSeed = maphash.MakeSeed()

const hashBase = 0x9e3779b97f4a7c15

func hashOf(parts ...string) (hash uint64) {
	for _, part := range parts {
		hash = mix(hash, maphash.String(hashSeed, part))
	}
	return hash
}

// mix combines two hashes in order. Two zeros give zero.
func mix(a, b uint64) uint64 {
	a *= hashBase
	return (a^a>>29)*hashBase + b
}

func power(exponent int) uint64 {
	result := uint64(1)
	for base := uint64(hashBase); exponent > 0; base, exponent = base*base, exponent/2 {
		result *= either(exponent%2 == 1, base, 1)
	}
	return result
}
