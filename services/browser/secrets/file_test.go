package secrets

import (
	"maps"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]map[string]string{
		"# note\r\n\r\nexport A = b c # why\rB=": {"A": "b c", "B": ""},
		"A=p$x#1\nA=p$x#1":                       {"A": "p$x#1"},
		`A="x\ny # z"` + "\n" + `B='x\n'`:        {"A": "x\ny # z", "B": `x\n`},
		"A= # nothing yet":                       {"A": ""},
		`A="say \"hi\""`:                         {"A": `say "hi"`},
		"hunter2":                                nil,
		`A="hunter2`:                             nil,
		"A=hunter2\nA=other":                     nil,
	} {
		got, err := Parse(text)
		if !maps.Equal(got, want) || (err != nil) != (want == nil) || (err != nil && strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("A=hunter2 # note\nexport B='x y'\r\nC=\"1\\n2\"")
	f.Fuzz(func(t *testing.T, text string) {
		named, _ := Parse(text)
		masker := New(named)
		for name, value := range named {
			if masker.Reveal(name) != value || (value != "" && !strings.Contains(masker.mask(value, inField), "[secret ")) {
				t.Errorf("%s is not typed as %q, or not masked", name, value)
			}
		}
	})
}
