package axtree

import (
	"strconv"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// states are what a line prints in brackets.
type states []dom.Attr

func (s *states) flag(name string, set bool) {
	if set {
		*s = append(*s, dom.Attr{Name: name})
	}
}

func (s *states) value(name, value string) {
	if value != "" {
		*s = append(*s, dom.Attr{Name: name, Value: clip(value, maxAttribute)})
	}
}

// token adds a state from an ARIA attribute that is false, true or another word.
func (s *states) token(name, value string) {
	switch value = strings.ToLower(strings.TrimSpace(value)); value {
	case "", "false", "none", "undefined":
	case "true":
		s.flag(name, true)
	default:
		s.value(name, value)
	}
}

// Disabled reports whether a control is disabled, by itself or by an ancestor. A label answers for its control.
func Disabled(n *dom.Node) bool {
	if control := Control(n); control != nil {
		n = control
	}
	return disabledIn(n, contextOf(n))
}

func disabledIn(n *dom.Node, ctx context) bool {
	switch n.Tag {
	case "button", "input", "select", "textarea", "option", "optgroup", "fieldset":
		if n.Has("disabled") || ctx&inDisabledFieldset != 0 {
			return true
		}
	}
	return isTrue(n, "aria-disabled") || ctx&inAriaDisabled != 0 && !strings.EqualFold(n.Attr("aria-disabled"), "false")
}

// ReadOnly reports whether a field refuses changes to its value.
func ReadOnly(n *dom.Node) bool {
	if n.Tag == "textarea" || n.Tag == "input" && has(inputRole(n), field) && inputType(n) != "range" {
		if n.Has("readonly") {
			return true
		}
	}
	return isTrue(n, "aria-readonly")
}

// Checked reports whether a checkbox, radio button or switch is on. A label answers for its control.
func Checked(n *dom.Node) bool {
	if control := Control(n); control != nil {
		n = control
	}
	return checkedState(n) == "true"
}

func checkedState(n *dom.Node) string {
	switch kind := inputType(n); {
	case kind == "checkbox" && n.Is(dom.Indeterminate):
		return "mixed"
	case kind == "checkbox" || kind == "radio":
		return strconv.FormatBool(n.Is(dom.Checked))
	}
	return strings.ToLower(n.Attr("aria-checked"))
}

func selected(n *dom.Node) bool {
	return n.Tag == "option" && n.Is(dom.Checked) || isTrue(n, "aria-selected")
}

func statesOf(n *dom.Node, role string, ctx context) states {
	var s states
	traits := traitsOf(role)
	if role == "heading" {
		s.value("level", strconv.Itoa(HeadingLevel(n)))
	}
	if len(n.Attrs) == 0 && traits&operable == 0 {
		return s
	}
	if role == "treeitem" || role == "row" {
		s.value("level", n.Attr("aria-level"))
	}
	s.token("checked", checkedState(n))
	s.flag("disabled", disabledIn(n, either(traits&operable != 0, ctx, 0)))
	if traits&operable != 0 || role == "radiogroup" {
		s.flag("readonly", ReadOnly(n))
		s.flag("required", n.Has("required") && labelable(n) || isTrue(n, "aria-required"))
	}
	s.invalid(n)
	expanded := strings.ToLower(n.Attr("aria-expanded"))
	if n.Tag == "summary" && ctx&inDetails != 0 {
		expanded = strconv.FormatBool(ctx&inOpenDetails != 0)
	}
	s.flag("expanded", expanded == "true")
	s.flag("collapsed", expanded == "false")
	s.flag("selected", selected(n))
	s.token("pressed", n.Attr("aria-pressed"))
	s.token("current", n.Attr("aria-current"))
	s.flag("busy", isTrue(n, "aria-busy"))
	s.token("sort", n.Attr("aria-sort"))
	switch kind := inputType(n); kind {
	case "password", "file", "color", "date", "datetime-local", "month", "time", "week":
		s.value("type", kind)
	}
	if role == "slider" {
		s.value("min", firstOf(n.Attr("aria-valuemin"), n.Attr("min")))
		s.value("max", firstOf(n.Attr("aria-valuemax"), n.Attr("max")))
	}
	return s
}

func (s *states) invalid(n *dom.Node) {
	message := fold(n.Validation)
	switch {
	case message == "":
		s.token("invalid", n.Attr("aria-invalid"))
	case n.Is(dom.Password) && inputType(n) != "password":
		// The browser quotes the value in some messages about fields of other types.
		s.flag("invalid", true)
	default:
		s.value("invalid", message)
	}
}

// HeadingLevel returns the level of a heading.
func HeadingLevel(n *dom.Node) int {
	if level := number(n, "aria-level"); level > 0 {
		return level
	}
	if len(n.Tag) == 2 && n.Tag[0] == 'h' && n.Tag[1] >= '1' && n.Tag[1] <= '6' {
		return int(n.Tag[1] - '0')
	}
	return 2
}

// number returns a whole-number attribute, or 0.
func number(n *dom.Node, attribute string) int {
	text := n.Attr(attribute)
	if text == "" {
		return 0
	}
	value, err := strconv.Atoi(strings.TrimSpace(text))
	return either(err == nil, value, 0)
}
