package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// DefaultTokens is a reply's budget unless maxSnapshotTokens says otherwise.
const DefaultTokens = 5000

// Options are those of configure_snapshots and of a call's `filter`. Each fills the field of its name in pb.Options.
// The first choice of each is its default. The list must not be changed.
var Options = sync.OnceValue(func() []Param {
	return []Param{
		boolean("differentialSnapshots", "false: actions return the whole page").byDefault(true).flag("whole-page", "").negated().
			help("answer an action with the whole page"),
		choice("differentialMode", "simple is a line diff", "semantic", "simple", "both").byDefault("semantic").
			help("the kind of diff; simple is a line diff"),
		count("maxSnapshotTokens", "Reply budget, default 5000; 0 lifts it").byDefault(DefaultTokens).
			help("a reply's budget in tokens; 0 lifts it"),
		Text("filterPattern", "ripgrep regex").flag("pattern", "").help("keep the records that match this regex, in ripgrep's syntax"),
		boolean("caseSensitive", "Default true").flag("ignore-case", "i").negated().help("match either case"),
		boolean("wholeWords", "").flag("", "w").help("match whole words only"),
		boolean("invertMatch", "").flag("", "v").help("keep the records that do not match"),
		list("filterFields", "element.text, element.role, element.attributes[.NAME], console.message, network, url, title", Text("", "")).
			separated().help("the fields that the pattern searches, such as element.text,console.message"),
		choice("filterMode", "files gives refs only", "content", "count", "files").help("the records, their count, or their refs"),
		count("contextLines", "").flag("", "C").help("show so many records around each match"),
		count("maxMatches", "").flag("", "m").help("show at most so many matches"),
		Text("jqExpression", "").flag("jq", "").help("a jq expression over the changes; a whole page also has .elements"),
		boolean("jqRawOutput", "").at("jqOptions.rawOutput").flag("", "r").help("print jq's strings without quotes"),
		boolean("jqCompact", "").at("jqOptions.compact").flag("", "c").help("print each of jq's outputs on one line"),
		boolean("jqSortKeys", "").at("jqOptions.sortKeys").flag("", "S").help("sort the keys of jq's objects"),
		boolean("jqNullInput", "").at("jqOptions.nullInput").flag("", "n").help("give jq null as its input"),
		boolean("jqExitStatus", "").at("jqOptions.exitStatus").flag("", "e").
			help("exit with 1 if jq's last output is false or null, and 4 if it has none"),
		choice("filterOrder", "", "jq_first", "ripgrep_first", "jq_only", "ripgrep_only").help("which of jq and the pattern runs first"),
		choice("filterPreset", "", "buttons_only", "links_only", "forms_only", "interactive_only", "validation_errors",
			"navigation_items", "headings_only", "images_only", "errors_only", "warnings_only", "changed_text_only").
			help("a ready-made filter"),
		boolean("filterStats", "").help("add the filter's sizes and timings"),
	}
})

// Option returns the option of a name, which must be one.
func Option(name string) Param {
	return Options()[slices.IndexFunc(Options(), func(p Param) bool { return p.Name == name })]
}

// filterParam takes every option, but spells out only the two that most calls use.
var filterParam = sync.OnceValue(func() Param {
	fields := slices.Clone(Options())
	for i, field := range fields {
		fields[i].Help = field.Explanation()
		fields[i].About, fields[i].Unlisted = "", field.Name != "filterPattern" && field.Name != "jqExpression"
	}
	return object("filter", "", fields...).help("any options of configure_snapshots, for this call alone")
})

// ActionParams are what every tool that Acts takes beside its own. The server's instructions explain them.
func ActionParams() []Param {
	return []Param{
		filterParam(),
		Text("until", "").help("reply once a change matches this regex"),
		Text("expect", "").help("as until, but fail if nothing matches"),
		count("timeout", "").help("how long until or expect may wait, in ms"),
	}
}

// FlagName returns the parameter's name as an option of a step, without dashes.
func (p Param) FlagName() string {
	if p.Flag != "" {
		return p.Flag
	}
	var kebab strings.Builder
	for _, r := range p.Name {
		if unicode.IsUpper(r) {
			kebab.WriteByte('-')
		}
		kebab.WriteRune(unicode.ToLower(r))
	}
	return kebab.String()
}

// Placeholder stands for the parameter's value in help.
func (p Param) Placeholder() string {
	switch {
	case p.Choices != nil:
		return "choice"
	case p.Kind == Number || p.Kind == Integer:
		return "number"
	case p.Kind == Object:
		return "json"
	}
	return "text"
}

// Explanation returns the fullest description of the parameter.
func (p Param) Explanation() string { return cmp.Or(p.Help, p.About) }
