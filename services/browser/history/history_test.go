package history

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
)

func add(h *History, root *axtree.Node, entries ...Entry) *Snapshot {
	s := &Snapshot{Page: &pb.Page{}, Root: root}
	h.Add(s, entries)
	return s
}

// edit returns a tree with one node added, removed, renamed or moved among its siblings, which shares the rest.
func edit(random *rand.Rand, n *axtree.Node, fresh string) *axtree.Node {
	edited := &axtree.Node{Element: n.Element, Children: slices.Clone(n.Children)}
	i, kind := random.IntN(max(len(n.Children), 1)), random.IntN(14)
	switch {
	case len(n.Children) == 0 || kind < 3:
		edited.Children = slices.Insert(edited.Children, i, &axtree.Node{Element: &pb.Element{Ref: fresh, Name: fresh}})
	case kind == 3 && len(n.Children[i].Children) < 2:
		edited.Children = slices.Delete(edited.Children, i, i+1)
	case kind == 4:
		edited.Children[i] = &axtree.Node{Element: &pb.Element{Ref: n.Children[i].Element.Ref, Name: fresh}, Children: n.Children[i].Children}
	case kind == 5:
		edited.Children[0], edited.Children[i] = edited.Children[i], edited.Children[0]
	default:
		edited.Children[i] = edit(random, n.Children[i], fresh)
	}
	return edited
}

// differences returns what is true of the nodes on one side alone: their names, parents and the siblings before them.
func differences(frame *pb.SnapshotFrame) map[string]int {
	facts := map[string]int{}
	for side, nodes := range map[int][]*pb.Node{-1: frame.Before, 1: frame.After} {
		path := []string{"root"}
		for _, n := range nodes {
			path = append(path, "")
			facts[fmt.Sprint(n.Element, " in ", path[n.Depth], " after ", path[n.Depth+1])] += side
			path = append(path[:n.Depth+1], n.Element.Ref)
		}
	}
	maps.DeleteFunc(facts, func(_ string, side int) bool { return side == 0 })
	return facts
}

func TestPrunedPairHoldsEveryDifference(t *testing.T) {
	random, h := rand.New(rand.NewPCG(1, 2)), &History{}
	before, sent, whole := add(h, &axtree.Node{}), 0, 0
	for round := range 300 {
		root := before.Root
		for i := range 1 + random.IntN(4) {
			root = edit(random, root, fmt.Sprint("e", round, "-", i))
		}
		after := add(h, root)
		pruned, both := h.Pair(nil, before, after, 0), h.Pair(nil, before, after, pb.Extent_EXTENT_BOTH)
		if got, want := differences(pruned), differences(both); !maps.Equal(got, want) {
			t.Fatalf("round %d: the pruned pair differs by %v, and the whole one by %v", round, got, want)
		}
		before, sent, whole = after, sent+len(pruned.After), whole+len(both.After)
	}
	if sent > whole/2 {
		t.Errorf("pruning left %d of %d nodes", sent, whole)
	}
}

func TestEvictionSparesWhatIsInUse(t *testing.T) {
	h, root := &History{}, &axtree.Node{}
	for range 2 * mostSnapshots {
		add(h, root)
		if _, err := h.Get(1); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := h.Get(2); !errors.Is(err, ErrEvicted) {
		t.Errorf("an unused snapshot gave %v", err)
	}
}

func TestEventsBelongToTheirRange(t *testing.T) {
	notice := func(text string, seenIn uint64) Entry {
		return Entry{Event: &pb.Event{Kind: &pb.Event_Notice{Notice: text}}, SeenIn: seenIn}
	}
	h, root := &History{}, &axtree.Node{}
	add(h, root, notice("a", 0))
	add(h, root, notice("b", 0))
	add(h, root, notice("c", 0), notice("t", 2))
	for span, want := range map[[2]uint64]string{{0, 1}: "a", {1, 2}: "b", {1, 3}: "bct", {2, 3}: "c", {3, 3}: ""} {
		got := ""
		for _, event := range h.events(span[0], span[1]) {
			got += event.GetNotice()
		}
		if got != want {
			t.Errorf("the events of %v are %q, want %q", span, got, want)
		}
	}
}
