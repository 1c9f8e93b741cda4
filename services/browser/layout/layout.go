// Package layout says in words how a page's geometry and paint differ between two moments.
package layout

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Size is a width and a height in CSS pixels.
type Size struct{ Width, Height float64 }

func (s Size) String() string { return fmt.Sprintf("%.0f×%.0f", s.Width, s.Height) }

// Capture is a page's rendered elements, in document order.
type Capture struct {
	Boxes          []Box
	Viewport, Page Size
	// Partial is true if the page had more elements than are captured.
	Partial bool
}

// Bytes is roughly the memory that a capture takes. It may be nil.
func (c *Capture) Bytes() int {
	const perBox = 300
	if c == nil {
		return 0
	}
	return perBox * len(c.Boxes)
}

// Box is one element.
type Box struct {
	Depth int
	// Markup is its id and classes, as in "#cart .open .wide", and Text the text directly in it.
	Tag, Markup, Text string
	// X and Y are on the page, with nothing scrolled.
	X, Y float64
	Size
	// Overflow is how far its content reaches past it.
	Overflow Size
	// Style has a value for each of Properties.
	Style []string
	// Inline marks a piece of running text, whose box follows from the words round it.
	Inline bool
	// Pointed is true while it has the pointer or the focus, and Animated if it is in endless motion.
	Pointed, Animated bool
}

// The properties are computed values, in which "auto" and percentages still stand. So they change only with a cause.
var (
	inheritedProperties = []string{
		"color", "font-size", "font-family", "font-weight", "font-style", "line-height", "letter-spacing", "text-align",
		"text-transform", "white-space", "visibility",
	}
	paintProperties = []string{
		"background-color", "background-image", "border-color", "border-radius", "box-shadow", "opacity", "text-decoration-line", "z-index",
	}
	boxProperties = []string{
		"display", "position", "inset", "width", "height", "min-width", "min-height", "max-width", "max-height", "margin", "padding",
		"border-width", "box-sizing", "gap", "flex", "flex-flow", "order", "justify-content", "align-items", "align-self",
		"grid-template-columns", "grid-area", "float", "vertical-align", "transform", "translate", "overflow",
	}
	// Properties are those that a capture needs.
	Properties = slices.Concat(inheritedProperties, paintProperties, boxProperties)
)

// Value returns that of one of Properties.
func (b *Box) Value(name string) string { return b.Style[slices.Index(Properties, name)] }

func (b *Box) offPage() bool { return b.X+b.Width < 0 || b.Y+b.Height < 0 }

func (b *Box) visible() bool { return b.drawn() && !b.offPage() }

func (b *Box) drawn() bool {
	return b.Width > 1 && b.Height > 1 && b.Value("visibility") == "visible"
}

var (
	colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)`) })
	pixels  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-?[\d.]+px`) })
)

// Short writes a computed value as people do: colours in hexadecimal, and lengths to a hundredth of a pixel.
func Short(value string) string {
	value = pixels().ReplaceAllStringFunc(value, func(length string) string {
		return strconv.FormatFloat(math.Round(100*number(length))/100, 'f', -1, 64) + "px"
	})
	return colours().ReplaceAllStringFunc(value, func(colour string) string {
		parts := colours().FindStringSubmatch(colour)
		hex := fmt.Sprintf("#%02x%02x%02x", int(number(parts[1])), int(number(parts[2])), int(number(parts[3])))
		switch parts[4] {
		case "":
			return hex
		case "0":
			return "transparent"
		}
		return fmt.Sprintf("%s%02x", hex, int(math.Round(255*number(parts[4]))))
	})
}

func number(length string) float64 {
	value, _ := strconv.ParseFloat(strings.TrimSuffix(length, "px"), 64)
	return value
}

// scaled reports whether a value's lengths have only grown by a ratio, as those in em do with the font.
func scaled(before, after string, ratio float64) bool {
	if ratio == 1 || pixels().ReplaceAllString(before, "") != pixels().ReplaceAllString(after, "") {
		return false
	}
	return slices.EqualFunc(pixels().FindAllString(before, -1), pixels().FindAllString(after, -1), func(a, b string) bool {
		return a == b || math.Abs(number(a)*ratio-number(b)) < 0.05
	})
}
