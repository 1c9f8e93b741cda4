package actions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/target"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
)

const (
	mostNearest = 5
	// Likeness runs from 0 to 1. The right role alone is enough to be listed, after anything with a like name.
	leastLikeness = 0.4
	roleLikeness  = 0.4
	// comparedChars bounds the work for each line, and what is shown of its text.
	comparedChars = 100
)

// withNearest adds the lines of a snapshot that are most like the target, so that the next call can use a ref.
func (e errMissing) withNearest(c *Call) error {
	role, text := e.target.Role, e.target.CSS+e.target.XPath
	if e.scope != nil {
		role, text = e.scope.Role, e.scope.Text
	} else if e.target.Name != nil {
		text = *e.target.Name
	} else if i := strings.LastIndexAny(text, "#.= "); i >= 0 { // the end of a selector says what it is after
		text = text[i+1:]
	}
	type candidate struct {
		line     *axtree.Node
		likeness float64
	}
	var best []candidate
	wanted := pairsOf(text)
	var visit func(*axtree.Node)
	visit = func(parent *axtree.Node) {
		for _, line := range parent.Children {
			likeness := likenessOf(line.Element, wanted, e.target.Role == "")
			if line.Element.Role == role && role != target.TextRole {
				likeness += roleLikeness
			}
			if line.Element.Ref != "" && likeness >= leastLikeness {
				best = append(best, candidate{line, likeness})
			}
			visit(line)
		}
	}
	visit(c.tab.Mirror.Lines())
	if len(best) == 0 {
		return e
	}
	slices.SortStableFunc(best, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	var lines []byte
	for _, near := range best[:min(len(best), mostNearest)] {
		element := near.line.Element
		lines = snapshot.AppendRef(snapshot.AppendHead(append(lines, "\n- "...), element), element.Ref)
		if content := snapshot.Content(element); content != "" || element.Name != "" {
			lines = snapshot.AppendContent(lines, c.brief(content, comparedChars))
		} else {
			lines = snapshot.AppendContent(lines, axtree.Summary(near.line))
		}
	}
	return fmt.Errorf("%w. The nearest:%s", e, lines)
}

// likenessOf is the share of pairs of letters that a line's name or text has in common with what was wanted.
func likenessOf(element *pb.Element, wanted map[[2]rune]bool, bySelector bool) (likeness float64) {
	texts := []string{element.Name, element.Text}
	for _, attribute := range element.Attributes {
		if bySelector && slices.Contains([]string{"id", "name", "class", "data-testid"}, attribute.Name) {
			texts = append(texts, attribute.Value)
		}
	}
	for _, text := range texts {
		pairs, shared := pairsOf(text), 0
		for pair := range pairs {
			if wanted[pair] {
				shared++
			}
		}
		likeness = max(likeness, 2*float64(shared)/float64(max(len(pairs)+len(wanted), 1)))
	}
	return likeness
}

func pairsOf(text string) map[[2]rune]bool {
	pairs, previous := map[[2]rune]bool{}, ' '
	for _, r := range snapshot.Cut(text, comparedChars) {
		if r = unicode.ToLower(r); unicode.IsLetter(r) || unicode.IsNumber(r) {
			pairs[[2]rune{previous, r}], previous = true, r
		}
	}
	return pairs
}
