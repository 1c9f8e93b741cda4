package differ

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// reloaded gives nodes a word each, by their refs, and new refs to those that are not to cross.
func reloaded(nodes []*pb.Node, words int, crosses func() bool) []*pb.Node {
	for _, node := range nodes {
		var number int
		_, _ = fmt.Sscanf(node.GetElement().GetRef(), "e%d", &number)
		node.Element = proto.CloneOf(node.GetElement())
		if node.Element.Value = fmt.Sprint(number % words); !crosses() {
			node.Element.Ref += "n"
		}
	}
	return nodes
}

// The old page, less what is gone, must be the new page's counterparts: in order, line for line and under the same parents.
func TestCounterpartsAndWhatIsGoneMakeUpTheOldPage(t *testing.T) {
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 2))
		first, second := randomPair(seed)
		words := []int{2, 10, 1000}[seed%3]
		before := reloaded(first.nodes("", 0), words, func() bool { return true })
		after := reloaded(second.nodes("", 0), words, func() bool { return r.IntN(4) == 0 })
		frame := mustDiff(t, before, after, &pb.DiffRequest{Carried: true})
		old, refs, _ := indexed(before)

		counterparts, paired, last := map[string]string{"": ""}, map[string]bool{"": true}, none
		for i, change := range frame.GetChanges() {
			if change.GetType() != pb.ChangeType_CHANGE_TYPE_ADDED || change.GetElement() != after[i].GetElement() {
				t.Fatalf("seed %d: change %d is not the page's line", seed, i)
			}
			counterpart := change.GetCounterpart()
			if counterpart == nil {
				continue
			}
			j := refs[counterpart.GetRef()]
			oldParent := old.ref(old.parent[j])
			if parent, has := counterparts[change.GetParent()]; j <= last || has != paired[oldParent] || has && parent != oldParent {
				t.Fatalf("seed %d: %s is out of order or under another parent", seed, counterpart.GetRef())
			}
			if snapshot.SameLine(before[j].GetElement(), change.GetElement()) != (counterpart.GetDiffering() == nil) {
				t.Fatalf("seed %d: %s is wrongly carried, or wrongly not", seed, counterpart.GetRef())
			}
			counterparts[change.GetElement().GetRef()], paired[counterpart.GetRef()], last = counterpart.GetRef(), true, j
		}
		for j := range before {
			gone := slices.ContainsFunc(frame.GetGone(), func(c *pb.Change) bool {
				return c.GetElement() == before[j].GetElement() && counterparts[c.GetParent()] == old.ref(old.parent[j])
			})
			if gone != (!paired[old.ref(j)] && paired[old.ref(old.parent[j])]) {
				t.Fatalf("seed %d: gone is %v for %s", seed, gone, old.ref(j))
			}
		}
	}
}

func TestAReloadedPageIsCarriedWhole(t *testing.T) {
	for seed := range uint64(100) {
		p, _ := randomPair(seed)
		words := []int{1, 3, 1000}[seed%3]
		frame := mustDiff(t, reloaded(p.nodes("", 0), words, func() bool { return true }), reloaded(p.nodes("", 0), words, func() bool { return false }), &pb.DiffRequest{Carried: true})
		for _, change := range frame.GetChanges() {
			if counterpart := change.GetCounterpart(); counterpart.GetRef()+"n" != change.GetElement().GetRef() || counterpart.GetAfterGap() {
				t.Fatalf("seed %d: %s has the counterpart %v", seed, change.GetElement().GetRef(), counterpart)
			}
		}
	}
}

func BenchmarkCarry(b *testing.B) {
	for _, size := range []int{17_000, 170_000} {
		var refs []string
		for i := range size {
			refs = append(refs, fmt.Sprint("e", i))
		}
		before, after := reloaded(list(refs...), size/3, func() bool { return true }), reloaded(list(refs[10:]...), size/2, func() bool { return false })
		for name, old := range map[string][]*pb.Node{"first page": nil, "next page": before} {
			b.Run(fmt.Sprint(size, " ", name), func(b *testing.B) {
				for b.Loop() {
					mustDiff(b, old, after, &pb.DiffRequest{Carried: true})
				}
			})
		}
	}
}
