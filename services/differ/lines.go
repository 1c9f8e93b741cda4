package differ

import (
	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// lineDiff compares the text of two snapshots, and keeps so many unchanged lines around each change.
func lineDiff(before, after []*pb.Node, context int) []*pb.Line {
	oldText, newText := textOf(before), textOf(after)
	// The library bounds its time by giving up on detail after some dozens of edits. Lines that only one side
	// has are certainly edits, so it is asked about the rest alone, which differ only where something moved.
	oldShared, oldAt := shared(oldText, newText)
	newShared, newAt := shared(newText, oldText)
	oldKept, newKept := make([]bool, len(before)), make([]bool, len(after))
	i, j := 0, 0
	for _, edit := range append(lcs.DiffLines(oldShared, newShared), lcs.Diff{Start: len(oldShared)}) {
		for ; i < edit.Start; i, j = i+1, j+1 {
			oldKept[oldAt[i]], newKept[newAt[j]] = true, true
		}
		i, j = edit.End, edit.ReplEnd
	}

	var lines []*pb.Line
	written, owed := 0, 0 // the new lines dealt with, and the neighbours still due after the last change
	write := func(kind pb.ChangeType, text []string, nodes []*pb.Node, at int) {
		lines = append(lines, &pb.Line{Type: kind, Text: text[at], Ref: nodes[at].GetElement().GetRef()})
	}
	for i, j := 0, 0; i < len(before) || j < len(after); {
		removed := i < len(before) && !oldKept[i]
		if !removed && newKept[j] {
			if owed > 0 {
				write(pb.ChangeType_CHANGE_TYPE_UNSPECIFIED, newText, after, j)
				written, owed = j+1, owed-1
			}
			i, j = i+1, j+1
			continue
		}
		for at := max(written, j-context); at < j; at++ {
			write(pb.ChangeType_CHANGE_TYPE_UNSPECIFIED, newText, after, at)
		}
		if removed {
			write(pb.ChangeType_CHANGE_TYPE_REMOVED, oldText, before, i)
			i++
		} else {
			write(pb.ChangeType_CHANGE_TYPE_ADDED, newText, after, j)
			j++
		}
		written, owed = j, context
	}
	return lines
}

func textOf(nodes []*pb.Node) []string {
	lines := make([]string, len(nodes))
	var line []byte
	for i, node := range nodes {
		line = append(append(line[:0], snapshot.Indent(int(node.GetDepth()))...), "- "...)
		line = snapshot.AppendLine(line, node.GetElement())
		lines[i] = string(line)
	}
	return lines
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
