package render

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// labelsPerLine is how many removed elements share a line. More than that, side by side, are given as a range.
const labelsPerLine = 4

// removals yields the lines that name removed elements, and for each whether it is a range.
func removals(gone []*pb.Change, summaryOf func(*pb.Change) string) iter.Seq2[string, bool] {
	chars := placeChars
	if len(gone) == 1 {
		chars = 2 * placeChars
	}
	line := func(separator string, changes ...*pb.Change) string {
		return strings.Join(labels(changes, func(change *pb.Change) (role, words string) {
			return change.GetElement().GetRole(), cmp.Or(wordsOf(change.GetElement()), summaryOf(change))
		}, chars), separator)
	}
	return func(yield func(string, bool) bool) {
		for rest := gone; len(rest) > 0; {
			n := sideBySide(rest)
			if n > labelsPerLine {
				if !yield(fmt.Sprintf("- %d elements, from %s", n, line(" to ", rest[0], rest[n-1])), true) {
					return
				}
			} else {
				for n < min(len(rest), labelsPerLine) && sideBySide(rest[n:]) <= labelsPerLine {
					n++
				}
				if !yield("- "+line(", ", rest[:n]...), false) {
					return
				}
			}
			rest = rest[n:]
		}
	}
}

// sideBySide counts the removed elements at the start of a list that stood next to one another.
func sideBySide(gone []*pb.Change) int {
	n := 1
	for n < len(gone) && gone[n].GetAfter() == gone[n-1].GetElement().GetRef() {
		n++
	}
	return n
}
