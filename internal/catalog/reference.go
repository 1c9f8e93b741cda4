package catalog

import (
	"fmt"
	"strings"
)

// Reference describes every tool in Markdown.
func Reference() string {
	var text strings.Builder
	text.WriteString("## Tools\n\n" +
		"Required parameters are in bold. Every tool can be a [step](steps.md), and those marked as actions also take:\n\n" +
		"- `filter`: any options of `browser_configure_snapshots`, for this call alone. See [filters](filters.md).\n" +
		"- `until`: a pattern. The reply waits until a change matches it.\n" +
		"- `expect`: the same, but the call fails if nothing matches.\n" +
		"- `timeout`: how long either may wait, in ms. The default is `--timeout-action`, and the most is 10 minutes.\n\n" +
		"`ref` is accepted for `target`, and `element` is ignored. `page` picks a page of an over-budget reply, from 1; on\n" +
		"`browser_changes` without a `filter` it continues the reply before it. Over HTTP every tool also takes\n" +
		"[`session`](deployment.md#mcp-over-http).\n")
	for _, capability := range append([]string{""}, Capabilities()...) {
		heading := "Default tools"
		if capability != "" {
			heading = "With `--caps " + capability + "`"
		}
		fmt.Fprintf(&text, "\n### %s\n\n| Tool | Job | Parameters |\n|---|---|---|\n", heading)
		for _, t := range Tools() {
			if t.Capability != capability {
				continue
			}
			name, params := "`"+Prefix+t.Name+"`", t.Params
			if t.Has(Acts) {
				name += " (action)"
			}
			escape := strings.NewReplacer("|", `\|`, "*", `\*`, "\n", "<br>").Replace
			fmt.Fprintf(&text, "| %s | %s | %s |\n", name, escape(t.About), describeParams(params, "<br>", escape))
		}
	}
	return text.String()
}

func describeParams(params []Param, separator string, escape func(string) string) string {
	var lines []string
	for _, p := range params {
		if p.Unlisted && (p.Ignored || separator != "<br>") {
			continue
		}
		line := "`" + p.Name + "`"
		if p.Required {
			line = "**" + line + "**"
		}
		line += " "
		value := p
		if p.Kind == Array {
			line, value = line+"list of ", *p.Items
		}
		switch {
		case value.Choices != nil:
			line += strings.Join(value.Choices, " / ")
		case p.Kind == Array && value.Fields != nil:
			line += "{" + describeParams(value.Fields, "; ", escape) + "}"
		default:
			line += string(value.Kind)
		}
		if p.About != "" {
			line += ": " + escape(p.About)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, separator)
}
