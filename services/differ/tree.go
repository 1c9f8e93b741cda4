package differ

import (
	"fmt"
	"slices"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// none stands for a missing index, and for the parent of the nodes at the top.
const none = -1

// maxDepth is far beyond the nesting that a browser renders, and keeps the comparison's recursion small.
const maxDepth = 10_000

// tree is a snapshot's list of nodes, with its structure worked out.
type tree struct {
	nodes  []*pb.Node
	parent []int
	end    []int // the index after a node's last descendant
}

func newTree(nodes []*pb.Node) (*tree, error) {
	t := &tree{nodes: nodes, parent: make([]int, len(nodes)), end: make([]int, len(nodes))}
	var path []int
	for i, node := range nodes {
		depth := int(node.GetDepth())
		switch {
		case node.GetElement().GetRef() == "":
			return nil, fmt.Errorf("node %d has no ref", i)
		case len(node.GetElement().GetStates()) > snapshot.MaxStates:
			return nil, fmt.Errorf("node %d has more than %d states", i, snapshot.MaxStates)
		case depth < 0 || depth > min(len(path), maxDepth):
			return nil, fmt.Errorf("node %d has depth %d where 0 to %d is possible", i, depth, min(len(path), maxDepth))
		case depth > 0 && nodes[path[depth-1]].GetPruned():
			return nil, fmt.Errorf("node %d is inside a pruned node", i)
		}
		for _, closed := range path[depth:] {
			t.end[closed] = i
		}
		t.parent[i] = none
		if depth > 0 {
			t.parent[i] = path[depth-1]
		}
		path = append(path[:depth], i)
	}
	for _, open := range path {
		t.end[open] = len(nodes)
	}
	return t, nil
}

// index maps each ref to its node.
func (t *tree) index() (map[string]int, error) {
	index := make(map[string]int, len(t.nodes))
	for i := range t.nodes {
		index[t.ref(i)] = i
		if len(index) <= i {
			return nil, fmt.Errorf("node %d repeats the ref %s", i, snapshot.Quote(t.ref(i)))
		}
	}
	return index, nil
}

func (t *tree) ref(i int) string {
	if i == none {
		return ""
	}
	return t.nodes[i].GetElement().GetRef()
}

func (t *tree) role(i int) string { return t.nodes[i].GetElement().GetRole() }

// previousSiblings returns the sibling before each node, or none.
func (t *tree) previousSiblings() []int {
	previous := slices.Repeat([]int{none}, len(t.nodes))
	for i, next := range t.end {
		if next < len(t.nodes) && t.parent[next] == t.parent[i] {
			previous[next] = i
		}
	}
	return previous
}

// inside returns the range of a node's descendants, or of all nodes for none.
func (t *tree) inside(i int) (start, end int) {
	if i == none {
		return 0, len(t.nodes)
	}
	return i + 1, t.end[i]
}

// summary returns the first words inside a node that has none of its own.
func (t *tree) summary(i int) string {
	const lookAhead, chars = 12, 80
	if e := t.nodes[i].GetElement(); e.GetName() != "" || e.GetText() != "" {
		return ""
	}
	for _, node := range t.nodes[i:min(t.end[i], i+lookAhead)] {
		for _, words := range [...]string{node.GetElement().GetName(), node.GetElement().GetText(), node.GetSummary()} {
			if words != "" {
				return snapshot.Cut(words, chars)
			}
		}
	}
	return ""
}
