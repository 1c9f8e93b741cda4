package render

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// minor is why a line adds little to a first look, if it does.
type minor uint8

const (
	// repeated lines say what the page has said already.
	repeated minor = iota + 1
	unseen
	// formatting is the buttons of a form's toolbar, past the first few. Its reader types markup instead.
	formatting
	// renumbered is a footer's text that has other digits than on the last page, such as the time that the page took.
	renumbered
)

func (p page) markMinor() {
	type likeness struct {
		role, name, wiring string
		table              int
	}
	seen, hasRows := map[likeness]bool{}, map[int]bool{}
	again := func(like likeness) bool {
		known := seen[like]
		seen[like] = true
		return known && like.name != ""
	}
	for i := range p {
		l, parent := &p[i], &line{}
		if l.parent != none {
			parent = &p[l.parent]
		}
		isRepeat := false
		switch role := l.GetRole(); {
		case parent.minor != 0 && !isUrgent(l.Element):
			l.minor = parent.minor
		case foldsAway(l.Element, parent.Element) || isUnseen(l.Element) && l.item >= sampledItems:
			l.minor = unseen
		case role == "button" && parent.GetRole() == "toolbar" && l.form != none && l.ordinal >= sampledItems && parent.end-l.parent > wave:
			l.minor = formatting
		case role == "navigation": // By ARIA, navigation with one name has the same links.
			isRepeat = again(likeness{role: role, name: l.GetName()})
		case role == "row":
			hasRows[l.parent] = true
		case role == "columnheader": // A table's foot often repeats its head.
			isRepeat = again(likeness{role: role, name: l.GetName(), table: l.parent}) && hasRows[l.parent]
		case role == "link" && (parent.GetRole() == "heading" || parent.GetRole() == "note") && isAnchorMark(l.Element):
			isRepeat = true
		case role == "link" && (len(parent.GetText()) <= shortChars || isItem(parent.GetRole())):
			// The line above has its words, and an earlier link does the same.
			wiring := wiringOf(l.Element)
			isRepeat = wiring != "" && again(likeness{role: role, name: l.GetName(), wiring: wiring}) && strings.Contains(wordsOf(parent.Element), l.GetName())
		}
		if isRepeat {
			l.minor = repeated
		}
	}
}

// isAnchorMark reports whether a link is a sign or a number that leads within the page, as a heading's to itself does.
func isAnchorMark(link *pb.Element) bool {
	address := attributeOf(link, "href")
	return len(address) > 1 && address[0] == '#' && !strings.Contains(address, "/") && !hasState(link, "hint") &&
		!strings.ContainsFunc(wordsOf(link), unicode.IsLetter)
}

// markSecondBars marks what follows the rows of a form's only table, for as long as it repeats lines above them.
func (p page) markSecondBars() {
	type rows struct{ table, start, end int }
	byForm := map[int]rows{}
	for i := range p {
		if l := &p[i]; l.GetRole() == "row" && l.form != none {
			r, found := byForm[l.form]
			if !found {
				r = rows{table: l.parent, start: i}
			} else if r.table != l.parent {
				r.table = none
			}
			r.end = l.end
			byForm[l.form] = r
		}
	}
	for form, r := range byForm {
		above := p[max(form+1, r.start-4*wave):r.start]
		for i := r.end; r.table != none && i < p[form].end; i++ {
			l := &p[i]
			if l.minor == 0 && (l.GetRole() == "textbox" || !slices.ContainsFunc(above, func(a line) bool {
				return snapshot.SameLine(a.Element, l.Element) && attributeOf(a.Element, "href") == attributeOf(l.Element, "href")
			})) {
				break
			}
			l.minor = cmp.Or(l.minor, repeated)
		}
	}
}

// wiringOf returns all that may decide what a link does, or "" if a script decides it from where the link stands.
func wiringOf(link *pb.Element) (wiring string) {
	if address := attributeOf(link, "href"); address == "" || address[0] == '#' || strings.HasPrefix(address, "javascript:") {
		return ""
	}
	for _, attribute := range link.GetAttributes() {
		if attribute.GetName() != "class" {
			wiring += attribute.GetName() + "\x00" + attribute.GetValue() + "\x00"
		}
	}
	return wiring
}
