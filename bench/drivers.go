package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/steps"
)

// A leg is what an agent asks for at once: open a page, work through screens, and show what it needs next.
type leg struct {
	url     string
	screens []screen
	// next is the screen to look for. After the last one, it is the outcome.
	next    screen
	outcome string
}

func (l leg) moves() []move { return slices.Concat(l.screens...) }

// sought are the texts that the reply must show.
func (l leg) sought() (texts []string) {
	for _, m := range l.next {
		texts = append(texts, m.name)
	}
	if texts == nil {
		return []string{l.outcome}
	}
	return texts
}

// pattern matches what is sought. Names are in the quotes that snapshots give them.
func (l leg) pattern(quote string) string {
	var parts []string
	for _, text := range l.sought() {
		parts = append(parts, regexp.QuoteMeta(text))
	}
	if l.next == nil {
		quote = ""
	}
	return quote + strings.Join(parts, quote+"|"+quote) + quote
}

// A driver does a leg in as few calls and tokens as its product allows, and returns the last reply.
type driver func(ctx context.Context, c caller, l leg) (string, error)

// drivePagesift sends one script, with a pattern for its reply.
func drivePagesift(ctx context.Context, c caller, l leg) (string, error) {
	var lines []string
	if l.url != "" {
		lines = append(lines, "open "+l.url)
	}
	for _, m := range l.moves() {
		target := m.role + " " + steps.Quote(m.name)
		if m.role == "" {
			target = steps.Quote(m.css)
		}
		switch {
		case m.text == "":
			lines = append(lines, "click "+target)
		case m.role == "combobox":
			lines = append(lines, "select "+target+" "+steps.Quote(m.text))
		default:
			lines = append(lines, "type "+target+" "+steps.Quote(m.text))
		}
	}
	if lines == nil {
		return c.call(ctx, "browser_snapshot", args{"filter": args{"filterPattern": l.pattern("")}})
	}
	pattern := l.pattern("")
	if l.next != nil {
		pattern = "^(" + pattern + ")$"
	}
	lines[len(lines)-1] += " --pattern " + steps.Quote(pattern)
	return c.call(ctx, "browser_batch", args{"script": strings.Join(lines, "\n")})
}

// drivePlaywright sends one function, which returns the matching lines of a snapshot.
func drivePlaywright(ctx context.Context, c caller, l leg) (string, error) {
	locate := func(m move) string {
		if m.role == "" {
			return fmt.Sprintf("p.locator('%s')", m.css)
		}
		return fmt.Sprintf("p.getByRole('%s',{name:'%s',exact:true})", m.role, m.name)
	}
	var lines []string
	if l.url != "" {
		lines = append(lines, fmt.Sprintf("await p.goto('%s')", l.url))
	}
	for _, m := range l.moves() {
		action := fmt.Sprintf("fill('%s')", m.text)
		if m.text == "" {
			action = "click()"
		} else if m.role == "combobox" {
			action = fmt.Sprintf("selectOption('%s')", m.text)
		}
		lines = append(lines, "await "+locate(m)+"."+action)
	}
	switch {
	case l.next == nil:
		lines = append(lines, fmt.Sprintf("return p.getByText('%s').first().innerText()", l.outcome))
	case len(l.next) == 1:
		lines = append(lines, "return "+locate(l.next[0])+".ariaSnapshot()")
	default:
		lines = append(lines, "await "+locate(l.next[len(l.next)-1])+".waitFor()",
			fmt.Sprintf(`return(await p.locator('body').ariaSnapshot()).match(/\w+ (%s)/g)`, l.pattern(".")))
	}
	return c.call(ctx, "browser_run_code_unsafe", args{"code": "async p=>{" + strings.Join(lines, ";") + "}"})
}

// driveDevTools sends a script for each screen, since none outlives its page, and one to look.
// That spares it the whole snapshot that fill_form and click need, but its input is untrusted.
func driveDevTools(ctx context.Context, c caller, l leg) (string, error) {
	if l.url != "" {
		if _, err := c.call(ctx, "navigate_page", args{"url": l.url}); err != nil {
			return "", err
		}
	}
	for _, s := range l.screens {
		var lines []string
		for i, m := range s {
			element := fmt.Sprintf("document.querySelector('%s')", m.css)
			switch {
			case m.text == "":
				lines = append(lines, element+".click()")
			case m.role == "combobox":
				lines = append(lines, fmt.Sprintf("[...%s].find(o=>o.text=='%s').selected=true", element, m.text))
			case i == len(s)-1: // the page is to react to the text
				lines = append(lines, fmt.Sprintf("%s.focus();document.execCommand('insertText',false,'%s')", element, m.text))
			default:
				lines = append(lines, fmt.Sprintf("%s.value='%s'", element, m.text))
			}
		}
		if _, err := c.call(ctx, "evaluate_script", args{"function": "()=>{" + strings.Join(lines, ";") + "}"}); err != nil {
			return "", err
		}
	}
	look := searchText(l.pattern(""))
	if l.next != nil { // a name may be in an attribute
		look = fmt.Sprintf("[...new Set(document.body.innerHTML.match(/%s/g))]", l.pattern(""))
	}
	return c.call(ctx, "evaluate_script", args{"function": "()=>" + look, "waitForStableDom": false})
}

// driveAgentBrowser runs one batch through grep. Its commands do not wait for their targets, so each screen starts with a wait.
func driveAgentBrowser(ctx context.Context, c caller, l leg) (string, error) {
	var commands []string
	add := func(format string, values ...any) {
		commands = append(commands, "'"+fmt.Sprintf(format, values...)+"'")
	}
	await := func(s screen) {
		if commands != nil && l.url == "" || len(commands) > 1 {
			add("wait %s", doubleQuoted(s[0].css))
		}
	}
	if l.url != "" {
		add("open %s", l.url)
	}
	for _, s := range l.screens {
		await(s)
		for _, m := range s {
			css, name, text := doubleQuoted(m.css), doubleQuoted(m.name), doubleQuoted(m.text)
			switch {
			case m.role == "combobox":
				add("select %s %s", css, text)
			case m.role == "" && m.text == "":
				add("click %s", css)
			case m.role == "":
				add("fill %s %s", css, text)
			case m.text == "":
				add("find role %s click --name %s --exact", m.role, name)
			default:
				add("find role %s fill %s --name %s --exact", m.role, text, name)
			}
		}
	}
	if l.next == nil {
		add("wait --text %s", doubleQuoted(l.outcome))
	} else {
		await(l.next)
		add("snapshot -i")
	}
	return c.call(ctx, "sh", args{"command": fmt.Sprintf("agent-browser batch --bail %s|grep -E '%s'", strings.Join(commands, " "), l.pattern(`"`))})
}

func doubleQuoted(word string) string {
	if strings.ContainsAny(word, ` "`) {
		return fmt.Sprintf("%q", word)
	}
	return word
}
