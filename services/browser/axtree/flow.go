package axtree

import (
	"cmp"
	"slices"

	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	// maxSplice is the longest text that is copied from an inline element's draft into the prose round it.
	maxSplice = 1 << 10
	// maxPhrases is the most children that a flex row of spans may have, to be read as one line.
	maxPhrases = 12
)

// flow lays out an element's content as the browser does: inline content gathers into runs, and blocks end them.
type flow struct {
	*builder
	lines []*draft
	run   run
	runs  int    // how many runs have ended
	prose *draft // the latest run that became a line
}

// content returns the lines within n, and whether they are a single run of n's own.
func (b *builder) content(n *dom.Node, ctx context) (lines []*draft, sole bool) {
	f := flow{builder: b}
	f.within(n, ctx)
	f.endRun()
	return f.lines, len(f.lines) == 1 && f.lines[0] == f.prose
}

// within adds n's content. ctx is the context of n's children.
func (f *flow) within(n *dom.Node, ctx context) {
	visible := !n.Is(dom.Invisible) || ctx&revealed != 0
	if visible && n.Before != "" {
		f.run.say(Displayed(n.Before, n), n, slotKey{kind: slotBefore}, n, ctx)
	}
	for _, child := range Rendered(n) {
		switch {
		case !child.IsText():
			if sign := signOf(child, ctx); sign != "" {
				f.addSign(sign, child, ctx)
			} else if !f.visibility.Omits(child) {
				f.element(child, ctx)
			}
		case visible:
			f.run.say(Displayed(child.Text, n), child, slotKey{}, n, ctx)
		}
	}
	if visible && n.After != "" {
		f.run.say(Displayed(n.After, n), n, slotKey{kind: slotAfter}, n, ctx)
	}
}

// addSign puts an icon in the text. Only in a cell is it worth a line without any words beside it.
func (f *flow) addSign(sign string, n *dom.Node, ctx context) {
	f.run.write(" " + sign + " ")
	if ctx&inCell != 0 {
		f.run.claim(sign, n, slotKey{}, ctx&faded != 0)
	}
}

func (f *flow) element(n *dom.Node, ctx context) {
	if n.Tag == "br" {
		f.run.write(lineBreak)
		return
	}
	role := roleIn(n, ctx)
	block := n.Is(dom.Block) || has(role, cellular|tabular) || role == "row"
	if ctx&revealed != 0 && n.Flags == 0 {
		// What is not displayed has no style to go by.
		block = n.Tag == "div" || !has(role, silent|operable)
	}
	// Words that are out of sight leave their sentence, unless they are there to complete it for screen readers.
	leaves := textUnseen(n, ctx) && !textUnseen(n.Parent, ctx) && !n.Is(dom.Pinhole)
	switch {
	case has(role, silent) && !mayHaveLine(n, role, ctx) && !leaves && (!block || isPhrase(n, ctx)):
		f.inline(n, role, ctx)
	case block && (!leaves || !isPhrase(n, ctx)):
		f.endRun()
		f.addBlock(f.part(n, role, ctx))
	default:
		f.addInline(n, f.part(n, role, ctx), ctx)
	}
}

// isPhrase reports whether a block is just one of a few spans that a flex box has set side by side.
func isPhrase(n *dom.Node, ctx context) bool {
	return phraseTag(n.Tag) && ctx&inPre == 0 && len(n.Parent.Children) <= maxPhrases
}

func phraseTag(tag string) bool {
	switch tag {
	case "span", "b", "i", "em", "strong", "small", "time", "code", "kbd", "svg", "img":
		return true
	}
	return false
}

func (f *flow) inline(n *dom.Node, role string, ctx context) {
	// A terminal sets each stretch of one colour in a box of its own.
	gap := either((n.Is(dom.Block) || n.Is(dom.InlineBox) && !n.Parent.Is(dom.Preformatted)) && ctx&inPre == 0, " ", "")
	struck := either(role == "deletion", "~~", "")
	runs, unbegun := f.runs, f.run.source == nil
	if gap != "" || struck != "" {
		f.run.write(gap + struck)
	}
	f.within(n, ctx.enter(n, role))
	if gap != "" || struck != "" {
		f.run.write(struck + gap)
	}
	if unbegun && runs == f.runs && f.run.source != nil {
		f.run.holder = n
	}
}

func (f *flow) addInline(n *dom.Node, d *draft, ctx context) {
	spaced := n.Is(dom.InlineBox) || d == nil || d.words == "" && !d.isProse()
	if ctx&inPre != 0 {
		spaced = false
	}
	f.run.write(either(spaced || spaceAt(n, 0), " ", ""))
	switch {
	case d == nil:
	case d.unseen && !textUnseen(n.Parent, ctx):
		f.run.children = append(f.run.children, d)
	case d.isProse() && len(d.text) <= maxSplice:
		f.run.say(d.text, d.source, d.slot, n, ctx)
		f.run.children = append(f.run.children, d.children...)
	case d.isProse():
		f.endRun()
		f.addBlock(d)
	default:
		if d.holdsAction && d.words == "" && f.run.text == "" && f.run.leading == len(f.run.children) {
			f.run.leading++
		}
		if d.lacksLabel(field) && f.run.own {
			d = d.toldBy(f.run.since(f.run.afterControl), field, false)
		}
		f.run.write(d.words)
		if d.words == "" {
			f.run.afterControl = f.run.length()
		}
		f.run.children = append(f.run.children, d)
	}
	f.run.write(either(spaced || spaceAt(n, 1), " ", ""))
}

// spaceAt reports whether n's text starts (edge 0) or ends (edge 1) with white space.
func spaceAt(n *dom.Node, edge int) bool {
	for reach := 4; reach > 0 && len(n.Children) > 0; reach-- {
		n = n.Children[edge*(len(n.Children)-1)]
	}
	return n.Text != "" && n.Text[edge*(len(n.Text)-1)] <= ' '
}

func (f *flow) addBlock(d *draft) {
	if d == nil {
		return
	}
	if last := len(f.lines) - 1; last >= 0 && d.name != "" {
		if caption := f.lines[last]; caption.isCaption() && caption.size == 1 && d.isCaptioned(caption.text) {
			f.lines = f.lines[:last]
		}
	} else if last >= 0 {
		// A field's label comes before it, and a checkbox's after it.
		switch before := f.lines[last]; {
		case before.unseen != d.unseen:
		case before.isCaption() && before.size == 1 && d.holdsAction:
			d = d.toldBy(before.text, field, false)
		case before.role == "heading" && d.holdsAction: // It may head a whole form, so the hint stays.
			d = d.toldBy(before.name, field, true)
		case before.role == "term" && d.holdsAction:
			d = d.definedBy(cmp.Or(before.text, before.name))
		case d.isCaption() && !before.folded:
			f.lines[last] = before.toldBy(d.text, toggle, false)
		}
	}
	f.lines = append(f.lines, d)
}

// isCaption reports whether the line is text that may just name what is beside it. A label that listens for clicks
// does so to focus its control.
func (d *draft) isCaption() bool {
	return d.isProse() || d.role == roleGeneric && d.source.Tag == "label" && d.name == "" && len(d.states) == 1
}

// isCaptioned reports whether the line is a field, or a group of them, whose name is the text beside it.
func (d *draft) isCaptioned(text string) bool {
	return d.name != "" && (has(d.role, field|toggle) || d.role == "group" || d.role == "radiogroup") &&
		repeats(text, d.name) && repeats(d.name, text)
}

func (f *flow) endRun() {
	f.runs++
	r := &f.run
	if r.text == "" && len(r.children) == 0 && r.source == nil {
		return
	}
	text := r.finished()
	captions := func(d *draft) bool { return d.isCaptioned(text) }
	if r.source == nil || text == "" || len(r.children) > 0 && (!r.own || slices.ContainsFunc(r.children, captions)) {
		for _, child := range r.children {
			f.addBlock(child)
		}
	} else {
		// A message that appears after a control must not take the control in, or the control would seem to move.
		for _, control := range r.children[:r.leading] {
			f.addBlock(control)
		}
		f.prose = &draft{source: r.source, slot: r.slot, role: roleText, text: text, children: r.children[r.leading:], unseen: !r.seen}
		if r.holder != nil {
			f.prose.source, f.prose.slot = r.holder, slotKey{}
		}
		if last := len(f.lines) - 1; last >= 0 && r.leading <= 1 && !f.lines[last].folded {
			// A label that floats over its field comes after it, in a wrapper that the two share.
			floats := last == 0 && r.leading == 1 && (f.prose.source.Tag == "label" || r.source.IsText() && r.source.Parent.Tag == "label")
			f.lines[last] = f.lines[last].toldBy(text, either(floats, field|toggle, toggle), false)
		}
		f.lines = append(f.lines, f.prose.seal())
	}
	*r = run{}
}
