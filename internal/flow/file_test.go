package flow

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/pagesift/pagesift/internal/steps"
	"github.com/pagesift/pagesift/internal/target"
)

const sample = `# Ordering
pagesift test 1
base http://shop.test
secrets PASSWORD

open /cart
  + title: Cart

# The total has tax in it.
click button "Pay now" in row Ann
  - text: Empty
  # The number is random.
  ~ text: Order *, total 90
  + checkbox "Gift" [checked] in row "Ann"
  > POST /api/order 200 x2
  ? ! Blocked by *
  + ...
# The end
`

func meaning(test *Test) (lines []string) {
	lines = append([]string{test.Base}, test.Secrets...)
	for _, step := range test.Steps {
		lines = append(lines, step.String())
		for _, e := range step.Expected {
			lines = append(lines, e.String())
		}
	}
	return lines
}

func TestAFileWorksAsPeopleSaveIt(t *testing.T) {
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	for name, text := range map[string]string{
		"BOM and CRLF":     "\uFEFF" + replaced("\n", "\r\n"),
		"CR":               replaced("\n", "\r"),
		"UTF-16":           wide,
		"no final newline": strings.TrimSuffix(sample, "\n# The end\n"),
		"tabs":             replaced("  ", "\t"),
		"no indentation":   replaced("  ", ""),
		"all indented":     "  " + replaced("\n", "\n  "),
		"trailing spaces":  replaced("\n", " \u00a0\t\n"),
		"blank lines":      "\n" + replaced("\n", "\n\n"),
		"letter case":      replaced("pagesift test", "Pagesift Test", "base http://shop", "Base: HTTP://Shop", "click", "Click", "POST", "post", "text:", "Text:", "checked", "Checked", "x2", "X2"),
		"other quotes":     replaced(`"Gift"`, "“Gift”", `row "Ann"`, "row 'Ann'", "...", "…", "x2", "×2"),
		"pasted line":      replaced("[checked]", "[required] [checked] [ref=e7]"),
		"tight marks":      replaced("+ ", "+", "? ! ", "?!", "shop.test", "shop.test:80/"),
	} {
		if got, want := meaning(parse(t, text)), meaning(parse(t, sample)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read as %q, want %q", name, got, want)
		}
	}
	for _, text := range []string{sample, replaced("\n", "\r\n"), replaced("  ", "\t")} {
		if got := string(parse(t, text).Bytes()); got != text {
			t.Errorf("written back as\n%s", got)
		}
	}
}

func TestABadFileNamesItsFault(t *testing.T) {
	const head = "pagesift test 1\nopen a.test\n"
	for text, want := range map[string]string{
		"":                                   "no saved test",
		"open a.test":                        "no saved test",
		"pagesift test 2\nopen a.test":       "line 1: the test is of version 2",
		"pagesift test 1":                    "no steps",
		"pagesift test 1\n+ text: a":         "line 2: what is expected belongs beneath a step",
		"pagesift test 1\nbase shop":         "line 2: the base URL",
		head + "base http://a.test":          "line 3: base belongs before",
		head + "clack x":                     "line 3: there is no step",
		head + "click e7":                    "line 3: a ref",
		head + "snapshot":                    "line 3: snapshot is no action",
		head + "open 'a.test/?t=[masked]'":   "line 3: a secret was left out",
		head + "+ Thank you":                 `line 3: "Thank you" is not of the form`,
		head + "+ button [chekced]":          "line 3: there is no state",
		head + "> /api":                      "line 3: a request is written as",
		head + "? text: a":                   "line 3: put ? in front",
		head + "<<<<<<< HEAD":                "line 3: there is no step",
		head + "type a 'b\nc'\n!":            "line 5: give the error's message",
		head + strings.Repeat("back\n", 500): "at most 500 steps",
		strings.Repeat(" ", MaxBytes+1):      "at most 4 MiB",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestPageTextStaysText(t *testing.T) {
	pieces := []string{"*", `\`, `"`, "'", "\n", "\r", "\t", " ", "\u00a0", "\u2028", "\x1b", ": ", "[checked]", "]", " in row ", "#", "...", " x2", `\u0041`, "n", "é", Wild}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (text string) {
		for range 1 + random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	open, _ := steps.Parse([]string{"open", "a.test"})
	for range 1000 {
		expected := []Expectation{
			{Mark: Comes, Count: 1, Line: Line{"link", text(), []string{"files=" + text()}, target.Scope{Role: "row", Text: text()}, text()}},
			{Mark: Error, Optional: true, Count: 1, Line: Line{Text: text()}},
		}
		written := (&Test{Steps: []*Step{{Step: open, Expected: expected}}}).Bytes()
		read := parse(t, string(written)).Steps[0].Expected
		for i := range read {
			read[i].source = source{}
		}
		if !reflect.DeepEqual(read, expected) {
			t.Fatalf("%#v is written as\n%s\nand read as %#v", expected, written, read)
		}
	}
}

func TestUpdateKeepsCommentsAndWildcards(t *testing.T) {
	test := parse(t, "pagesift test 1\nopen http://a.test/\n  + url: *\n\n# Pay.\nclick   button Pay\n\t# Gone soon.\n\t+ link \"Old\"\n\t# Random.\n\t+ text: Order *, total 90\n\t+ heading \"Th*\"\n")
	replay(t, test, "$ open http://a.test/\n@ http://a.test/\n$ click button Pay\ntext: Your order 77, total 91\nheading \"Thanks\"\n> POST /pay 200", (*Round).Update)
	const want = "pagesift test 1\nopen http://a.test/\n  + url: *\n\n# Pay.\nclick   button Pay\n\t# Gone soon.\n\t# Random.\n  + text: Your order *, total 91\n\t+ heading \"Th*\"\n  > POST /pay 200\n"
	if got := string(test.Bytes()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSteady(t *testing.T) {
	for text, want := range map[string]string{
		"at 2027-01-04T14:03:12.033Z.":               "at *.",
		"Mon, 4 Jan 2027 2:03 PM by Ann":             "* by Ann",
		"January 4, 2027 at 14:03":                   "* at *",
		"04.01.2027, 1/4/27 or 2027/01/04":           "* or *",
		"opened 3 hours ago, closed a minute ago":    "opened *, closed *",
		"commit 9fceb02d0a, token aB3dE5gH7jK9mN1pQ": "commit *, token *",
		"now": "*",
		"opened now by Ann, closed this issue now": "opened * by Ann, closed this issue *",
		"The plan you picked is now active":        "The plan you picked is now active",
		"Page: 12ms, all in 0.31 s":                "Page: *, all in *",
		"http://shop.test:81/a?t=1767225600000":    "http://*/a?t=*",
		"Key [masked] of [secret USER]":            "Key * of *",
		"Total 115, 2 of 30, $1,299.00, v1.22.3":   "Total 115, 2 of 30, $1,299.00, v1.22.3",
		"Pay now for order 1234567 in 30 days":     "Pay now for order 1234567 in 30 days",
		"defaced my-first-post-of-2024 Market 5":   "defaced my-first-post-of-2024 Market 5",
	} {
		if got := escape(steadier{host: "shop.test:81"}.steady(text), false); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestALongStepIsBounded(t *testing.T) {
	run := "$ open http://a.test/\n@ http://a.test/\n$ click link More\n"
	for i := range 500 {
		run += "link \"" + strings.Repeat("x", i+1) + "\"\n"
	}
	run += "heading \"Last\"\ntext: " + strings.Repeat("long ", 1000)
	saved := string(record(t, run).Bytes())
	if lines := strings.Count(saved, "\n"); lines > mostShown+10 || !strings.Contains(saved, "+ heading \"Last\"") || !strings.HasSuffix(saved, "*\n  + ...\n") {
		t.Errorf("saved as %d lines:\n%s", lines, saved)
	}
	if report := replay(t, parse(t, saved), run, nil); report != "" {
		t.Error(report)
	}
}
