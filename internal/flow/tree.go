package flow

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/target"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// A tree is a snapshot's nodes, in page order.
type tree []node

type node struct {
	*pb.Element
	// parent is -1 at the top, and end is the index after the last descendant.
	parent, end int
}

func newTree(nodes []*pb.Node) tree {
	t := make(tree, len(nodes))
	for i, n := range nodes {
		parent := i - 1
		for parent >= 0 && nodes[parent].GetDepth() >= n.GetDepth() {
			t[parent].end, parent = i, t[parent].parent
		}
		t[i] = node{n.GetElement(), parent, len(nodes)}
	}
	return t
}

// label is what a target calls the element.
func (n node) label() string { return cmp.Or(n.GetName(), n.GetText()) }

// inside marks the nodes that a scope lets through.
func (t tree) inside(role string, holds func(text string) bool) []bool {
	holding, inside := make([]bool, len(t)), make([]bool, len(t))
	for i, n := range slices.Backward(t) {
		if holding[i] = holding[i] || holds(n.GetName()) || holds(snapshot.Content(n.Element)); holding[i] && n.parent >= 0 && n.GetRole() != role {
			holding[n.parent] = true
		}
	}
	for i, n := range t {
		inside[i] = n.parent >= 0 && (inside[n.parent] || holding[n.parent] && t[n.parent].GetRole() == role)
	}
	return inside
}

// scopeOf finds a container that holds a node and none of its twins, and the fewest words that name it.
func (t tree) scopeOf(at int, twins []int, s steadier) (target.Scope, bool) {
	for around := t[at].parent; around >= 0; around = t[around].parent {
		role, end := t[around].GetRole(), t[around].end
		if slices.ContainsFunc(twins, func(twin int) bool { return twin != at && around < twin && twin < end }) {
			break
		}
		if role == "generic" || role == target.TextRole || !target.IsRole(role) {
			continue
		}
		for _, phrase := range t.phrases(around, t[at].label(), s) {
			inside := t.inside(role, func(text string) bool { return holdsWords(strings.ToLower(text), strings.ToLower(phrase)) })
			if inside[at] && !slices.ContainsFunc(twins, func(twin int) bool { return twin != at && inside[twin] }) {
				return target.Scope{Role: role, Text: phrase}, true
			}
		}
	}
	return target.Scope{}, false
}

// holdsWords is how a target tells "Item 1" from "Item 12".
func holdsWords(text, phrase string) bool {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(phrase):])
		if !isWordy(before) && !isWordy(after) {
			return true
		}
	}
}

// phrases lists what a container could be known by. Those without numbers come first, since numbers change.
func (t tree) phrases(container int, except string, s steadier) []string {
	const mostLines, mostPhrases = 12, 6
	var worded, numbered []string
	add := func(to *[]string, phrase string) {
		if hasWords(phrase) && len(*to) < mostPhrases && !slices.Contains(*to, phrase) && !strings.Contains(strings.ToLower(except), strings.ToLower(phrase)) {
			*to = append(*to, phrase)
		}
	}
	for _, n := range t[container:min(t[container].end, container+mostLines)] {
		for part := range strings.FieldsFuncSeq(s.steady(n.label()), func(r rune) bool { return strings.ContainsRune("|·\n", r) }) {
			if phrase := leadingWords(withoutNumbers(part)); len(phrase) > 1 {
				add(&worded, phrase)
			}
			add(&numbered, leadingWords(part))
		}
	}
	return append(worded, numbered...)
}

// leadingWords returns a pattern's first stretch of words, kept short.
func leadingWords(pattern string) string {
	const longest = 48
	for part := range strings.SplitSeq(pattern, Wild) {
		if !hasWords(part) {
			continue
		}
		if cut := snapshot.Cut(part, longest); cut != part {
			part = strings.TrimSuffix(cut, snapshot.Ellipsis)
			if space := strings.LastIndexByte(part, ' '); space > 0 {
				part = part[:space]
			}
		}
		return strings.TrimFunc(part, func(r rune) bool { return !isWordy(r) })
	}
	return ""
}
