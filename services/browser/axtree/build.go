package axtree

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

const (
	// maxBrief and maxBriefLines bound the blocks of text that an item puts on one line.
	maxBrief       = 200
	maxBriefLines  = 10
	blockSeparator = " · "
	// maxNameShown is about where replies cut a name. Longer content is shown again beneath it.
	maxNameShown = 500
)

// builder turns elements into drafts.
type builder struct {
	visibility Visibility
	// tree keeps the drafts and what they depend on. Without one, nothing is read from the cache or written to it.
	tree *Tree
	// watch records a dependency of the draft being built.
	watch watchFunc
	owner *dom.Node
	// target is the element that a scoped view is of.
	target *dom.Node
}

// part returns the lines that an element stands for, or nil.
func (b *builder) part(n *dom.Node, role string, ctx context) *draft {
	if b.tree == nil {
		return b.build(n, role, ctx)
	}
	m := memoOf(n)
	// A control's name depends on the whole label round it, so within a label nothing is taken on trust.
	if m.valid && m.ctx == ctx && ctx&inLabel == 0 {
		return m.part
	}
	b.tree.watchers.drop(n, m)
	outer := b.owner
	b.owner = n
	m.part, m.ctx, m.valid = b.build(n, role, ctx), ctx, true
	b.owner = outer
	return m.part
}

// mayHaveLine reports whether an element of a silent role has to be looked at more closely.
func mayHaveLine(n *dom.Node, role string, ctx context) bool {
	if n.Is(dom.Listens|dom.Scrollable|dom.Partial) || n.Is(dom.Pointer) && ctx&underPointer == 0 || n.Tag == "label" || role == "group" {
		return true
	}
	for _, attr := range n.Attrs {
		switch attr.Name {
		case "aria-label", "aria-labelledby", "onclick", "tabindex", "draggable", "aria-busy":
			return true
		}
	}
	return false
}

func (b *builder) build(n *dom.Node, role string, ctx context) *draft {
	lines, sole := b.linesWithin(n, role, ctx)
	if n.Is(dom.Invisible) && ctx&revealed == 0 {
		return group(lines)
	}
	traits := traitsOf(role)
	if traits&silent != 0 && n != b.target && !mayHaveLine(n, role, ctx) {
		return unwrap(n, lines, sole)
	}
	d := &draft{source: n, role: either(role == roleNone, roleGeneric, role), children: lines, states: statesOf(n, role, ctx)}
	d.actionable = traits&operable != 0 || (role == "video" || role == "audio") && n.Has("controls")
	d.unseen = unseenIn(n, ctx) && allUnseen(lines)
	if n.Tag == "label" && n != b.target && b.label(d) {
		return group(appendKept(nil, lines))
	}
	if !d.actionable {
		d.offerHandle(ctx)
	}
	var called name
	if b.showsName(d, traits) {
		called = nameOf(n, role, b.watch)
		d.name = either(n == b.target, called.text, called.once())
	}
	// A line that is nothing but its text is as much in sight as that.
	if sole && lines[0].unseen && (d.name == "" || called.whole) && (!d.actionable || has(d.role, silent) && n.Is(dom.Sizeless)) {
		d.unseen = true
	}
	switch {
	case traits&field != 0 || n.Tag == "input":
		d.fillField(role, b.watch)
	case role == "row":
		d.fillRow(n == b.target)
	case called.whole && (len(d.name) <= maxNameShown || len(lines) == 0):
		d.words, d.children = either(role == "button" || traits&toggle != 0 || isPicture(lines) && ctx&inCell == 0, "", d.name), appendKept(nil, lines)
	default:
		d.fillContainer(traits, sole)
	}
	b.addLayoutStates(d, ctx)
	if n != b.target && d.saysNothing(traits) {
		return d.dissolve(lines, sole, ctx)
	}
	if inner := d.soleInnerControl(); inner != nil && n != b.target {
		return inner
	}
	return d.finish(traits)
}

// soleInnerControl returns the button or link that a button or link of the same name only wraps, with the states of
// both. A click on it reaches both.
func (d *draft) soleInnerControl() *draft {
	presses := func(d *draft) bool { return d.role == "button" || d.role == "link" }
	if !presses(d) || d.name == "" || d.text != "" || len(d.children) != 1 {
		return nil
	}
	inner := *d.children[0]
	if !presses(&inner) || inner.name != d.name || inner.unseen != d.unseen {
		return nil
	}
	for _, state := range d.states {
		if !slices.ContainsFunc(inner.states, func(s dom.Attr) bool { return s.Name == state.Name }) {
			inner.states = append(slices.Clip(inner.states), state)
		}
	}
	return inner.seal()
}

func (b *builder) linesWithin(n *dom.Node, role string, ctx context) (lines []*draft, sole bool) {
	if n.Tag == "select" && role != "listbox" || n.Tag == "input" || n.Tag == "img" || role == roleEmbed && !embedsDocument(n) || role == "img" && n.Tag == "svg" {
		return nil, false
	}
	return b.content(n, ctx.enter(n, role))
}

func (b *builder) showsName(d *draft, traits traits) bool {
	switch {
	case d.source == b.target || authorNamed(d.source):
		return true
	case d.role == "row":
		return false
	case traits&cellular != 0:
		return d.role == "columnheader" || d.actionable
	}
	return traits&silent == 0 || d.actionable || d.role == "group" || d.role == "region"
}

// label handles a label element, and reports whether its words are its control's name and need no line.
// The label of a hidden control is what a person clicks, so it stands in for the control.
func (b *builder) label(d *draft) bool {
	control := controlOf(d.source, b.watch)
	switch {
	case control == nil:
		return false
	case !perceivable(control, d.source):
		kind := inputType(control)
		if kind == "checkbox" || kind == "radio" || kind == "file" {
			d.actionable = true
			d.states.flag("clickable", true)
			d.states.token("checked", checkedState(control))
			d.states.flag("disabled", control.Has("disabled"))
			d.states.value("type", kind)
			d.states.value("files", Value(control))
		}
		return false
	case d.role != roleGeneric:
		return false
	case !authorNamed(control):
		return true
	}
	m := namer{root: control, watch: b.watch}
	m.content(d.source, reading{})
	return repeats(m.result(), nameOf(control, OwnRole(control), b.watch).text)
}

// offerHandle marks an element as operable when its role does not say so but its style or listeners do.
func (d *draft) offerHandle(ctx context) {
	n := d.source
	if ctx&(inControl|inEditor) != 0 || n.Tag == "body" || n.Tag == "html" || d.role == roleFrame ||
		ctx&aroundRows != 0 && has(d.role, silent) {
		return
	}
	pointer := n.Is(dom.Pointer) && ctx&underPointer == 0
	listens := n.Is(dom.Listens) || n.Has("onclick")
	focusable := n.Has("tabindex") && number(n, "tabindex") >= 0
	draggable := isTrue(n, "draggable")
	if d.role == "columnheader" {
		d.actionable = pointer || listens || n.Has("tabindex") || n.Has("aria-sort")
		return
	}
	if has(d.role, cellular) && n.Has("tabindex") {
		// A grid listens on every cell, to move its focus.
		listens, focusable = false, false
	}
	if !pointer && !listens && !focusable && !draggable {
		return
	}
	if !d.unseen && ctx&blocked == 0 && !takesPointer(n, iconReach) && !focusable || n.Is(dom.OutOfSight) && len(n.Children) == 0 && ctx&underOutOfSight == 0 {
		return
	}
	d.seal()
	says := !allKept(d.children)
	// A listener on something large, or on something with controls of its own, is there for what lies within.
	small := !d.holdsAction && d.size <= maxBriefLines && !has(d.role, tabular|separate|live) && d.role != "list"
	small = small && (len(d.children) > 0 || has(d.role, silent|item|cellular|plain) || d.role == "canvas" || d.role == "video")
	switch {
	case ctx&inWidget != 0 && (says || d.holdsAction || !n.Is(dom.Pointer) || !listens), ctx&inLabel != 0 && !listens:
		return
	case pointer && (says || !d.holdsAction), listens && small, listens && says && has(d.role, item):
		d.states.flag("clickable", true)
	case focusable && small && says && has(d.role, silent) && n.Tag != "pre" && !n.Is(dom.Scrollable):
		d.states.flag("focusable", true)
	case !draggable:
		return
	}
	d.states.flag("draggable", draggable)
	d.actionable = true
}

func (d *draft) fillField(role string, watch watchFunc) {
	n := d.source
	d.value, d.children = valueOf(n, role), appendKept(nil, d.children)
	if role != "textbox" && n.Tag != "textarea" && n.Tag != "input" {
		d.value = fold(d.value)
	}
	if placeholder := fold(firstOf(n.Attr("placeholder"), n.Attr("aria-placeholder"))); !repeats(placeholder, d.name) {
		d.states.value("placeholder", placeholder)
	}
	if list := choices(n, watch); list != "" {
		d.children = []*draft{(&draft{source: n, slot: slotKey{kind: slotChoices}, role: "listbox", text: list, unseen: d.unseen}).seal()}
	}
}

// fillContainer decides how much of an element's content goes on its own line.
func (d *draft) fillContainer(traits traits, sole bool) {
	switch {
	case traits&tabular != 0:
		d.arrangeRows()
	case d.role == "list" || d.role == "listbox" || d.role == "feed" || d.role == "tree":
		d.arrangeItems()
	}
	switch lines := d.children; {
	case sole && (d.unseen || !lines[0].unseen || d.actionable):
		d.text, d.children = lines[0].text, lines[0].children
	case traits&(brief|titled) != 0 || d.actionable && traits&separate == 0,
		(d.actionable || d.role == roleGeneric && d.name != "") && len(lines) == 1 && lines[0].isProse():
		d.gatherProse()
	}
	if d.actionable && d.role != "button" && traits&toggle == 0 || traits&silent != 0 {
		d.words = either(len(d.text) <= maxSplice, d.text, "")
	}
	if d.name != "" {
		d.dropEcho(traits)
	}
}

// gatherProse moves a few short blocks of text, or a single one, onto the line itself.
func (d *draft) gatherProse() {
	if widthOf(d.children) > maxBriefLines {
		return
	}
	var texts []string
	var children []*draft
	for _, line := range flatten(d.children, func(d *draft) bool { return d.kept }) {
		if line.isProse() && (d.unseen || !line.unseen) {
			texts, children = append(texts, line.text), append(children, line.children...)
		} else {
			children = append(children, line)
		}
	}
	length := 0
	for _, text := range texts {
		length += len(text)
	}
	if len(texts) == 1 || length <= maxBrief {
		d.text, d.children = strings.Join(texts, either(has(d.role, cellular), " ", blockSeparator)), children
	}
}

// dropEcho removes text that only repeats the name: a legend, a caption, or the "×" of a button named "Close".
func (d *draft) dropEcho(traits traits) {
	if traits&live == 0 && repeats(d.text, d.name) || d.text == d.name {
		d.text = ""
	}
	if len(d.children) == 0 || d.children[0].folded {
		return
	}
	first := d.children[0]
	echo := first.isCaption() && repeats(first.text, d.name) && repeats(d.name, first.text) || d.actionable && first.echoes(d.name)
	if echo {
		d.children = slices.Concat(first.children, d.children[1:])
	}
}

// echoes reports whether the line is an image, a title or a box that says only what the name of its control does.
func (d *draft) echoes(name string) bool {
	adorns := d.role == "img" || d.role == "heading" || d.role == roleGeneric && len(d.states) == 0 && d.name != ""
	return adorns && !d.kept && repeats(d.name, name) && repeats(d.text, name)
}

func (b *builder) addLayoutStates(d *draft, ctx context) {
	n := d.source
	if d.role == "dialog" || d.role == "alertdialog" {
		d.states.flag("modal", n.Is(dom.Modal) || isTrue(n, "aria-modal") || b.visibility.modal[n])
	}
	// Tables and lists that count their rows have said so already.
	if n.Is(dom.Partial) && ctx&aroundRows == 0 && !n.Has("aria-rowcount") && !slices.ContainsFunc(n.Children, func(row *dom.Node) bool { return row.Has("aria-setsize") }) {
		d.states.value("partial", onlyInView)
	}
	inPlace := n.Tag == "html" || n.Tag == "body" || n.Tag == "pre" || n.Tag == "code" || has(d.role, field|titled)
	if !n.Is(dom.Scrollable) || inPlace || len(d.children) == 0 && d.text == "" {
		d.states.flag("scrollable", d.scrolls)
		return
	}
	d.scrolls = true
	d.states.flag("scrollable", ctx&aroundRows == 0 || !has(d.role, silent))
}

// saysNothing reports whether the element's content can stand in its place.
func (d *draft) saysNothing(traits traits) bool {
	empty := d.text == "" && len(d.children) == 0
	switch {
	case d.actionable, traits&(live|field|cellular) != 0:
		return false
	case d.name != "" && d.role != "rowgroup":
		return d.role == roleGeneric && d.text == "" && len(d.children) == 1 && d.children[0].name == d.name
	case traits&silent != 0:
		return !slices.ContainsFunc(d.states, func(s dom.Attr) bool { return s.Name == "scrollable" || s.Name == "busy" || s.Name == "partial" })
	case len(d.states) > 0 && d.role != "heading":
		return false
	}
	switch d.role {
	case "img":
		return d.source.Tag != "img"
	case "canvas", "video", roleEmbed, roleFrame, "dialog", "alertdialog":
		return false
	case "paragraph", "term":
		return d.text == ""
	case "listitem":
		return empty || d.text == "" && !d.source.Has("aria-setsize") && oneThing(d.children)
	}
	return empty
}

func isPicture(lines []*draft) bool { return len(lines) == 1 && lines[0].role == "img" }

// oneThing reports whether the lines are a single control or image, perhaps with a list beneath it.
func oneThing(lines []*draft) bool {
	if widthOf(lines) > 2 {
		return false
	}
	lines = flatten(lines, nil)
	return len(lines) > 0 && (lines[0].actionable || lines[0].role == "img") && (len(lines) == 1 || lines[1].role == "list")
}

// dissolve returns what stands in the place of an element that needs no line.
func (d *draft) dissolve(lines []*draft, sole bool, ctx context) *draft {
	if !has(d.role, silent) {
		return group(d.children)
	}
	content := unwrap(d.source, lines, sole)
	scrolls, apart := d.scrolls && ctx&aroundRows != 0, standsApart(d.source)
	if content == nil || !scrolls && !apart {
		return content
	}
	return (&draft{folded: true, children: []*draft{content}, scrolls: scrolls, kept: apart}).seal()
}

// unwrap returns the content of a wrapper. A wrapper with nothing but text lends the text its ref and attributes.
func unwrap(n *dom.Node, lines []*draft, sole bool) *draft {
	if sole {
		lines[0].source, lines[0].slot = n, slotKey{}
	}
	return group(lines)
}

// showsCaption reports whether the line is a drop-down drawn by the page, whose text says what it is for.
func (d *draft) showsCaption() bool {
	return d.role == "combobox" && d.value != "" && !labelable(d.source)
}

func (d *draft) finish(traits traits) *draft {
	n := d.source
	if d.name == "" && d.text == "" && (d.actionable && len(d.children) == 0 && d.value == "" || traits&field != 0 && !d.showsCaption() || d.role == "img") {
		d.states.hint(n)
	}
	if d.role == roleEmbed || d.role == roleFrame && showsPDF(n) {
		d.states.embedded(n)
	}
	if d.role == "heading" || traits&cellular != 0 && d.role != "columnheader" && !d.actionable {
		d.words = ""
	}
	switch {
	case traits&cellular != 0:
		d.index = number(n, "aria-colindex")
	case d.role == "row":
		d.index = number(n, "aria-rowindex")
	case traits&item != 0:
		d.index = number(n, "aria-posinset")
	}
	d.kept = traits&live != 0 || d.role == roleFrame || d.role == "columnheader" || standsApart(n)
	return d.seal()
}
