// Package render writes replies: diffs, pages, search results, Markdown and lists, in as few tokens as say it all.
package render

import (
	"fmt"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/filter/budget"
)

// Draft is a reply that has not yet been fitted to its budget.
type Draft struct {
	// Tool is the MCP tool that gives further pages, or empty where the same request does.
	Tool string

	layout budget.Layout
	// optional rows are dropped unless the whole reply fits on its first page.
	optional []int
}

// closingTokens is the most that the line about further pages takes.
const closingTokens = 50

// Page writes one page of the reply, from 1, and reports whether that is the whole reply.
func (d *Draft) Page(number, tokens int) (text string, whole bool, err error) {
	number = max(number, 1)
	var page budget.Page
	if len(d.optional) > 0 {
		if number == 1 {
			if page, _ = d.layout.Page(1, tokens, closingTokens); page.Rest.Lines == page.Rest.Deferred {
				return page.Text + d.deferredForGood(page.Rest), true, nil
			}
		}
		for _, row := range d.optional {
			d.layout.Rows[row-1].Scaffold = true
		}
	}
	page, pages := d.layout.Page(number, tokens, closingTokens)
	if pages > 0 {
		return "", false, fmt.Errorf("page is %d, but the reply has only %s", number, count(pages, "page"))
	}
	if page.Rest.Lines > 0 {
		return page.Text + "\n" + d.closing(page, number), false, nil
	}
	return page.Text, number == 1 && len(d.optional) == 0, nil
}

func (d *Draft) deferredForGood(rest budget.Rest) string {
	if rest.Deferred == 0 {
		return ""
	}
	return fmt.Sprintf("\nLeft out: %s, which browser_console_messages lists.", count(rest.Deferred, "console line"))
}

func (d *Draft) closing(page budget.Page, number int) string {
	left := count(page.Rest.Lines, "line")
	if page.Rest.Lines == page.Rest.Deferred {
		left = count(page.Rest.Lines, "console line")
	}
	if chars := page.Rest.CutChars; chars > 0 && !page.Overview {
		left += " (" + count(chars, "character") + " after the " + snapshot.Ellipsis + ")"
	}
	if errors := page.Rest.ConsoleErrors; errors > 0 {
		left += ", with " + count(errors, "console error")
	}
	next := fmt.Sprintf("repeat this call with page=%d", number+1)
	if d.Tool != "" {
		next = fmt.Sprintf("%s with page=%d", d.Tool, number+1)
	}
	if !page.Overview {
		return fmt.Sprintf("Left out: %s. Next: %s.", left, next)
	}
	if d.Tool != "" {
		next += ". For one part: browser_snapshot with target, or browser_read with a heading as pattern"
	}
	return fmt.Sprintf("Overview only. Left out: %s. Next: %s.", left, next)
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
