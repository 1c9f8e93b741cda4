package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
)

// lookTokens is what a first look at a large page aims at. Its parts may take up to these many tokens each, and
// get half of that even when the aim has been reached, so that a flood of one kind does not crowd out the others.
const (
	lookTokens = 1500

	dialogTokens      = 800
	alertTokens       = 300
	leadInTokens      = 120
	firstScreenTokens = 380
	controlTokens     = 1100
	itemTokens        = 550
	menuTokens        = 650
	linkTokens        = 500
	outlineTokens     = 220
	labelTokens       = 300
	// trifleTokens is less than it is worth to leave out.
	trifleTokens = 120
)

const (
	// shortChars is the length of a label or a message, as opposed to prose.
	shortChars = 80
	// sampledItems is how many rows of a list are shown with all their controls.
	sampledItems = 2
	// wave is how many of one list's elements are taken before another list has its turn.
	wave = 12
	// entire stands for all the characters of a line.
	entire = math.MaxInt
)

// room is the space for a page's lines, in tokens.
type room struct {
	// whole is the size up to which a page is shown whole.
	whole int
	// spare leaves out minor lines even from such a page.
	spare bool
	// aim is what the choice of lines from a larger one aims at, and fill what it is then filled up to.
	aim, fill int
}

// chooser picks what a first look shows of a page: its controls, its first screen and an outline.
type chooser struct {
	page
	room
	// open tells the lines to choose from.
	open func(i int) bool
	// cost prices a line with so many characters of its text.
	cost func(i, chars int) int
	// taken is how many characters of each line's text are shown, or 0. An ancestor is placed, if not taken.
	taken  []int
	placed []bool
	used   int
}

// choose returns how many characters of each line's text to show, or 0.
func choose(p page, space room, open func(int) bool, cost func(i, chars int) int) []int {
	c := chooser{page: p, room: space, open: open, cost: cost, taken: make([]int, len(p)), placed: make([]bool, len(p))}
	all := func(int) bool { return true }
	everything := c.where(0, len(p), all)
	if !c.spare && c.takeAll(everything, c.whole) {
		return c.taken
	}
	c.open = func(i int) bool { return p[i].minor == 0 && open(i) }
	major := c.where(0, len(p), all)
	if c.takeAll(major, c.whole) {
		return c.taken
	}
	top, end := p.mainContent()
	c.urgent()
	c.takeEach(c.where(0, top, func(i int) bool { return p[i].zone == content && isPlain(p[i].Element) }), c.allow(leadInTokens))
	stop := c.read(top, end, c.allow(firstScreenTokens))
	c.controls()
	c.items(stop, end)
	c.links(aside, menuTokens)
	c.links(content, linkTokens)
	c.outline()
	c.labels()
	c.takeAll(c.where(0, len(p), func(i int) bool { return p[i].GetActionable() && c.isBesideTaken(i) }), c.allow(trifleTokens))
	c.takeAll(major, c.used+c.scaled(trifleTokens))
	if c.read(stop, end, c.fill) == end {
		c.takeEach(everything, c.fill)
	}
	return c.taken
}

func (c *chooser) scaled(tokens int) int { return tokens * c.aim / lookTokens }

// allow returns the limit for a part that may take so many tokens.
func (c *chooser) allow(tokens int) int {
	return c.used + min(c.scaled(tokens), max(c.aim-c.used, c.scaled(tokens)/2))
}

// where lists the wanted lines of a range that are still to be had. A mere container comes with its content.
func (c *chooser) where(start, end int, wanted func(int) bool) (lines []int) {
	for i := start; i < end; i++ {
		if c.isLeft(i) && wanted(i) {
			lines = append(lines, i)
		}
	}
	return lines
}

func (c *chooser) isLeft(i int) bool {
	l := &c.page[i]
	return c.taken[i] == 0 && c.open(i) && (l.end == i+1 || wordsOf(l.Element) != "" || needsRef(l.Element))
}

// take takes a line and places its ancestors, unless that would pass the limit.
func (c *chooser) take(i, chars, limit int) bool {
	if c.taken[i] > 0 {
		return true
	}
	cost := c.cost(i, chars)
	for at := c.page[i].parent; at != none && !c.placed[at]; at = c.page[at].parent {
		cost += c.cost(at, shortChars)
	}
	if c.used+cost > limit {
		return false
	}
	c.used, c.taken[i] = c.used+cost, chars
	for at := i; at != none && !c.placed[at]; at = c.page[at].parent {
		c.placed[at] = true
	}
	if needsRef(c.page[i].Element) {
		c.explain(i, limit)
	}
	return true
}

// explain takes what a control says little without: its options, its own few words, or the label before it.
func (c *chooser) explain(i, limit int) {
	isLabel := func(at int) bool {
		return c.isLeft(at) && isPlain(c.page[at].Element) && len(wordsOf(c.page[at].Element)) <= shortChars
	}
	inner, before := i+1, i-1
	switch {
	case inner < c.page[i].end && isOptions(c.page[inner].Element) && c.open(inner):
		c.take(inner, shortChars, limit)
	case inner < c.page[i].end && wordsOf(c.page[i].Element) == "" && isLabel(inner):
		c.take(inner, entire, limit)
	}
	if c.page[i].GetName() == "" && !hasState(c.page[i].Element, "near") && before >= 0 && c.page[before].parent == c.page[i].parent && isLabel(before) {
		c.take(before, entire, limit)
	}
}

// takeEach takes lines until one does not fit, and reports whether all did.
func (c *chooser) takeEach(lines []int, limit int) bool {
	return !slices.ContainsFunc(lines, func(i int) bool { return !c.take(i, entire, limit) })
}

// takeAll takes the lines only if they all fit, since some of them would be an arbitrary choice.
func (c *chooser) takeAll(lines []int, limit int) bool {
	used := c.used
	for _, i := range lines {
		if c.taken[i] == 0 {
			if used += c.cost(i, entire); used > limit {
				return false
			}
		}
	}
	for _, i := range lines {
		c.take(i, entire, math.MaxInt)
		c.taken[i] = max(c.taken[i], entire)
	}
	return true
}

// takeInWaves takes the first few of every list before it takes more of any.
func (c *chooser) takeInWaves(lines []int, limit int) bool {
	waveOf := func(i int) int { return max(c.page[i].ordinal, c.page[i].item) / wave }
	slices.SortStableFunc(lines, func(a, b int) int { return cmp.Compare(waveOf(a), waveOf(b)) })
	return c.takeEach(lines, limit)
}

// urgent takes the dialog on top, alerts, fields that are wrong, and what has the focus.
func (c *chooser) urgent() {
	dialog, limit := none, c.allow(alertTokens)
	for i := range c.page {
		switch l := &c.page[i]; {
		case l.GetRole() == "dialog" || l.GetRole() == "alertdialog":
			if dialog == none || hasState(l.Element, "modal") || !hasState(c.page[dialog].Element, "modal") {
				dialog = i
			}
		case l.focused && c.isLeft(i):
			c.take(i, shortChars, limit)
		case isUrgent(l.Element):
			c.takeEach(c.where(i, l.end, func(at int) bool { return wordsOf(c.page[at].Element) != "" }), limit)
		}
	}
	if dialog != none {
		limit = c.allow(dialogTokens)
		c.read(dialog, c.page[dialog].end, (c.used+limit)/2)
		c.takeInWaves(c.where(dialog, c.page[dialog].end, func(i int) bool { return c.page[i].GetActionable() }), limit)
	}
}

// read takes the lines of a range as a person would read them, and returns where it stopped.
func (c *chooser) read(start, end, limit int) int {
	const charsPerToken, worthStarting = 3, 50
	for i := start; i < end; i++ {
		l := &c.page[i]
		if !c.isLeft(i) || l.zone > c.page[start].zone || c.isInProse(i) || c.isSpareControl(i) || l.GetRole() == "link" && l.lists > 1 {
			continue
		}
		if !c.take(i, entire, limit) {
			if left := limit - c.used; left > worthStarting {
				c.take(i, left*charsPerToken, limit)
			}
			return i
		}
	}
	return end
}

// isInProse reports whether a line only repeats some words of the prose above it, as a link in a sentence does.
func (c *chooser) isInProse(i int) bool {
	l := &c.page[i]
	if l.parent == none || l.GetActionable() && l.GetRole() != "link" {
		return false
	}
	words, parent := wordsOf(l.Element), c.page[l.parent]
	prose := cmp.Or(parent.GetText(), parent.GetName())
	if words == "" || !strings.Contains(prose, words) {
		return false
	}
	// A link in a message, or one that is most of its line, is what the line is for.
	switch role := parent.GetRole(); {
	case !l.GetActionable():
		return true
	case role == "row" || role == "listitem" && strings.HasPrefix(prose, words):
		return false
	case role == "heading":
		return 2*len(words) < len(prose) && strings.HasPrefix(attributeOf(l.Element, "href"), "#")
	}
	return len(prose) > shortChars && 2*len(words) < len(prose)
}

// isSpareControl reports whether a line is one of the controls that every row of a list has, past the first rows.
// A row keeps its first link, button or box with a name, which opens or selects it, and its fields.
func (c *chooser) isSpareControl(i int) bool {
	l := &c.page[i]
	if l.item < sampledItems || !l.GetActionable() || l.parent == none || c.page[l.parent].item != l.item || isField(l.GetRole()) {
		return false
	}
	return l.ordinal > 0 || l.GetName() == "" || hasState(l.Element, "clickable")
}

// isBesideTaken reports whether a line can be shown without bringing any text that is not.
func (c *chooser) isBesideTaken(i int) bool {
	for at := c.page[i].parent; at != none && !c.placed[at]; at = c.page[at].parent {
		if snapshot.Content(c.page[at].Element) != "" && c.open(at) {
			return false
		}
	}
	return true
}

// controls takes fields, and each button once or twice for a form, so that one on every row leaves room for the others.
func (c *chooser) controls() {
	type likeness struct {
		role, words string
		form        int
	}
	seen := map[likeness]int{}
	c.takeInWaves(c.where(0, len(c.page), func(i int) bool {
		l := &c.page[i]
		if !needsRef(l.Element) || l.GetRole() == "link" || l.GetRole() == "option" && l.ordinal >= wave {
			return false
		}
		if isField(l.GetRole()) {
			return true
		}
		like := likeness{l.GetRole(), withoutDigits(wordsOf(l.Element)), l.form}
		seen[like]++
		return seen[like] <= sampledItems && !c.isSpareControl(i) && (l.item < sampledItems || c.isBesideTaken(i)) || like.words == "" && l.item < sampledItems
	}), c.allow(controlTokens))
}

// items goes on with the list that the page is about: the largest that the first screen has not finished.
func (c *chooser) items(start, end int) {
	sizes, total, largest := map[int]int{}, 0, none
	for i := start; i < end; i++ {
		total += snapshot.Size(c.page[i].Element)
	}
	for i := start; i < end; i++ {
		if l := &c.page[i]; l.zone == content && (l.GetRole() == "row" || l.GetRole() == "listitem" || l.GetRole() == "article") {
			for _, inner := range c.page[i:l.end] {
				sizes[l.parent] += snapshot.Size(inner.Element)
			}
			if i = l.end - 1; sizes[l.parent] > sizes[largest] {
				largest = l.parent
			}
		}
	}
	if 5*sizes[largest] > total {
		first, last := c.inside(largest)
		c.read(max(first, start), last, c.allow(itemTokens))
	}
}

// links takes a zone's links level by level. Those to the page's own headings are in the outline.
func (c *chooser) links(z zone, tokens int) {
	headings, seen := map[string]bool{}, map[[2]string]bool{}
	var levels [3][]int
	for i := range c.page {
		if c.page[i].GetRole() == "heading" {
			headings[c.page[i].GetName()] = true
		}
	}
	for i := range c.page {
		l := &c.page[i]
		if l.GetRole() != "link" || l.zone != z && (z != aside || l.zone != footer) {
			continue
		}
		address := attributeOf(l.Element, "href")
		like := [2]string{l.GetName(), address}
		isContents := len(address) > 1 && address[0] == '#' && (headings[l.GetName()] || l.GetName() == "" || l.lists > 1 && !strings.Contains(address, "/"))
		if level := max(l.lists-1, 0); level < len(levels) && !seen[like] && !isContents && c.isLeft(i) && !c.isInProse(i) && c.isBesideTaken(i) {
			levels[level] = append(levels[level], i)
		}
		seen[like] = true
	}
	limit := c.allow(tokens)
	_ = c.takeInWaves(levels[0], limit) && c.takeAll(levels[1], limit) && c.takeAll(levels[2], limit)
}

// outline takes the headings, as deep as there is room for.
func (c *chooser) outline() {
	limit := c.allow(outlineTokens)
	upTo := func(level string) []int {
		return c.where(0, len(c.page), func(i int) bool {
			l := &c.page[i]
			return l.zone == content && (l.GetRole() == "heading" && levelOf(l.Element) <= level || l.GetRole() == "iframe")
		})
	}
	before := c.used
	for _, level := range []string{"2", "3", "9"} {
		if lines := upTo(level); !c.takeAll(lines, limit) {
			if c.used == before {
				c.takeEach(lines, limit)
			}
			return
		}
	}
}

// labels takes the few words that tell what stands beside them, or report a state. Among much prose they are only
// scraps of it.
func (c *chooser) labels() {
	const mostProseBytes = 3000
	prose := 0
	labels := c.where(0, len(c.page), func(i int) bool {
		l := &c.page[i]
		if words := wordsOf(l.Element); len(words) > shortChars && !l.GetActionable() {
			prose += len(words)
			return false
		}
		return !l.GetActionable() && l.zone != footer && !c.isInProse(i) && l.item < sampledItems && c.isBesideTaken(i)
	})
	if prose <= mostProseBytes {
		c.takeAll(labels, c.allow(labelTokens))
	}
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, text)
}

func isField(role string) bool {
	return role == "textbox" || role == "searchbox" || role == "combobox" || role == "spinbutton"
}
