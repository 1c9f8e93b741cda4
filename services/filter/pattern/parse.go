package pattern

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type op uint8

const (
	opSet op = iota
	opLook
	opConcat
	opAlternate
	opRepeat
	opCapture
)

const unbounded = -1

// node is a part of a parsed pattern, with the flags already applied.
type node struct {
	op       op
	set      set
	look     look
	subs     []*node
	min, max int
	lazy     bool
	group    int
}

type flags uint8

// The flags are in the order of flagLetters.
const (
	flagIgnoreCase flags = 1 << iota
	flagMultiLine
	flagDotAll
	flagSwapGreed
	flagUnicode
	flagIgnoreSpace
)

const flagLetters = "imsUux"

func (f flags) when(on bool) flags {
	if on {
		return f
	}
	return 0
}

// parser reads the syntax of Rust's regex crate. After the first error it acts as if the pattern had ended.
type parser struct {
	source string
	byLine bool
	flags  flags

	at     int
	depth  int
	ranges int
	names  []string // of the capture groups, "" where there is none
	err    error
}

func (p *parser) parse() (*node, error) {
	tree := p.alternation()
	if p.peek() == ')' {
		p.fail(p.at, `this ")" closes no group; write \) for a parenthesis`)
	}
	return tree, p.err
}

// fail records the first error, quoting the pattern from the place of the fault.
func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		const shown = 40
		excerpt := fmt.Sprintf("%.*s", shown, p.source[at:])
		if len(excerpt) < len(p.source)-at {
			excerpt += "…"
		}
		p.err = fmt.Errorf("bad pattern at character %d (%#q): %s", utf8.RuneCountInString(p.source[:at])+1, excerpt, fmt.Sprintf(format, args...))
	}
	p.at = len(p.source)
}

func (p *parser) has(f flags) bool { return p.flags&f != 0 }

func (p *parser) peek() rune {
	if p.at == len(p.source) || p.err != nil {
		return endOfText
	}
	r, _ := utf8.DecodeRuneInString(p.source[p.at:])
	return r
}

func (p *parser) next() rune {
	r := p.peek()
	if r != endOfText {
		p.at += utf8.RuneLen(r)
	}
	return r
}

// take consumes the first of the prefixes that comes next.
func (p *parser) take(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(p.source[p.at:], prefix) {
			p.at += len(prefix)
			return true
		}
	}
	return false
}

// skipIgnored passes white space and comments under the x flag.
func (p *parser) skipIgnored() {
	for p.has(flagIgnoreSpace) {
		switch r := p.peek(); {
		case r == '#':
			for r != '\n' && r != endOfText {
				r = p.next()
			}
		case unicode.IsSpace(r):
			p.next()
		default:
			return
		}
	}
}

// until consumes text through a closing character, and returns the text before it.
func (p *parser) until(closing rune) (text string, closed bool) {
	var b strings.Builder
	for {
		p.skipIgnored()
		r := p.next()
		if r == closing || r == endOfText {
			return b.String(), r == closing
		}
		b.WriteRune(r)
	}
}

// nest counts a level of nesting, which the caller undoes.
func (p *parser) nest(at int) {
	if p.depth++; p.depth > maxNesting {
		p.fail(at, "it is nested more than %d deep", maxNesting)
	}
}

func (p *parser) alternation() *node {
	branches := []*node{p.concatenation()}
	for p.take("|") {
		branches = append(branches, p.concatenation())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return &node{op: opAlternate, subs: branches}
}

func (p *parser) concatenation() *node {
	concat := &node{op: opConcat}
	repeatable := false
	for {
		p.skipIgnored()
		switch r := p.peek(); r {
		case endOfText, '|', ')':
			return concat
		case '*', '+', '?', '{':
			if !repeatable {
				p.fail(p.at, `"%c" has nothing before it to repeat; write \%c for the character, or .* for any text`, r, r)
				continue
			}
			last := &concat.subs[len(concat.subs)-1]
			*last = p.repetition(*last)
		default:
			atom := p.atom()
			if repeatable = atom != nil; repeatable {
				concat.subs = append(concat.subs, atom)
			}
		}
	}
}

func (p *parser) repetition(sub *node) *node {
	n := &node{op: opRepeat, subs: []*node{sub}, max: unbounded}
	start := p.at
	switch p.next() {
	case '+':
		n.min = 1
	case '?':
		n.max = 1
	case '{':
		text, closed := p.until('}')
		least, most, isRange := strings.Cut(text, ",")
		count := func(text string) int {
			value, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
			if err != nil || !closed {
				p.fail(start, `a count is written {2}, {2,} or {2,5}; write \{ for a brace`)
			}
			return int(value)
		}
		if n.min = count(least); !isRange {
			n.max = n.min
		} else if most != "" {
			if n.max = count(most); n.max < n.min {
				p.fail(start, "the count's minimum is above its maximum")
			}
		}
		p.skipIgnored()
	}
	n.lazy = p.take("?") != p.has(flagSwapGreed)
	return n
}

// atom returns nil for a group that only sets flags.
func (p *parser) atom() *node {
	start := p.at
	switch r := p.next(); r {
	case '(':
		return p.group(start)
	case '[':
		return p.setNode(start, p.class(start))
	case '.':
		if p.has(flagDotAll) {
			return p.setNode(start, p.negate(start, nil))
		}
		return p.setNode(start, p.negate(start, set{{'\n', '\n'}}))
	case '^':
		if p.has(flagMultiLine) {
			return assertion(lineStart)
		}
		return assertion(textStart)
	case '$':
		if p.has(flagMultiLine) {
			return assertion(lineEnd)
		}
		return assertion(lastLineEnd)
	case '\\':
		if holds := p.assertionEscape(start); holds != nil {
			return assertion(holds)
		}
		return p.setNode(start, p.itemSet(p.escape(start)))
	default:
		return p.setNode(start, p.fold(set{{r, r}}))
	}
}

func (p *parser) setNode(start int, s set) *node {
	if p.byLine && len(s) == 1 && s[0] == (span{'\n', '\n'}) {
		p.fail(start, "a line break can never match, because each line is searched alone")
	}
	return &node{op: opSet, set: s}
}

func (p *parser) group(start int) *node {
	outer := p.flags
	group := 0
	p.skipIgnored()
	switch {
	case p.take("?=", "?!", "?<=", "?<!"):
		p.fail(start, "look-around is not supported; match the neighbouring text itself, or leave matches out with invertMatch or jq's not")
	case p.take("?P="):
		p.fail(start, noBackReferences)
	case p.take("?>"):
		p.fail(start, "atomic groups are not supported; write (?:…)")
	case p.take("?P<", "?<"):
		group = p.addGroup(p.groupName(start))
	case p.take("?"):
		if !p.setFlags(start) {
			return nil
		}
	default:
		group = p.addGroup("")
	}
	p.nest(start)
	inner := p.alternation()
	if !p.take(")") {
		p.fail(start, `this "(" is never closed; write \( for a parenthesis`)
	}
	p.depth--
	p.flags = outer
	if group == 0 {
		return inner
	}
	return &node{op: opCapture, subs: []*node{inner}, group: group}
}

func (p *parser) addGroup(name string) int {
	p.names = append(p.names, name)
	return len(p.names)
}

func (p *parser) groupName(start int) string {
	name, _, closed := strings.Cut(p.source[p.at:], ">")
	valid := closed && name != ""
	for i, r := range name {
		valid = valid && (r == '_' || unicode.IsLetter(r) || i > 0 && (unicode.IsNumber(r) || strings.ContainsRune(".[]", r)))
	}
	switch {
	case !valid:
		p.fail(start, "a group is named as in (?<name>…), with letters, digits and _")
	case slices.Contains(p.names, name):
		p.fail(start, "another group already has this name")
	default:
		p.at += len(name) + len(">")
	}
	return name
}

// setFlags reads the rest of "(?i-s)" or "(?i-s:", and reports whether a group follows.
func (p *parser) setFlags(start int) bool {
	var seen flags
	turnOff := false
	for previous := '?'; ; {
		r := p.next()
		index := strings.IndexRune(flagLetters, r)
		switch {
		case r == ':' && previous != '-':
			return true
		case r == ')' && previous != '-' && previous != '?':
			return false
		case r == '-' && !turnOff:
			turnOff = true
		case index >= 0 && seen&(1<<index) == 0:
			seen |= 1 << index
			p.flags = p.flags&^(1<<index) | flags(1<<index).when(!turnOff)
		case r == 'R':
			p.fail(start, `the flag R is not supported; write \r?$ for the end of a CRLF line`)
			return false
		default:
			p.fail(start, "flags are written (?i), (?-i) or (?i:…), each of i, m, s, U, u and x at most once")
			return false
		}
		previous = r
	}
}
