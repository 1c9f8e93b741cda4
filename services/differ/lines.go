package differ

import (
	"github.com/pagesift/pagesift/internal/linediff"
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// lineDiff compares the text of two snapshots, and keeps so many unchanged lines around each change.
func lineDiff(before, after []*pb.Node, context int) []*pb.Line {
	oldText, newText := textOf(before), textOf(after)
	oldKept, newKept := linediff.Kept(oldText, newText)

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
