// Package linediff finds the lines that two texts have in common.
package linediff

import "github.com/aymanbagabas/go-udiff/lcs"

// Kept marks the lines of each text that the other has too, in the same order.
func Kept(before, after []string) (oldKept, newKept []bool) {
	// The library bounds its time by giving up on detail after some dozens of edits. Lines that only one side
	// has are certainly edits, so it is asked about the rest alone, which differ only where something moved.
	oldShared, oldAt := shared(before, after)
	newShared, newAt := shared(after, before)
	oldKept, newKept = make([]bool, len(before)), make([]bool, len(after))
	i, j := 0, 0
	for _, edit := range append(lcs.DiffLines(oldShared, newShared), lcs.Diff{Start: len(oldShared)}) {
		for ; i < edit.Start; i, j = i+1, j+1 {
			oldKept[oldAt[i]], newKept[newAt[j]] = true, true
		}
		i, j = edit.End, edit.ReplEnd
	}
	return oldKept, newKept
}

// shared returns the lines that are also among others, and where they stand.
func shared(lines, others []string) (both []string, at []int) {
	known := make(map[string]struct{}, len(others))
	for _, line := range others {
		known[line] = struct{}{}
	}
	for i, line := range lines {
		if _, found := known[line]; found {
			both, at = append(both, line), append(at, i)
		}
	}
	return both, at
}
