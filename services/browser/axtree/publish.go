package axtree

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	// maxAttribute and maxAttributes bound one attribute and all of an element's. Data URLs run to megabytes.
	maxAttribute  = 16 << 10
	maxAttributes = 128 << 10
	// lineOverhead is about what a line's indent, dash and end take.
	lineOverhead = 8
)

// publisher turns drafts into Nodes, and gives refs to new lines in page order.
type publisher struct {
	*Tree
	// aside is true for a view that is not the tree itself, and so leaves no trace but new refs.
	aside bool
}

func (p publisher) appendLines(nodes []*Node, lines []*draft) []*Node {
	for _, d := range lines {
		switch {
		case d.published != nil:
			nodes = append(nodes, d.published)
		case d.folded:
			nodes = p.appendLines(nodes, d.children)
		default:
			d.published = p.line(d)
			nodes = append(nodes, d.published)
		}
	}
	return nodes
}

func (p publisher) line(d *draft) *Node {
	s := p.slotFor(d)
	head := *d
	if d.unseen {
		head.states = append(slices.Clip(d.states), dom.Attr{Name: snapshot.Unseen})
	}
	var rest string
	if d.value != "" {
		head.value, rest = split(d.value, maxText)
	} else {
		head.text, rest = split(d.text, maxText)
	}
	var children []*Node
	if width := widthOf(d.children); width > 0 {
		children = make([]*Node, 0, width)
	}
	for piece := (draft{source: d.source, slot: d.slot, role: roleText, unseen: d.unseen}); rest != ""; {
		piece.slot.piece++
		piece.text, rest = split(rest, maxText)
		children = append(children, p.line(&piece))
	}
	node := reuse(s.last, head.element(s.ref, s.last), p.appendLines(children, d.children))
	if !p.aside {
		s.last = node
	}
	return node
}

func (p publisher) slotFor(d *draft) *slot {
	s := memoOf(d.source).slot(d.slot)
	if s.inherited && s.last != nil {
		// Markup that looks the same can still be another control, when its name comes from elsewhere.
		if was := s.last.Element; (was.Actionable || d.actionable) && (was.Name != d.name || was.Role != d.role) && !p.aside {
			delete(p.byRef, s.ref)
			*s = slot{}
		}
	}
	s.inherited = s.inherited && p.aside
	if s.ref == "" {
		if former := formerSlot(d); former != nil && !p.aside {
			*s, *former = *former, slot{}
		} else {
			s.ref = p.refs.next()
		}
		p.byRef[s.ref] = d.source
	}
	return s
}

// formerSlot finds the ref of text that has gained or lost a block beside it. Alone it has its wrapper's ref,
// and otherwise its own.
func formerSlot(d *draft) *slot {
	if d.role != roleText || d.slot != (slotKey{}) {
		return nil
	}
	others := d.source.Children
	if d.source.IsText() {
		others = []*dom.Node{d.source.Parent}
	}
	for _, other := range others {
		if m := peekMemo(other); m != nil && other.IsText() != d.source.IsText() && m.own.last != nil {
			hasLine := m.valid && m.part != nil && m.part.source == other
			if was := m.own.last.Element; was.Role == roleText && was.Text == d.text && !hasLine {
				return &m.own
			}
		}
	}
	return nil
}

// reuse returns last if it has just this element and these children, and otherwise a new Node.
func reuse(last *Node, element *pb.Element, children []*Node) *Node {
	if last != nil && last.Element == element && slices.Equal(last.Children, children) {
		return last
	}
	node := &Node{Element: element, Children: children}
	if element != nil {
		node.Bytes = lineOverhead + snapshot.Size(element)
	}
	for _, child := range children {
		node.Bytes += child.Bytes
	}
	return node
}

// element returns the draft as an Element: that of last, if it is the same.
func (d *draft) element(ref string, last *Node) *pb.Element {
	tag, attributes := d.source.Tag, attributesOf(d.source)
	if d.slot != (slotKey{}) {
		tag, attributes = "", nil
	}
	if last != nil {
		e := last.Element
		if e.Role == d.role && e.Name == d.name && e.Text == d.text && e.Value == d.value && e.Tag == tag &&
			e.ValueDigest == digestOf(d.source) && e.Actionable == d.actionable && sameAttributes(e.States, d.states) && sameAttributes(e.Attributes, attributes) {
			return e
		}
	}
	return &pb.Element{
		Ref: ref, Role: d.role, Name: d.name, Text: d.text, Value: d.value, Actionable: d.actionable,
		States: toAttributes(d.states), Tag: tag, Attributes: toAttributes(attributes), ValueDigest: digestOf(d.source),
	}
}

// attributesOf returns n's attributes within the size limits, and without a password.
func attributesOf(n *dom.Node) []dom.Attr {
	size := 0
	for _, attr := range n.Attrs {
		size += len(attr.Name) + len(attr.Value) + lineOverhead
	}
	if size <= maxAttribute && !n.Is(dom.Password) {
		return n.Attrs
	}
	var attrs []dom.Attr
	size = 0
	for _, attr := range n.Attrs {
		if n.Is(dom.Password) && holdsPassword(attr, n) {
			continue
		}
		attr.Value = clip(attr.Value, maxAttribute)
		if size += len(attr.Name) + len(attr.Value) + lineOverhead; size > maxAttributes {
			break
		}
		attrs = append(attrs, attr)
	}
	return attrs
}

// holdsPassword reports whether an attribute of a password field is, or may be, a copy of its value.
func holdsPassword(attr dom.Attr, field *dom.Node) bool {
	return strings.Contains(attr.Name, "value") || attr.Name == "ng-reflect-model" ||
		strings.HasPrefix(attr.Name, "data-") && attr.Value != "" && attr.Value == field.Value
}

func sameAttributes(a []*pb.Attribute, b []dom.Attr) bool {
	return slices.EqualFunc(a, b, func(a *pb.Attribute, b dom.Attr) bool { return a.Name == b.Name && a.Value == b.Value })
}

func toAttributes(attrs []dom.Attr) []*pb.Attribute {
	if len(attrs) == 0 {
		return nil
	}
	values, pointers := make([]pb.Attribute, len(attrs)), make([]*pb.Attribute, len(attrs))
	for i, attr := range attrs {
		values[i].Name, values[i].Value = attr.Name, attr.Value
		pointers[i] = &values[i]
	}
	return pointers
}
