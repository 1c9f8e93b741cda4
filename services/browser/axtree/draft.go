package axtree

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// draft is a line in the making. Unlike a Node it points into the mirror and has no ref, so a line that an ancestor
// absorbs costs none. A draft does not change once it is sealed.
type draft struct {
	source *dom.Node
	slot   slotKey
	// folded is true for a mere group, whose children stand in its place. Groups let wrappers nest without copying.
	folded                  bool
	role, name, text, value string
	states                  states
	actionable              bool
	unseen                  bool // of a group, all of its lines
	children                []*draft

	words   string // what a link adds to the prose round it
	kept    bool   // stays a line where its container is reduced to a name
	index   int    // its place among rows, cells or items, where the page states one
	scrolls bool   // a group that stands for a scrolling wrapper

	// Sums over the subtree.
	width, size int // lines at its top level, and in all
	holdsAction bool
	holdsKept   bool
	holdsRow    bool
	allKept     bool // it is kept, or a group of nothing else

	published *Node
}

func (d *draft) seal() *draft {
	d.kept = d.kept || d.actionable
	d.width, d.size, d.published = 0, 0, nil
	d.holdsAction, d.holdsKept, d.holdsRow = d.actionable, d.kept, d.role == "row"
	d.allKept = d.kept || d.folded && allKept(d.children)
	for _, child := range d.children {
		d.width += child.width
		d.size += child.size
		d.holdsAction = d.holdsAction || child.holdsAction
		d.holdsKept = d.holdsKept || child.holdsKept
		d.holdsRow = d.holdsRow || child.holdsRow
		d.scrolls = d.scrolls || d.folded && child.folded && child.scrolls
	}
	if d.folded {
		d.unseen = allUnseen(d.children)
	} else {
		d.width = 1
		d.size++
	}
	return d
}

// group returns one draft that stands for the lines, or nil for none.
func group(lines []*draft) *draft {
	switch len(lines) {
	case 0:
		return nil
	case 1:
		return lines[0]
	}
	return (&draft{folded: true, children: lines}).seal()
}

func widthOf(lines []*draft) (width int) {
	for _, line := range lines {
		width += line.width
	}
	return width
}

// flatten replaces groups by their lines, except for those that whole wants to keep. whole may be nil.
func flatten(lines []*draft, whole func(*draft) bool) []*draft {
	if !slices.ContainsFunc(lines, func(d *draft) bool { return d.folded }) {
		return lines
	}
	return appendFlat(make([]*draft, 0, widthOf(lines)), lines, whole)
}

func appendFlat(flat, lines []*draft, whole func(*draft) bool) []*draft {
	for _, line := range lines {
		if line.folded && (whole == nil || !whole(line)) {
			flat = appendFlat(flat, line.children, whole)
		} else {
			flat = append(flat, line)
		}
	}
	return flat
}

// appendKept adds those of the lines and their descendants that a name cannot stand for.
func appendKept(kept, lines []*draft) []*draft {
	for _, line := range lines {
		if line.allKept {
			kept = append(kept, line)
		} else if line.holdsKept {
			kept = appendKept(kept, line.children)
		}
	}
	return kept
}

func allKept(lines []*draft) bool {
	return !slices.ContainsFunc(lines, func(d *draft) bool { return !d.allKept })
}

// isProse reports whether the line is text and nothing more.
func (d *draft) isProse() bool {
	return (d.role == roleText || d.role == "paragraph") && !d.kept && d.name == "" && len(d.states) == 0
}

// digest is some lines reduced to their words and to the lines that are more than words.
type digest struct {
	text     string
	children []*draft
	own      bool // some words are not those of a link
	unseen   bool // the lines' container is out of sight
}

// add takes in lines that lie within prose, which has the words of its links already.
func (g *digest) add(lines []*draft, prose string) {
	for _, line := range lines {
		switch {
		case line.folded && !line.kept:
			g.add(line.children, prose)
		case line.unseen && !g.unseen:
			g.children = append(g.children, line)
		case line.kept || len(line.states) > 0 || !has(line.role, plain) && line.role != "heading":
			g.children = append(g.children, line)
			if !strings.Contains(prose, line.words) {
				g.text = joinWords(g.text, " ", line.words)
			}
		default:
			words := joinWords(line.name, " ", line.text)
			g.text, g.own = joinWords(g.text, " ", words), g.own || words != ""
			g.add(line.children, line.text)
		}
	}
}
