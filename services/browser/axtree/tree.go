// Package axtree computes a page's snapshot from its DOM mirror: roles, names, states, folding and refs.
//
// An update has four steps. A sweep marks the cached lines that the changes touch. Refs pass from what was removed
// to its redrawing. A builder drafts the marked lines anew, and a publisher turns the drafts into immutable Nodes.
package axtree

import (
	"slices"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// Node is a line of a snapshot and the lines beneath it. It never changes, and holds nothing of the mirror.
type Node struct {
	// Element is nil for a root.
	Element  *pb.Element
	Children []*Node
	// Bytes is about the size of the subtree's snapshot text.
	Bytes int
}

// Tree follows one top-level document and its frames. It is not safe for concurrent use.
type Tree struct {
	refs       *Refs
	byRef      map[string]*dom.Node
	watchers   watchers
	popups     map[*dom.Node]bool
	visibility Visibility
	updates    uint64
	page       *dom.Node
	root       *Node
	// previous is the root of the tab's document before this one, until its refs have crossed.
	previous  *dom.Node
	handovers []handover
	// left has the lines of the controls that have lost their refs, during an update that changes the address.
	left map[*dom.Node]*Node
}

// New returns a tree that takes its refs from refs.
func New(refs *Refs) *Tree {
	return &Tree{refs: refs, byRef: map[string]*dom.Node{}, watchers: watchers{}, popups: map[*dom.Node]bool{}}
}

// Update brings the tree up to date with the mirror, commits the mirror, and returns the snapshot. Subtrees and
// Elements that did not change keep their pointers. Every call must pass the same root, which no other tree has seen.
func (t *Tree) Update(root *dom.Node) *Node {
	if t.root != nil && !root.Dirty {
		return t.root
	}
	t.updates++
	t.page = root
	changes := sweep{Tree: t}
	changes.visit(root, false)
	if changes.relayered || len(t.visibility.behind) > 0 {
		t.relayer()
	}
	if t.root != nil {
		if root.Former().Attr(dom.URLAttribute) != root.Attr(dom.URLAttribute) {
			t.left = map[*dom.Node]*Node{}
		}
		t.passRefs(root)
		t.vetHandovers()
	}
	for _, top := range changes.gone {
		eachDeparted(top, func(n *dom.Node) { t.detach(n) })
	}
	b := &builder{visibility: t.visibility, tree: t}
	b.watch = func(from *dom.Node, id string) { t.watchers.add(idKey{from.Doc, from.Scope, id}, b.owner) }
	top := b.part(root, roleGeneric, 0)
	t.cross(top)
	t.root = reuse(t.root, nil, publisher{Tree: t}.top(top))
	root.Commit()
	return t.root
}

func (p publisher) top(d *draft) []*Node {
	if d == nil {
		return nil
	}
	return p.appendLines(make([]*Node, 0, d.width), []*draft{d})
}

// Resolve returns the node that a ref means, or nil if the ref is stale or unknown. An element that is merely hidden
// still resolves. The ref of a run of text gives the inline element that holds it, or else its first text node.
func (t *Tree) Resolve(ref string) *dom.Node {
	if n := t.byRef[ref]; n != nil && n.Live() && encloses(t.page, n) {
		return n
	}
	return nil
}

// RefOf returns the ref of n's line, or of the nearest ancestor that has one, or "".
func (t *Tree) RefOf(n *dom.Node) string {
	if t.root == nil {
		return ""
	}
	lines := []*Node{t.root}
	for _, ancestor := range pathTo(n) {
		m := peekMemo(ancestor)
		if m == nil || m.own.ref == "" {
			continue
		}
		// It is nearly always beneath the last line, but a control can stand before the text that it lies in.
		for _, line := range slices.Backward(lines[max(0, len(lines)-maxBriefLines):]) {
			if inner := line.beneath(m.own.ref); inner != nil {
				lines = append(lines, inner)
				break
			}
		}
	}
	return lines[len(lines)-1].Element.GetRef()
}

// beneath finds a line among n's children, or under a child that is no ancestor of it in the page: a run of text,
// or the first half of a split row.
func (n *Node) beneath(ref string) *Node {
	for _, child := range n.Children {
		if child.Element.Ref == ref {
			return child
		}
	}
	for _, child := range n.Children {
		if role := child.Element.Role; role == roleText || role == "row" {
			if found := child.beneath(ref); found != nil {
				return found
			}
		}
	}
	return nil
}

// Scoped returns a root whose only child is n, with its role and whole name even if the snapshot folds or hides it.
// A row shows its cells. The lines get lasting refs, but the tree itself stays as it is.
func (t *Tree) Scoped(n *dom.Node) *Node {
	if m := peekMemo(n); n.IsText() && m != nil && m.own.last != nil {
		return reuse(nil, nil, []*Node{m.own.last})
	}
	if n.IsText() {
		n = n.Parent
	}
	hidden := n.Is(dom.Invisible) || !displayed(n, nil)
	ctx := contextOf(n).with(revealed, hidden)
	b := &builder{visibility: t.visibility, target: n}
	d := b.build(n, roleIn(n, ctx), ctx)
	d.states.flag("hidden", hidden)
	return reuse(nil, nil, publisher{Tree: t, aside: true}.top(d))
}
