package axtree

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// A panel is the redrawn part of a page that a control outside any row belongs to, as a sequence of texts.
type panel struct {
	// texts are hashed without their counts and amounts, and wordings without any number.
	texts, wordings []uint64
	lastWord        string
	counts          map[uint64]int
	// starts has, for each surveyed control, how many texts come before it.
	starts map[*dom.Node]int
	// losses has, for a panel that this one was compared with, where the texts stand of which that has fewer.
	losses map[*panel][]int
}

// showsAnotherRecord reports whether a redrawn control's panel has exchanged what it says: a text before the control,
// or anywhere a record's number or several texts. One other text after it is commonly the control's own result.
func showsAnotherRecord(before, after *survey, old, now *site) bool {
	if around := after.around(now.place); around.rows != 0 || around.landmark != nil || after.destination(now.node) != "" {
		return false
	}
	was, is := before.panelOf(old), after.panelOf(now)
	went, came := was.lostIn(is), is.lostIn(was)
	if len(went) == 0 || len(came) == 0 {
		return false
	}
	renumbered := func(lost int) bool {
		return slices.ContainsFunc(came, func(gained int) bool { return was.wordings[lost] == is.wordings[gained] })
	}
	return went[0] < was.starts[old.node] && came[0] < is.starts[now.node] || len(went) > 1 && len(came) > 1 || slices.ContainsFunc(went, renumbered)
}

// panelOf climbs to the ancestor that holds the control's heading, is a section, or was not redrawn.
func (s *survey) panelOf(c *site) *panel {
	p := c.parent
	for p.parent != nil && (s.replaced || p.node.Fresh || !p.node.Live()) && p.node != s.around(p).section && !c.heading.within(p) {
		p = p.parent
	}
	if s.panels[p.node] == nil {
		read := &panel{counts: map[uint64]int{}, starts: map[*dom.Node]int{}, losses: map[*panel][]int{}}
		s.readPanel(read, p.node)
		for _, text := range read.texts {
			read.counts[text]++
		}
		s.panels[p.node] = read
	}
	return s.panels[p.node]
}

func (h *heading) within(outer *place) bool {
	if h == nil {
		return false
	}
	p := h.place
	for p.depth > outer.depth {
		p = p.parent
	}
	return p == outer
}

// readPanel passes over captions, announcements and the items of a list that can be acted on, which name no record
// of the panel's own.
func (s *survey) readPanel(p *panel, n *dom.Node) {
	state := stateOf(n, s.former)
	if n.IsText() {
		p.add(state.Text)
		return
	}
	start, controls := len(p.texts), len(p.starts)
	if s.labelOf(n) != 0 || isControl(n, state) {
		p.starts[n] = start
	}
	if state.Is(dom.Hidden) || isFrame(n) || n.Tag != "a" && isControl(n, state) ||
		state.Has("aria-live") || slices.Contains([]string{"alert", "status", "log", "timer"}, state.Attr("role")) {
		return
	}
	for _, child := range state.Children {
		s.readPanel(p, child)
	}
	if isItem(n.Tag, state) && len(p.starts) > controls {
		p.texts, p.wordings = p.texts[:start], p.wordings[:start]
	}
}

func (p *panel) add(text string) {
	var hash uint64
	words := strings.Fields(text)
	for _, word := range words {
		if word = lettersOf(word); word != "" {
			hash = mix(hash, hashOf(word))
		}
	}
	if numbers := namingNumbers(p.lastWord, words); hash != 0 || numbers != 0 {
		p.texts, p.wordings = append(p.texts, mix(hash, numbers)), append(p.wordings, hash)
	}
	if len(words) > 0 {
		p.lastWord = words[len(words)-1]
	}
}

// submitsAnotherRecord reports whether a button in the next document may act on what only the server remembers, as in
// a queue of things to approve: its form names no record, and the text round it has been exchanged.
func submitsAnotherRecord(before, after *survey, old, now *site) bool {
	form := after.formOf(now)
	return form != nil && !form.asks && !form.namesRecord && OwnRole(now.node) == "button" && showsAnotherRecord(before, after, old, now)
}

func (p *panel) lostIn(other *panel) []int {
	lost, known := p.losses[other]
	if !known {
		for i, text := range p.texts {
			if other.counts[text] < p.counts[text] {
				lost = append(lost, i)
			}
		}
		p.losses[other] = lost
	}
	return lost
}
