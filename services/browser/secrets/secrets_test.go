package secrets

import (
	"maps"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/internal/snapshot"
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
			if masker.Reveal(name) != value || (value != "" && !strings.Contains(masker.Data(value), "[secret ")) {
				t.Errorf("%s is not typed as %q, or not masked", name, value)
			}
		}
	})
}

func TestMasker(t *testing.T) {
	key := "sk-" + strings.Repeat("0123456789abcdef", 9)
	masker := New(map[string]string{"KEY": key})
	masker.AddPassword("hunter2&/ é")
	masker.AddPassword("4821")
	masker.AddPassword("Search4me")
	masker.AddURL("https://me:s3cr%40t9@example.com/")
	masker.AddHeader("Authorization", "Bearer token-77")
	masker.AddHeader("Cookie", "consent=accepted; id=sess10n")
	for text, want := range map[string]string{
		"a hunter2&/ é b":                  "a [masked] b",
		"?p=hunter2%26%2F+%C3%A9":          "?p=[masked]",
		"hunter2%2526%252F%2520%25C3%25A9": "[masked]",
		`"hunter2&\/ \u00e9"`:              `"[masked]"`,
		"HUNTER2&/ É":                      "[masked]",
		`{"pin":"4821"} ?pin=4821&n=48210`: `{"pin":"[masked]"} ?pin=[masked]&n=48210`,
		"order 4821\x00":                   "order 4821\x00",
		"https://me:s3cr%40t9@example.com": "https://me:[masked]@example.com",
		"token-77 sess10n":                 "[masked] [masked]",
		"accepted, consent=accepted":       "accepted, [masked]",
		snapshot.Cut("Copy "+key, 60):      "Copy [secret KEY]…",
		key[:50] + "…" + key[100:] + "}":   "[secret KEY]…[secret KEY]}",
		"Search…":                          "Search…",
	} {
		if got := masker.Data(text); got != want {
			t.Errorf("Data(%q) = %q, want %q", text, got, want)
		}
	}
}
