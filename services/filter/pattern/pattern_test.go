package pattern

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

var (
	ignoreCase = Options{IgnoreCase: true}
	wholeWords = Options{WholeWords: true}
)

var matchCases = []struct {
	pattern string
	options Options
	yes, no []string
}{
	{pattern: ``, yes: []string{"", "a"}},
	{pattern: `pay.*now|later`, yes: []string{"pay it now", "later"}, no: []string{"now pay", "pay\nnow", "Later"}},
	{pattern: `^Help$`, yes: []string{"Help", "a\nHelp\nb", "Help\n"}, no: []string{"Help me", "Help\r\n"}},
	{pattern: `\AHelp\z`, yes: []string{"a\nHelp\nb"}, no: []string{" Help"}},
	{pattern: `^$`, yes: []string{"", "a\n\nb", "\n"}, no: []string{"a\n", "a\nb"}},
	{pattern: `a\sb|c[^x]d|(?s)e.f`, yes: []string{"a\u00a0b", "c d", "e f"}, no: []string{"a\nb", "c\nd", "e\nf"}},
	{pattern: `^\d{2,3}$`, yes: []string{"12", "۱۲۳"}, no: []string{"1", "1234", "½½"}},
	{pattern: `^\w+$`, yes: []string{"naïve", "हिन्दी", "a_1", "e\u0301"}, no: []string{"a-b", "€"}},
	{pattern: `\bna\b`, yes: []string{"na ja"}, no: []string{"naïve", "Ōna"}},
	{pattern: `\Bve`, yes: []string{"naïve"}, no: []string{"ve", "«ve"}},
	{pattern: `\<год\>`, yes: []string{"новый год!"}, no: []string{"погода", "годы"}},
	{pattern: `\b{start-half}-v\b{end-half}`, yes: []string{"rg -v x"}, no: []string{"rg-v", "-vv"}},
	{pattern: `(?-u:\b)na(?-u:\b)`, yes: []string{"naïve"}, no: []string{"name"}},
	{pattern: `^(?-u:\w)+$`, yes: []string{"name"}, no: []string{"naïve"}},
	{pattern: `F#`, options: wholeWords, yes: []string{"in F# too", "F#"}, no: []string{"F#7", "ÄF#"}},
	{pattern: `in|inner`, options: wholeWords, yes: []string{"inner", "inn in"}, no: []string{"inn", "thin"}},
	{pattern: `kσ`, options: ignoreCase, yes: []string{"KΣ", "\u212aς"}, no: []string{"ks"}},
	{pattern: `^[^a-z]$`, options: ignoreCase, yes: []string{"1"}, no: []string{"A", "ſ"}},
	{pattern: `a(?i)b|c`, yes: []string{"aB", "C"}, no: []string{"AB"}},
	{pattern: `((?i)a)b`, yes: []string{"Ab"}, no: []string{"AB"}},
	{pattern: `(?x) a \  [b c] {2}`, yes: []string{"a cb"}, no: []string{"a  b"}},
	{pattern: `^[a-z&&[^aeiou]]+$`, yes: []string{"xyz"}, no: []string{"abc"}},
	{pattern: `^[a-c~~b-d]$`, yes: []string{"a", "d"}, no: []string{"b", "c"}},
	{pattern: `^[\pL--\p{Latin}]$`, yes: []string{"λ"}, no: []string{"é", "1"}},
	{pattern: `^[]a-]$`, yes: []string{"]", "a", "-"}, no: []string{"b"}},
	{pattern: `^[[:^alpha:][:upper:]]$`, yes: []string{"é", "A", "1"}, no: []string{"a"}},
	{pattern: `\p{ sc = grek }\P{uppercase-letter}`, yes: []string{"Λλ"}, no: []string{"ΛΛ", "Ll"}},
	{pattern: `\p{Extended_Pictographic}`, yes: []string{"🙂"}, no: []string{":)"}},
	{pattern: `\x41\u00e9\x{1F642}\U0001F642\/`, yes: []string{"Aé🙂🙂/"}, no: []string{"x41"}},
	{pattern: `^(a*)*b+?c{0}$`, yes: []string{"aab", "b"}, no: []string{"aa", "bc"}},
}

func mustCompile(t testing.TB, pattern string, o Options) *Matcher {
	t.Helper()
	m, err := Compile(pattern, o)
	if err != nil {
		t.Fatalf("Compile(%#q): %v", pattern, err)
	}
	return m
}

func TestMatch(t *testing.T) {
	for _, c := range matchCases {
		m := mustCompile(t, c.pattern, c.options)
		for _, text := range slices.Concat(c.yes, c.no) {
			if got, want := m.Match(text), slices.Contains(c.yes, text); got != want {
				t.Errorf("%#q %+v on %q: got %v", c.pattern, c.options, text, got)
			}
		}
	}
}

var errorCases = map[string]string{
	`é (3`:                    "character 3 (`(3`): this \"(\" is never closed",
	`a)`:                      "closes no group",
	`[a`:                      `"[" is never closed`,
	`+1`:                      "nothing before it to repeat",
	`(?i)*`:                   "nothing before it to repeat",
	`a{,2}`:                   "a count is written",
	`a{3,2}`:                  "minimum is above",
	`a(?=b)`:                  "look-around",
	`(?<!a)b`:                 "look-around",
	`(a)\1`:                   "back-references",
	`(?<a>x)(?<a>y)`:          "already has this name",
	`(?<1>x)`:                 "a group is named",
	`(?z)`:                    "flags are written",
	`(?R)a$`:                  "flag R is not supported",
	`(?-u).`:                  "raw bytes",
	`a\nb`:                    "line break",
	"a\nb":                    "line break",
	`[z-a]`:                   "backwards",
	`[\w-a]`:                  "between two characters",
	`[\b]`:                    "stands for a position",
	`\h`:                      "escape is unknown",
	`a\`:                      "ends in a backslash",
	`\uD800`:                  "surrogate",
	`\p{scx=Greek}`:           `"scx=Greek" is unknown or not supported`,
	"\xff":                    "UTF-8",
	`(.?){3000}`:              "too large",
	`(a{1000}){1000}`:         "too large",
	`((){9999}){99999}`:       "too large",
	strings.Repeat("(", 300):  "nested more than",
	strings.Repeat("[", 300):  "nested more than",
	strings.Repeat(`\W`, 900): "too many large classes",
	strings.Repeat("a", 1e5):  "longer than the limit",
}

func TestErrors(t *testing.T) {
	for pattern, want := range errorCases {
		if _, err := Compile(pattern, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", pattern, err, want)
		}
	}
}

func TestCompileText(t *testing.T) {
	for _, c := range []struct {
		pattern string
		options TextOptions
		text    string
		want    string
	}{
		{`^b`, TextOptions{}, "a\nb", `[]`},
		{`(?m)^.$`, TextOptions{}, "a\nb", `[[0 1] [2 3]]`},
		{`b$`, TextOptions{}, "b\nb\n", `[[2 3]]`},
		{`b\z`, TextOptions{}, "b\n", `[]`},
		{`a\n`, TextOptions{}, "a\n", `[[0 2]]`},
		{`a.b`, TextOptions{}, "a\nb", `[]`},
		{`A . B # comment`, TextOptions{IgnoreCase: true, IgnoreSpace: true, DotAll: true}, "a\nb", `[[0 3]]`},
		{`é*`, TextOptions{}, "éa", `[[0 2] [2 2] [3 3]]`},
		{`\b(\w)(x)?`, TextOptions{}, "éa b", `[[0 2 0 2 -1 -1] [4 5 4 5 -1 -1]]`},
	} {
		m, err := CompileText(c.pattern, c.options)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(slices.Collect(m.Matches(c.text))); got != c.want {
			t.Errorf("%#q on %q: got %s, want %s", c.pattern, c.text, got, c.want)
		}
	}
}

// On ASCII text and the syntax that both share, Go's regexp is an oracle for where a match and its groups lie.
func TestFirstMatchAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var generate func(depth int) string
	generate = func(depth int) string {
		atom := pick(random, "a", "b", " ", ".", "[ab]", `\w`)
		if depth == 0 {
			return atom
		}
		a, b := generate(depth-1), generate(depth-1)
		return pick(random, a+b, a+b, "("+a+"|"+b+")", a+pick(random, `\b`, `\B`, "^", "$")+b,
			"("+atom+a+")"+pick(random, "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,2}?", "{2,}"))
	}
	for range 2000 {
		source := generate(random.IntN(4))
		m, err := CompileText(source, TextOptions{})
		if err != nil {
			t.Fatal(err)
		}
		oracle := regexp.MustCompile(source)
		for range 10 {
			text := randomText(random, 10, "a", "b", " ")
			var got []int
			for got = range m.Matches(text) {
				break
			}
			if want := oracle.FindStringSubmatchIndex(text); !slices.Equal(got, want) {
				t.Fatalf("%#q on %q: got %v, want %v", source, text, got, want)
			}
		}
	}
}

// This pattern needs a state for each of 2^20 endings, so the cache must start afresh many times.
func TestFullCacheStaysRightAndBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var noise strings.Builder
	for range 50_000 {
		noise.WriteString(pick(random, "a", "b"))
	}
	d := newDFA(mustCompile(t, `^x.*a[ab]{20}c`, Options{}).program)
	tail := strings.Repeat("b", 20) + "c"
	for _, decider := range []string{"a", "b"} {
		if got, err := d.match(t.Context(), "x"+noise.String()+decider+tail); err != nil || got != (decider == "a") {
			t.Errorf("with %s: got %v, %v", decider, got, err)
		}
	}
	if most := maxCacheBytes / 1000; len(d.states) > most {
		t.Errorf("%d states are kept, want at most %d", len(d.states), most)
	}
}

func TestSlowSearchEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := mustCompile(t, `a.{0,2000}b`, Options{}).MatchContext(ctx, "aaa"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentUse(t *testing.T) {
	m := mustCompile(t, `\b\d*7\b`, Options{})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for i := range 2000 {
				if got := m.Match(fmt.Sprint("№ ", i)); got != (i%10 == 7) {
					t.Errorf("%d: got %v", i, got)
				}
			}
		})
	}
	group.Wait()
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomText(random *rand.Rand, most int, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(pick(random, pieces...))
	}
	return text.String()
}

// FuzzCompile checks that errors stay one short line, and that the DFA and the Pike machine agree.
func FuzzCompile(f *testing.F) {
	for _, c := range matchCases {
		f.Add(c.pattern, c.yes[0], false)
	}
	for pattern := range errorCases {
		f.Add(fmt.Sprintf("%.300s", pattern), "a\n", true)
	}
	f.Fuzz(func(t *testing.T, pattern, text string, whole bool) {
		m, err := Compile(pattern, Options{})
		if whole {
			m, err = CompileText(pattern, TextOptions{})
		}
		if err != nil {
			if message := err.Error(); len(message) > 1000 || strings.Contains(message, "\n") || !utf8.ValidString(message) {
				t.Fatalf("the error is not one short line: %q", message)
			}
			return
		}
		got := m.Match(text)
		if !whole {
			text = strings.TrimSuffix(text, "\n")
		}
		pike := finder{program: m.program, visited: newVisited(m.program)}
		if found := pike.find(text, 0); got != (found != nil) {
			t.Fatalf("Match gives %v, but the first match is %v", got, found)
		}
	})
}

func FuzzLiteral(f *testing.F) {
	f.Add(`a.b*[c]{2} (d|e)^$ \<é\> #&&--~~`)
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > MaxBytes/2 || !utf8.ValidString(text) || strings.Contains(text, "\n") {
			t.Skip()
		}
		if m := mustCompile(t, "^"+Literal(text)+"$", Options{}); !m.Match(text) || m.Match(text+"x") {
			t.Fatalf("%#q does not match exactly %q", Literal(text), text)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	records := make([]string, 10_000)
	for i := range records {
		records[i] = fmt.Sprintf("button\nOrder %d für Zoë\ne%d\nbtn btn-primary\nbutton button Order %d für Zoë class:btn btn-primary", i, i, i)
	}
	for _, pattern := range []string{`checkout`, `button.*submit|input.*email`, `(?i)\b\w+ 9\d{3}\b`} {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				m := mustCompile(b, pattern, Options{})
				for _, record := range records {
					m.Match(record)
				}
			}
		})
	}
}
