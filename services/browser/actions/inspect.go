package actions

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/layout"
	"github.com/pagesift/pagesift/services/browser/page"
)

const (
	mostOwnListeners   = 12
	mostOuterListeners = 4
	longestProperty    = 100
)

// inspection gathers the lines about one element.
type inspection struct {
	*Call
	element *dom.Node
	values  map[string]string
	lines   []string
	// folders has that of each file which has been named.
	folders map[string]string
}

func (in *inspection) say(format string, args ...any) {
	in.lines = append(in.lines, fmt.Sprintf(format, args...))
}

func inspect(c *Call, args *pb.Inspect) error {
	property := strings.TrimSpace(args.GetProperty())
	if !strings.HasPrefix(property, "--") {
		property = strings.ToLower(property)
	}
	if len(property) > longestProperty {
		return fault.Invalid("a CSS property has at most %d characters", longestProperty)
	}
	n, err := c.look(args.GetTarget())
	if err != nil {
		return err
	}
	for n.IsText() {
		n = n.Parent
	}
	sight, err := c.tab.Layout.Sight(c.ctx, n, []string{
		"direction", "display", "position", "z-index", "margin", "border-width", "padding",
		"font-size", "font-weight", "font-family", "color", "background-color", cmp.Or(property, "color"),
	})
	if err != nil {
		return err
	}
	in := &inspection{Call: c, element: n, values: sight.Values, folders: map[string]string{}}
	in.heading()
	if property != "" {
		err = in.declarationsOf(property)
	} else {
		err = in.everything(sight)
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, strings.Join(in.lines, "\n"))
	return err
}

func (in *inspection) heading() {
	const mostClasses = 12
	brief, whole := in.point(in.element), markup(in.element, mostClasses)
	if ref, isMarkup := strings.CutPrefix(brief, briefMarkup(in.element)+" [ref="); isMarkup {
		in.say("Element: %s [ref=%s", whole, ref)
	} else if brief == briefMarkup(in.element) {
		in.say("Element: %s", whole)
	} else if strings.HasPrefix(brief, whole+" ") {
		in.say("Element: %s", brief)
	} else {
		in.say("Element: %s, %s", brief, whole)
	}
}

func (in *inspection) everything(sight page.Sight) error {
	if sight.Rendered {
		if err := in.box(); err != nil {
			return err
		}
	}
	for _, hindrance := range sight.Hindrances {
		in.hindrance(hindrance)
	}
	if axtree.Disabled(in.element) {
		in.say("Disabled.")
	}
	makers, err := in.tab.Sources.Makers(in.ctx, in.element, bubblingFrom(in.element))
	if err != nil {
		return err
	}
	in.components(makers.Components)
	in.listeners(makers.Listeners)
	return in.winningRules()
}

func (in *inspection) value(property string) string {
	return snapshot.Message(layout.Short(in.values[property]))
}

func (in *inspection) box() error {
	boxes, err := in.tab.Layout.Boxes(in.ctx, []*dom.Node{in.element})
	box := boxes[in.element]
	line := fmt.Sprintf("Box: %.0fpx × %.0fpx at %.0f,%.0f, %s", box.Width, box.Height, box.X, box.Y, in.value("display"))
	for _, property := range []string{"position", "z-index", "margin", "border-width", "padding"} {
		if value := in.value(property); !slices.Contains([]string{"static", "auto", "0px", ""}, value) {
			line += ", " + property + " " + value
		}
	}
	family, _, _ := strings.Cut(in.value("font-family"), ",")
	in.say("%s", line)
	colours := strings.TrimSuffix(in.value("color")+" on "+in.value("background-color"), " on transparent")
	in.say("Text: %s %s, weight %s, %s", in.value("font-size"), family, in.value("font-weight"), colours)
	return err
}

func (in *inspection) hindrance(h page.Hindrance) {
	culprit := "it"
	if h.Element != nil && h.Element != in.element {
		culprit = in.point(h.Element)
	}
	switch h.Kind {
	case "style":
		in.say("Hidden: %s has %s", culprit, in.cause(h))
	case "clipped":
		in.say("Hidden: it is outside %s, which has %s", culprit, in.cause(h))
	case "closed":
		in.say("Hidden: %s is closed", culprit)
	case "empty":
		in.say("Hidden: it has no area")
	case "outside":
		if h.Element == nil {
			in.say("Hidden: it is off the page, where scrolling does not reach")
		} else {
			in.say("Hidden: it is off the page, and %s has %s", culprit, in.cause(h))
		}
	case "scrolled":
		if h.Element == nil {
			culprit = "the page"
		}
		in.say("Out of view: scrolling %s reaches it", culprit)
	case "deaf":
		in.say("Ignores the pointer: %s has %s", culprit, in.cause(h))
	case "inert":
		in.say("Ignores input: %s is inert", culprit)
	default:
		in.say("Covered: its middle is under %s", in.cover(h.Element))
	}
}

// cover names what lies on top by its outermost positioned element, which is what puts it there.
func (in *inspection) cover(hit *dom.Node) string {
	if hit == nil || hit.Parent == nil {
		return "another element"
	}
	var shared []*dom.Node
	for around := in.element; around != nil; around = around.Parent {
		shared = append(shared, around)
	}
	named := in.point(hit)
	for around := hit; around != nil && around != hit.Doc.Root && !slices.Contains(shared, around); around = around.Parent {
		if sight, err := in.tab.Layout.Sight(in.ctx, around, []string{"position", "z-index"}); err == nil && sight.Values["position"] != "static" {
			named = in.point(around) + ", which has " + in.cause(page.Hindrance{Element: around, Property: "position"})
			if order := sight.Values["z-index"]; order != "auto" {
				named += " and z-index: " + order
			}
		}
	}
	return named
}

// bubblingFrom returns the events that a person's use of an element sends to its ancestors.
func bubblingFrom(n *dom.Node) []string {
	switch n.Tag {
	case "input", "textarea", "select":
		return []string{"input", "change", "submit"}
	case "button":
		return []string{"click", "submit"}
	}
	return []string{"click"}
}

func (in *inspection) components(all []page.Component) {
	var parts []string
	for _, c := range all {
		parts = append(parts, snapshot.Message(snapshot.Cut(c.Name, longestMarkup))+in.brackets(c.Where))
	}
	if len(all) > 0 {
		in.say("%s: %s", snapshot.Message(all[0].Library), strings.Join(parts, " in "))
	}
}

// brackets writes a place, without its folder if that has been said.
func (in *inspection) brackets(where string) string {
	if where == "" {
		return ""
	}
	folder, place := path.Split(where)
	file, _, _ := strings.Cut(place, ":")
	if said, named := in.folders[file]; !named {
		in.folders[file] = folder
	} else if said == folder {
		where = place
	}
	return " (" + where + ")"
}

// listeners gives each function a line, with all the events that it takes.
func (in *inspection) listeners(all []page.Listener) {
	var functions []page.Listener
	types := map[page.Listener][]string{}
	for _, l := range all {
		function := page.Listener{Level: l.Level, On: l.On, Selector: l.Selector, Where: l.Where, InLibrary: l.InLibrary}
		if types[function] == nil {
			functions = append(functions, function)
		}
		if !slices.Contains(types[function], l.Type) {
			types[function] = append(types[function], l.Type)
		}
	}
	if len(all) == 0 {
		in.say("Listeners: none")
		return
	}
	in.say("Listeners:")
	own, outer := 0, 0
	for _, l := range functions {
		line := snapshot.Message(snapshot.Cut(strings.Join(types[l], ", "), 2*longestMarkup))
		switch {
		case l.Level == 0 && own < mostOwnListeners:
			own++
		case l.Level > 0 && outer < mostOuterListeners && !l.InLibrary:
			outer, line = outer+1, line+" on "+snapshot.Message(snapshot.Cut(l.On, longestMarkup))
		default:
			continue
		}
		if l.Selector != "" {
			line += " for " + snapshot.Quote(snapshot.Cut(l.Selector, longestMarkup))
		}
		in.say("- %s%s", line, in.brackets(l.Where))
	}
	if left := len(functions) - own - outer; left > 0 {
		in.say("- %d more, further out or in libraries", left)
	}
}
