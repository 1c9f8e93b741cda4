package axtree

import (
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// summaryLength is about how many characters of content stand for an element without a name.
const summaryLength = 60

// Find returns the shown elements of a role, in page order, whose name is name. If there are none it returns those
// whose name contains it, in any letter case. An element without a name goes by its text, and the role "text" means
// any element with text of its own. What is out of sight counts only if nothing in sight matches as well.
func (t *Tree) Find(root *dom.Node, role, name string) []*dom.Node {
	s := search{Tree: t, role: strings.ToLower(role), name: fold(name)}
	s.lower = strings.ToLower(s.name)
	s.visit(root, contextOf(root))
	found := either(len(s.exact) > 0, s.exact, s.partial)
	if len(found) > 1 {
		if seen := slices.DeleteFunc(slices.Clone(found), OutOfSight); len(seen) > 0 {
			return seen
		}
	}
	return found
}

type search struct {
	*Tree
	role, name, lower string
	exact, partial    []*dom.Node
}

func (s *search) visit(n *dom.Node, ctx context) {
	role := roleIn(n, ctx)
	exact, partial := len(s.exact), len(s.partial)
	inner := ctx.enter(n, role)
	for _, child := range Rendered(n) {
		if !child.IsText() && !s.visibility.Omits(child) {
			s.visit(child, inner)
		}
	}
	if n.Is(dom.Invisible) || role != s.role && (s.role != roleText || blank(ownText(n))) {
		return
	}
	labels, byText := s.labels(n, role)
	contains := func(label string) bool { return strings.Contains(strings.ToLower(label), s.lower) }
	// Text is found in every ancestor too, and only the innermost is meant. So it is with a button in a button.
	byText = byText || role == "button" || role == "link"
	switch {
	case slices.Contains(labels, s.name):
		if !byText || len(s.exact) == exact {
			s.exact = slices.Insert(s.exact, exact, n)
		}
	case slices.ContainsFunc(labels, contains):
		if !byText || len(s.partial) == partial {
			s.partial = slices.Insert(s.partial, partial, n)
		}
	}
}

// labels returns what n may be called, and whether that is its text for want of a name.
func (s *search) labels(n *dom.Node, role string) (labels []string, byText bool) {
	if s.role == roleText {
		return []string{fold(Displayed(ownText(n), n)), contentOf(n, reading{}, nil)}, true
	}
	called := nameOf(n, role, nil)
	labels = []string{called.text, called.once()}
	if near := nearOf(n); near != "" {
		labels = append(labels, near)
	}
	if byText = labels[0] == "" && !has(role, field); byText {
		labels = append(labels, contentOf(n, reading{}, nil))
	}
	if m := peekMemo(n); m != nil && m.valid && m.part != nil && m.part.source == n && m.part.text != "" {
		labels = append(labels, m.part.text)
	}
	return labels, byText
}

// Describe returns the role of any node with its name or its first words, for messages. It has no ref.
func Describe(n *dom.Node) *pb.Element {
	if n.IsText() {
		return &pb.Element{Role: roleText, Text: firstWords(fold(n.Text))}
	}
	d := draft{source: n, role: Role(n)}
	if d.name = nameOf(n, d.role, nil).once(); d.name == "" && !has(d.role, field) {
		d.text = firstWords(contentOf(n, reading{}, nil))
	}
	if d.name == "" && d.text == "" {
		d.states.hint(n)
	}
	d.actionable = has(d.role, operable)
	return d.element("", nil)
}

// Summary returns the first words within a line.
func Summary(n *Node) string {
	var words string
	budget := summaryLength // lines to look at, so that a subtree without words costs little
	var collect func(lines []*Node)
	collect = func(lines []*Node) {
		for _, line := range lines {
			if budget--; budget < 0 || utf8.RuneCountInString(words) > summaryLength {
				return
			}
			text, _ := split(firstOf(line.Element.Name, line.Element.Text), maxSplice)
			words = joinWords(words, " ", fold(text))
			if line.Element.Text == "" && (line.Element.Name == "" || !has(line.Element.Role, titled)) {
				collect(line.Children)
			}
		}
	}
	collect(n.Children)
	return firstWords(words)
}

// firstWords ends between words, so that no part of a secret is left for masking to miss.
func firstWords(text string) string {
	count := 0
	for i, r := range text {
		if count++; count > summaryLength && (r == ' ' || r >= utf8.RuneSelf && count > 2*summaryLength) {
			return text[:i] + "…"
		}
	}
	return text
}
