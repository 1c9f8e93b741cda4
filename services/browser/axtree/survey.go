package axtree

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// survey says where some controls of a page stand, either now or as of the last update.
type survey struct {
	former bool
	// replaced is true of a page that another has taken the place of, or that takes it.
	replaced bool
	// labelOf returns a hash of the role and name of a node that is to be surveyed, and 0 for any other.
	labelOf func(*dom.Node) uint64
	sites   []*site

	path      []step
	heading   *heading
	digests   map[*dom.Node]digested
	forms     map[*dom.Node]*formFacts
	formsByID map[idKey]*dom.Node
	// outside lists the inputs that name their form, by its ID.
	outside   map[idKey][]*dom.Node
	addresses map[*dom.Document]*address
	panels    map[*dom.Node]*panel
}

// site is a control and what lies round it.
type site struct {
	*place
	label   uint64
	heading *heading // the last one before it
	hidden  bool
}

// heading is a step of the page's outline.
type heading struct {
	*place
	level int
	above *heading
}

// titles hashes a heading and those that it comes under.
func (s *survey) titles(h *heading) (hash uint64) {
	for ; h != nil; h = h.above {
		hash = mix(hash, s.digest(h.node).words)
	}
	return hash
}

// place is an element with its ancestors, which a node that has left the page no longer knows.
type place struct {
	node   *dom.Node
	parent *place
	depth  int
	// repeats is true if a sibling that is built the same holds a control with the same label as one in here.
	repeats bool

	around *surroundings // worked out when first needed
}

type step struct {
	node  *dom.Node
	place *place // made when a control is found within
}

// surroundings are the nearest ancestors of each kind.
type surroundings struct {
	form, section, landmark *dom.Node
	inContent               bool
	// rows hashes what the rows round the place say, and is 0 if they say nothing.
	rows uint64
	// itemKeys hashes the keys within the nearest of them that the page marks as a row or an item.
	itemKeys uint64
}

func stateOf(n *dom.Node, former bool) *dom.State { return either(former, n.Former(), &n.State) }

func newSurvey(root *dom.Node, former bool, labelOf func(*dom.Node) uint64) *survey {
	s := &survey{
		former: former, labelOf: labelOf, formsByID: map[idKey]*dom.Node{}, panels: map[*dom.Node]*panel{},
		outside: map[idKey][]*dom.Node{},
		digests: map[*dom.Node]digested{}, forms: map[*dom.Node]*formFacts{}, addresses: map[*dom.Document]*address{},
	}
	s.visit(root, false)
	last := make(map[uint64]*site, len(s.sites))
	for _, control := range s.sites {
		if twin := last[control.label]; twin != nil {
			s.markRepeats(twin.place, control.place)
		}
		last[control.label] = control
	}
	return s
}

func (s *survey) visit(n *dom.Node, hidden bool) {
	state := stateOf(n, s.former)
	hidden = hidden || state.Is(dom.Hidden)
	s.path = append(s.path, step{node: n})
	if !hidden && isHeading(n.Tag, state) {
		above, level := s.heading, HeadingLevel(n)
		for above != nil && above.level >= level {
			above = above.above
		}
		s.heading = &heading{place: s.placeAt(len(s.path) - 1), level: level, above: above}
	}
	if n.Tag == "form" {
		s.formsByID[idKey{n.Doc, n.Scope, state.Attr("id")}] = n
	} else if n.Tag == "input" && state.Attr("form") != "" {
		form := idKey{n.Doc, n.Scope, state.Attr("form")}
		s.outside[form] = append(s.outside[form], n)
	}
	if label := s.labelOf(n); label != 0 {
		s.sites = append(s.sites, &site{place: s.placeAt(len(s.path) - 1), label: label, heading: s.heading, hidden: hidden})
	}
	for _, child := range state.Children {
		if !child.IsText() {
			s.visit(child, hidden)
		}
	}
	s.path = s.path[:len(s.path)-1]
}

func isHeading(tag string, state *dom.State) bool {
	return len(tag) == 2 && tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6' || state.Attr("role") == "heading"
}

func (s *survey) placeAt(depth int) *place {
	if depth < 0 {
		return nil
	}
	if s.path[depth].place == nil {
		s.path[depth].place = &place{node: s.path[depth].node, parent: s.placeAt(depth - 1), depth: depth}
	}
	return s.path[depth].place
}

// markRepeats finds the rows of a list that has no roles: the siblings between which two twins part.
func (s *survey) markRepeats(a, b *place) {
	for a.parent != b.parent {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.parent
	}
	if a != b && lookOf(a.node, s.former) == lookOf(b.node, s.former) {
		a.repeats, b.repeats = true, true
	}
}

func (s *survey) around(p *place) *surroundings {
	if p == nil || p.node.Tag == "#document" {
		return &surroundings{}
	}
	if p.around != nil {
		return p.around
	}
	outer := s.around(p.parent)
	n, state, a := p.node, stateOf(p.node, s.former), *outer
	role := explicitRole(state)
	switch firstOf(either(has(role, silent) && role != "region", "", role), n.Tag) {
	case "nav", "navigation", "menubar", "header", "banner", "footer", "contentinfo":
		if !a.inContent {
			a.landmark = n
		}
	case "main", "article", "dialog", "alertdialog":
		a.section, a.landmark, a.inContent = n, nil, true
	case "body", "section", "region", "aside", "complementary":
		a.section = n
	}
	if n.Tag == "form" {
		a.form = n
	}
	if p.repeats || isItem(n.Tag, state) {
		if row := s.digest(n); row.says {
			a.rows = mix(mix(a.rows, row.words), row.keys)
			a.itemKeys = either(isItem(n.Tag, state), row.keys, a.itemKeys)
		}
	}
	if p.around = outer; a != *outer {
		p.around = new(a)
	}
	return p.around
}

func (s *survey) addressOf(doc *dom.Document) *address {
	if s.addresses[doc] == nil {
		s.addresses[doc] = addressOf(doc, s.former)
	}
	return s.addresses[doc]
}

// digested is a subtree reduced to hashes.
type digested struct {
	words uint64
	keys  uint64 // what tells records apart where their words do not: addresses, keys and fixed values
	says  bool   // it has words that are not the caption of a button or a menu item
}

func (s *survey) digest(n *dom.Node) digested {
	if n == nil {
		return digested{}
	}
	d, known := s.digests[n]
	if !known {
		s.absorb(&d, n, false)
		s.digests[n] = d
	}
	return d
}

func (s *survey) absorb(d *digested, n *dom.Node, caption bool) {
	state := stateOf(n, s.former)
	if !n.IsText() {
		d.keys = s.mixKeys(d.keys, n, state)
		if state.Is(dom.Hidden) || isFrame(n) || n.Tag == "select" || state.Has("contenteditable") {
			return
		}
		link := n.Tag == "a" && strings.Trim(state.Attr("href"), "#") != "" && state.Attr("role") == ""
		caption = caption || !link && isControl(n, state) && !isItem(n.Tag, state)
	}
	if label := fold(labelOf(n, state)); label != "" {
		d.words, d.says = mix(d.words, hashOf(label)), d.says || !caption && meaningful(label)
	}
	for _, child := range state.Children {
		// Rows and sections nest, and each is read once.
		if !caption && slices.Contains([]string{"li", "tr", "section", "article"}, child.Tag) {
			inner := s.digest(child)
			d.words, d.keys, d.says = mix(d.words, inner.words), mix(d.keys, inner.keys), d.says || inner.says
		} else {
			s.absorb(d, child, caption)
		}
	}
}

func (s *survey) mixKeys(keys uint64, n *dom.Node, state *dom.State) uint64 {
	key := keyOf(state)
	switch {
	case n.Tag == "a":
		key = mix(key, hashOf(state.Attr("href")))
	case n.Tag == "tr" || n.Tag == "li":
		key = mix(key, hashOf(state.Attr("id")))
	case n.Tag == "input" && holdsFixedValue(state):
		key = mix(key, hashOf(state.Value))
	case inputType(n) == "checkbox" || inputType(n) == "radio":
		key = mix(key, hashOf(state.Attr("value")))
	}
	return either(key == 0, keys, mix(keys, key))
}
