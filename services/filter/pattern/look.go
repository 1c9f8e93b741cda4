package pattern

import "unicode/utf8"

// side is what an assertion can tell about the character on one side of a position.
type side uint8

const (
	sideEdge side = iota // of the text, or of the line when matching by line
	sideNewline
	sideFinalNewline
	sideASCIIWord
	sideOtherWord
	sideOther
	sideCount
)

// endOfText and finalNewline stand in for characters.
const (
	endOfText    rune = -1
	finalNewline rune = -2
)

func (p *program) sideOf(r rune) side {
	switch {
	case r == endOfText, r == '\n' && p.byLine:
		return sideEdge
	case r == '\n':
		return sideNewline
	case r == finalNewline:
		return sideFinalNewline
	case !p.hasAssertions:
		return sideOther
	case r < utf8.RuneSelf && asciiClass("word").contains(r):
		return sideASCIIWord
	case r >= utf8.RuneSelf && wordSet().contains(r):
		return sideOtherWord
	}
	return sideOther
}

// runeAt returns the character at a byte offset, or one of the stand-ins.
func (p *program) runeAt(text string, at int) (r rune, size int) {
	switch {
	case at == len(text):
		return endOfText, 0
	case at == len(text)-1 && text[at] == '\n' && !p.byLine:
		return finalNewline, 1
	}
	return utf8.DecodeRuneInString(text[at:])
}

// look is an assertion, as the set of pairs of sides between which it holds.
type look uint64

func (l look) holds(before, after side) bool { return l>>(before*sideCount+after)&1 != 0 }

func assertion(holds func(before, after side) bool) *node {
	n := &node{op: opLook}
	for before := range sideCount {
		for after := range sideCount {
			if holds(before, after) {
				n.look |= 1 << (before*sideCount + after)
			}
		}
	}
	return n
}

func (s side) isWord() bool { return s == sideASCIIWord || s == sideOtherWord }

func textStart(before, _ side) bool      { return before == sideEdge }
func textEnd(_, after side) bool         { return after == sideEdge }
func lastLineEnd(_, after side) bool     { return after == sideEdge || after == sideFinalNewline }
func lineStart(before, _ side) bool      { return before <= sideFinalNewline }
func lineEnd(_, after side) bool         { return after <= sideFinalNewline }
func noWordBefore(before, _ side) bool   { return !before.isWord() }
func noWordAfter(_, after side) bool     { return !after.isWord() }
func wordStart(before, after side) bool  { return !before.isWord() && after.isWord() }
func wordEnd(before, after side) bool    { return before.isWord() && !after.isWord() }
func wordEdge(before, after side) bool   { return before.isWord() != after.isWord() }
func noWordEdge(before, after side) bool { return before.isWord() == after.isWord() }

// asciiOnly makes a word assertion take the letters beyond ASCII for punctuation.
func asciiOnly(holds func(before, after side) bool) func(before, after side) bool {
	narrow := func(s side) side {
		if s == sideOtherWord {
			return sideOther
		}
		return s
	}
	return func(before, after side) bool { return holds(narrow(before), narrow(after)) }
}
