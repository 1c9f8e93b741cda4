package pattern

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

type span struct{ lo, hi rune }

// set is a set of characters: sorted spans that neither overlap nor touch. It is never changed once made.
type set []span

func union(sets ...set) set {
	spans := slices.Concat(sets...)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.lo <= merged[last].hi+1 {
			merged[last].hi = max(merged[last].hi, s.hi)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func fromTables(tables ...*unicode.RangeTable) set {
	var spans set
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			spans = append(spans, span{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			spans = append(spans, span{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(spans)
}

func (s set) contains(r rune) bool {
	lo, hi := 0, len(s)
	for lo < hi {
		if mid := (lo + hi) / 2; s[mid].hi < r {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo < len(s) && s[lo].lo <= r
}

func (s set) negated() set {
	gaps := make(set, 0, len(s)+1)
	var next rune
	for _, part := range s {
		if part.lo > next {
			gaps = append(gaps, span{next, part.lo - 1})
		}
		next = part.hi + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, span{next, unicode.MaxRune})
	}
	return gaps
}

func (s set) minus(other set) set { return union(s.negated(), other).negated() }

// folded adds the other cases of each character, by Unicode's simple case folding.
func (s set) folded() set {
	var others set
	addCases := func(r rune) {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			if !s.contains(other) {
				others = append(others, span{other, other})
			}
		}
	}
	for _, part := range s {
		if part.lo == part.hi {
			addCases(part.lo)
			continue
		}
		cased := casedRunes()
		first, _ := slices.BinarySearch(cased, part.lo)
		for i := first; i < len(cased) && cased[i] <= part.hi; i++ {
			addCases(cased[i])
		}
	}
	return union(s, others)
}

// casedRunes lists, in order, the characters that have another case.
var casedRunes = sync.OnceValue(func() []rune {
	var runes []rune
	for _, c := range unicode.CaseRanges {
		for r := rune(c.Lo); r <= rune(c.Hi); r++ {
			runes = append(runes, r, unicode.SimpleFold(r))
		}
	}
	slices.Sort(runes)
	return slices.Compact(runes)
})
