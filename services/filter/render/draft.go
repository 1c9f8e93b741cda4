// Package render writes replies: diffs, pages, search results, Markdown and lists, in as few tokens as say it all.
package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
)

// Draft is a reply that has not yet been fitted to its budget.
type Draft struct {
	// tool is the tool that gives further pages, or empty where the same request does.
	tool  string
	voice words.Voice
	step  int

	layout budget.Layout
	// optional rows are dropped unless the whole reply fits on its first page.
	optional []int
	// changes are those that the reply brings the reader up to, whether it shows them or not.
	changes []*pb.Change
	newPage bool
	// named are elements that the first page names in a few words, and need not name again.
	named []*pb.Element
}

// closingTokens is the most that the line about further pages takes.
const closingTokens = 50

// Page writes one page of the reply, from 1, and reports whether that is the whole reply.
func (d *Draft) Page(number, tokens int) (page budget.Page, whole bool, err error) {
	number = max(number, 1)
	if len(d.optional) > 0 {
		if number == 1 {
			if page, _ = d.layout.Page(1, tokens, closingTokens); page.Rest.Lines == page.Rest.Of[budget.Console] {
				page.Text += d.deferredForGood(page.Rest)
				return page, true, nil
			}
		}
		for _, row := range d.optional {
			d.layout.Rows[row-1].Scaffold = true
		}
	}
	page, pages := d.layout.Page(number, tokens, closingTokens)
	if pages > 0 {
		return page, false, fmt.Errorf("page is %d, but the reply has only %s", number, count(pages, "page"))
	}
	if closing := d.closing(page.Rest, number); closing != "" {
		page.Text += "\n" + closing
	}
	return page, number == 1 && page.Rest.Lines == 0 && len(d.optional) == 0, nil
}

func (d *Draft) deferredForGood(rest budget.Rest) string {
	if rest.Lines == 0 {
		return ""
	}
	return fmt.Sprintf("\nLeft out: %s, which %s lists.", count(rest.Lines, "console line"), d.voice.Tool("console_messages"))
}

// closing counts what later pages hold. It names the next one unless the reader is unlikely to want it.
func (d *Draft) closing(rest budget.Rest, number int) string {
	lines := rest.Lines
	var parts []string
	if number == 1 {
		lines -= rest.Of[budget.Log] + rest.Of[budget.Image] + rest.Of[budget.Counted] + rest.Of[budget.Repeat]
		if n := rest.Of[budget.Repeat]; n > 0 {
			parts = append(parts, count(n, "repeat"))
		}
		if n := rest.Of[budget.Log]; n > 0 {
			parts = append(parts, count(n, "log line"))
		}
		if n := rest.Of[budget.Image]; n > 0 {
			parts = append(parts, count(n, "failed outside image"))
		}
	}
	if lines == 0 {
		if parts == nil {
			return ""
		}
		return "Left out: " + strings.Join(parts, ", ") + "."
	}
	left := count(lines, "line")
	if lines == rest.Of[budget.Console] {
		left = count(lines, "console line")
	}
	if rest.CutChars > 0 {
		left += " (" + count(rest.CutChars, "character") + " after the " + snapshot.Ellipsis + ")"
	}
	if rest.Of[budget.Control] > 0 {
		left += " with " + count(rest.Of[budget.Control], "control")
	}
	if rest.ConsoleErrors > 0 {
		left += ", with " + count(rest.ConsoleErrors, "console error")
	}
	next := "repeat this call with " + d.voice.Argument("page", number+1)
	if d.step != 0 {
		next = d.voice.With("changes", "page", number+1, d.voice.Argument("step", d.step))
	} else if d.tool != "" {
		next = d.voice.With(d.tool, "page", number+1)
	}
	return fmt.Sprintf("Left out: %s. Next: %s.", strings.Join(slices.Insert(parts, 0, left), ", "), next)
}

// Say adds a line that is always shown. It must start with our own words, which may name a ref.
func (d *Draft) Say(line string) {
	d.layout.Add(budget.Row{Text: oneLine(line), Rank: budget.Always})
}

func (d *Draft) sayf(format string, args ...any) {
	d.Say(fmt.Sprintf(format, args...))
}

// fenced adds text that the page controls, line by line. The first line outranks the bulk of a reply.
func (d *Draft) fenced(text string, rank budget.Rank) {
	for line := range strings.Lines(text) {
		d.layout.Add(budget.Row{Text: fencedLine(line), Fenced: true, Rank: rank})
		rank = budget.Bulk
	}
}

// fencedLine keeps a line as it is, but for its ending and for characters that would command a terminal.
func fencedLine(line string) string {
	return oneLine(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
}

// oneLine escapes control characters other than tabs, and nothing else.
func oneLine(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && snapshot.IsControl(r) }) {
		return line
	}
	var out []byte
	for _, r := range line {
		if r == '\t' {
			out = append(out, '\t')
		} else {
			out = snapshot.AppendText(out, string(r))
		}
	}
	return string(out)
}

func safe(text string) string {
	return string(snapshot.AppendText(nil, text))
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
