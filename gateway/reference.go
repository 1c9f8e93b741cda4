package gateway

import (
	"fmt"
	"strings"
)

// Reference describes every tool in Markdown.
func Reference() string {
	var text strings.Builder
	text.WriteString("## Tools\n\n" +
		"Required parameters are in bold. Every tool marked as an action can be a step of `browser_batch`, and also takes:\n\n" +
		"- `filter`: any options of `browser_configure_snapshots`, for this call alone. See [filters](filters.md).\n" +
		"- `until`: a pattern. The reply waits until a change matches it, for at most `--timeout-action`.\n\n" +
		"`ref` is accepted for `target`, and `element` is ignored. `page` picks a page of an over-budget reply, from 1; on\n" +
		"`browser_changes` without a `filter` it continues the reply before it. Over HTTP every tool also takes\n" +
		"[`session`](deployment.md#mcp-over-http).\n")
	for _, capability := range append([]string{""}, Capabilities()...) {
		heading := "Default tools"
		if capability != "" {
			heading = "With `--caps " + capability + "`"
		}
		fmt.Fprintf(&text, "\n### %s\n\n| Tool | Job | Parameters |\n|---|---|---|\n", heading)
		for _, t := range allTools() {
			if t.capability != capability {
				continue
			}
			name, params := "`"+toolPrefix+t.name+"`", t.params
			if t.kind == action {
				name, params = name+" (action)", params[:len(params)-len(actionParams())]
			}
			escape := strings.NewReplacer("|", `\|`, "*", `\*`).Replace
			fmt.Fprintf(&text, "| %s | %s | %s |\n", name, escape(t.about), describeParams(params, "<br>", escape))
		}
	}
	return text.String()
}

func describeParams(params []param, separator string, escape func(string) string) string {
	var lines []string
	for _, p := range params {
		if p.unlisted {
			continue
		}
		line := "`" + p.name + "`"
		if p.required {
			line = "**" + line + "**"
		}
		line += " "
		value := p
		if p.kind == "array" {
			line, value = line+"list of ", *p.items
		}
		switch {
		case value.choices != nil:
			line += strings.Join(value.choices, " / ")
		case p.kind == "array" && value.fields != nil:
			line += "{" + describeParams(value.fields, "; ", escape) + "}"
		default:
			line += value.kind
		}
		if p.about != "" {
			line += ": " + escape(p.about)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, separator)
}
