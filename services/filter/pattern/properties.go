package pattern

import (
	"strings"
	"sync"
	"unicode"
)

//go:generate go run emoji_gen.go

var (
	digitSet = sync.OnceValue(func() set { return fromTables(unicode.Nd) })
	spaceSet = sync.OnceValue(func() set { return fromTables(unicode.White_Space) })
	wordSet  = sync.OnceValue(func() set {
		return union(alphabeticSet(), fromTables(unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control))
	})
)

func alphabeticSet() set {
	return fromTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

// asciiClass returns a class such as [:alpha:], or nil.
func asciiClass(name string) set {
	switch name {
	case "alnum":
		return set{{'0', '9'}, {'A', 'Z'}, {'a', 'z'}}
	case "alpha":
		return set{{'A', 'Z'}, {'a', 'z'}}
	case "ascii":
		return set{{0, 0x7F}}
	case "blank":
		return set{{'\t', '\t'}, {' ', ' '}}
	case "cntrl":
		return set{{0, 0x1F}, {0x7F, 0x7F}}
	case "digit":
		return set{{'0', '9'}}
	case "graph":
		return set{{'!', '~'}}
	case "lower":
		return set{{'a', 'z'}}
	case "print":
		return set{{' ', '~'}}
	case "punct":
		return set{{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}
	case "space":
		return set{{'\t', '\r'}, {' ', ' '}}
	case "upper":
		return set{{'A', 'Z'}}
	case "word":
		return set{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}
	case "xdigit":
		return set{{'0', '9'}, {'A', 'F'}, {'a', 'f'}}
	}
	return nil
}

// propertyIndex maps loosely written names to sets, which are made when first asked for.
type propertyIndex map[string]func() set

func (index propertyIndex) add(build func() set, names ...string) {
	build = sync.OnceValue(build)
	for _, name := range names {
		index[looseName(name)] = build
	}
}

func tables(list ...*unicode.RangeTable) func() set {
	return func() set { return fromTables(list...) }
}

func fixed(s set) func() set { return func() set { return s } }

var categories = sync.OnceValue(func() propertyIndex {
	index := propertyIndex{}
	for name, table := range unicode.Categories {
		index.add(tables(table), name)
	}
	for alias, name := range unicode.CategoryAliases {
		index.add(tables(unicode.Categories[name]), alias)
	}
	// No text holds a surrogate.
	delete(index, "cs")
	delete(index, "surrogate")
	index.add(fixed(set{}.negated()), "Any")
	index.add(fixed(asciiClass("ascii")), "ASCII")
	index.add(func() set { return fromTables(unicode.Cn).negated() }, "Assigned")
	return index
})

var scripts = sync.OnceValue(func() propertyIndex {
	index := propertyIndex{}
	for name, table := range unicode.Scripts {
		index.add(tables(table), name)
	}
	for code, name := range map[string]string{
		"Arab": "Arabic", "Armn": "Armenian", "Beng": "Bengali", "Cyrl": "Cyrillic", "Deva": "Devanagari", "Geor": "Georgian",
		"Grek": "Greek", "Hang": "Hangul", "Hani": "Han", "Hebr": "Hebrew", "Hira": "Hiragana", "Kana": "Katakana",
		"Latn": "Latin", "Taml": "Tamil", "Zinh": "Inherited", "Zyyy": "Common",
	} {
		index.add(tables(unicode.Scripts[name]), code)
	}
	return index
})

var binaryProperties = sync.OnceValue(func() propertyIndex {
	index := propertyIndex{}
	for name, table := range unicode.Properties {
		// The Other_ properties are only parts of others, and change freely between versions of Unicode.
		if !strings.HasPrefix(name, "Other_") {
			index.add(tables(table), name)
		}
	}
	index.add(spaceSet, "space", "WSpace")
	index.add(alphabeticSet, "Alphabetic", "Alpha")
	index.add(tables(unicode.Ll, unicode.Other_Lowercase), "Lowercase", "Lower")
	index.add(tables(unicode.Lu, unicode.Other_Uppercase), "Uppercase", "Upper")
	index.add(tables(unicode.LC, unicode.Other_Lowercase, unicode.Other_Uppercase), "Cased")
	index.add(tables(unicode.Sm, unicode.Other_Math), "Math")
	index.add(fixed(emoji), "Emoji")
	index.add(fixed(emojiPresentation), "Emoji_Presentation", "EPres")
	index.add(fixed(emojiModifier), "Emoji_Modifier", "EMod")
	index.add(fixed(emojiModifierBase), "Emoji_Modifier_Base", "EBase")
	index.add(fixed(emojiComponent), "Emoji_Component", "EComp")
	index.add(fixed(extendedPictographic), "Extended_Pictographic", "ExtPict")
	return index
})

// property returns the set that \p{name} stands for.
func property(name string) (set, bool) {
	indexes := []func() propertyIndex{categories, scripts, binaryProperties}
	if at := strings.IndexAny(name, "=:"); at >= 0 {
		switch looseName(name[:at]) {
		case "gc", "generalcategory":
			indexes = indexes[:1]
		case "sc", "script":
			indexes = indexes[1:2]
		default:
			return nil, false
		}
		name = name[at+1:]
	}
	for _, index := range indexes {
		if build, ok := index()[looseName(name)]; ok {
			return build(), true
		}
	}
	return nil, false
}

// looseName drops what Unicode ignores in a property's name: case, separators and a leading "is".
func looseName(name string) string {
	name = strings.ToLower(name)
	if name != "isc" {
		name = strings.TrimPrefix(name, "is")
	}
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' {
			return -1
		}
		return r
	}, name)
}
