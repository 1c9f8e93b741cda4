package budget

import (
	_ "embed"
	"sort"
	"unicode/utf8"
)

// Cost is a number of tokens, in fortieths.
type Cost int64

const (
	token Cost = 40
	// maxBytesPerToken is more than estimate ever packs into a token.
	maxBytesPerToken = 32
)

// Tokens estimates how many tokens of the o200k vocabulary a text takes. It errs on the high side.
func Tokens[Text string | []byte](text Text) int {
	return int((estimate([]byte(text)) + token - 1) / token)
}

// estimate splits text as the tokenizer does, into words, numbers, punctuation and space, and prices each piece.
func estimate(text []byte) (cost Cost) {
	for i := 0; i < len(text); {
		var piece Cost
		switch c := text[i]; {
		case isLetter(c):
			piece, i = word(text, i)
		case isDigit(c):
			start := i
			for i < len(text) && isDigit(text[i]) {
				i++
			}
			piece = Cost(i-start+2) / 3 * token
		case c <= ' ':
			piece, i = space(text, i)
		case c < utf8.RuneSelf:
			piece, i = punctuation(text, i)
		default:
			r, size := utf8.DecodeRune(text[i:])
			piece, i = runeCost(r, i > 0 && text[i-1] == ' '), i+size
		}
		cost += piece
	}
	return cost
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

// pairCosts prices each pair of letters in eighths of a token: the row is the first letter, the column the
// second. Pairs that are common in English are cheap, so random and foreign words cost more than English ones
// of the same length. The figures were fitted to o200k counts of prose, code and some sixty languages.
var pairCosts = [...]string{
	"50329604343022917231213216", // a
	"46552869400004299336047726", // b
	"28240552190035182170366943", // c
	"34121609295074339615296945", // d
	"23202344466332510013913037", // e
	"25542029088328277310387624", // f
	"41781720396432444135399562", // g
	"26761907143215263140369635", // h
	"30133326734331027432539363", // i
	"48483569250964565936487588", // j
	"31431702143444400624273956", // k
	"33521565146334209101215907", // l
	"22450369248409219937349837", // m
	"25112203224155306601339940", // n
	"50105037234320038131020054", // o
	"24483550367017210110599606", // p
	"47449584189459994979099788", // q
	"22221009253300120213443606", // r
	"38470471286662324601362818", // s
	"32222190174337209223260905", // t
	"20221646455102505021668157", // u
	"18771939148196494598741878", // v
	"08953980067490029006693968", // w
	"13233899469416509090757664", // x
	"24994999459735119042593540", // y
	"35750849556552656386163730", // z
	"00000110002001201001010202", // the first letter of a word
	"41101100730001322100630003", // the last letter of a word
}

const wordStart, wordEnd = 26, 27

// word prices capitals followed by small letters.
func word(text []byte, start int) (Cost, int) {
	eighths, previous, capitals, i := 0, wordStart, 0, start
	for ; i < len(text) && isLetter(text[i]); i++ {
		if isUpper(text[i]) {
			if i-start > capitals {
				break
			}
			capitals++
		}
		letter := int(text[i] | 0x20 - 'a')
		eighths += int(pairCosts[previous][letter] - '0')
		previous = letter
	}
	eighths += int(pairCosts[wordEnd][previous]-'0') + min(2*capitals, 2+capitals)
	if start == 0 || text[start-1] != ' ' {
		eighths += 2
	}
	if length := i - start; length > 12 {
		eighths = max(eighths, 4*(length-8)) // Few tokens are longer than a long word.
	}
	// The prices are averages. A word of several tokens may be in a language that the tokenizer knows less well.
	return token + Cost(max(eighths-8, 0))*token/6, i
}

// space prices white space. One space before a word or punctuation is part of that, and a line break is part
// of the punctuation before it.
func space(text []byte, start int) (Cost, int) {
	i, cost := start, Cost(0)
	for i < len(text) && text[i] <= ' ' {
		from := i
		for i < len(text) && text[i] == text[from] {
			i++
		}
		length := i - from
		switch {
		case text[from] == ' ' && i < len(text) && text[i] > ' ':
			if length--; isDigit(text[i]) {
				cost += token
			}
		case text[from] == '\n' && from > 0 && isPunctuation(text[from-1]):
			length = max(0, length-2)
			cost += token / 10
		}
		cost += Cost(length+15) / 16 * token
	}
	return cost, i
}

func isPunctuation(c byte) bool {
	return c > ' ' && c < utf8.RuneSelf && !isLetter(c) && !isDigit(c)
}

func punctuation(text []byte, start int) (Cost, int) {
	cost, i := token, start+1
	for ; i < len(text) && isPunctuation(text[i]); i++ {
		switch c := text[i]; {
		case c == text[i-1] && (c == '-' || c == '=' || c == '*' || c == '.' || c == '_' || c == '#'):
			cost += token / 10
		case i == start+1 && joins(c) && joins(text[start]):
			cost += token / 10
		case i <= start+2:
			cost += token / 2
		default:
			cost += token * 3 / 4
		}
	}
	// A lone mark often makes one token with the letters after it, as in ".com" and "=e".
	if i == start+1 && i < len(text) && isLetter(text[i]) && start > 0 && text[start-1] != ' ' {
		switch text[start] {
		case '.', '_', '(', '=', '-', '/', '\'', '\\':
			cost = token * 2 / 5
		}
	}
	return cost, i
}

func joins(c byte) bool {
	switch c {
	case '"', '\'', '(', ')', '[', ']', '{', '}', ':', ';', ',', '.', '/', '=', '<', '>', '`':
		return true
	}
	return false
}

// scripts gives the cost of a character in running text, for ranges of Unicode in ascending order.
var scripts = [...]struct {
	first, last rune
	cost        Cost
}{
	{0x00a0, 0x00bf, 40}, // Latin-1 signs
	{0x00c0, 0x00ff, 24}, // Latin letters, which also break the word around them in two
	{0x0100, 0x017f, 28},
	{0x0180, 0x02ff, 44},
	{0x0370, 0x03ff, 19}, // Greek
	{0x0400, 0x0451, 17}, // Cyrillic
	{0x0452, 0x045f, 68}, // its letters that Russian lacks
	{0x0460, 0x052f, 36},
	{0x0530, 0x058f, 17}, // Armenian
	{0x05d0, 0x05ff, 21}, // Hebrew
	{0x0600, 0x064a, 18}, // Arabic
	{0x064b, 0x06ff, 44},
	{0x0900, 0x09ff, 20}, // Devanagari, Bengali
	{0x0a00, 0x0a7f, 32}, // Gurmukhi
	{0x0a80, 0x0aff, 27}, // Gujarati
	{0x0b00, 0x0b7f, 50}, // Oriya
	{0x0b80, 0x0d7f, 20}, // Tamil, Telugu, Kannada, Malayalam
	{0x0d80, 0x0dff, 29}, // Sinhala
	{0x0e00, 0x0e7f, 19}, // Thai
	{0x0e80, 0x0fff, 76}, // Lao, Tibetan
	{0x1000, 0x109f, 25}, // Myanmar
	{0x10a0, 0x10ff, 17}, // Georgian
	{0x1200, 0x137f, 90}, // Ethiopic
	{0x1780, 0x17ff, 29}, // Khmer
	{0x1e00, 0x1e9f, 76},
	{0x1ea0, 0x1eff, 10}, // Vietnamese
	{0x1f00, 0x1fff, 84}, // Greek with accents
	{0x200b, 0x200f, 32}, // joiners and direction marks
	{0x2010, 0x2026, 40}, // dashes, quotes, the ellipsis
	{0x2027, 0x22ff, 80}, // currencies, arrows, mathematics
	{0x2500, 0x27bf, 84}, // boxes, shapes, dingbats
	{0x3000, 0x303f, 40}, // CJK punctuation
	{0xfe0f, 0xfe0f, 40}, // asks for an emoji
	{0xff01, 0xff1f, 40}, // full-width punctuation and digits
	{0xff20, 0xffef, 76},
	{0x1f000, 0x1faff, 104}, // emoji
}

// cjkTokens has a digit for each character from kana to Hangul, 64 to a line: the tokens that it takes alone.
// Common and rare characters are mixed throughout these scripts, so no range has one price.
//
//go:embed cjk.txt
var cjkTokens string

const firstKana, firstHangul, lastHangul = 0x3040, 0xac00, 0xd7a3

func cjkCost(r rune, afterSpace bool) Cost {
	n := r - firstKana
	cost := Cost(cjkTokens[n+n/64]-'0') * token
	// Unlike a Latin word, few of these make one token with the space before them.
	if afterSpace && r < firstHangul {
		cost += token
	} else if afterSpace {
		cost += token * 2 / 3
	}
	return cost
}

// runeCost prices a character outside ASCII. One that the tokenizer has hardly seen takes a token for each byte.
func runeCost(r rune, afterSpace bool) Cost {
	if firstKana <= r && r <= lastHangul {
		return cjkCost(r, afterSpace)
	}
	i := sort.Search(len(scripts), func(i int) bool { return scripts[i].last >= r })
	if i < len(scripts) && scripts[i].first <= r {
		return scripts[i].cost
	}
	return Cost(utf8.RuneLen(r)) * token
}
