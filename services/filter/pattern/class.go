package pattern

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	noBackReferences = "back-references are not supported; repeat the text, or compare the values in jq"
	noRawBytes       = "matching raw bytes under (?-u) is not supported; leave the flag on for this part"
)

// item is one character, or a class such as \d.
type item struct {
	char    rune
	class   set
	isClass bool
}

func (p *parser) itemSet(it item) set {
	if it.isClass {
		return it.class
	}
	return p.fold(set{{it.char, it.char}})
}

// fold applies the i flag. It comes before negation, so that (?i)[^a] excludes "A" too.
func (p *parser) fold(s set) set {
	switch {
	case !p.has(flagIgnoreCase):
		return s
	case p.has(flagUnicode):
		return s.folded()
	}
	beyondASCII := asciiClass("ascii").negated()
	return union(s, s.minus(beyondASCII).folded().minus(beyondASCII))
}

func (p *parser) negate(start int, s set) set {
	if !p.has(flagUnicode) {
		p.fail(start, noRawBytes)
	}
	return s.negated()
}

// spend bounds the work and memory that classes take, which a short pattern could make large.
func (p *parser) spend(start int, s set) set {
	if p.ranges += len(s); p.ranges > maxClassRanges {
		p.fail(start, `it has too many large classes; write \w{3} for \w\w\w`)
	}
	return s
}

// class reads the rest of a bracketed class.
func (p *parser) class(start int) set {
	p.nest(start)
	p.skipIgnored()
	negated := p.take("^")
	var leading set
	for p.skipIgnored(); p.take("-"); p.skipIgnored() {
		leading = set{{'-', '-'}}
	}
	if leading == nil && p.take("]") {
		leading = set{{']', ']'}}
	}
	s := union(leading, p.classUnion())
	for closed := false; !closed; p.spend(start, s) {
		switch {
		case p.take("&&"):
			s = s.minus(p.classUnion().negated())
		case p.take("--"):
			s = s.minus(p.classUnion())
		case p.take("~~"):
			other := p.classUnion()
			s = union(s.minus(other), other.minus(s))
		case p.take("]"):
			closed = true
		default:
			p.fail(start, `this "[" is never closed; write \[ for a bracket, inside a class too`)
			closed = true
		}
	}
	p.depth--
	if negated {
		return p.negate(start, s)
	}
	return s
}

// classUnion reads members up to a set operator or the end of the class.
func (p *parser) classUnion() set {
	var members []set
	for {
		p.skipIgnored()
		start := p.at
		switch {
		case p.peek() == endOfText || p.take("]", "&&", "--", "~~"):
			p.at = start
			return union(members...)
		case !p.take("["):
			members = append(members, p.classRange())
		default:
			member, ok := p.namedClass(start)
			if !ok {
				member = p.class(start)
			}
			members = append(members, member)
		}
	}
}

// namedClass reads the rest of [:alpha:] or [:^alpha:], if that is what comes next.
func (p *parser) namedClass(start int) (set, bool) {
	rest, opened := strings.CutPrefix(p.source[p.at:], ":")
	written, _, closed := strings.Cut(rest, ":]")
	name, negated := strings.CutPrefix(written, "^")
	s := asciiClass(name)
	if !opened || !closed || s == nil {
		return nil, false
	}
	p.at += len(":") + len(written) + len(":]")
	if negated {
		return p.negate(start, p.fold(s)), true
	}
	return p.fold(s), true
}

func (p *parser) classRange() set {
	start := p.at
	first := p.classItem()
	p.skipIgnored()
	dash := p.at
	if !p.take("-") {
		return p.itemSet(first)
	}
	p.skipIgnored()
	if r := p.peek(); r == ']' || r == '-' || r == endOfText {
		p.at = dash
		return p.itemSet(first)
	}
	last := p.classItem()
	switch {
	case first.isClass || last.isClass:
		p.fail(start, `a range runs between two characters; write \- for a hyphen`)
	case first.char > last.char:
		p.fail(start, `this range runs backwards; write \- for a hyphen`)
	default:
		return p.spend(start, p.fold(set{{first.char, last.char}}))
	}
	return nil
}

func (p *parser) classItem() item {
	start := p.at
	it := item{char: p.next()}
	if it.char == '\\' {
		it = p.escape(start)
	}
	if it.char > unicode.MaxASCII && !p.has(flagUnicode) {
		p.fail(start, noRawBytes)
	}
	return it
}

// assertionEscape reads the rest of an escape such as \b, or returns nil if another kind comes next.
func (p *parser) assertionEscape(start int) func(before, after side) bool {
	var holds func(before, after side) bool
	matchesInsideCharacters := false
	switch {
	case p.take("A"):
		return textStart
	case p.take("z"):
		return textEnd
	case p.take("<", "b{start}"):
		holds = wordStart
	case p.take(">", "b{end}"):
		holds = wordEnd
	case p.take("b{start-half}"):
		holds, matchesInsideCharacters = noWordBefore, true
	case p.take("b{end-half}"):
		holds, matchesInsideCharacters = noWordAfter, true
	case p.take("B"):
		holds, matchesInsideCharacters = noWordEdge, true
	case p.take("b"):
		holds = wordEdge
	default:
		return nil
	}
	if p.has(flagUnicode) {
		return holds
	}
	if matchesInsideCharacters {
		p.fail(start, noRawBytes)
	}
	return asciiOnly(holds)
}

// escape reads what follows a backslash and stands for characters.
func (p *parser) escape(start int) item {
	r := p.next()
	switch r {
	case 'a', 'f', 'n', 'r', 't', 'v':
		return item{char: rune("\a\f\n\r\t\v"[strings.IndexRune("afnrtv", r)])}
	case 'x', 'u', 'U':
		return item{char: p.hexEscape(start, r)}
	case 'd', 's', 'w':
		return item{class: p.perlClass(r), isClass: true}
	case 'D', 'S', 'W':
		return item{class: p.spend(start, p.negate(start, p.perlClass(unicode.ToLower(r)))), isClass: true}
	case 'p':
		return item{class: p.spend(start, p.propertyClass(start)), isClass: true}
	case 'P':
		return item{class: p.spend(start, p.propertyClass(start).negated()), isClass: true}
	case endOfText:
		p.fail(start, `it ends in a backslash; write \\ for one`)
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', 'k':
		p.fail(start, noBackReferences)
	case 'A', 'z', 'b', 'B', '<', '>':
		p.fail(start, `\%c stands for a position, so it cannot be in a class`, r)
	default:
		if r <= unicode.MaxASCII && !unicode.IsLetter(r) {
			return item{char: r}
		}
		p.fail(start, `this escape is unknown; drop the backslash, or write \\ for one`)
	}
	return item{}
}

func (p *parser) hexEscape(start int, kind rune) rune {
	var digits string
	p.skipIgnored()
	braced, complete := p.take("{"), true
	if braced {
		digits, complete = p.until('}')
	} else {
		for range 2 << strings.IndexRune("xuU", kind) {
			p.skipIgnored()
			digits += string(p.next())
		}
	}
	value, err := strconv.ParseUint(digits, 16, 31)
	switch {
	case err != nil || !complete || !utf8.ValidRune(rune(value)):
		p.fail(start, `a character is written \x7F, \u20AC or \x{1F600}, and is no surrogate`)
		return 0
	case kind == 'x' && !braced && value > unicode.MaxASCII && !p.has(flagUnicode):
		p.fail(start, noRawBytes)
	}
	return rune(value)
}

func (p *parser) perlClass(letter rune) set {
	name, build := "word", wordSet
	switch letter {
	case 'd':
		name, build = "digit", digitSet
	case 's':
		name, build = "space", spaceSet
	}
	if !p.has(flagUnicode) {
		return asciiClass(name)
	}
	return p.spend(p.at-len(`\w`), build())
}

func (p *parser) propertyClass(start int) set {
	p.skipIgnored()
	name, complete := string(p.next()), true
	if name == "{" {
		name, complete = p.until('}')
	}
	s, known := property(name)
	switch {
	case !complete:
		p.fail(start, `this "{" is never closed`)
	case strings.Contains(name, "!="):
		p.fail(start, `"!=" in a property is not supported; write \P{…=…}`)
	case !known:
		p.fail(start, "the Unicode property %.40q is unknown or not supported; use a category (Lu), a script (Greek) or a property like Alphabetic or Emoji", name)
	case !p.has(flagUnicode):
		p.fail(start, "a Unicode property cannot be used under (?-u)")
	}
	return p.fold(s)
}
