// Package pattern matches regular expressions with the syntax and meaning that they have in ripgrep.
//
// Go's regexp cannot be made to do so: its word boundaries know only ASCII, and it has no half boundaries,
// which whole-word matching needs. So a pattern is parsed here, compiled to an NFA, and run as a lazy DFA.
//
// What ripgrep accepts and this package does not is refused by name: the R flag, raw bytes under (?-u), and the
// rarer Unicode properties. Characters newer than [unicode.Version] count as unassigned.
package pattern

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"
)

// Limits on a pattern. They bound the work that one character of text can cause.
const (
	// MaxBytes is the length of the longest pattern.
	MaxBytes        = 16 << 10
	maxInstructions = 20_000
	// maxRepeated bounds the instructions inside repetitions, which can all be live at once.
	maxRepeated    = 4_100
	maxClassRanges = 200_000
	maxNesting     = 250
)

// Options are ripgrep's -i and -w.
type Options struct {
	IgnoreCase bool
	// WholeWords requires that no word character stands just before or just after the match.
	WholeWords bool
}

// TextOptions are the flags i, x and s of a pattern given to CompileText.
type TextOptions struct {
	IgnoreCase  bool
	IgnoreSpace bool
	DotAll      bool
}

// Matcher is a compiled pattern. It is safe for concurrent use.
type Matcher struct {
	program *program
	dfas    sync.Pool
}

// Compile prepares a pattern that is matched against each line of a text, as by ripgrep.
func Compile(pattern string, o Options) (*Matcher, error) {
	p := &parser{source: pattern, byLine: true, flags: flagUnicode | flagMultiLine | flagIgnoreCase.when(o.IgnoreCase)}
	return build(p, o.WholeWords)
}

// CompileText prepares a pattern that is matched against a text as a whole, as by jq: a match may span lines,
// ^ stands for the start, and $ for the end or the place before a final line break.
func CompileText(pattern string, o TextOptions) (*Matcher, error) {
	p := &parser{source: pattern, flags: flagUnicode | flagIgnoreCase.when(o.IgnoreCase) | flagIgnoreSpace.when(o.IgnoreSpace) | flagDotAll.when(o.DotAll)}
	return build(p, false)
}

func build(p *parser, wholeWords bool) (*Matcher, error) {
	if len(p.source) > MaxBytes {
		return nil, fmt.Errorf("the pattern is longer than the limit of %d bytes", MaxBytes)
	}
	if !utf8.ValidString(p.source) {
		return nil, fmt.Errorf("the pattern %.60q is not valid UTF-8", p.source)
	}
	tree, err := p.parse()
	if err != nil {
		return nil, err
	}
	if wholeWords {
		tree = &node{op: opConcat, subs: []*node{assertion(noWordBefore), tree, assertion(noWordAfter)}}
	}
	program, ok := compile(tree, p.byLine, p.names)
	if !ok {
		return nil, fmt.Errorf("the pattern %.60q is too large once its repetitions are counted out; use smaller counts, or + and *", p.source)
	}
	m := &Matcher{program: program}
	m.dfas.New = func() any { return newDFA(program) }
	return m, nil
}

// Match reports whether the pattern occurs in the text, in time linear in its length. For a Matcher from Compile
// the match must lie within one line; an empty text is one empty line, and a final line break starts no other.
func (m *Matcher) Match(text string) bool {
	matched, _ := m.MatchContext(context.Background(), text)
	return matched
}

// MatchContext is Match, but gives up once the context has ended and the search is slow. A pattern with long
// counted repetitions can take a thousand times longer for each character than an ordinary one.
func (m *Matcher) MatchContext(ctx context.Context, text string) (bool, error) {
	d := m.dfas.Get().(*dfa)
	matched, err := d.match(ctx, text)
	m.dfas.Put(d)
	return matched, err
}

// Literal returns a pattern that matches exactly s.
func Literal(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune(`\.+*?()|[]{}^$#&-~`, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
