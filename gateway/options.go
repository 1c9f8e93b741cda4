package gateway

import (
	"encoding/json"
	"maps"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// optionParams are the options of browser_configure_snapshots, and of a call's `filter`.
func optionParams() []param {
	return []param{
		boolean("differentialSnapshots", "false: actions return the whole page"),
		choice("differentialMode", "simple is a line diff", "semantic", "simple", "both"),
		count("maxSnapshotTokens", "Reply budget, default 5000; 0 lifts it"),
		text("filterPattern", "ripgrep regex"),
		boolean("caseSensitive", "Default true"),
		boolean("wholeWords", ""),
		boolean("invertMatch", ""),
		list("filterFields", "What the pattern searches: element.text, element.role, element.attributes[.NAME], console.message, network, url, title", text("", "")),
		choice("filterMode", "files gives refs only", "content", "count", "files"),
		count("contextLines", ""),
		count("maxMatches", ""),
		text("jqExpression", ""),
		boolean("jqRawOutput", ""),
		boolean("jqCompact", ""),
		boolean("jqSortKeys", ""),
		boolean("jqNullInput", ""),
		boolean("jqExitStatus", ""),
		choice("filterOrder", "", "jq_first", "ripgrep_first", "jq_only", "ripgrep_only"),
		choice("filterPreset", "", "buttons_only", "links_only", "forms_only", "interactive_only", "validation_errors",
			"navigation_items", "headings_only", "images_only", "errors_only", "warnings_only", "changed_text_only"),
		boolean("filterStats", ""),
	}
}

// filterParam takes every option, but spells out only the two that most calls use.
func filterParam() param {
	fields := optionParams()
	for i, field := range fields {
		fields[i].about = ""
		fields[i].unlisted = field.name != "filterPattern" && field.name != "jqExpression"
	}
	return object("filter", "", fields...)
}

// options are the values that have been set, by their names in MCP. They are never changed in place.
type options struct {
	values args
	// since is jq's $startTime.
	since time.Time
}

// with applies an update made at the given time. An omitted option keeps its value, and an empty one is cleared.
func (o options) with(update args, at time.Time) options {
	if len(update) == 0 {
		return o
	}
	merged := options{values: args{}, since: o.since}
	maps.Copy(merged.values, o.values)
	for name, value := range update {
		merged.values[name] = value
		items, isList := value.([]any)
		// A budget of 0 is no budget, which is not the default.
		if value == "" || isList && len(items) == 0 || value == 0.0 && name != "maxSnapshotTokens" {
			delete(merged.values, name)
		}
	}
	if _, set := update["jqExpression"]; set {
		merged.since = at
	}
	return merged
}

// forView returns the options for a call that looks without acting. The session's pattern, expression and preset
// do not apply to it, and the options that shape them apply only to one that the call brings itself.
func (o options) forView(filter args, at time.Time) options {
	ownSelection := false
	inherited := maps.Clone(o.values)
	for _, name := range []string{"filterPattern", "jqExpression", "filterPreset"} {
		ownSelection = ownSelection || get[string](filter, name) != ""
		delete(inherited, name)
	}
	maps.DeleteFunc(inherited, func(name string, _ any) bool {
		switch name {
		case "maxSnapshotTokens", "filterStats":
			return false
		case "differentialSnapshots", "differentialMode":
			return true
		}
		return !ownSelection
	})
	return options{values: inherited}.with(filter, at)
}

func (o options) message() (*pb.Options, error) {
	message := &pb.Options{}
	if len(o.values) == 0 {
		return message, nil
	}
	if err := fill(message, o.values); err != nil {
		return nil, err
	}
	message.JqOptions = &pb.JqOptions{
		RawOutput:  get[bool](o.values, "jqRawOutput"),
		Compact:    get[bool](o.values, "jqCompact"),
		SortKeys:   get[bool](o.values, "jqSortKeys"),
		NullInput:  get[bool](o.values, "jqNullInput"),
		ExitStatus: get[bool](o.values, "jqExitStatus"),
	}
	if !o.since.IsZero() {
		message.StartTime = float64(o.since.UnixMilli())
	}
	return message, nil
}

// fill sets a message's fields from the checked arguments of the same names. The others are the gateway's own.
func fill(message proto.Message, from args) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(encoded, message)
}
