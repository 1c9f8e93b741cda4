package history

import (
	"github.com/pagesift/pagesift/internal/origin"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
)

// Pair returns the snapshots before and after a range as one frame, not yet masked. With no snapshot before,
// the frame holds the whole page.
func (h *History) Pair(span *pb.Range, before, after *Snapshot, extent pb.Extent) *pb.SnapshotFrame {
	header := &pb.Header{
		Range:        &pb.Range{Session: span.GetSession(), From: span.GetFrom(), To: after.ID},
		After:        after.Page,
		Outcome:      after.Outcome,
		BaselineLost: before == nil && span.GetFrom() != 0,
		PageBytes:    int32(min(after.Root.Bytes, 1<<31-1)),
	}
	frame := &pb.SnapshotFrame{Header: header, Result: after.Result, Events: after.Listed}
	if kind := after.Outcome.GetResultKind(); !after.Partial && kind != pb.ResultKind_RESULT_KIND_CONSOLE && kind != pb.ResultKind_RESULT_KIND_NETWORK {
		frame.Events = h.events(span.GetFrom(), after.ID)
	}
	if before != nil {
		header.Before = before.Page
	}
	if span.GetOnePage() && before != nil && extent != pb.Extent_EXTENT_NONE && extent != pb.Extent_EXTENT_WHOLE {
		return asOnePage(frame, before, after)
	}
	header.Whole = before == nil || before.Partial || after.Partial || before.Page.Document != after.Page.Document || extent == pb.Extent_EXTENT_WHOLE

	switch {
	case extent == pb.Extent_EXTENT_NONE:
	case header.Whole:
		frame.After = flatten(nil, after.Root.Children, 0)
		if extent != pb.Extent_EXTENT_WHOLE && mayCarry(before, after) {
			frame.Before = flatten(nil, before.Root.Children, 0)
		}
	case extent == pb.Extent_EXTENT_BOTH:
		frame.Before, frame.After = flatten(nil, before.Root.Children, 0), flatten(nil, after.Root.Children, 0)
	case before.Root != after.Root:
		frame.Before, frame.After = prune(before.Root, after.Root)
	}
	return frame
}

// mayCarry reports whether a page follows one of the same origin, with which it may have lines in common.
func mayCarry(before, after *Snapshot) bool {
	if before == nil || before.Partial || after.Partial {
		return false
	}
	from, to := origin.Of(before.Page.GetUrl()), origin.Of(after.Page.GetUrl())
	return from != "" && from == to
}

func flatten(nodes []*pb.Node, siblings []*axtree.Node, depth int32) []*pb.Node {
	for _, node := range siblings {
		nodes = flatten(append(nodes, &pb.Node{Element: node.Element, Depth: depth}), node.Children, depth+1)
	}
	return nodes
}

// prune flattens two trees without what they share, in time that follows their difference.
func prune(before, after *axtree.Node) (beforeNodes, afterNodes []*pb.Node) {
	cut := cuts{shown: map[*axtree.Node][]*axtree.Node{}, pruned: map[*axtree.Node]bool{}}
	cut.pair(before, after)
	return cut.flatten(nil, before, 0), cut.flatten(nil, after, 0)
}

type cuts struct {
	shown  map[*axtree.Node][]*axtree.Node // the children to send, where that is not all
	pruned map[*axtree.Node]bool
}

// pair compares two versions of one element.
func (c cuts) pair(before, after *axtree.Node) {
	if before == after {
		c.pruned[after] = true
		return
	}
	c.shown[before], c.shown[after] = differing(before.Children, after.Children, 1)
	byRef := make(map[string]*axtree.Node, len(c.shown[before]))
	for _, child := range c.shown[before] {
		byRef[child.Element.Ref] = child
	}
	for _, child := range c.shown[after] {
		if former := byRef[child.Element.Ref]; former != nil {
			c.pair(former, child)
		}
	}
}

func (c cuts) flatten(nodes []*pb.Node, parent *axtree.Node, depth int32) []*pb.Node {
	children, trimmed := c.shown[parent]
	if !trimmed {
		children = parent.Children
	}
	for _, child := range children {
		node := &pb.Node{Element: child.Element, Depth: depth, Pruned: c.pruned[child] && len(child.Children) > 0}
		nodes = append(nodes, node)
		if !node.Pruned {
			nodes = c.flatten(nodes, child, depth+1)
		} else if child.Element.Name == "" && child.Element.Text == "" {
			node.Summary = axtree.Summary(child)
		}
	}
	return nodes
}

// differing drops the nodes that both lists begin and end with, apart from a margin on each side.
func differing(a, b []*axtree.Node, margin int) ([]*axtree.Node, []*axtree.Node) {
	shorter := min(len(a), len(b))
	head, tail := 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	head, tail = max(head-margin, 0), max(tail-margin, 0)
	return a[head : len(a)-tail], b[head : len(b)-tail]
}
