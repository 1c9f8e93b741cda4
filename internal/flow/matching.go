package flow

import (
	"slices"
	"strings"
)

// fitting returns a test for the items that an expectation stands for, on a page.
func (e Expectation) fitting(p *page) func(*item) bool {
	pattern := e.form()
	if e.In.Role == "" {
		return func(it *item) bool { return pattern.fits(it.shown) }
	}
	holding := Wild + strings.ToLower(e.In.Text) + Wild
	inside := p.nodes.inside(e.In.Role, func(text string) bool { return glob(holding, strings.ToLower(text)) })
	return func(it *item) bool {
		return pattern.fits(it.shown) && (it.index < 0 || it.node >= 0 && inside[it.node])
	}
}

// matchShown gives each expectation an item of its own, and as many of them as can be one that came.
func (r *Round) matchShown(found []finding) {
	var came []*item
	for _, f := range found {
		if f.Mark.Shows() {
			came = append(came, f.item)
		}
	}
	m := matching{taken: map[*item]int{}, options: map[int][]*item{}}
	for round, items := range [][]*item{came, slices.Concat(r.after.items, r.passed, r.glimpsed)} {
		matched := m.result()
		for i, e := range r.step.Expected {
			if !e.Mark.Shows() || e.Optional || e.Others || e.Mark == Stands && round == 0 {
				continue
			}
			fits := e.fitting(r.after)
			m.options[i] = append(m.options[i], slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return !fits(it) })...)
			if matched[i] == nil {
				m.place(i, map[*item]bool{})
			}
		}
	}
	r.matched = m.result()
}

// A matching is a largest one between expectations and items, found by augmenting paths.
type matching struct {
	options map[int][]*item
	taken   map[*item]int
}

func (m matching) place(i int, tried map[*item]bool) bool {
	for _, it := range m.options[i] {
		if _, isTaken := m.taken[it]; !isTaken {
			m.taken[it] = i
			return true
		}
	}
	for _, it := range m.options[i] {
		if !tried[it] {
			if tried[it] = true; m.place(m.taken[it], tried) {
				m.taken[it] = i
				return true
			}
		}
	}
	return false
}

func (m matching) result() map[int]*item {
	matched := make(map[int]*item, len(m.taken))
	for it, i := range m.taken {
		matched[i] = it
	}
	return matched
}
