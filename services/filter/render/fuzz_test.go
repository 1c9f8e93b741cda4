package render

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
)

func FuzzSectionsHoldAllTheText(f *testing.F) {
	f.Add("intro\n# A\n```\n# code\n```\n~~~~\n## B\n####### seven\n#")
	f.Fuzz(func(t *testing.T, markdown string) {
		var joined strings.Builder
		for _, s := range sectionsOf(markdown) {
			joined.WriteString(s.text)
		}
		if joined.String() != markdown {
			t.Errorf("got %q", joined.String())
		}
		(&Reader{outline: true}).Select(markdown)
	})
}

func FuzzDifferingIsAPartOfTheOldText(f *testing.F) {
	for _, seed := range [][2]string{{"one two three", "one 2 three"}, {"a b", "a  b"}, {"é港", "è湾"}, {"aaa", "aaaa"}, {"a", ""}, {" ", "  "}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, old, now string) {
		if !utf8.ValidString(old) || old == "" {
			t.Skip()
		}
		got := differing(old, now)
		if got == "" || !utf8.ValidString(got) || !strings.Contains(old, strings.Trim(got, snapshot.Ellipsis)) {
			t.Errorf("got %q", got)
		}
	})
}
