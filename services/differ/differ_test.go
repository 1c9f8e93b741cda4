package differ

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// page is a snapshot in a form that is easy to edit. The children of "" are the top.
type page struct {
	elements map[string]*pb.Element
	children map[string][]string
}

func (p page) clone() page {
	c := page{map[string]*pb.Element{}, map[string][]string{"": slices.Clone(p.children[""])}}
	for ref, e := range p.elements {
		c.elements[ref], c.children[ref] = e, slices.Clone(p.children[ref])
	}
	return c
}

func (p page) nodes(parent string, depth int32) (nodes []*pb.Node) {
	for _, ref := range p.children[parent] {
		nodes = append(append(nodes, &pb.Node{Element: p.elements[ref], Depth: depth}), p.nodes(ref, depth+1)...)
	}
	return nodes
}

func (p page) refs() []string {
	refs := []string{""}
	for _, node := range p.nodes("", 0) {
		refs = append(refs, node.GetElement().GetRef())
	}
	return refs
}

func (p page) detach(ref string) {
	for parent, children := range p.children {
		p.children[parent] = slices.DeleteFunc(children, func(child string) bool { return child == ref })
	}
}

func (p page) edit(r *rand.Rand, nextRef *int) {
	pick := func() string { refs := p.refs(); return refs[r.IntN(len(refs))] }
	attach := func(ref, parent string) {
		p.children[parent] = slices.Insert(p.children[parent], r.IntN(len(p.children[parent])+1), ref)
	}
	switch ref, choice := pick(), r.IntN(8); {
	case choice < 4 || ref == "":
		*nextRef++
		added := fmt.Sprint("e", *nextRef)
		p.elements[added] = &pb.Element{Ref: added, Role: "group"}
		attach(added, []string{ref, "", "e1"}[r.IntN(3)])
	case choice == 4:
		p.detach(ref)
	case choice == 5:
		e := proto.CloneOf(p.elements[ref])
		value := fmt.Sprint(r.IntN(3))
		proto.Merge(e, []*pb.Element{{Name: value}, {Text: value}, {Role: value}, {Tag: value}, {Actionable: true}}[r.IntN(5)])
		e.States = [][]*pb.Attribute{e.States, nil, {{Name: "checked"}}}[r.IntN(3)]
		e.Attributes = [][]*pb.Attribute{e.Attributes, nil, {{Name: "class", Value: value}}}[r.IntN(3)]
		p.elements[ref] = e
	default:
		p.detach(ref)
		attach(ref, []string{pick(), ""}[r.IntN(2)])
	}
}

// apply uses nothing but the changes.
func (p page) apply(changes []*pb.Change) page {
	p = p.clone()
	for _, change := range changes {
		if kind := change.GetType(); kind == pb.ChangeType_CHANGE_TYPE_REMOVED || kind == pb.ChangeType_CHANGE_TYPE_MOVED {
			p.detach(change.GetElement().GetRef())
		}
	}
	for _, change := range changes {
		ref, siblings := change.GetElement().GetRef(), p.children[change.GetParent()]
		p.elements[ref] = change.GetElement()
		if kind := change.GetType(); kind == pb.ChangeType_CHANGE_TYPE_ADDED || kind == pb.ChangeType_CHANGE_TYPE_MOVED {
			p.children[change.GetParent()] = slices.Insert(siblings, slices.Index(siblings, change.GetAfter())+1, ref)
		}
	}
	return p
}

func equalNodes(a, b []*pb.Node) bool {
	return slices.EqualFunc(a, b, func(a, b *pb.Node) bool { return proto.Equal(a, b) })
}

// pruned returns p's side of a pair as the browser sends it. Both pages hold only the elements that they show.
func (p page) pruned(other page, parent string, depth int32) (nodes []*pb.Node) {
	shared := func(ref string) bool {
		return proto.Equal(p.elements[ref], other.elements[ref]) && equalNodes(p.nodes(ref, 0), other.nodes(ref, 0))
	}
	own, others := p.children[parent], other.children[parent]
	for len(own) > 1 && len(others) > 1 && own[0] == others[0] && own[1] == others[1] && shared(own[0]) && shared(own[1]) {
		own, others = own[1:], others[1:]
	}
	for n, m := len(own), len(others); n > 1 && m > 1 && slices.Equal(own[n-2:], others[m-2:]) && shared(own[n-1]) && shared(own[n-2]); n, m = n-1, m-1 {
		own, others = own[:n-1], others[:m-1]
	}
	for _, ref := range own {
		if nodes = append(nodes, &pb.Node{Element: p.elements[ref], Depth: depth, Pruned: shared(ref)}); !shared(ref) {
			nodes = append(nodes, p.pruned(other, ref, depth+1)...)
		}
	}
	return nodes
}

// shown drops the elements that edits have cut off.
func (p page) shown() page {
	c := page{map[string]*pb.Element{}, map[string][]string{}}
	for _, ref := range p.refs() {
		c.elements[ref], c.children[ref] = p.elements[ref], slices.Clone(p.children[ref])
	}
	return c
}

func randomPair(seed uint64) (before, after page) {
	r, nextRef := rand.New(rand.NewPCG(seed, 0)), 0
	before = page{}.clone()
	for range r.IntN(80) {
		before.edit(r, &nextRef)
	}
	before = before.shown()
	after = before.clone()
	for range r.IntN(12) {
		after.edit(r, &nextRef)
	}
	return before, after.shown()
}

func mustDiff(t testing.TB, before, after []*pb.Node, request *pb.DiffRequest) *pb.ChangeFrame {
	t.Helper()
	frame, err := diff(&pb.SnapshotFrame{Before: before, After: after}, request)
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

func TestApplyingADiffGivesTheNewSnapshot(t *testing.T) {
	for seed := range uint64(600) {
		before, after := randomPair(seed)
		full := mustDiff(t, before.nodes("", 0), after.nodes("", 0), nil)
		pruned := mustDiff(t, before.pruned(after, "", 0), after.pruned(before, "", 0), nil)
		for name, frame := range map[string]*pb.ChangeFrame{"full": full, "pruned": pruned} {
			if !equalNodes(before.apply(frame.GetChanges()).nodes("", 0), after.nodes("", 0)) {
				t.Fatalf("seed %d: the %s diff does not give the new snapshot", seed, name)
			}
			checkAncestry(t, seed, frame)
		}
		removed := 0
		for _, change := range pruned.GetChanges() {
			if change.GetType() == pb.ChangeType_CHANGE_TYPE_REMOVED {
				removed++
			}
		}
		gone := slices.DeleteFunc(before.refs(), func(ref string) bool { return ref == "" || after.elements[ref] != nil })
		if len(pruned.GetChanges()) != len(full.GetChanges()) || removed != len(gone) {
			t.Fatalf("seed %d: %d changes pruned and %d in full; %d removed of %d", seed, len(pruned.GetChanges()), len(full.GetChanges()), removed, len(gone))
		}
	}
}

func checkAncestry(t *testing.T, seed uint64, frame *pb.ChangeFrame) {
	t.Helper()
	known := map[string]bool{"": true}
	for _, ancestor := range frame.GetAncestors() {
		known[ancestor.GetElement().GetRef()] = true
	}
	for _, change := range frame.GetChanges() {
		if !known[change.GetParent()] {
			t.Fatalf("seed %d: the parent of %s is not described", seed, change.GetElement().GetRef())
		}
		known[change.GetElement().GetRef()] = true
	}
}

func TestALineDiffHoldsBothTexts(t *testing.T) {
	for seed := range uint64(300) {
		before, after := randomPair(seed)
		var oldText, newText []string
		for _, line := range mustDiff(t, before.nodes("", 0), after.nodes("", 0), &pb.DiffRequest{Lines: true, ContextLines: 1000}).GetLines() {
			if line.GetType() != pb.ChangeType_CHANGE_TYPE_ADDED {
				oldText = append(oldText, line.GetText())
			}
			if line.GetType() != pb.ChangeType_CHANGE_TYPE_REMOVED {
				newText = append(newText, line.GetText())
			}
		}
		wantOld, wantNew := textOf(before.nodes("", 0)), textOf(after.nodes("", 0))
		if slices.Equal(wantOld, wantNew) {
			wantOld, wantNew = nil, nil
		}
		if !slices.Equal(oldText, wantOld) || !slices.Equal(newText, wantNew) {
			t.Fatalf("seed %d: the line diff does not give both texts", seed)
		}
	}
}

func list(refs ...string) (nodes []*pb.Node) {
	for _, ref := range refs {
		nodes = append(nodes, &pb.Node{Element: &pb.Element{Ref: ref, Role: "listitem"}})
	}
	return nodes
}

func TestTheFewestElementsMove(t *testing.T) {
	for order, want := range map[string]string{"abcde": "", "eabcd": "e", "bcdea": "a", "adbce": "d", "edabc": "ed"} {
		got := ""
		for _, change := range mustDiff(t, list(strings.Split("abcde", "")...), list(strings.Split(order, "")...), nil).GetChanges() {
			got += change.GetElement().GetRef()
		}
		if got != want {
			t.Errorf("for %s, %q moved, want %q", order, got, want)
		}
	}
}

func TestALineDiffStaysExactOverManyEdits(t *testing.T) {
	var before, after []string
	for i := range 3000 {
		before, after = append(before, fmt.Sprint("e", i)), append(after, fmt.Sprint([]string{"e", "e", "n"}[i%3], i))
	}
	if lines := mustDiff(t, list(before...), list(after...), &pb.DiffRequest{Lines: true}).GetLines(); len(lines) != 2000 {
		t.Errorf("%d lines, want 2000", len(lines))
	}
}

// discard stands in for a stream on which nothing is to be sent.
type discard struct {
	grpc.ServerStreamingServer[pb.DiffResponse]
}

func TestBadInlineSnapshotsAreRefused(t *testing.T) {
	const a, b = `"element": {"ref": "a"}`, `"element": {"ref": "b"}`
	for snapshots, want := range map[string]string{
		`{"after": [{}]}`:                                                   "in the new snapshot, node 0 has no ref",
		`{"before": [{` + a + `}, {` + a + `}]}`:                            `in the old snapshot, node 1 repeats the ref "a"`,
		`{"after": [{` + a + `}, {` + a + `}]}`:                             `in the new snapshot, node 1 repeats the ref "a"`,
		`{"after": [{` + a + `}, {` + b + `, "depth": 2}]}`:                 "node 1 has depth 2 where 0 to 1 is possible",
		`{"after": [{` + a + `, "depth": -1}]}`:                             "node 0 has depth -1",
		`{"after": [{` + a + `, "pruned": true}, {` + b + `, "depth": 1}]}`: "node 1 is inside a pruned node",
		`{"before": [{` + a + `}], "after": [{` + a + `, "pruned": true}]}`: `"a" is pruned in only one`,
	} {
		pair := &pb.SnapshotFrame{}
		if err := protojson.Unmarshal([]byte(snapshots), pair); err != nil {
			t.Fatal(err)
		}
		err := New(nil).Diff(&pb.DiffRequest{Source: &pb.DiffRequest_Snapshots{Snapshots: pair}}, discard{})
		if got := fmt.Sprint(status.Code(err), err); !strings.HasPrefix(got, "InvalidArgument") || !strings.Contains(got, want) {
			t.Errorf("%s gave %v, want %q", snapshots, err, want)
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	var refs []string
	for i := range 17000 {
		refs = append(refs, fmt.Sprint("e", i))
	}
	all := list(refs...)
	reversed := slices.Clone(all)
	slices.Reverse(reversed)
	for name, pair := range map[string][2][]*pb.Node{"one added": {all[:5], all[:6]}, "17000 added": {nil, all}, "17000 reversed": {all, reversed}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustDiff(b, pair[0], pair[1], nil)
			}
		})
	}
}
