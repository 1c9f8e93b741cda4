package axtree

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	// maxItemNodes is the size beyond which a subtree is a part of the page and not an item of a list.
	maxItemNodes = 300
	// neighbourReach is how many siblings on either side are looked at for look-alikes.
	neighbourReach = 4
	// serialDigits is the length from which a number is more likely to name an item than to count something.
	serialDigits = 4
)

// rewrite is a surviving item whose text changed.
type rewrite struct {
	node          *dom.Node
	before, after itemText
	neighbours    []*dom.Node

	// Of the words that set the item apart from its neighbours:
	lost     float64 // the share that is gone, with each piece of text weighing the same
	lostLead bool    // the first is gone
	lostWord bool    // one that is not a number is gone
	hadWord  bool
	// lostSerial is true if a long number in the first piece of text is gone, as from "Order 1001" to "Order 1002".
	lostSerial bool
	// renamed is true if the first of the words that no neighbour has is gone, and with it half of them.
	renamed bool
}

// recycledChildren returns the children of n that stayed in the page but now show another item.
func recycledChildren(n *dom.Node) map[*dom.Node]bool {
	rewrites, refills, recycled := rewrittenItems(n)
	if len(rewrites)+len(refills) == 0 {
		return recycled
	}
	before, after := trimCommon(n.Former().Children, n.Children)
	resized := slices.ContainsFunc(before, func(n *dom.Node) bool { return !n.IsText() && departed(n) }) ||
		slices.ContainsFunc(after, func(n *dom.Node) bool { return !n.IsText() && n.Fresh })
	was, is, arrived := map[string]bool{}, map[string]bool{}, map[string]bool{}
	note := func(seen map[string]bool, text itemText) { seen[text.whole()], seen[text.filled()] = true, true }
	for _, r := range slices.Concat(rewrites, refills) {
		note(was, r.before)
		note(is, r.after)
	}
	for _, gone := range before {
		if !gone.IsText() && departed(gone) {
			note(was, readItem(gone, true))
		}
	}
	for _, added := range after {
		if !added.IsText() && added.Fresh {
			arrived[readItem(added, false).filled()] = true
		}
	}
	for _, r := range refills {
		if len(r.before.values) > 0 && (is[r.before.filled()] || arrived[r.before.filled()]) || len(r.after.values) > 0 && was[r.after.filled()] {
			recycled[r.node] = true
		}
	}
	// What is written in an editor is the item, and a status beside it may well be one that another item had.
	// Nor has a blank item moved when it is filled in and a new blank one comes.
	alone := len(rewrites)+len(refills) == 1
	rewrites = slices.DeleteFunc(rewrites, func(r *rewrite) bool {
		filledIn := alone && len(r.before.values) == 0 && len(r.after.values) > 0 && !was[r.after.filled()] && arrived[r.before.filled()]
		return filledIn || r.before.edits && r.keepsItsWriting()
	})
	for _, r := range rewrites {
		r.weigh()
		shifted := (r.lost > 0 || !slices.Equal(r.before.values, r.after.values) && r.before.edits) && (is[r.before.whole()] || was[r.after.whole()] || arrived[r.before.filled()])
		if shifted || r.replaced() && !r.keepsItsWriting() && r.standsAlone(len(rewrites) > 1, resized) {
			recycled[r.node] = true
		}
	}
	// Once a list is seen to reuse its nodes, a lesser change means the same: items can be much alike.
	if len(recycled) > 0 {
		for _, r := range rewrites {
			if r.lostLead || r.lostWord && len(recycled) > 1 {
				recycled[r.node] = true
			}
		}
		ofEditors := slices.ContainsFunc(slices.Collect(maps.Keys(recycled)), func(n *dom.Node) bool { return readItem(n, true).edits || isItem(n.Tag, &n.State) })
		for _, r := range slices.Concat(rewrites, refills) {
			if ofEditors && r.before.edits && !slices.Equal(r.before.values, r.after.values) {
				recycled[r.node] = true
			}
		}
	}
	return recycled
}

// rewrittenItems returns the items among n's children whose text changed, those of which only the fields' values
// did, and those whose key says that they are now another.
func rewrittenItems(n *dom.Node) (rewrites, refills []*rewrite, rekeyed map[*dom.Node]bool) {
	for i, child := range n.Children {
		if !child.Dirty || child.Fresh || child.IsText() || !mayBeItem(child) {
			continue
		}
		r := &rewrite{node: child, neighbours: lookAlikes(n.Children, i)}
		if len(r.neighbours) == 0 && !isItem(child.Tag, &child.State) {
			continue
		}
		if r.before = readItem(child, true); r.before.tooLarge() {
			continue
		}
		if rekeyed == nil {
			rekeyed = map[*dom.Node]bool{}
		}
		r.after = readItem(child, false)
		if keyOf(child.Former()) == keyOf(&child.State) && r.isButtonBar() {
			continue
		}
		if key := keyOf(child.Former()); key != 0 && key != keyOf(&child.State) || r.retitled() || r.renumbered() {
			rekeyed[child] = true
		}
		if !r.after.tooLarge() && len(r.before.pieces) > 0 && !slices.Equal(r.before.pieces, r.after.pieces) {
			rewrites = append(rewrites, r)
		} else if r.before.controls > 1 && !r.after.tooLarge() && !slices.Equal(r.before.values, r.after.values) {
			refills = append(refills, r)
		}
	}
	return rewrites, refills, rekeyed
}

func mayBeItem(n *dom.Node) bool {
	role := OwnRole(n)
	if has(role, cellular|field|live|tabular|separate) || role == "heading" || role == "rowgroup" || role == "list" {
		return false
	}
	return n.Is(dom.Block|dom.InlineBox|dom.Pointer|dom.Listens) || has(role, operable|item) || strings.Contains(n.Tag, "-")
}

// lookAlikes returns the nearest siblings that were built like the one at i, at most two.
func lookAlikes(siblings []*dom.Node, i int) (alike []*dom.Node) {
	n := siblings[i]
	look, item := lookOf(n, true), isItem(n.Tag, &n.State)
	consider := func(other *dom.Node) {
		if len(alike) < 2 && other.Tag == n.Tag && (item || lookOf(other, true) == look) {
			alike = append(alike, other)
		}
	}
	for distance := 1; distance <= neighbourReach; distance++ {
		for _, j := range [2]int{i - distance, i + distance} {
			if j >= 0 && j < len(siblings) {
				consider(siblings[j])
			}
		}
	}
	// The last but one of a list that shrinks has only departed neighbours.
	if former := n.Parent.Former().Children; len(alike) == 0 && len(former) <= 2*neighbourReach {
		for _, other := range former {
			if departed(other) {
				consider(other)
			}
		}
	}
	return alike
}

// weigh measures how much of what set the item apart is gone.
func (r *rewrite) weigh() {
	shared := r.sharedWords()
	remains := map[string]bool{}
	for _, piece := range slices.Concat(r.after.pieces, r.after.values) {
		for _, word := range wordsOf(piece) {
			remains[word] = true
		}
	}
	pieces, position := 0, 0
	for _, piece := range r.before.pieces {
		total, lost := 0, 0
		for _, word := range wordsOf(piece) {
			position++
			if shared(word, position-1) {
				continue
			}
			gone := !remains[word]
			r.lostLead = r.lostLead || gone && pieces == 0 && total == 0
			r.hadWord = r.hadWord || !numeric(word)
			r.lostWord = r.lostWord || gone && !numeric(word)
			r.lostSerial = r.lostSerial || gone && pieces == 0 && numeric(word) && len(word) >= serialDigits
			total, lost = total+1, lost+either(gone, 1, 0)
		}
		if total > 0 {
			pieces++
			r.lost += float64(lost) / float64(total)
		}
	}
	r.lost /= float64(max(pieces, 1))
	r.renamed = r.lostLead && r.lostOwnWords(remains)
}

// lostOwnWords leaves aside the words that any item nearby has, such as a status, which say nothing of who it is.
func (r *rewrite) lostOwnWords(remains map[string]bool) bool {
	if len(r.neighbours) == 0 {
		return false
	}
	common := map[string]bool{}
	for _, neighbour := range r.neighbours {
		for _, word := range wordsOf(readItem(neighbour, true).whole()) {
			common[word] = !numeric(word)
		}
	}
	own := slices.DeleteFunc(wordsOf(r.before.whole()), func(word string) bool { return common[word] })
	if len(own) == 0 || remains[own[0]] {
		return false
	}
	// A small number may be a quantity, and names the item only where nothing else does.
	balance := either(numeric(own[0]) && len(own[0]) < serialDigits, 0, 1)
	for _, word := range own[1:] {
		if !numeric(word) {
			balance += either(remains[word], -1, 1)
		}
	}
	return balance >= 0
}

// sharedWords returns a test for the words that the neighbours have too. A number must also be in the same position.
func (r *rewrite) sharedWords() func(word string, position int) bool {
	var others [][]string
	for _, neighbour := range r.neighbours {
		if text := readItem(neighbour, true); len(text.pieces) > 0 && !slices.Equal(text.pieces, r.before.pieces) {
			others = append(others, wordsOf(text.whole()))
		}
	}
	return func(word string, position int) bool {
		return len(others) > 0 && !slices.ContainsFunc(others, func(other []string) bool {
			if numeric(word) {
				return position >= len(other) || other[position] != word
			}
			return !slices.Contains(other, word)
		})
	}
}

// replaced reports whether most of the item's own text gave way to other text.
func (r *rewrite) replaced() bool {
	switch {
	case r.lostSerial && len(r.neighbours) == 0:
		return true // with nothing to compare it to, "Order" passes for what sets the item apart
	case r.titledByButton():
		return false
	case r.renamed:
		return true
	case r.hadWord && !r.lostWord:
		return false // only numbers changed, such as a quantity and its price
	case r.lostLead:
		return r.lost >= 0.5
	}
	// With its first words intact, an item that grew or shrank was opened or closed.
	return r.lost > 0.5 && r.lostWord && len(r.before.pieces) == len(r.after.pieces)
}

// keepsItsWriting reports whether the item's fields still hold words that its neighbours' do not.
func (r *rewrite) keepsItsWriting() bool {
	values := r.before.values
	return slices.Equal(values, r.after.values) &&
		slices.ContainsFunc(values, func(value string) bool { return strings.ContainsFunc(value, unicode.IsLetter) }) &&
		!slices.ContainsFunc(r.neighbours, func(n *dom.Node) bool { return slices.Equal(readItem(n, true).values, values) })
}

// retitled reports whether the item is named by its first button, as a file in a list may be, and that now says
// something else. A caption that a neighbour has too, such as "Follow", is no name.
func (r *rewrite) retitled() bool {
	title := func(text itemText) string {
		if len(text.captions) == 0 {
			return ""
		}
		return strings.Join(slices.DeleteFunc(wordsOf(text.captions[0]), numeric), " ")
	}
	was, is := title(r.before), title(r.after)
	if was == is || was == "" || len(r.neighbours) == 0 || r.before.lead != r.before.captions[0] {
		return false
	}
	// With no button left, as while it is being named, the item is another only if its name has passed to a neighbour.
	hasName := func(n *dom.Node) bool { return n.Live() && readItem(n, false).lead == r.before.lead }
	if is == "" && (len(r.before.captions) > 1 || r.after.lead == r.before.lead || slices.Contains(r.after.values, r.before.lead) || !slices.ContainsFunc(r.neighbours, hasName)) {
		return false
	}
	// Among links, a lone button is a command.
	isLone := slices.Equal(r.before.pieces, r.before.captions) && slices.Equal(r.after.pieces, r.after.captions) && len(r.after.values) == 0
	if isLone && !slices.ContainsFunc(r.neighbours, func(n *dom.Node) bool { return len(readItem(n, !n.Fresh).captions) > 0 }) {
		return false
	}
	return !slices.ContainsFunc(r.neighbours, func(n *dom.Node) bool {
		return !n.Fresh && title(readItem(n, true)) == was || is != "" && n.Live() && title(readItem(n, false)) == is
	})
}

// isButtonBar reports whether the node is nothing but buttons, one of which stays and is none of its neighbours'. So is
// a form's last part, which only shares a class with the others. Beside as many other buttons it is a row.
func (r *rewrite) isButtonBar() bool {
	if isItem(r.node.Tag, &r.node.State) || len(r.neighbours) == 0 || len(r.before.values) > 0 || !slices.Equal(r.before.pieces, r.before.captions) {
		return false
	}
	var others []string
	for _, n := range r.neighbours {
		other := readItem(n, !n.Fresh)
		if len(other.captions) == len(r.before.captions) && slices.Equal(other.pieces, other.captions) && len(other.values) == 0 {
			return false
		}
		others = append(others, other.captions...)
	}
	stays := func(caption string) bool { return slices.Contains(r.after.captions, caption) }
	return slices.ContainsFunc(r.before.captions, stays) &&
		!slices.ContainsFunc(r.before.captions, func(caption string) bool { return slices.Contains(others, caption) })
}

// renumbered reports whether an item with controls opens as "Order 17" does, like any neighbours, and now has
// another number there.
func (r *rewrite) renumbered() bool {
	title := func(text itemText) (kind, number string) {
		return numbered(strings.Join(text.pieces[:min(3, len(text.pieces))], " "))
	}
	if r.before.controls == 0 || isControl(r.node, &r.node.State) || r.before.edits {
		return false
	}
	was, former := title(r.before)
	is, present := title(r.after)
	return was != "" && was == is && former != present && !r.keepsItsWriting() && !slices.ContainsFunc(r.neighbours, func(n *dom.Node) bool {
		kind, _ := title(readItem(n, !n.Fresh))
		return kind != was
	})
}

// titledByButton reports whether the item keeps a button that its neighbours lack, like the head of an accordion.
func (r *rewrite) titledByButton() bool {
	if len(r.before.captions) == 0 || len(r.neighbours) == 0 || !slices.Contains(r.after.captions, r.before.captions[0]) {
		return false
	}
	return !slices.ContainsFunc(r.neighbours, func(n *dom.Node) bool {
		captions := readItem(n, true).captions
		return len(captions) == 0 || slices.Contains(captions, r.before.captions[0])
	})
}

// standsAlone reports whether the node is enough of an item to count as recycled. A button among others, or a line
// of text, changes its words for other reasons, and so needs its look-alikes to change with it.
func (r *rewrite) standsAlone(together, resized bool) bool {
	n := r.node
	switch {
	case isItem(n.Tag, &n.State), r.before.controls > 0 && !isControl(n, &n.State):
		return true
	case isControl(n, &n.State), n.Is(dom.Pointer | dom.Listens):
		return together || resized && !r.hadWord
	}
	return together && len(r.neighbours) > 1
}
