package axtree

import (
	"iter"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// passwordMask stands for any password, whatever its length.
const passwordMask = "••••"

// Value returns what a field holds, with a mask in place of a password.
func Value(n *dom.Node) string { return valueOf(n, OwnRole(n)) }

func valueOf(n *dom.Node, role string) string {
	switch {
	case n.Is(dom.Password):
		return either(n.Value == "", "", passwordMask)
	case n.Tag == "select" || role == "listbox":
		return chosen(n)
	case !has(role, field):
		return either(inputType(n) == "file", n.Value, "")
	case role == "slider" && n.Has("aria-valuetext"):
		return n.Attr("aria-valuetext")
	case n.Tag == "input" || n.Tag == "textarea":
		return n.Value
	case n.Tag == "progress" || n.Tag == "meter":
		return firstOf(n.Attr("aria-valuetext"), joinWords(n.Attr("value"), " of ", either(n.Has("value"), n.Attr("max"), "")))
	}
	if stated := firstOf(n.Attr("aria-valuetext"), n.Attr("aria-valuenow")); stated != "" {
		return stated
	}
	var typed typedText
	typed.read(n)
	if text := strings.TrimRightFunc(typed.String(), unicode.IsSpace); n.Is(dom.Preformatted) {
		return strings.TrimLeft(text, "\n")
	}
	return strings.TrimSpace(typed.String())
}

// typedText collects the text of an editor, with a line for each block.
type typedText struct {
	strings.Builder
	broken bool
}

func (t *typedText) read(n *dom.Node) {
	for _, child := range Rendered(n) {
		switch {
		case child.IsText():
			t.add(child.Text, n)
		case child.Is(dom.Hidden), isTrue(child, "aria-hidden"), isFrame(child), has(OwnRole(child), field|separate):
		case child.Tag == "br":
			t.add("", n)
			t.WriteByte('\n')
		default:
			t.broken = t.broken || child.Is(dom.Block)
			t.read(child)
			t.broken = t.broken || child.Is(dom.Block)
		}
	}
}

func (t *typedText) add(text string, holder *dom.Node) {
	if holder.Is(dom.Invisible) || t.broken && blank(text) && strings.Contains(text, "\n") {
		return
	}
	if t.broken && !strings.HasSuffix(t.String(), "\n") {
		t.WriteByte('\n')
	}
	t.broken = false
	t.WriteString(strings.Map(func(r rune) rune { return either(unseen(r), -1, either(r == '\u00a0', ' ', r)) }, text))
}

// options yields the options of a select or a listbox.
func options(list *dom.Node) iter.Seq[*dom.Node] {
	return func(yield func(*dom.Node) bool) {
		var walk func(n *dom.Node) bool
		walk = func(n *dom.Node) bool {
			for _, child := range n.Children {
				switch role := OwnRole(child); {
				case child.IsText(), role == "listbox":
				case role == "option" && !yield(child), role != "option" && !walk(child):
					return false
				}
			}
			return true
		}
		walk(list)
	}
}

func optionLabel(option *dom.Node) string {
	if label := firstOf(option.Attr("label"), option.Attr("aria-label")); label != "" {
		return fold(label)
	}
	var typed typedText
	typed.read(option)
	return fold(firstOf(typed.String(), ownText(option)))
}

func chosen(list *dom.Node) string {
	var labels []string
	for option := range options(list) {
		if selected(option) {
			labels = append(labels, optionLabel(option))
		}
	}
	return strings.Join(labels, ", ")
}

// choices lists what can be picked from a drop-down select, or from an input's suggestions.
func choices(list *dom.Node, watch watchFunc) string {
	if id := list.Attr("list"); id != "" && list.Tag == "input" {
		return suggestions(watch.byID(list, id))
	}
	if list.Tag != "select" {
		return ""
	}
	var labels []string
	for option := range options(list) {
		if label := optionLabel(option); label != "" && !option.Has("hidden") && !option.Is(dom.Hidden) {
			disabled := option.Has("disabled") || option.Parent != list && option.Parent.Has("disabled")
			labels = append(labels, label+either(disabled, " (disabled)", ""))
		}
	}
	return strings.Join(labels, cellSeparator)
}

func suggestions(datalist *dom.Node) string {
	if datalist == nil || datalist.Tag != "datalist" {
		return ""
	}
	var values []string
	for option := range options(datalist) {
		label := optionLabel(option)
		if value := firstOf(fold(option.Attr("value")), label); value != "" && !option.Has("disabled") {
			values = append(values, value+either(label == "" || label == value, "", " ("+label+")"))
		}
	}
	return strings.Join(values, cellSeparator)
}
