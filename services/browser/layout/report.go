package layout

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/treematch"
)

const (
	mostChanges = 25
	mostMoves   = 5
	mostNamed   = 3
)

// A finding is one change, and all the elements that it happened to.
type finding struct {
	what     string
	elements []int
	// figures are those of the first element, and varied says that another's differ.
	figures string
	varied  bool
	// leads is true of a move that later elements make too.
	leads bool
}

// findings keeps them in the order in which they were first seen.
type findings struct {
	all    []*finding
	byWhat map[string]*finding
}

func (fs *findings) add(e *element, what, figures string) {
	f := fs.byWhat[what]
	if f == nil {
		if fs.byWhat == nil {
			fs.byWhat = map[string]*finding{}
		}
		f = &finding{what: what, figures: figures}
		fs.all, fs.byWhat[what] = append(fs.all, f), f
	}
	f.elements, f.varied = append(f.elements, e.index), f.varied || figures != f.figures
}

type report struct {
	name           func(int) string
	whole          []string
	changed, moved findings
}

func (r *report) page(before, after *Capture) {
	say := func(format string, args ...any) { r.whole = append(r.whole, fmt.Sprintf(format, args...)) }
	if before.Viewport != after.Viewport {
		say("viewport: %v → %v", before.Viewport, after.Viewport)
	}
	was, is := before.Page.Width-before.Viewport.Width, after.Page.Width-after.Viewport.Width
	if is >= 1 && apart(was, is) {
		say("page: scrolls sideways by %.0fpx", is)
	} else if was >= 1 && is < 1 {
		say("page: no longer scrolls sideways")
	}
	if apart(before.Page.Height, after.Page.Height) && (before.Page.Height > before.Viewport.Height || after.Page.Height > after.Viewport.Height) {
		say("page: height %.0fpx → %.0fpx", before.Page.Height, after.Page.Height)
	}
	if before.Partial || after.Partial {
		say("page: only its first %d elements were compared", min(len(before.Boxes), len(after.Boxes)))
	}
}

// cameAndWent counts the boxes that only one capture has. The snapshot lacks those that are mere decoration.
func (r *report) cameAndWent(before, after *Capture, inBefore []int) {
	oldPaired, newPaired := make([]bool, len(before.Boxes)), make([]bool, len(after.Boxes))
	for i, j := range inBefore {
		if j != treematch.None {
			newPaired[i], oldPaired[j] = true, true
		}
	}
	if came := alone(after.Boxes, newPaired); len(came) > 0 {
		r.whole = append(r.whole, several(came, r.name)+": appeared")
	}
	if went := alone(before.Boxes, oldPaired); len(went) > 0 {
		r.whole = append(r.whole, several(went, func(j int) string {
			first, _, _ := strings.Cut(before.Boxes[j].Markup, " ")
			return word(before.Boxes[j].Tag + first)
		})+": went")
	}
}

// alone returns the topmost visible boxes that have no counterpart, and nothing in them that has one.
func alone(boxes []Box, paired []bool) (tops []int) {
	for i := 0; i < len(boxes); i++ {
		if paired[i] || !boxes[i].visible() || boxes[i].Inline && boxes[i].Text != "" {
			continue
		}
		end := i + 1
		for end < len(boxes) && boxes[end].Depth > boxes[i].Depth && !paired[end] {
			end++
		}
		if end == len(boxes) || boxes[end].Depth <= boxes[i].Depth {
			tops, i = append(tops, i), end-1
		}
	}
	return tops
}

// several names the first of some boxes, and counts the rest.
func several(boxes []int, name func(int) string) string {
	var names []string
	for _, index := range boxes[:min(len(boxes), mostNamed)] {
		names = append(names, name(index))
	}
	names = slices.Compact(names)
	if more := len(boxes) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func (r *report) visit(e *element) {
	// A box that is styled anew to the same effect has not changed.
	shaped := len(e.shaping) > 0 && (e.rearranged() || e.new.Text != "" && e.new.visible() || e.parent != nil && e.parent.rearranged())
	var parts, figures []string
	if shaped && (!e.old.offPage() || !e.new.offPage()) {
		parts = e.shaping
	}
	if parts = slices.Concat(parts, e.styles); len(e.styles) > 0 && e.old.Pointed != e.new.Pointed {
		parts = append(parts, "the pointer or focus came or went")
	}
	// Other words have another width, which goes without saying.
	ownCause := len(parts) > 0 || e.old.Text != e.new.Text && apart(e.old.Height, e.new.Height)
	if e.resized() && !e.new.Inline && (e.old.visible() || e.new.visible()) && (ownCause || e.resizedItself()) {
		figures = append(figures, fmt.Sprintf("%v → %v", e.old.Size, e.new.Size))
		parts = append(parts, "resized")
	}
	if what, size := e.overflow(); what != "" {
		parts, figures = append(parts, what), append(figures, size)
	}
	if len(parts) > 0 {
		r.changed.add(e, strings.Join(parts, ", "), strings.TrimSuffix(strings.Join(figures, ", "), ", "))
	}
	for _, child := range e.children {
		r.visit(child)
	}
}

// moves reports the first element that has moved within each visible one. Its later siblings are pushed along by it,
// unless they were given a place of their own. In text of another size everything moves, so that is not told.
func (r *report) moves(e, outer *element) {
	if e.differs("font-size") || e.differs("font-family") || e.differs("line-height") {
		return
	}
	if e.old.visible() && e.new.visible() && !e.new.Inline {
		outer = e
	}
	var first *element
	followed, byWords := false, e.reworded && !e.stirred
	for _, child := range e.children {
		dx, dy := child.shift()
		if child.old.drawn() && child.new.drawn() && child.old.offPage() != child.new.offPage() {
			r.moved.add(child, map[bool]string{true: "moved off the page", false: "moved onto the page"}[child.new.offPage()], "")
			continue
		}
		if child.old.visible() && child.new.visible() && !child.new.Inline && child.movedWithin(outer) && (apart(dx, 0) && !byWords || apart(dy, 0)) {
			switch {
			case slices.ContainsFunc([]string{"inset", "transform", "translate", "order"}, child.differs):
				r.moved.add(child, "moved "+direction(dx, dy), "")
			case first == nil:
				first = child
				r.moved.add(child, "moved "+direction(dx, dy), "")
			case !followed:
				followed = true
				r.moved.byWhat["moved "+direction(first.shift())].leads = true
			}
		}
		r.moves(child, outer)
	}
}

func direction(dx, dy float64) string {
	var parts []string
	for _, axis := range []struct {
		by         float64
		less, more string
	}{{dx, "left", "right"}, {dy, "up", "down"}} {
		if way := axis.more; apart(axis.by, 0) {
			if axis.by < 0 {
				way = axis.less
			}
			parts = append(parts, fmt.Sprintf("%s %.0fpx", way, math.Abs(axis.by)))
		}
	}
	return strings.Join(parts, " and ")
}

func (r *report) lines() []string {
	return slices.Concat(r.whole, r.write(r.changed.all, mostChanges, "other changes"), r.write(r.moved.all, mostMoves, "other moves"))
}

func (r *report) write(all []*finding, most int, rest string) (lines []string) {
	if len(all) == most+1 {
		most++
	}
	for _, f := range all[:min(len(all), most)] {
		line := several(f.elements, r.name) + ": " + f.what
		if f.leads {
			line += ", and what follows moved too"
		} else if f.figures != "" && f.varied {
			line += " (the first: " + f.figures + ")"
		} else if f.figures != "" {
			line += " (" + f.figures + ")"
		}
		lines = append(lines, line)
	}
	if len(all) > most {
		lines = append(lines, fmt.Sprintf("and %d %s", len(all)-most, rest))
	}
	return lines
}
