package playwright

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/flow"
	"github.com/pagesift/pagesift/internal/target"
)

// parts writes the stretches between a pattern's wildcards. In loose text the marks that a snapshot puts between
// cells and blocks, or for icons, are wildcards too.
func parts(pattern string, loose bool) string {
	if loose {
		pattern = strings.NewReplacer(" · ", flow.Wild, "~~", "").Replace(pattern)
		pattern = regexp.MustCompile(`(?:(?:^| )\|)+(?: |$)|\[(?:icon|colour)=[^\]]*\]`).ReplaceAllString(pattern, flow.Wild)
	}
	var written []string
	for part := range strings.SplitSeq(pattern, flow.Wild) {
		written = append(written, literal(part))
	}
	return strings.Join(written, ", ")
}

func like(pattern string) string  { return "like(" + parts(pattern, true) + ")" }
func whole(pattern string) string { return "whole(" + parts(pattern, false) + ")" }

// prepare writes what must be under way before a step acts, and returns the statements that check it afterwards.
func (w *writer) prepare(expected []flow.Expectation, dialogs []string) (checks []string) {
	var prompts, leaving, requests, brief []string
	for i, e := range expected {
		switch {
		case e.Mark == flow.Request:
			requests = append(requests, w.request(e))
		case e.Mark == flow.Goes:
			if flow.IsElement(e.Role) && !slices.ContainsFunc(expected, func(other flow.Expectation) bool { return repeats(other, e) }) {
				leaving = append(leaving, "["+element(e.Line)+"]")
			}
		case e.Role == flow.RolePrompt:
			prompts = append(prompts, "expect.stringMatching("+whole(e.Text)+")")
		case e.Role == flow.RoleDownload:
			w.line(`const download%d = page.waitForEvent("download");`, i)
			checks = append(checks, fmt.Sprintf("expect((await download%d).suggestedFilename()).toMatch(%s)", i, whole(e.Text)))
		case e.Role == flow.RolePopup:
			w.line(`const popup%d = context.waitForEvent("page");`, i)
			checks = append(checks, fmt.Sprintf("await popup%d", i))
		case e.Role == "status" || e.Role == "alert": // It may not stay for long.
			brief = append(brief, shows(e.Line))
		default:
			if check := shows(e.Line); !slices.Contains(checks, check) {
				checks = append(checks, check)
			}
		}
	}
	if dialogs != nil {
		w.line("const prompts = [], answers = [%s];", strings.Join(dialogs, ", "))
		w.line(`page.removeAllListeners("dialog").on("dialog", (dialog) => (prompts.push(dialog.message()), answers.shift()?.(dialog)));`)
		checks = append(checks, "await expect.poll(() => prompts).toEqual(expect.arrayContaining(["+strings.Join(prompts, ", ")+"]))")
	}
	if leaving != nil {
		w.line("const haveLeft = await leaving(")
		for _, line := range leaving {
			w.line("  %s,", line)
		}
		w.line(");")
		checks = append(checks, "await haveLeft()")
	}
	return slices.Concat(brief, checks, []string{call("await check", requests...)})
}

func (w *writer) request(e flow.Expectation) string {
	if slices.Contains(w.optional(flow.Request, whole), whole(e.Text)) {
		return fmt.Sprintf("[%s, %d, true]", whole(e.Text), e.Count)
	}
	return fmt.Sprintf("[%s, %d]", whole(e.Text), e.Count)
}

// repeats reports whether a line that comes holds the words of one that goes, so that their number stays the same.
// One of the same role may have others between them, as a row does that shows its commands on hover.
func repeats(shown, gone flow.Expectation) bool {
	has, had := strings.ToLower(shown.Name+" "+shown.Text), strings.ToLower(gone.Name+" "+gone.Text)
	missing := strings.Fields(had)
	for word := range strings.FieldsSeq(has) {
		if len(missing) > 0 && word == missing[0] {
			missing = missing[1:]
		}
	}
	return shown.Mark.Shows() && (strings.Contains(has, strings.TrimSpace(had)) || shown.Role == gone.Role && len(missing) == 0)
}

func shows(l flow.Line) string {
	switch {
	case l.Role == flow.RoleURL && strings.HasPrefix(l.Text, "/"):
		return "await expect(page).toHaveURL(whole(base + " + parts(l.Text, false) + "))"
	case l.Role == flow.RoleURL:
		return "await expect(page).toHaveURL(" + whole(l.Text) + ")"
	case l.Role == flow.RoleTitle:
		return "await expect(page).toHaveTitle(" + whole(l.Text) + ")"
	case slices.Contains(tagRoles, l.Role):
		return "await expect(" + call(scopeOf(l)+".locator", literal(l.Role)) + ").not.toHaveCount(0)"
	}
	return "await shows(" + element(l) + ")"
}

func scopeOf(l flow.Line) string {
	if l.In.Role == "" {
		return "page"
	}
	return holding("page", l.In)
}

// element returns the arguments by which the helpers find a line: its scope, its role, and its words and states.
func element(l flow.Line) string {
	if slices.Contains(textRoles, l.Role) || slices.Contains(tagRoles, l.Role) {
		l.Role = target.TextRole
	}
	if l.Text != "" && strings.Trim(l.Text, "•") == "" { // A masked value is any but none.
		l.Text = flow.Wild
	}
	var fields []string
	if l.Name != "" {
		fields = append(fields, "name: "+words(l.Name))
	}
	if text := icons.ReplaceAllString(l.Text, ""); strings.TrimSpace(text) != "" {
		fields = append(fields, "text: "+words(text))
	} else if l.Role == target.TextRole && l.Name == "" {
		fields = append(fields, "text: "+words(flow.Wild))
	}
	arguments := scopeOf(l) + ", " + literal(l.Role)
	if fields = append(fields, statesOf(l)...); fields != nil {
		arguments += ", { " + strings.Join(fields, ", ") + " }"
	}
	return arguments
}

// icons are the marks that a snapshot puts for what has no words.
var icons = regexp.MustCompile(`\[(?:icon|colour)=[^\]]*\]`)

// words writes a pattern as a string or, if it has wildcards, as the list of its parts.
func words(pattern string) string {
	if strings.Contains(pattern, flow.Wild) {
		return "[" + parts(pattern, false) + "]"
	}
	return literal(pattern)
}

// statesOf returns the options of getByRole for a line's states. Playwright refuses one that the role cannot have.
func statesOf(l flow.Line) (options []string) {
	for _, state := range []struct {
		option, on, off, roles string
		// always means that a line without the state asks for its absence.
		always bool
	}{
		{"checked", "checked", "", "checkbox radio switch menuitemcheckbox menuitemradio", !slices.Contains(l.States, "checked=mixed")},
		{"pressed", "pressed", "", "button", false},
		{"selected", "selected", "", "option row tab treeitem gridcell", false},
		{"expanded", "expanded", "collapsed", "button combobox link menuitem row tab treeitem", false},
		{"disabled", "disabled", "", "button checkbox radio switch textbox combobox", true},
	} {
		isOn := slices.Contains(l.States, state.on)
		if slices.Contains(strings.Fields(state.roles), l.Role) && (isOn || state.always || slices.Contains(l.States, cmp.Or(state.off, state.on))) {
			options = append(options, fmt.Sprintf("%s: %t", state.option, isOn))
		}
	}
	return options
}
