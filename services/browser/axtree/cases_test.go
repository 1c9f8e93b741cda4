package axtree

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

func walk(n *Node, depth int, visit func(n *Node, depth int)) {
	for _, child := range n.Children {
		visit(child, depth)
		walk(child, depth+1, visit)
	}
}

func show(root *Node) string {
	var lines []string
	walk(root, 0, func(n *Node, depth int) { lines = append(lines, snapshot.Indent(depth)+"- "+snapshot.Line(n.Element)) })
	return strings.Join(lines, "\n")
}

var refMark = regexp.MustCompile(` \[ref=e\d+\]`)

func showWithoutRefs(root *Node) string { return refMark.ReplaceAllString(show(root), "") }

func runCases(t *testing.T, pattern string, print func(*Node) string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, path := range paths {
		domtest.RunCases(t, path, func() func(*domtest.Page) string {
			tree := New(NewRefs())
			return func(page *domtest.Page) string { return print(tree.Update(page.Root)) }
		})
	}
}

func TestLines(t *testing.T) { runCases(t, "testdata/lines/*.txt", showWithoutRefs) }

// TestRefsAcrossDocuments shows each step as a new document.
func TestRefsAcrossDocuments(t *testing.T) {
	domtest.RunCases(t, "testdata/documents.txt", func() func(*domtest.Page) string {
		tree := New(NewRefs())
		return func(page *domtest.Page) string {
			tree = tree.Next()
			return show(tree.Update(domtest.New(t, page.Markup).Root))
		}
	})
}

func TestRefs(t *testing.T) { runCases(t, "testdata/refs/*.txt", show) }
