package layout

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/treematch"
)

const (
	longestValue = 60
	// Letters reach a little past their line, which is no overflow that anyone sees.
	leastOverflowAcross, leastOverflowDown = 2, 5
)

// element is a box that both captures have.
type element struct {
	index    int
	old, new *Box
	parent   *element
	children []*element
	// styles are its own changes of text and paint, and shaping those of its box.
	styles, shaping []string
	// stirred is true if styles or elements in it give cause for a change of geometry, and reworded if text does.
	stirred, reworded bool
	// restless is true if a child is in motion, so that its overflow comes and goes.
	restless bool
}

// Compare returns a line for each change, at the element that causes it. name words a box of after by its index.
func Compare(before, after *Capture, name func(int) string) []string {
	r := &report{name: name}
	r.page(before, after)
	inBefore := treematch.Match(outline(before), outline(after))
	r.cameAndWent(before, after, inBefore)
	if root := pairUp(before, after, inBefore); root != nil {
		root.restyle(root.fontRatio())
		r.visit(root)
		r.moves(root, root)
	}
	return r.lines()
}

func outline(c *Capture) []treematch.Node {
	nodes := make([]treematch.Node, len(c.Boxes))
	for i := range c.Boxes {
		b := &c.Boxes[i]
		nodes[i] = treematch.Node{Depth: b.Depth, Kind: b.Tag, Label: cmp.Or(b.Text, b.Markup)}
	}
	return nodes
}

// pairUp returns the tree of the elements that both captures have, apart from those in motion.
func pairUp(before, after *Capture, inBefore []int) (root *element) {
	byOld := make([]*element, len(before.Boxes))
	var path []*element // the nearest pair at each depth
	for i, j := range inBefore {
		box := &after.Boxes[i]
		var nearest *element
		if path = path[:box.Depth]; box.Depth > 0 {
			nearest = path[box.Depth-1]
		}
		switch {
		case box.Animated || j != treematch.None && before.Boxes[j].Animated:
			if nearest != nil {
				nearest.restless = true
			}
			nearest = nil
		case j == treematch.None && nearest != nil:
			nearest.stirred = true
		case j != treematch.None && (nearest != nil || i == 0):
			byOld[j] = &element{index: i, old: &before.Boxes[j], new: box, parent: nearest}
			if nearest != nil {
				nearest.children = append(nearest.children, byOld[j])
			}
			nearest = byOld[j]
		}
		if path = append(path, nearest); i == 0 {
			root = nearest
		}
	}
	path = nil
	for j, e := range byOld {
		depth := before.Boxes[j].Depth
		if path = append(path[:depth], e); e == nil && depth > 0 && path[depth-1] != nil {
			path[depth-1].stirred = true
		}
	}
	return root
}

func (e *element) differs(property string) bool {
	return e.old.Value(property) != e.new.Value(property)
}

func (e *element) fontRatio() float64 {
	if before := number(e.old.Value("font-size")); before > 0 {
		return number(e.new.Value("font-size")) / before
	}
	return 1
}

// restyle finds the changes of style that are an element's own, in a subtree.
func (e *element) restyle(rootRatio float64) {
	for k, property := range Properties {
		before, after := e.old.Style[k], e.new.Style[k]
		if before == after {
			continue
		}
		e.stirred = e.stirred || property != "color" && !slices.Contains(paintProperties, property)
		if e.follows(property, rootRatio) {
			continue
		}
		change := fmt.Sprintf("%s %s → %s", property, word(before), word(after))
		switch {
		case slices.Contains(boxProperties, property):
			e.shaping = append(e.shaping, change)
		case e.shows(property):
			e.styles = append(e.styles, change)
		}
	}
	e.reworded = e.old.Text != e.new.Text
	for _, child := range e.children {
		child.restyle(rootRatio)
		e.stirred, e.reworded = e.stirred || child.stirred, e.reworded || child.reworded
	}
}

func word(value string) string { return snapshot.Message(snapshot.Cut(Short(value), longestValue)) }

// follows reports whether a property has changed only because another has, here or in an ancestor.
func (e *element) follows(property string, rootRatio float64) bool {
	before, after, p := e.old.Value(property), e.new.Value(property), e.parent
	switch {
	case p != nil && slices.Contains(inheritedProperties, property) && before == p.old.Value(property) && after == p.new.Value(property):
		return true
	case property == "font-size":
		return p != nil && (scaled(before, after, p.fontRatio()) || scaled(before, after, rootRatio))
	case property == "border-color":
		return strings.ReplaceAll(before, e.old.Value("color"), e.new.Value("color")) == after
	}
	return scaled(before, after, e.fontRatio()) || scaled(before, after, rootRatio)
}

// shows reports whether a change of text or paint can be seen.
func (e *element) shows(property string) bool {
	seen := e.old.visible() || e.new.visible()
	switch {
	case property == "border-color":
		return seen && e.new.Value("border-width") != "0px"
	case property == "visibility" || !slices.Contains(inheritedProperties, property):
		return seen || e.new.Tag == "html" || e.new.Tag == "body"
	case seen && (e.new.Text != "" || slices.Contains([]string{"svg", "input", "textarea", "select"}, e.new.Tag)):
		return true
	}
	return slices.ContainsFunc(e.children, func(child *element) bool { return child.differs(property) && child.shows(property) })
}

func apart(a, b float64) bool { return math.Abs(a-b) >= 1 }

func (e *element) widened() bool { return apart(e.old.Width, e.new.Width) }
func (e *element) resized() bool { return e.widened() || apart(e.old.Height, e.new.Height) }

func (e *element) shift() (dx, dy float64) { return e.new.X - e.old.X, e.new.Y - e.old.Y }

func (e *element) movedWithin(outer *element) bool {
	dx, dy := e.shift()
	outerX, outerY := outer.shift()
	return apart(dx, outerX) || apart(dy, outerY)
}

func (e *element) rearranged() bool {
	return e.resized() || slices.ContainsFunc(e.children, func(child *element) bool { return child.resized() || child.movedWithin(e) })
}

// resizedItself reports a change of size that neither its content nor its surroundings account for, such as a picture's.
func (e *element) resizedItself() bool {
	p := e.parent
	if p == nil || e.stirred || e.reworded || slices.ContainsFunc(e.children, (*element).resized) {
		return false
	}
	if e.new.Tag == "img" && apart(e.old.Width*e.new.Height/max(e.old.Height, 1), e.new.Width) {
		return true
	}
	sharesRoom := slices.ContainsFunc([]string{"flex", "grid", "table"}, func(kind string) bool { return strings.Contains(p.new.Value("display"), kind) })
	if e.widened() {
		return !p.widened() && (!sharesRoom || !p.stirred && !p.reworded)
	}
	return !sharesRoom && e.new.Value("height") == "auto" && e.new.Value("inset") == "auto"
}

// overflows reports whether a box's content reaches past it, across and down.
func overflows(b *Box) (across, down bool) {
	if !b.visible() || b.Tag == "html" || b.Tag == "body" {
		return false, false
	}
	return b.Overflow.Width >= leastOverflowAcross, b.Overflow.Height >= leastOverflowDown
}

// overflow words an overflow that has begun or ended. One that spills on through the ancestors is told where it starts.
func (e *element) overflow() (what, size string) {
	wasAcross, wasDown := overflows(e.old)
	across, down := overflows(e.new)
	if e.restless || across == wasAcross && down == wasDown || slices.ContainsFunc(e.children, func(child *element) bool {
		childAcross, childDown := overflows(child.new)
		childWasAcross, childWasDown := overflows(child.old)
		return child.new.Value("overflow") == "visible" && (childAcross != childWasAcross || childDown != childWasDown)
	}) {
		return "", ""
	}
	fate := "scrolls"
	if kind := e.new.Value("overflow"); kind == "visible" {
		fate = "spills out"
	} else if !strings.Contains(kind, "auto") && !strings.Contains(kind, "scroll") {
		fate = "is cut off"
	}
	switch {
	case across && !wasAcross:
		return "content overflows and " + fate, fmt.Sprintf("%.0fpx too narrow", e.new.Overflow.Width)
	case down && !wasDown:
		return "content overflows and " + fate, fmt.Sprintf("%.0fpx too short", e.new.Overflow.Height)
	}
	return "content no longer overflows", ""
}
