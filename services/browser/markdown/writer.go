package markdown

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxNesting is how deep lists and quotes are indented, which keeps the output linear in the page.
const maxNesting = 12

// writer puts Markdown together. Everything that comes from the page goes in through words, code or fenced.
type writer struct {
	out  strings.Builder
	line []byte // the block being written, escaped already
	// levels are the enclosing list items and quotes.
	levels []level
	// oneLine is above zero within a heading or a cell, where the end of a block is only a space.
	oneLine int
	items   int  // enclosing list items
	tight   bool // the last block was in a list, so one that is too follows without a blank line
	blocks  int  // written so far
}

// level is what starts the first line, and the later lines, of a list item or quote.
type level struct {
	first, later string
	begun        bool
}

func (w *writer) mark(syntax string) { w.line = append(w.line, syntax...) }

func (w *writer) space() {
	if last := len(w.line) - 1; last >= 0 && w.line[last] != ' ' && w.line[last] != '\n' {
		w.line = append(w.line, ' ')
	}
}

// keptSpace stands for a space of indentation until its block is written. No page text brings a control character.
const keptSpace = "\x00"

// atStart reports whether nothing but indentation is on the line yet.
func (w *writer) atStart() bool {
	line := bytes.TrimRight(w.line, " "+keptSpace)
	return len(line) == 0 || line[len(line)-1] == '\n'
}

func (w *writer) indent(spaces string) {
	w.mark(strings.Repeat(keptSpace, len(spaces)+3*strings.Count(spaces, "\t")))
}

func (w *writer) lineBreak() {
	if w.oneLine > 0 {
		w.space()
	} else if len(w.line) > 0 {
		w.line = append(w.line, '\n')
	}
}

// words adds page text, with its white space folded and whatever Markdown would read as syntax escaped.
func (w *writer) words(text string) {
	for i, r := range text {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			w.space()
		case r == '\u00ad' || r == '\u200b' || r >= '\ue000' && unicode.Is(unicode.Co, r):
		default:
			if r < utf8.RuneSelf && isSyntax(r, text[:i], text[i+1:]) {
				w.line = append(w.line, '\\')
			}
			w.line = utf8.AppendRune(w.line, r)
		}
	}
}

var entity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#?\w{1,32};`) })

func isSyntax(r rune, before, after string) bool {
	switch r {
	case '\\', '`', '*', '[', ']':
		return true
	case '<':
		return !strings.HasPrefix(after, " ")
	case '~':
		return after == "" || after[0] == '~' || strings.HasSuffix(before, "~")
	case '&':
		return entity().MatchString(after[:min(len(after), 40)])
	case '_':
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		return !alphanumeric(previous) || !alphanumeric(next)
	}
	return false
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// wrap puts marks round what write adds, inside any spaces at its ends, unless that is nothing or several blocks.
func (w *writer) wrap(opening, closing string, write func()) {
	start, blocks := len(w.line), w.blocks
	write()
	if w.blocks != blocks || start > len(w.line) {
		return
	}
	start = len(w.line) - len(bytes.TrimLeft(w.line[start:], " \n"+keptSpace))
	end := len(bytes.TrimRight(w.line, " \n"))
	if start >= end {
		return
	}
	w.line = slices.Insert(w.line, end, []byte(closing)...)
	w.line = slices.Insert(w.line, start, []byte(opening)...)
	if opening == "[" && start > 0 && w.line[start-1] == '!' {
		w.line = slices.Insert(w.line, start-1, '\\')
	}
}

func (w *writer) code(indent, text string) {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if text == "" {
		return
	}
	ticks := fenceFor(text, 1)
	pad := either(len(ticks) > 1, " ", "")
	if bytes.HasSuffix(w.line, []byte("`")) {
		w.space()
	}
	w.mark(ticks + pad)
	w.indent(indent)
	w.mark(text + pad + ticks)
}

func (w *writer) fenced(text string) {
	text = strings.Trim(strings.TrimRightFunc(strings.ReplaceAll(text, "\r\n", "\n"), unicode.IsSpace), "\n")
	if text == "" {
		return
	}
	w.endBlock()
	fence := fenceFor(text, 3)
	w.lines(fence + "\n" + strings.ReplaceAll(text, "\r", "\n") + "\n" + fence)
}

// fenceFor returns more backticks than text has in a row, and at least shortest.
func fenceFor(text string, shortest int) string {
	run := 0
	for i := range len(text) {
		run = either(text[i] == '`', run+1, 0)
		shortest = max(shortest, run+1)
	}
	return strings.Repeat("`", shortest)
}

func (w *writer) onOneLine(write func()) {
	w.oneLine++
	write()
	w.oneLine--
}

// take returns the block being written, and starts another.
func (w *writer) take() string {
	text := string(bytes.TrimRight(bytes.TrimSpace(w.line), " \n"+keptSpace))
	w.line = w.line[:0]
	return text
}

func (w *writer) endBlock() {
	if w.oneLine > 0 {
		w.space()
	} else {
		w.endBlockAs("")
	}
}

func (w *writer) endBlockAs(marker string) {
	text := w.take()
	if text == "" {
		return
	}
	if marker != "" {
		w.lines(marker + text)
		return
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		words := strings.TrimLeft(line, " "+keptSpace)
		lines[i] = line[:len(line)-len(words)] + escapeStart(words)
	}
	w.lines(strings.Join(lines, "\n"))
}

// escapeStart keeps a line of text from reading as a heading, quote, list item, rule or table row.
func escapeStart(line string) string {
	if line != "" && strings.IndexByte("#>-+=|:", line[0]) >= 0 {
		return `\` + line
	}
	rest := strings.TrimLeft(line, "0123456789")
	if rest != line && rest != "" && (rest[0] == '.' || rest[0] == ')') && (len(rest) == 1 || rest[1] == ' ') {
		return line[:len(line)-len(rest)] + `\` + rest
	}
	return line
}

// lines writes a finished block.
func (w *writer) lines(block string) {
	levels := w.levels[:min(len(w.levels), maxNesting)]
	if w.blocks > 0 && (!w.tight || w.items == 0) {
		var blank string
		for _, l := range levels {
			blank += either(l.begun, l.later, "")
		}
		w.out.WriteString(strings.TrimRight(blank, " ") + "\n")
	}
	for line := range strings.SplitSeq(block, "\n") {
		for i := range levels {
			w.out.WriteString(either(levels[i].begun, levels[i].later, levels[i].first))
			levels[i].begun = true
		}
		w.out.WriteString(strings.ReplaceAll(line, keptSpace, " "))
		w.out.WriteByte('\n')
	}
	w.blocks++
	w.tight = w.items > 0
}

func (w *writer) nested(first, later string, write func()) {
	w.endBlock()
	w.levels = append(w.levels, level{first: first, later: later})
	write()
	w.endBlock()
	w.levels = w.levels[:len(w.levels)-1]
}

func encodeDestination(address string) string {
	var out strings.Builder
	for _, b := range []byte(address) {
		if b <= ' ' || b >= 0x7f || strings.IndexByte("()<>\\`|", b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
