// Package snapshot writes the lines of a page snapshot. Whatever a page puts in a name, state or text,
// the result is one line of valid UTF-8 whose only ref is the element's own.
package snapshot

import (
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	// MaxChars is where names, URLs and messages are cut.
	MaxChars = 500
	// MaxStates is more states than any real element has. Inline input is held to it.
	MaxStates = 100

	// Unseen is the state of each line that is transparent, clipped away or off the page.
	Unseen = "unseen"

	labelChars = 60
)

// Line returns an element's line without the leading "- ": `button "Pay now" [disabled] [ref=e23]`.
func Line(e *pb.Element) string {
	var buf [128]byte
	return string(AppendLine(buf[:0], e))
}

// AppendLine appends Line(e) to dst.
func AppendLine(dst []byte, e *pb.Element) []byte {
	return AppendContent(AppendRef(AppendHead(dst, e), e.GetRef()), Content(e))
}

// AppendHead appends the start of an element's line: its role, name and states.
func AppendHead(dst []byte, e *pb.Element) []byte {
	dst = AppendText(dst, e.GetRole())
	if name := e.GetName(); name != "" {
		dst = appendQuoted(append(dst, ' '), Cut(name, MaxChars))
	}
	for _, state := range e.GetStates() {
		dst = AppendState(append(dst, ' '), state)
	}
	return dst
}

// AppendState appends `[name]` or `[name=value]`.
func AppendState(dst []byte, state *pb.Attribute) []byte {
	dst = AppendText(append(dst, '['), state.GetName())
	switch value := Cut(state.GetValue(), MaxChars); {
	case value == "":
	case strings.ContainsAny(value, `[]"`):
		dst = appendQuoted(append(dst, '='), value)
	default:
		dst = AppendText(append(dst, '='), value)
	}
	return append(dst, ']')
}

// AppendRef appends ` [ref=…]`, or nothing for an empty ref.
func AppendRef(dst []byte, ref string) []byte {
	if ref == "" {
		return dst
	}
	return append(AppendText(append(dst, " [ref="...), ref), ']')
}

// AppendContent appends `: text`, or nothing for an empty text. Spaces at either end are kept visible by quotes.
func AppendContent(dst []byte, text string) []byte {
	if text == "" {
		return dst
	}
	dst = append(dst, ": "...)
	if text[0] == ' ' || text[len(text)-1] == ' ' {
		return appendQuoted(dst, text)
	}
	return AppendText(dst, text)
}

// Content returns what follows the colon on an element's line: its value or its own text.
func Content(e *pb.Element) string {
	if value := e.GetValue(); value != "" {
		return value
	}
	return e.GetText()
}

// Label names an element briefly, for errors and ancestry: `button "Pay now"`.
// An element without a name is known by the first words of its text.
func Label(e *pb.Element) string {
	name := e.GetName()
	if name == "" {
		name = e.GetText()
	}
	var buf [96]byte
	label := AppendText(buf[:0], e.GetRole())
	if name != "" {
		label = appendQuoted(append(label, ' '), Cut(name, labelChars))
	}
	return string(label)
}

// Indent returns the indentation of a line at some depth. It stops growing where no reader could follow it.
func Indent(depth int) string {
	const deepest = "                                                                                "
	return deepest[:min(2*depth, len(deepest))]
}

// Size returns the length of Line(e) without writing it, leaving escapes and cuts out of account.
func Size(e *pb.Element) int {
	size := len(e.GetRole()) + len(e.GetRef()) + len(" [ref=]")
	if name := e.GetName(); name != "" {
		size += len(name) + len(` ""`)
	}
	for _, state := range e.GetStates() {
		size += len(state.GetName()) + len(" []")
		if value := state.GetValue(); value != "" {
			size += len(value) + len("=")
		}
	}
	if content := Content(e); content != "" {
		size += len(content) + len(": ")
	}
	return size
}
