package axtree

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// stateNear is the text beside a nameless field.
const stateNear = "near"

// lacksLabel reports whether the line is a field or a checkbox that nothing names yet.
func (d *draft) lacksLabel(kinds traits) bool {
	return d.name == "" && d.text == "" && d.actionable && has(d.role, kinds) &&
		!slices.ContainsFunc(d.states, func(s dom.Attr) bool { return s.Name == stateNear })
}

// toldBy returns the line, or for one of those kinds that lacks a label, a copy that has the text for one.
// The text takes the place of a hint, unless other fields will have the same.
func (d *draft) toldBy(text string, kinds traits, shared bool) *draft {
	if d.folded && len(d.children) > 0 && !d.holdsRow {
		if first := d.children[0].toldBy(text, kinds, shared); first != d.children[0] {
			told := *d
			told.children = slices.Concat([]*draft{first}, d.children[1:])
			return told.seal()
		}
		return d
	}
	if !d.lacksLabel(kinds) || len(text) > maxBrief || !strings.ContainsFunc(text, unicode.IsLetter) {
		return d
	}
	told := *d
	told.states = slices.DeleteFunc(slices.Clone(d.states), func(s dom.Attr) bool { return s.Name == "hint" && !shared })
	told.states.value(stateNear, firstWords(fold(text)))
	return told.seal()
}

// definedBy tells the nameless fields of a definition, or the field that is all of one, by its term.
func (d *draft) definedBy(term string) *draft {
	if d.role != "definition" {
		return d.toldBy(term, field|toggle, false)
	}
	told := *d
	told.children = labelFields(slices.Clone(d.children), []string{term})
	return told.seal()
}

// nearOf returns the text by which a nameless field was last told.
func nearOf(n *dom.Node) string {
	if m := peekMemo(n); m != nil && m.own.last != nil {
		for _, state := range m.own.last.Element.States {
			if state.Name == stateNear {
				return state.Value
			}
		}
	}
	return ""
}
