package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/pagesift/pagesift/client"
)

// A palette picks a line's colour, as an ANSI code, or "" for none.
type palette func(line string) string

func plain(string) string { return "" }
func bold(string) string  { return "1" }
func red(string) string   { return "31" }

// byChange colours the lines of a diff by their marks.
func byChange(line string) string {
	mark, _, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	return map[string]string{"+": "32", "-": "31", "~": "33"}[mark]
}

// print writes text as whole lines. Only a terminal gets colour, and it gets no control character from a page.
func (c *cli) print(text string, colours palette) error {
	if text = strings.TrimSuffix(text, "\n"); text == "" {
		return nil
	}
	if isTerminal(c.out) {
		if c.env("NO_COLOR") != "" || c.env("TERM") == "dumb" {
			colours = plain
		}
		text = paint(printable(text), colours)
	}
	_, err := io.WriteString(c.out, text+"\n")
	return err
}

// printReply colours a diff, but not a whole page, whose lines also start with a dash.
func (c *cli) printReply(text string) error {
	if c.json || strings.Contains("\n"+text, "\nPage: ") {
		return c.print(text, plain)
	}
	return c.print(text, byChange)
}

// answer prints a tool's result, with what is no part of the output on stderr, and returns the exit that it calls for.
func (c *cli) answer(result client.Result) (err error) {
	if result.Preface != "" {
		c.note("%s", result.Preface)
	}
	if !result.OnlyError {
		err = c.printReply(result.Text)
	} else if c.json {
		err = c.printJSON(map[string]string{"error": result.Text})
	}
	return cmp.Or(outcome(result), err)
}

func outcome(result client.Result) error {
	switch {
	case result.BadUsage:
		return usage(errors.New(result.Text))
	case result.OnlyError:
		return errors.New(result.Text)
	case result.Failed:
		return exit{code: exitFailed}
	case result.Reply.GetJqError() != "":
		return exit{exitJqFailed, errors.New("jq failed: " + result.Reply.GetJqError())}
	case result.Reply.GetJqExitStatus() != 0:
		return exit{code: int(result.Reply.GetJqExitStatus())}
	}
	return nil
}

func (c *cli) printJSON(value any) error { return c.print(jsonText(value), plain) }

func paint(text string, colours palette) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if code := colours(line); code != "" && line != "" {
			lines[i] = "\x1b[" + code + "m" + line + "\x1b[0m"
		}
	}
	return strings.Join(lines, "\n")
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
