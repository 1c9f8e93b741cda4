package axtree

import (
	"strconv"
	"sync/atomic"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// Refs hands out a session's refs, each only once. It is safe for concurrent use.
type Refs struct{ issued atomic.Uint64 }

// NewRefs returns a counter for the trees of one session to share.
func NewRefs() *Refs { return &Refs{} }

// Issued counts the refs so far.
func (r *Refs) Issued() uint64 { return r.issued.Load() }

// Skip passes over refs that an earlier session gave out.
func (r *Refs) Skip(count uint64) { r.issued.Add(count) }

func (r *Refs) next() string { return "e" + strconv.FormatUint(r.issued.Add(1), 10) }

// slotKey tells apart the lines that one node gives rise to. The zero key is the node's own line.
type slotKey struct {
	kind  slotKind
	piece int32 // of a text too long for one line
}

type slotKind uint8

const (
	slotBefore slotKind = iota + 1 // a run that starts with generated content
	slotAfter
	slotChoices // the options of a drop-down select
)

// slot is the identity of a line.
type slot struct {
	ref string
	// last is the line as it was last published, kept so that an unchanged line keeps its pointers.
	last *Node
	// inherited is true from when the ref passes to another node until that node has shown the same name.
	inherited bool
}

// memo is what the tree keeps on a mirror node.
type memo struct {
	own   slot
	other map[slotKey]*slot

	part    *draft
	ctx     context
	valid   bool
	staleAt uint64 // the update that last marked it and its ancestors
	watches []idKey
}

func peekMemo(n *dom.Node) *memo {
	m, _ := n.Memo.(*memo)
	return m
}

func memoOf(n *dom.Node) *memo {
	m := peekMemo(n)
	if m == nil {
		m = &memo{}
		n.Memo = m
	}
	return m
}

func (m *memo) slot(key slotKey) *slot {
	if key == (slotKey{}) {
		return &m.own
	}
	if m.other[key] == nil {
		if m.other == nil {
			m.other = map[slotKey]*slot{}
		}
		m.other[key] = &slot{}
	}
	return m.other[key]
}

func (m *memo) eachSlot(visit func(*slot)) {
	if m.own.ref != "" {
		visit(&m.own)
	}
	for _, s := range m.other {
		visit(s)
	}
}

// detach takes the memo off a node, and makes its refs stale. It returns nil if there is none.
func (t *Tree) detach(n *dom.Node) *memo {
	m := peekMemo(n)
	if m == nil {
		return nil
	}
	n.Memo = nil
	if t.left != nil && controlLabel(m.own.last) != 0 {
		t.left[n] = m.own.last
	}
	t.watchers.drop(n, m)
	m.eachSlot(func(s *slot) { delete(t.byRef, s.ref) })
	return m
}

// attach gives the refs of a detached memo to another node.
func (t *Tree) attach(m *memo, n *dom.Node) {
	*m = memo{own: m.own, other: m.other}
	n.Memo = m
	m.eachSlot(func(s *slot) {
		s.inherited = true
		t.byRef[s.ref] = n
	})
}
