// Package treematch finds the nodes of two versions of a tree that stand for each other, in linear time.
// What is certain is paired first. Containers follow their content, and what is left is paired by its place.
package treematch

import (
	"hash/maphash"
	"slices"
)

// None stands for a node that has no counterpart.
const None = -1

// Node is an entry of a tree that is listed in document order.
type Node struct {
	// Depth is 0 at the top, and at most one more than that of the node before.
	Depth int
	// ID, if both trees have it, makes a pair for certain.
	ID string
	// Kind is the same in any other pair.
	Kind string
	// Label is what the node itself says, and may be empty.
	Label string
}

// side is one tree, under a root of its own at index 0.
type side struct {
	nodes             []Node
	parent, size      []int
	kind, label, deep []uint64
	labelled          []bool // it or a descendant has a label
	mate              []int
}

type matching struct{ old, new *side }

// Match returns, for each node of after, the index of its counterpart in before, or None.
func Match(before, after []Node) []int {
	seed := maphash.MakeSeed()
	m := matching{newSide(before, seed), newSide(after, seed)}
	m.pair(0, 0)
	m.pairIDs()
	m.pairUnique()
	m.pairContainers(true)
	m.pairContainers(false)
	m.partStrays()
	m.pairByPlace()
	m.pairUnique()
	inBefore := m.new.mate[1:]
	for i, j := range inBefore {
		inBefore[i] = max(j-1, None)
	}
	return inBefore
}

func newSide(nodes []Node, seed maphash.Seed) *side {
	n := len(nodes) + 1
	s := &side{
		nodes: append([]Node{{Depth: -1}}, nodes...), parent: make([]int, n), size: make([]int, n), labelled: make([]bool, n),
		kind: make([]uint64, n), label: make([]uint64, n), deep: make([]uint64, n), mate: slices.Repeat([]int{None}, n),
	}
	path := []int{0}
	for i := 1; i < n; i++ {
		path = path[:min(max(s.nodes[i].Depth, 0)+1, len(path))]
		s.parent[i], path = path[len(path)-1], append(path, i)
	}
	for i, node := range slices.Backward(s.nodes) {
		s.kind[i], s.label[i] = maphash.String(seed, node.Kind), maphash.Comparable(seed, [2]string{node.Kind, node.Label})
		s.deep[i] = maphash.Comparable(seed, [2]uint64{s.label[i], s.deep[i]})
		s.size[i]++
		s.labelled[i] = s.labelled[i] || node.Label != ""
		if p := s.parent[i]; i > 0 {
			s.deep[p] = maphash.Comparable(seed, [2]uint64{s.deep[p], s.deep[i]})
			s.size[p], s.labelled[p] = s.size[p]+s.size[i], s.labelled[p] || s.labelled[i]
		}
	}
	return s
}

func (s *side) children(i int) (children []int) {
	for child := i + 1; child < i+s.size[i]; child += s.size[child] {
		children = append(children, child)
	}
	return children
}

// once gives the node of each key that the tree has once, and None for the other keys.
func once(keys []uint64) map[uint64]int {
	nodes := make(map[uint64]int, len(keys))
	for i, key := range keys {
		if _, again := nodes[key]; again {
			i = None
		}
		nodes[key] = i
	}
	return nodes
}

// pair joins two nodes if both are free.
func (m matching) pair(i, j int) {
	if m.new.mate[i] == None && m.old.mate[j] == None {
		m.new.mate[i], m.old.mate[j] = j, i
	}
}

func (m matching) pairIDs() {
	byID := map[string]int{}
	for j, node := range m.old.nodes {
		if node.ID != "" {
			byID[node.ID] = j
		}
	}
	for i, node := range m.new.nodes {
		if j, found := byID[node.ID]; found {
			m.pair(i, j)
		}
	}
}

// pairUnique pairs the subtrees, and then the labels, that each tree has once.
func (m matching) pairUnique() {
	olds, news := once(m.old.deep), once(m.new.deep)
	for i := 1; i < len(m.new.nodes); i++ {
		if j := olds[m.new.deep[i]]; j > 0 && news[m.new.deep[i]] == i && m.new.labelled[i] {
			for k := range m.new.size[i] {
				m.pair(i+k, j+k)
			}
			i += m.new.size[i] - 1
		}
	}
	olds, news = once(m.old.label), once(m.new.label)
	for i, node := range m.new.nodes {
		if j := olds[m.new.label[i]]; j > 0 && news[m.new.label[i]] == i && node.Label != "" {
			m.pair(i, j)
		}
	}
}

// pairContainers pairs nodes that have at least half of their content in common. Those of one depth come first, so that
// a new wrapper does not take the place of its parent.
func (m matching) pairContainers(level bool) {
	for i := len(m.new.nodes) - 1; i > 0; i-- {
		if m.new.mate[i] != None || m.new.size[i] == 1 {
			continue
		}
		common, best := map[int]int{}, 0
		for _, child := range m.new.children(i) {
			if j := m.new.mate[child]; j != None {
				parent := m.old.parent[j]
				if common[parent] += min(m.new.size[child], m.old.size[j]); common[parent] > common[best] {
					best = parent
				}
			}
		}
		alike := m.new.kind[i] == m.old.kind[best] && (!level || m.new.nodes[i].Depth == m.old.nodes[best].Depth)
		if alike && 4*common[best] >= m.new.size[i]+m.old.size[best]-2 {
			m.pair(i, best)
		}
	}
}

// partStrays frees the leaves that only say the same under different parents, as two counters may.
func (m matching) partStrays() {
	for i := 1; i < len(m.new.nodes); i++ {
		j := m.new.mate[i]
		if j == None || m.new.size[i] > 1 || m.new.mate[m.new.parent[i]] == m.old.parent[j] {
			continue
		}
		if id := m.new.nodes[i].ID; id == "" || id != m.old.nodes[j].ID {
			m.new.mate[i], m.old.mate[j] = None, None
		}
	}
}

// pairByPlace pairs the free children of each pair, the most alike first.
func (m matching) pairByPlace() {
	for i := range m.new.nodes {
		j := m.new.mate[i]
		if j == None || m.new.size[i] == 1 {
			continue
		}
		olds, news := m.old.children(j), m.new.children(i)
		if !slices.ContainsFunc(news, func(child int) bool { return m.new.mate[child] == None }) {
			continue
		}
		for _, keys := range [][2][]uint64{{m.old.deep, m.new.deep}, {m.old.label, m.new.label}, {m.old.kind, m.new.kind}} {
			for range 2 { // from the front, and from the back
				m.pairBeside(olds, news, keys[0], keys[1])
				slices.Reverse(olds)
				slices.Reverse(news)
			}
		}
	}
}

// pairBeside pairs, in order, the free siblings that have the same key and follow the same pair.
func (m matching) pairBeside(olds, news []int, oldKeys, newKeys []uint64) {
	type place struct {
		after int
		key   uint64
	}
	waiting, after := map[place][]int{}, None
	for _, j := range olds {
		if m.old.mate[j] != None {
			after = j
		} else {
			waiting[place{after, oldKeys[j]}] = append(waiting[place{after, oldKeys[j]}], j)
		}
	}
	after = None
	for _, i := range news {
		if at := (place{after, newKeys[i]}); m.new.mate[i] != None {
			after = m.new.mate[i]
		} else if queue := waiting[at]; len(queue) > 0 {
			m.pair(i, queue[0])
			waiting[at] = queue[1:]
		}
	}
}
