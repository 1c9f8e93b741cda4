package treematch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// parse reads nodes such as "..kind:label#id", with a dot for each level.
func parse(text string) (nodes []Node) {
	for word := range strings.FieldsSeq(text) {
		rest, id, _ := strings.Cut(strings.TrimLeft(word, "."), "#")
		kind, label, _ := strings.Cut(rest, ":")
		nodes = append(nodes, Node{strings.Count(word, "."), id, kind, label})
	}
	return nodes
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		want                []int
	}{
		{"a changed label", "h:Shop p:Open", "h:Shop p:Closed", []int{0, 1}},
		{"another kind", "h:Shop p:Open", "h:Shop a:Open", []int{0, None}},
		{"a row comes first", "ul .li ..t:Ann ..b:Edit .li ..t:Bo ..b:Edit", "ul .li ..t:Cy ..b:Edit .li ..t:Ann ..b:Edit .li ..t:Bo ..b:Edit",
			[]int{0, None, None, None, 1, 2, 3, 4, 5, 6}},
		{"rows change places", "ul .li:A .li:B .li:C", "ul .li:C .li:A .li:B", []int{0, 3, 1, 2}},
		{"a changed row after a removed one", "li ..t:Ann ..n:1 li .t:Bo .n:2", "li .t:Bo .n:3", []int{3, 4, 5}},
		{"a new wrapper", "d .h:T .d ..p:A ..p:B .p:C .p:D .p:E", "d .h:T .d ..d ...p:A ...p:B .p:C .p:D .p:E", []int{0, 1, None, 2, 3, 4, 5, 6, 7}},
		{"counters that trade values", "s:In .n:3 s:Out .n:4", "s:In .n:4 s:Out .n:5", []int{0, 1, 2, 3}},
		{"a leaf that moves", "s:In .b:Pay s:Out", "s:In s:Out .b:Pay", []int{0, 2, 1}},
		{"IDs outrank labels", "b:A#1 b:B#2", "b:B#1 b:A#2", []int{0, 1}},
		{"nothing before", "", "p:A", []int{None}},
	} {
		if got := Match(parse(c.before), parse(c.after)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRandomTrees(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	grow := func() (nodes []Node) {
		for depth := -1; len(nodes) < 40; {
			depth = random.IntN(depth + 2)
			nodes = append(nodes, Node{Depth: depth, Kind: fmt.Sprint(random.IntN(3)), Label: strings.Repeat("x", random.IntN(6))})
		}
		return nodes
	}
	for range 500 {
		before, after := grow(), grow()
		for i, j := range Match(before, before) {
			if i != j {
				t.Fatalf("node %d of %v is paired with %d of the same tree", i, before, j)
			}
		}
		taken := map[int]bool{}
		for i, j := range Match(before, after) {
			if j != None && (taken[j] || before[j].Kind != after[i].Kind) {
				t.Fatalf("node %d of %v is wrongly paired with %d of %v", i, after, j, before)
			}
			taken[j] = true
		}
	}
}
