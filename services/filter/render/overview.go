package render

import (
	"slices"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
)

// The shares of an overview that its parts may take.
const (
	resultShare   = 0.4
	dialogShare   = 0.4
	controlsShare = 0.2
	linksShare    = 0.12
	outlineShare  = 0.18
	contentShare  = 0.3 // at least; the content also gets what the others leave
)

// overview chooses what to show of a page that is over budget: its controls, the start of its main content,
// and an outline of the rest.
func overview(tokens int) func(*budget.Picker) {
	// A reader who gets only a part of a page will ask for the part that matters, so a large budget is not spent.
	fill := 1.0
	if tokens > 2000 {
		fill = 0.75
	}
	return func(p *budget.Picker) {
		o := overviewer{Picker: p, fill: fill}
		o.pick()
	}
}

type overviewer struct {
	*budget.Picker
	fill float64
}

func (o *overviewer) pick() {
	all := len(o.Rows)
	o.takeWhere(0, all, resultShare, func(i int) bool { return o.Rows[i].Element == nil && o.Rows[i].Rank == budget.Bulk })
	for i := range o.Rows {
		if role := o.role(i); role == "dialog" || role == "alertdialog" {
			o.takeWhere(i, o.end(i), dialogShare, o.saysMore)
			break
		}
	}
	start, end := o.mainContent()
	isLink := func(i int) bool { return o.role(i) == "link" }
	o.takeWhere(0, all, controlsShare/2, func(i int) bool { return isField(o.role(i)) })
	o.takeWhere(0, all, controlsShare/2, o.distinctControls())
	o.takeWhere(0, start, linksShare, isLink)

	headings := 0
	for i := start; i < all; i++ {
		if o.isOutline(i) {
			headings++
		}
	}
	const tokensPerHeading = 20
	outline := min(outlineShare, float64(headings*tokensPerHeading)/float64(o.Tokens())/o.fill)
	stop := o.takeWhere(start, end, max(o.left()-outline, contentShare), o.saysMore)
	if stop < end && stop > start {
		o.BreakBefore(stop)
	}
	for _, deepest := range []string{"2", "3", "9"} {
		o.takeWhere(stop, all, max(o.left(), 0), func(i int) bool { return o.isOutline(i) && levelOf(o.Rows[i].Element) <= deepest })
	}
	if stop == end { // All the main content is there, so the page's bulk is links or lies elsewhere.
		o.takeWhere(start, end, o.left(), isLink)
		o.takeWhere(0, all, o.left(), o.saysMore)
	}
}

// left returns the share of the overview that is still free.
func (o *overviewer) left() float64 {
	return 1 - o.Used()/o.fill
}

// takeWhere takes the wanted rows of a range until they have used a share, and returns where it stopped.
func (o *overviewer) takeWhere(start, end int, share float64, wanted func(int) bool) int {
	limit := o.Used() + share*o.fill
	for i := start; i < end; i++ {
		if !o.Rows[i].Scaffold && wanted(i) && !o.Take(i, limit) {
			return i
		}
	}
	return end
}

func (o *overviewer) role(i int) string {
	if o.Rows[i].Continues() {
		return ""
	}
	return o.Rows[i].Element.GetRole()
}

// end returns the index after a row's last descendant.
func (o *overviewer) end(i int) int {
	end := i + 1
	for end < len(o.Rows) && (o.Rows[end].Parent > i || o.Rows[end].Continues()) {
		end++
	}
	return end
}

// mainContent returns the main landmark, or else everything from the first article or top heading on.
// Within it, the content starts at the top heading, if that comes after a menu.
func (o *overviewer) mainContent() (start, end int) {
	end = len(o.Rows)
	if main := o.find(0, end, func(i int) bool { return o.role(i) == "main" }); main >= 0 {
		start, end = main, o.end(main)
	}
	top := o.find(start, end, func(i int) bool { return o.role(i) == "heading" && levelOf(o.Rows[i].Element) == "1" && !o.isAside(i) })
	if top < 0 {
		top = o.find(start, end, func(i int) bool {
			return o.Rows[i].Element != nil && o.role(i) != "link" && wordsOf(o.Rows[i].Element) != "" && !o.isAside(i)
		})
	}
	return max(start, top), end
}

func (o *overviewer) find(start, end int, wanted func(int) bool) int {
	for i := start; i < end; i++ {
		if wanted(i) {
			return i
		}
	}
	return -1
}

// isAside reports whether a row belongs to the page's furniture.
func (o *overviewer) isAside(i int) bool {
	for ; i >= 0; i = o.Rows[i].Parent - 1 {
		switch o.role(i) {
		case "banner", "navigation", "complementary", "contentinfo":
			return true
		}
	}
	return false
}

// saysMore is false for a line that only repeats words of the prose above it, such as a link in a sentence.
func (o *overviewer) saysMore(i int) bool {
	row := &o.Rows[i]
	switch {
	case row.Element == nil:
		return false
	case row.Continues():
		return true
	case wordsOf(row.Element) == "":
		return row.Element.GetActionable() || len(row.Element.GetStates()) > 0 // A mere container comes with its content.
	case row.Parent == 0 || row.Element.GetActionable() && row.Element.GetRole() != "link":
		return true
	}
	words, parent := wordsOf(row.Element), o.Rows[row.Parent-1].Element
	for _, prose := range [...]string{parent.GetText(), parent.GetName()} {
		if strings.Contains(prose, words) {
			// A link that is most of its line, such as a search result's title, is what the line is for.
			// So is any link of a row or an item that starts the line, or like rows would differ by their lengths.
			leads := (parent.GetRole() == "row" || parent.GetRole() == "listitem") && strings.HasPrefix(prose, words)
			return row.Element.GetActionable() && (leads || 2*len(words) > len(prose))
		}
	}
	return true
}

// distinctControls accepts each control once, so that a button on every row of a list leaves room for the others.
func (o *overviewer) distinctControls() func(int) bool {
	seen := map[[2]string]bool{}
	return func(i int) bool {
		e := o.Rows[i].Element
		if role := o.role(i); !e.GetActionable() || role == "link" || role == "option" || role == "" {
			return false
		}
		// Controls whose names differ only in numbers are as good as the same.
		key := [2]string{e.GetRole(), strings.Map(dropDigit, wordsOf(e))}
		known := seen[key]
		seen[key] = true
		return !known
	}
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

func isField(role string) bool {
	return role == "textbox" || role == "searchbox" || role == "combobox"
}

func (o *overviewer) isOutline(i int) bool {
	role := o.role(i)
	return role == "heading" || isLandmark(role) || role == "grid" || role == "iframe" || role == "table" && o.Rows[i].Element.GetName() != ""
}

// levelOf returns the level of a heading, none for a landmark, and a low one for the other parts of an outline.
func levelOf(e *pb.Element) string {
	if i := slices.IndexFunc(e.GetStates(), func(state *pb.Attribute) bool { return state.GetName() == "level" }); i >= 0 {
		return e.GetStates()[i].GetValue()
	}
	if isLandmark(e.GetRole()) && e.GetRole() != "region" {
		return ""
	}
	return "4"
}
