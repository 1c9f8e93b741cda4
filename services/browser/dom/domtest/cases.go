package domtest

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update-cases", false, "rewrite the expected output in case files")

// RunCases checks the cases in a file. A case is a line "== name" and then steps. A step is lines of markup, which
// are joined and shown on the page, followed by what the describer is expected to say of the page,
// each line after a "|". newDescriber is called once for each case.
func RunCases(t *testing.T, path string, newDescriber func() func(*Page) string) {
	t.Helper()
	file, err := os.ReadFile(path) //nolint:gosec // the test names it
	if err != nil {
		t.Fatal(err)
	}
	var rewritten []string
	for _, text := range strings.Split("\n"+string(file), "\n== ")[1:] {
		name, body, _ := strings.Cut(strings.TrimSpace(text), "\n")
		t.Run(name, func(t *testing.T) {
			got := play(Empty(t), body, newDescriber())
			rewritten = append(rewritten, "== "+name+"\n"+got)
			if got != body+"\n" && !*update {
				t.Errorf("got\n%s\nwant\n%s", got, body)
			}
		})
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(rewritten, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// play returns a case's steps with the output that they really have.
func play(page *Page, steps string, describe func(*Page) string) string {
	var out, markup strings.Builder
	for line := range strings.Lines(steps + "\n|") {
		if !strings.HasPrefix(line, "|") {
			out.WriteString(line)
			markup.WriteString(strings.TrimSuffix(line, "\n"))
			continue
		}
		if markup.Len() > 0 {
			page.Show(markup.String())
			markup.Reset()
			for said := range strings.SplitSeq(describe(page), "\n") {
				out.WriteString(strings.TrimRight("| "+said, " ") + "\n")
			}
		}
	}
	return out.String()
}
