package axtree

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// signOf returns what stands in the text for a nameless icon or a dot of colour, or "" if n is none or only adorns.
// A control is told by its name, and so are headings. Of icons that are aria-hidden, only those in rows and list
// items count: they are what tells one from the next.
func signOf(n *dom.Node, ctx context) string {
	switch {
	case ctx&(inControl|inWidget|inLabel|inEditor|inHeading|inPre) != 0, len(n.Children) > 0 && n.Tag != "svg":
		return ""
	case n.Tag != "svg" && n.Tag != "span" && n.Tag != "i" && n.Tag != "div" && n.Tag != "img":
		return ""
	case n.Is(dom.Hidden | dom.Invisible | dom.Transparent | dom.OutOfSight), veiled(n) && ctx&(inCell|inListItem) == 0:
		return ""
	case ctx&inCell == 0 && n.Parent.Is(dom.Pointer|dom.Listens), fold(n.Before+n.After) != "":
		return ""
	}
	if role := OwnRole(n); !veiled(n) && (!has(role, silent) || mayHaveLine(n, role, ctx)) || n.Tag == "svg" && drawsMore(n) {
		return ""
	}
	name := iconName(icon(n, 1))
	if name == "" && n.Colour != "" {
		return "[colour=" + colourName(n.Colour) + "]"
	}
	if name == "" && ctx&inCell != 0 && (n.Tag == "svg" || n.Tag == "img" || n.Before != "") && aloneInCell(n) {
		file, _, _ := strings.Cut(n.Attr("src"), "?")
		classes := strings.Fields(n.Attr("class"))
		name = firstOf(either(file == "" || strings.HasPrefix(file, "data:"), "", path.Base(file)), strings.Join(classes[max(0, len(classes)-2):], " "), "unnamed")
	}
	return either(name == "" || len(name) > maxHint, "", "[icon="+name+"]")
}

// drawsMore reports whether an SVG has text or parts that can be operated.
func drawsMore(n *dom.Node) bool {
	return slices.ContainsFunc(n.Children, func(child *dom.Node) bool {
		return !blank(child.Text) || child.Is(dom.Listens) || child.Is(dom.Pointer) && !n.Is(dom.Pointer) ||
			child.Has("role") || child.Has("aria-label") || child.Has("tabindex") || child.Has("onclick") || drawsMore(child)
	})
}

func aloneInCell(n *dom.Node) bool {
	others := func(other *dom.Node) bool { return other != n && (!other.IsText() || !blank(other.Text)) }
	return has(OwnRole(n.Parent), cellular) && !slices.ContainsFunc(n.Parent.Children, others)
}

// iconName drops the name of the icon's set.
func iconName(class string) string {
	for _, mark := range []string{"icon-", "icons-", ":"} {
		if _, name, found := strings.Cut(class, mark); found && name != "" {
			return name
		}
	}
	if set, name, found := strings.Cut(class, "-"); found && isIconSet(set) {
		return name
	}
	return class
}

// colourName returns the everyday word for "r,g,b".
func colourName(colour string) string {
	var r, g, b float64
	if _, err := fmt.Sscanf(colour, "%g,%g,%g", &r, &g, &b); err != nil {
		return "unknown"
	}
	high, low := max(r, g, b), min(r, g, b)
	switch grey := high-low < 40; {
	case grey && high < 60:
		return "black"
	case grey && low > 235:
		return "white"
	case grey:
		return "grey"
	}
	hue := math.Mod(math.Atan2(math.Sqrt(3)*(g-b), 2*r-g-b)*180/math.Pi+360, 360)
	for _, band := range []struct {
		below float64
		name  string
	}{{15, "red"}, {42, "orange"}, {70, "yellow"}, {170, "green"}, {255, "blue"}, {310, "purple"}, {340, "pink"}} {
		if hue < band.below {
			return band.name
		}
	}
	return "red"
}
