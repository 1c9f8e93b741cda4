package axtree

import (
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// lineBreak stands for a br. It is white space like any other, unless the run turns out to keep its lines.
const lineBreak = "\v"

// run is a stretch of inline content.
type run struct {
	text     string // while it is a single piece, to spare the copy
	more     []byte
	children []*draft
	leading  int // how many children are controls that come before all text
	// afterControl is where the text that follows the last field or button starts.
	afterControl int
	// pre is true once some of its spaces show as written. The others are then folded as they come.
	pre bool
	// source and slot are where the run's ref lives: its first own text.
	source *dom.Node
	slot   slotKey
	// holder is the inline element that has all of the run's own text, if there is one.
	holder *dom.Node
	own    bool // says something outside its children
	seen   bool // some of its own text is in sight
}

// Indentation returns the spaces that show at the start of text that begins a line, and the rest of the text.
func Indentation(text string, holder *dom.Node) (indent, rest string) {
	if holder.Is(dom.Preformatted) {
		rest = strings.TrimLeft(text, " \t\u00a0")
	} else {
		text = strings.TrimLeft(text, " \t\r\n")
		if !strings.HasPrefix(text, "\u00a0\u00a0") {
			return "", text
		}
		rest = strings.TrimLeft(text, "\u00a0")
	}
	return strings.ReplaceAll(text[:len(text)-len(rest)], "\u00a0", " "), rest
}

func (r *run) String() string {
	if r.more != nil {
		return string(r.more)
	}
	return r.text
}

func (r *run) length() int { return max(len(r.text), len(r.more)) }

// since returns the text from an offset on, unless that is too long to be a label.
func (r *run) since(offset int) string {
	if offset > r.length() || r.length()-offset > maxBrief {
		return ""
	}
	if r.more != nil {
		return string(r.more[offset:])
	}
	return r.text[offset:]
}

func (r *run) endsIn(characters string) bool {
	if len(r.more) > 0 {
		return strings.IndexByte(characters, r.more[len(r.more)-1]) >= 0
	}
	return r.text == "" || strings.IndexByte(characters, r.text[len(r.text)-1]) >= 0
}

// write adds text whose white space folds.
func (r *run) write(text string) {
	if !r.pre {
		if r.text != "" || !blank(text) {
			r.put(text)
		}
		return
	}
	first := true
	for line := range strings.SplitSeq(text, lineBreak) {
		if !first {
			r.put("\n")
		}
		if first = false; line == "" {
			continue
		}
		words := fold(line)
		if len(strings.TrimLeftFunc(line, unicode.IsSpace)) < len(line) && !r.endsIn(" \n") {
			r.put(" ")
		}
		if r.put(words); words != "" && len(strings.TrimRightFunc(line, unicode.IsSpace)) < len(line) {
			r.put(" ")
		}
	}
}

// keep adds text whose white space shows.
func (r *run) keep(text string) {
	if !r.pre {
		folding := r.String()
		r.text, r.more, r.pre, r.afterControl = "", nil, true, 0
		r.write(folding)
	}
	r.put(strings.Map(func(c rune) rune { return either(unseen(c), -1, either(c == '\u00a0', ' ', c)) }, text))
}

func (r *run) put(text string) {
	switch {
	case r.more != nil:
		r.more = append(r.more, text...)
	case r.text == "":
		r.text = text
	case text != "":
		r.more = append(append(make([]byte, 0, 2*(len(r.text)+len(text))), r.text...), text...)
	}
}

// say adds the run's own text, which comes from source and is styled by holder.
func (r *run) say(text string, source *dom.Node, slot slotKey, holder *dom.Node, ctx context) {
	switch {
	case ctx&inPre != 0 || holder.Is(dom.Preformatted):
		r.keep(text)
	case strings.Contains(text, "\u00a0\u00a0") && r.endsIn("\n"+lineBreak):
		indent, rest := Indentation(text, holder)
		if indent != "" {
			r.keep(indent)
		}
		r.write(rest)
	default:
		r.write(text)
	}
	r.claim(text, source, slot, textUnseen(holder, ctx))
}

// claim makes text that has been added the run's own.
func (r *run) claim(text string, source *dom.Node, slot slotKey, unseen bool) {
	if blank(text) {
		return
	}
	if r.source == nil {
		r.source, r.slot = source, slot
	}
	r.holder = nil
	r.own, r.seen = r.own || meaningful(text), r.seen || !unseen
}

// finished returns the run's text. A single space at its start is no indentation.
func (r *run) finished() string {
	if !r.pre {
		return fold(r.String())
	}
	text := strings.TrimRightFunc(r.String(), unicode.IsSpace)
	if start := strings.LastIndexAny(text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace))], "\r\n"); start >= 0 {
		text = text[start+1:]
	}
	if len(text) > 1 && text[0] == ' ' && text[1] != ' ' && !strings.Contains(text, "\n") {
		return text[1:]
	}
	return text
}
