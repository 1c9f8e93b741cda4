package pattern

import (
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the patterns that are compared with ripgrep")
	rounds = flag.Int("rounds", 1500, "how many patterns of each kind are compared with ripgrep")
)

// ripgrep returns the indexes of the lines that the real program matches, or false if it refuses the pattern.
func ripgrep(t *testing.T, pattern string, o Options, lines []string) (matching []int, valid bool) {
	t.Helper()
	path := os.Getenv("PAGESIFT_TEST_RG")
	if path == "" {
		t.Skip("set PAGESIFT_TEST_RG to ripgrep 14 or later to compare with it")
	}
	rg := exec.CommandContext(t.Context(), path, "--no-config", "--text", "--encoding=none", "--line-number", "--regexp="+pattern)
	if o.IgnoreCase {
		rg.Args = append(rg.Args, "--ignore-case")
	}
	if o.WholeWords {
		rg.Args = append(rg.Args, "--word-regexp")
	}
	rg.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	output, err := rg.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && exit.ExitCode() > 0 {
		return nil, exit.ExitCode() == 1
	} else if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		number, _, _ := strings.Cut(line, ":")
		n, err := strconv.Atoi(number)
		if err != nil {
			t.Fatal(err)
		}
		matching = append(matching, n-1)
	}
	return matching, true
}

// compare reports whether both sides took the pattern.
func compare(t *testing.T, pattern string, o Options, lines []string) bool {
	t.Helper()
	want, valid := ripgrep(t, pattern, o, lines)
	m, err := Compile(pattern, o)
	switch {
	case err != nil:
		// ripgrep wraps a pattern in a group, and so happens to accept "a)(b".
		if valid && !strings.Contains(err.Error(), "not supported") && !strings.Contains(err.Error(), "closes no group") {
			t.Errorf("%#q: ripgrep accepts it, but: %v", pattern, err)
		}
		return false
	case !valid:
		t.Errorf("%#q: ripgrep refuses it", pattern)
		return false
	}
	for i, line := range lines {
		if _, wanted := slices.BinarySearch(want, i); m.Match(line) != wanted {
			t.Errorf("%#q %+v on %+q: ripgrep says %v", pattern, o, line, wanted)
			break
		}
	}
	return true
}

var letters = []string{"a", "a", "b", "B", "k", "\u212a", "s", "é", "É", "ß", "σ", "Σ", "ς", "İ", "ж", "語", "कि", "\u0301", "1", "٣", "_", " ", " ", "\u00a0", "-", ".", "+", "]", "&", "🙂", "\t", "\r"}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return pick(g.Rand, choices...) }

func (g generator) literal() string { return Literal(g.pick(letters...)) }

func (g generator) namedClass() string {
	return g.pick(`\w`, `\W`, `\d`, `\D`, `\s`, `\S`, `\pL`, `\p{Lu}`, `\P{Ll}`, `\p{Greek}`, `\p{sc=Han}`, `\PM`, `\p{Emoji}`, `\x61`, `\u{e9}`)
}

func (g generator) class(depth int) string {
	class := g.pick("[", "[", "[^")
	for i := range 1 + g.IntN(3) {
		if i > 0 {
			class += g.pick("", "", "", "&&", "--", "~~")
		}
		if depth > 0 && g.IntN(4) == 0 {
			class += g.class(depth - 1)
		} else {
			class += g.pick(g.literal(), g.namedClass(), g.pick("a-z", "A-K", "α-ω", "0-é", "[:alpha:]", "[:^lower:]", "[:punct:]"))
		}
	}
	return class + "]"
}

func (g generator) pattern(depth int) string {
	var pattern strings.Builder
	for range 1 + g.IntN(3) {
		switch choice := g.IntN(12); {
		case choice < 4:
			pattern.WriteString(g.literal())
		case choice < 6:
			pattern.WriteString(g.pick(".", g.namedClass(), g.namedClass()))
		case choice < 8:
			pattern.WriteString(g.class(1))
		case choice < 10 || depth == 0:
			pattern.WriteString(g.pick("^", "$", `\b`, `\b`, `\B`, `\<`, `\>`, `\A`, `\z`, `\b{start-half}`, `\b{end-half}`, `(?-u:\b)`, `(?-u:\w)`, `(?-u:k)`))
		default:
			pattern.WriteString(g.pick("(", "(?:", "(?i:", "(?-i:", "(?s-m:", "((?i)") + g.pattern(depth-1) + g.pick(")", "|)", "|"+g.pattern(depth-1)+")"))
		}
		pattern.WriteString(g.pick("", "", "", "", g.pick("*", "+", "?", "+?", "{2}", "{0,2}", "{2,}")))
	}
	return pattern.String()
}

// scraps joins pieces of syntax at random, which finds the corners of the grammar.
func (g generator) scraps() string {
	return g.pick("", "", "(?x)") + g.pick("", "[") + randomText(g.Rand, 6,
		"a", "b", "é", "1", "2", " ", ",", "-", "-", "^", "$", ".", "*", "+", "?", "|", "&", "&&", "~~", ":", "<", ">", "(", ")", "(?", "(?i)", "(?<n>",
		"[", "]", "]", "[:alpha:]", "{", "}", "{1", "{2}", `\`, `\b`, `\w`, `\p`, `\x`, "L", "i", "u") + g.pick("", "]")
}

func TestGeneratedPatternsAgreeWithRipgrep(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	compared := 0
	for range *rounds {
		lines := slices.Clone(letters)
		for range 60 {
			lines = append(lines, randomText(g.Rand, 6, letters...))
		}
		if compare(t, g.pattern(2), Options{IgnoreCase: g.IntN(3) == 0, WholeWords: g.IntN(4) == 0}, lines) {
			compared++
		}
		compare(t, g.scraps(), Options{}, append(lines, strings.Split("2,^$*?|~:<>()[{}\\Liu", "")...))
	}
	if compared < *rounds*9/10 {
		t.Errorf("only %d of %d patterns were valid", compared, *rounds)
	}
}

func TestCasesAgreeWithRipgrep(t *testing.T) {
	for _, c := range matchCases {
		compare(t, c.pattern, c.options, strings.Split(strings.Join(slices.Concat(c.yes, c.no), "\n"), "\n"))
	}
}

// The sample keeps to old, settled characters, since Go and ripgrep may follow different versions of Unicode.
func TestPropertiesAgreeWithRipgrep(t *testing.T) {
	lines := strings.Split("aZ5_ \t!$+^(«»)-éÉßǅʰªµ×λΩжאبकाก한あア語ⅣⒶ²٣€©😀✅🏽\u00a0\u00ad\u200d\u2028\u20dd\ue000\U000e01f0", "")
	for _, index := range []propertyIndex{categories(), scripts(), binaryProperties()} {
		for _, name := range slices.Sorted(maps.Keys(index)) {
			compare(t, `\p{`+name+`}`, Options{}, lines)
		}
	}
}
