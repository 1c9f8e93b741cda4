// Package playwright writes a saved test as a Playwright Test file. Every text reaches the file as a string literal.
package playwright

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/flow"
	"github.com/pagesift/pagesift/internal/snapshot"
)

//go:embed helpers.js
var helpers string

// stepTime is what each step adds to Playwright's limit for a whole test, in milliseconds.
const stepTime = 5000

type writer struct {
	*flow.Test
	strings.Builder
	depth int
}

// Export returns the file, or names a step that Playwright has no call for.
func Export(title string, test *flow.Test) (string, error) {
	w := &writer{Test: test}
	w.line(`import { expect, test } from "@playwright/test";`)
	w.line("")
	w.line("const base = process.env.BASE_URL ?? %s;", literal(test.Base))
	w.line("")
	w.line("test(%s, async ({ page, context }) => {", literal(title))
	w.depth++
	w.line("test.setTimeout(test.info().timeout && test.info().timeout + %d);", len(test.Steps)*stepTime)
	w.line("const check = watch(context, [%s]);", strings.Join(w.optional(flow.Error, like), ", "))
	for rest := test.Steps; len(rest) > 0; {
		// Playwright answers a dialog or a file chooser in the course of the action that opens it.
		count := 1
		for count < len(rest) && (rest[count].Tool.Name == "handle_dialog" || rest[count].Tool.Name == "file_upload") {
			count++
		}
		if err := w.step(rest[0], rest[1:count]); err != nil {
			return "", fmt.Errorf("line %d: %w", rest[0].Line, err)
		}
		rest = rest[count:]
	}
	w.depth--
	w.line("});")
	return withHelpers(w.String()), nil
}

func (w *writer) line(format string, values ...any) {
	if format != "" {
		w.WriteString(strings.Repeat("  ", w.depth) + fmt.Sprintf(format, values...))
	}
	w.WriteByte('\n')
}

func (w *writer) step(step *flow.Step, answers []*flow.Step) error {
	w.line("")
	for _, comment := range step.Comments() {
		w.line("// %s", snapshot.AppendText(nil, comment))
	}
	w.line("await test.step(%s, async () => {", literal(step.Text()))
	w.depth++
	expected := slices.Clone(step.Expected)
	var dialogs []string
	for _, answer := range answers {
		expected = append(expected, answer.Expected...)
		if answer.Tool.Name == "file_upload" {
			w.line(`page.once("filechooser", (chooser) => chooser.setFiles(%s));`, literal(catalog.Get[[]any](answer.Args, "paths")))
		} else if catalog.Get[bool](answer.Args, "accept") {
			dialogs = append(dialogs, fmt.Sprintf("(dialog) => dialog.accept(%s)", optional(answer.Args["promptText"])))
		} else {
			dialogs = append(dialogs, "(dialog) => dialog.dismiss()")
		}
	}
	expected = slices.DeleteFunc(expected, func(e flow.Expectation) bool { return e.Optional || e.Others })
	checks := w.prepare(expected, dialogs)
	statements, err := w.action(step)
	for _, statement := range slices.Concat(statements, checks) {
		w.line("%s;", statement)
	}
	w.depth--
	w.line("});")
	return err
}

// optional lists the patterns of one kind that may or may not come.
func (w *writer) optional(mark flow.Mark, write func(string) string) (patterns []string) {
	for _, step := range w.Steps {
		for _, e := range step.Expected {
			if e.Optional && e.Mark == mark {
				patterns = append(patterns, write(e.Text))
			}
		}
	}
	return patterns
}

// withHelpers adds the helpers that the test calls, and those that they call.
func withHelpers(text string) string {
	name := regexp.MustCompile(`function (\w+)\(`)
	unused, used := strings.Split(strings.TrimSpace(strings.ReplaceAll(helpers, "\r\n", "\n")), "\n\n"), ""
	for {
		at := slices.IndexFunc(unused, func(helper string) bool {
			called := name.FindStringSubmatch(helper)[1]
			return strings.Contains(text+used, called+"(") || strings.Contains(used, "("+called+",")
		})
		if at < 0 {
			return text + used
		}
		used += "\n" + unused[at] + "\n"
		unused = slices.Delete(unused, at, at+1)
	}
}

// literal writes a value as JavaScript.
func literal(value any) string {
	if items, isList := value.([]any); isList && items == nil {
		return "[]"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON, or is a string.
	return strings.TrimSpace(text.String())
}

func optional(value any) string {
	if value == nil {
		return ""
	}
	return literal(value)
}

// object writes the arguments that are given, as `name` or `name:argument`.
func object(args catalog.Args, names ...string) string {
	var fields []string
	for _, name := range names {
		name, argument, _ := strings.Cut(name, ":")
		if value := args[cmp.Or(argument, name)]; value != nil {
			fields = append(fields, name+": "+literal(value))
		}
	}
	if fields == nil {
		return ""
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}

func call(function string, arguments ...string) string {
	return function + "(" + strings.Join(slices.DeleteFunc(arguments, func(argument string) bool { return argument == "" }), ", ") + ")"
}
