package axtree

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Nothing in a page tells "Order 17" from "Total 17" but the words. A number is taken to name a record unless its form
// or a word beside it says that it counts or measures, so what these lists lack costs a ref and never misleads.
var (
	measure = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[\p{Sc}%°×]|^\(\d{1,2}\)|^\d+:\d\d:\d\d|^[-+−]\d|^\d+[.,]\d+$|^\d+(?:ms|[smhdx]|px|[kKMG]B|k?g|[ck]?m)$`)
	})
	tallies = strings.Fields("total subtotal sum amount price balance count counter quantity qty score points clicks likes votes " +
		"views items results unread remaining left cart basket")
	units = strings.Fields("ms sec second min minute hour day week time item result point click like vote view kb mb gb")
	// These count only what has no word before it: "2 of 5 done", but not "Order 2 of 5".
	looseUnits = strings.Fields("of new more unread remaining left selected")
)

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

func lettersOf(word string) string {
	return strings.Map(func(r rune) rune { return either(unicode.IsLetter(r), r, -1) }, word)
}

// counts reports whether a word with a digit in it is a count or an amount. The words beside it may be empty.
func counts(before, number, after string) bool {
	number, lead, next := strings.TrimRight(number, ".,:;"), strings.ToLower(lettersOf(before)), strings.ToLower(lettersOf(after))
	switch {
	case strings.HasPrefix(number, "#"), strings.IndexFunc(number, unicode.IsLetter) == 0 && !strings.ContainsFunc(number, unicode.IsSymbol):
		return false
	case measure().MatchString(number), !hasDigit(before) && measure().MatchString(before), !hasDigit(after) && measure().MatchString(after):
		return true
	case slices.Contains(looseUnits, next):
		return lead == "" || slices.Contains(tallies, lead)
	}
	return slices.Contains(tallies, lead) || slices.Contains(units, strings.TrimSuffix(next, "s")) || slices.Contains(units, next)
}

// namingNumbers hashes the numbers in a text that may be a record's. A number that stands alone is read
// after the word that precedes the text.
func namingNumbers(before string, words []string) (hash uint64) {
	if len(words) > 1 {
		before = ""
	}
	for i, word := range words {
		var after string
		if i+1 < len(words) {
			after = words[i+1]
		}
		isTotal := before == "of" && i > 1 && hasDigit(words[i-2])
		if hasDigit(word) && !isTotal && !counts(before, word, after) {
			hash = mix(hash, hashOf(strings.TrimRight(word, ".,:;")))
		}
		before = word
	}
	return hash
}

var numberedTitle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(\pL[\pL ]*?)[ -]#?|(#))(\d+)(?:[.,:]?\s+(\S+)|[.,:]?$)`)
})

// numbered splits an item's text that opens as "Order 17" or "#17" does.
func numbered(text string) (kind, number string) {
	parts := numberedTitle().FindStringSubmatch(text)
	if parts == nil || parts[2] == "" && counts(parts[1][strings.LastIndexByte(parts[1], ' ')+1:], parts[3], parts[4]) {
		return "", ""
	}
	return parts[1] + parts[2], parts[3]
}
