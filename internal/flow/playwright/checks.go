package playwright

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/flow"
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
				leaving = append(leaving, element(e.Line))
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
		w.line("const haveLeft = await leaving(%s);", strings.Join(leaving, ", "))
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
func repeats(shown, gone flow.Expectation) bool {
	return shown.Mark.Shows() && strings.Contains(strings.ToLower(shown.Name+shown.Text), strings.ToLower(gone.Name+gone.Text))
}

var fieldRoles = []string{"textbox", "searchbox", "combobox", "spinbutton", "slider"}

func shows(l flow.Line) string {
	isField := slices.Contains(fieldRoles, l.Role) && l.Text != ""
	switch {
	case l.Role == flow.RoleURL && strings.HasPrefix(l.Text, "/"):
		return "await expect(page).toHaveURL(whole(base + " + parts(l.Text, false) + "))"
	case l.Role == flow.RoleURL:
		return "await expect(page).toHaveURL(" + whole(l.Text) + ")"
	case l.Role == flow.RoleTitle:
		return "await expect(page).toHaveTitle(" + whole(l.Text) + ")"
	case isField && strings.Trim(l.Text, "•") == "":
		return "await valueOf(" + element(l) + `).not.toBe("")`
	case isField:
		return "await valueOf(" + element(l) + ").toMatch(" + whole(l.Text) + ")"
	}
	return "await expect(" + element(l) + ").not.toHaveCount(0)"
}

// element returns the locator of the shown elements that a line stands for.
func element(l flow.Line) string {
	within := "page"
	if l.In.Role != "" {
		within = holding(within, l.In)
	}
	switch {
	case slices.Contains(tagRoles, l.Role):
		return call(within+".locator", literal(l.Role))
	case l.Role == "listbox" && l.Text != "": // The options of a drop-down.
		return call(within+".locator", `"select"`) + ".filter({ hasText: " + like(l.Text) + " })"
	case slices.Contains(textRoles, l.Role) && l.Text == "" && l.Name != "":
		return call(within+".getByLabel", whole(l.Name)) + call(".or", call(within+".getByTitle", whole(l.Name)))
	case slices.Contains(textRoles, l.Role):
		return byText(within, l.Text)
	}
	options := statesOf(l)
	if l.Name != "" {
		options = slices.Insert(options, 0, "name: "+whole(l.Name))
	}
	found := call(within+".getByRole", literal(l.Role))
	if options != nil {
		found = call(within+".getByRole", literal(l.Role), "{ "+strings.Join(options, ", ")+" }")
	}
	if l.Text != "" && !slices.Contains(fieldRoles, l.Role) {
		found += ".filter({ hasText: " + like(l.Text) + " })"
	}
	return found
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
