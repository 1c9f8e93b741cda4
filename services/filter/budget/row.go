package budget

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/sent"
)

// Rank is a row's claim to the first page.
type Rank int8

// The ranks, from the weakest claim to the strongest, and one apart.
const (
	Background Rank = iota - 1
	Bulk
	Small
	Urgent
	Always
	// Deferred rows are left to later pages even if the first has room.
	Deferred
)

// Kind is what a row counts as when it is left out.
type Kind uint8

// The kinds of rows.
const (
	Line Kind = iota
	// Control is a line that shows a control other than a link.
	Control
	Console
	// Log is a console line of a page's load, and Image a failed image of another site.
	Log
	Image
	// Repeat rows say what the first page has said.
	Repeat
	// Counted rows are counted by a line of the first page.
	Counted
	// Note rows speak of the page that they are on, and make no sense on another.
	Note

	kinds
)

// Row is one line of a reply.
type Row struct {
	// Text is the line, or with Lazy what stands before the element's line.
	Text string
	// Element is the element that the row shows, if any.
	Element *pb.Element
	// Parts is how much of Element's line the row gives. With Was, it gives only how the line differs from that.
	Parts sent.Parts
	Was   *pb.Element
	// Parent is the row that must be on any page that has this one, as returned by Layout.Add, or 0.
	Parent int
	// Depth indents the row.
	Depth int
	// ConsoleErrors is how many the row stands for.
	ConsoleErrors int
	Rank          Rank
	Kind          Kind
	// Lazy leaves writing Element's line until the row is wanted, which most rows of a large page never are.
	Lazy bool
	// Scaffold rows are shown only as ancestors.
	Scaffold bool
	// Fenced rows hold text that the page controls, and stand in a code fence.
	Fenced bool

	continues bool // a later piece of a long line
}

// Defer leaves the row to later pages.
func (r *Row) Defer(kind Kind) {
	r.Scaffold = r.Scaffold || r.Kind == Note
	r.Rank, r.Kind = Deferred, kind
}

// append writes the row. In brief, as an ancestor that an earlier page has shown, it has only its label and ref.
func (r *Row) append(dst []byte, brief bool) []byte {
	dst = append(append(dst, snapshot.Indent(r.Depth)...), r.Text...)
	if !r.Lazy {
		return dst
	}
	ref := r.Element.GetRef()
	if r.Parts&sent.Ref == 0 {
		ref = ""
	}
	if brief || r.Scaffold {
		return snapshot.AppendRef(append(dst, snapshot.Label(r.Element)...), ref)
	}
	return snapshot.AppendContent(snapshot.AppendRef(snapshot.AppendHead(dst, r.Element), ref), snapshot.Content(r.Element))
}

// minBytes is at most the length of the row.
func (r *Row) minBytes() int {
	if r.Lazy && !r.Scaffold {
		return len(snapshot.Content(r.Element))
	}
	return len(r.Text)
}

// Size is the row's length in bytes, but for escapes and cuts.
func (r *Row) Size() int {
	size := 2*r.Depth + len(r.Text) + 1
	if r.Lazy {
		size += snapshot.Size(r.Element)
	}
	return size
}

// maxBytes is at least the row's tokens: an escaped byte takes up to four, and a fence some more.
func (r *Row) maxBytes() int {
	if r.Lazy {
		return 4 * r.Size()
	}
	return r.Size() + int(fenceCost/token)
}

// splitLong cuts each row that would take much of a page into pieces, so that pages fill evenly and any
// line can be read to its end.
func splitLong(rows []Row, capacity Cost) []Row {
	longest := max(capacity/4, min(capacity, 80*token))
	mayBeLong := func(row Row) bool { return Cost(row.maxBytes())*token > longest }
	if !slices.ContainsFunc(rows, mayBeLong) {
		return rows
	}
	split := make([]Row, 0, len(rows)+64)
	moved := make([]int, len(rows)+1) // from Parent in rows to Parent in split
	var line []byte
	for i, row := range rows {
		row.Parent, moved[i+1] = moved[row.Parent], len(split)+1
		if line = line[:0]; mayBeLong(row) {
			line = row.append(line, false)
		}
		if Cost(len(line))*token <= longest || estimate(line) <= longest {
			split = append(split, row)
			continue
		}
		row.Lazy, row.Depth = false, 0
		for rest := line; len(rest) > 0; row.continues = true {
			n := pieceLength(rest, min(longest, max(capacity/16, 40*token)))
			row.Text, rest = string(rest[:n]), rest[n:]
			split = append(split, row)
			if row.Rank != Deferred {
				row.Rank = min(row.Rank, Bulk)
			}
		}
	}
	return split
}

// pieceLength returns how much of the start of line costs at most limit, ending after a word where it can.
func pieceLength(line []byte, limit Cost) int {
	n := min(len(line), 4*int(limit/token))
	for cost := estimate(line[:n]); cost > limit && n > 2*utf8.UTFMax; cost = estimate(line[:n]) {
		n = max(2*utf8.UTFMax, n*9/10*int(limit)/int(cost))
	}
	if n == len(line) {
		return n
	}
	if space := bytes.LastIndexAny(line[n/2:n], " ,"); space >= 0 {
		return n/2 + space + 1
	}
	for n > 1 && !utf8.RuneStart(line[n]) {
		n--
	}
	return n
}

const fenceCost = 6 * token

// appendFenced puts lines in a fence that is longer than any run of its character among them.
func appendFenced(dst, lines []byte) []byte {
	mark, length := byte('`'), longestRun(lines, '`')
	if length > 8 {
		if tildes := longestRun(lines, '~'); tildes < length {
			mark, length = '~', tildes
		}
	}
	fence := append(bytes.Repeat([]byte{mark}, max(3, length+1)), '\n')
	return append(append(append(dst, fence...), lines...), fence...)
}

func longestRun(text []byte, c byte) (longest int) {
	run := 0
	for _, b := range text {
		if run++; b != c {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
