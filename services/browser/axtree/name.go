package axtree

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	// maxNameNodes bounds the nodes that one name is read from, which keeps nested names linear.
	maxNameNodes = 400
	// labelReach is how many levels may lie between a control and the label round it.
	labelReach = 24
)

// name is an accessible name and where it came from.
type name struct {
	text string
	// whole is true when the name is the element's content, and all of it.
	whole bool
	// pictured is true when an icon or an image within the element has given words to the name.
	pictured bool
}

// once returns the name without its second half, where an icon says what the text beside it says.
func (n name) once() string {
	half := len(n.text) / 2
	if n.pictured && len(n.text)%2 == 1 && n.text[half] == ' ' && strings.EqualFold(n.text[:half], n.text[half+1:]) {
		return n.text[half+1:]
	}
	return n.text
}

// Name returns an element's accessible name.
func Name(n *dom.Node) string { return nameOf(n, OwnRole(n), nil).text }

// watchFunc hears of each id that a result depends on, with a node in that id's scope. It may be nil.
type watchFunc func(from *dom.Node, id string)

func (watch watchFunc) byID(from *dom.Node, id string) *dom.Node {
	if watch != nil {
		watch(from, id)
	}
	return from.ByID(id)
}

// namer follows the accname algorithm for one element.
type namer struct {
	root     *dom.Node
	watch    watchFunc
	out      []byte
	used     []*dom.Node // reached by reference, and not to be read twice
	visited  int
	pictured bool
}

// reading says how the present node was reached.
type reading struct{ referenced, hiddenToo bool }

func nameOf(n *dom.Node, role string, watch watchFunc) name {
	m := namer{root: n, watch: watch}
	how := reading{hiddenToo: n.Is(dom.Hidden | dom.Invisible)}
	if m.labelledBy(n) || m.given(n, how) {
		return name{text: m.result()}
	}
	if has(role, titled) && m.content(n, how) {
		if text := m.result(); text != "" {
			return name{text: text, whole: !m.spent(), pictured: m.pictured}
		}
	}
	m.out = m.out[:0]
	_ = m.say(n.Attr("title")) || has(role, field) && (m.say(n.Attr("placeholder")) || m.say(n.Attr("aria-placeholder")))
	return name{text: m.result()}
}

// contentOf returns the words within n, as they would appear in a name.
func contentOf(n *dom.Node, how reading, watch watchFunc) string {
	m := namer{root: n, watch: watch}
	m.content(n, how)
	return m.result()
}

func (m *namer) result() string { return clip(fold(string(m.out)), maxText) }

func (m *namer) spent() bool { return m.visited > maxNameNodes || len(m.out) > maxText }

func (m *namer) write(text string) {
	m.out = append(m.out, text[:min(len(text), 2*maxText)]...)
}

// say adds text as words of their own, and reports whether there were any.
func (m *namer) say(text string) bool {
	if blank(text) {
		return false
	}
	m.write(" ")
	m.write(text)
	m.write(" ")
	return true
}

func (m *namer) saidSince(start int) bool { return len(bytes.TrimSpace(m.out[start:])) > 0 }

func (m *namer) labelledBy(n *dom.Node) bool {
	start := len(m.out)
	for id := range strings.FieldsSeq(n.Attr("aria-labelledby")) {
		if target := m.watch.byID(n, id); target != nil && !m.spent() {
			m.refer(target, reading{referenced: true, hiddenToo: !perceivable(target, nil)})
		}
	}
	return m.saidSince(start)
}

func (m *namer) refer(target *dom.Node, how reading) {
	if slices.Contains(m.used, target) {
		return
	}
	m.visited++
	m.used = append(m.used, target)
	m.write(" ")
	m.alternative(target, how)
	m.write(" ")
}

// descendant adds what a node within the name's source contributes.
func (m *namer) descendant(n *dom.Node, how reading) {
	if n == m.root && !how.referenced || !how.hiddenToo && (n.Is(dom.Hidden) || isTrue(n, "aria-hidden")) {
		return
	}
	apart := n.Is(dom.Block|dom.InlineBox) || n.Tag == "br"
	if apart {
		m.write(" ")
	}
	switch {
	case n.Is(dom.Invisible) && !how.hiddenToo:
		m.content(n, how)
	case !how.referenced && m.labelledBy(n), slices.Contains(m.used, n):
	case how.referenced || !standsApart(n):
		m.alternative(n, how)
	}
	if apart {
		m.write(" ")
	}
}

// standsApart reports whether n is a submenu, a subtree or the like, which does not name what holds it.
func standsApart(n *dom.Node) bool {
	role := explicitRole(&n.State)
	return role != "listbox" && has(role, separate)
}

func (m *namer) alternative(n *dom.Node, how reading) {
	if n != m.root {
		if role := OwnRole(n); has(role, field) || role == "listbox" {
			if m.say(valueOf(n, role)) || n.Tag == "select" || role == "listbox" {
				return
			}
		}
	}
	if m.given(n, how) || !m.content(n, how) && OwnRole(n) != roleNone && (m.say(n.Attr("title")) || n != m.root && m.say(n.Attr("placeholder"))) {
		m.pictured = true
	}
}

// given adds the name that aria-label or HTML gives to n.
func (m *namer) given(n *dom.Node, how reading) bool {
	if m.say(n.Attr("aria-label")) {
		return true
	}
	start := len(m.out)
	if labelable(n) {
		if n == m.root {
			for _, label := range labelsAround(n) {
				m.refer(label, reading{hiddenToo: label.Is(dom.Hidden | dom.Invisible)})
			}
		}
		for _, label := range labelsFor(n, m.watch) {
			if !m.spent() && (n == m.root || !encloses(label, n)) {
				m.refer(label, reading{hiddenToo: !perceivable(label, nil)})
			}
		}
		if m.saidSince(start) {
			return true
		}
	}
	switch n.Tag {
	case "input":
		return m.say(buttonCaption(n))
	case "img", "area":
		return explicitRole(&n.State) != roleNone && m.say(n.Attr("alt"))
	case "option", "optgroup":
		return m.say(n.Attr("label"))
	case "svg":
		return m.say(ownText(childByTag(n, "title")))
	case "fieldset", "table":
		caption := childByTag(n, either(n.Tag == "table", "caption", "legend"))
		return n == m.root && caption != nil && !caption.Is(dom.Hidden) && m.content(caption, how)
	}
	return false
}

func buttonCaption(input *dom.Node) string {
	value, written := input.Lookup("value")
	if input.Is(dom.Password) {
		return ""
	}
	switch inputType(input) {
	case "button":
		return value
	case "submit":
		return either(written, value, "Submit")
	case "reset":
		return either(written, value, "Reset")
	case "image":
		return firstOf(input.Attr("alt"), value, input.Attr("title"), "Submit")
	case "file":
		return firstOf(input.Attr("title"), "Choose File")
	}
	return ""
}

func (m *namer) content(n *dom.Node, how reading) bool {
	if isFrame(n) || n.Tag == "select" {
		return false
	}
	start := len(m.out)
	visible := how.hiddenToo || !n.Is(dom.Invisible)
	if visible {
		m.write(Displayed(n.Before, n))
	}
	for _, child := range Rendered(n) {
		if m.visited++; m.spent() {
			break
		}
		if !child.IsText() {
			m.descendant(child, how)
		} else if visible {
			m.write(Displayed(child.Text, n))
		}
	}
	if visible {
		m.write(Displayed(n.After, n))
	}
	for id := range strings.FieldsSeq(n.Attr("aria-owns")) {
		owned := m.watch.byID(n, id)
		if owned != nil && owned != m.root && !m.spent() && perceivable(owned, nil) && !standsApart(owned) && OwnRole(owned) != "listbox" &&
			!encloses(n, owned) && !encloses(owned, n) {
			m.refer(owned, how)
		}
	}
	return m.saidSince(start)
}

func ownText(n *dom.Node) string {
	if n == nil {
		return ""
	}
	var text strings.Builder
	for _, child := range n.Children {
		text.WriteString(child.Text)
	}
	return text.String()
}

func firstOf(texts ...string) string {
	for _, text := range texts {
		if !blank(text) {
			return text
		}
	}
	return ""
}

func encloses(outer, n *dom.Node) bool {
	for n != nil && n != outer {
		n = n.Parent
	}
	return n != nil
}

func labelable(n *dom.Node) bool {
	switch n.Tag {
	case "button", "meter", "output", "progress", "select", "textarea":
		return true
	}
	return n.Tag == "input" && inputType(n) != "hidden" || n.Is(dom.FormAssociated)
}

func labelsAround(control *dom.Node) (labels []*dom.Node) {
	for n, reach := control.Parent, labelReach; n != nil && reach > 0; n, reach = n.Parent, reach-1 {
		if n.Tag == "label" && !n.Has("for") && Control(n) == control {
			labels = append(labels, n)
		}
	}
	return labels
}

func labelsFor(control *dom.Node, watch watchFunc) []*dom.Node {
	if id := control.Attr("id"); id != "" && watch.byID(control, id) == control {
		return control.LabelsFor()
	}
	return nil
}

// Control returns the control that a label element stands for, or nil.
func Control(label *dom.Node) *dom.Node { return controlOf(label, nil) }

func controlOf(label *dom.Node, watch watchFunc) *dom.Node {
	if label.Tag != "label" {
		return nil
	}
	id, stated := label.Lookup("for")
	if !stated {
		return firstLabelable(label, label, labelReach)
	}
	if control := watch.byID(label, id); control != nil && labelable(control) {
		return control
	}
	return nil
}

func firstLabelable(label, n *dom.Node, reach int) *dom.Node {
	if reach == 0 || isFrame(n) {
		return nil
	}
	for _, child := range n.Children {
		if labelable(child) && child.Scope == label.Scope {
			return child
		}
		if found := firstLabelable(label, child, reach-1); found != nil {
			return found
		}
	}
	return nil
}
