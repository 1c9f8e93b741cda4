package client

import (
	"encoding/json"
	"maps"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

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
		ownSelection = ownSelection || catalog.Get[string](filter, name) != ""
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

// budget returns the limit on a reply's tokens, or 0 if there is none.
func (o options) budget() int {
	if tokens, set := o.values["maxSnapshotTokens"].(float64); set {
		return int(tokens)
	}
	return catalog.DefaultTokens
}

func (o options) message() (*pb.Options, error) {
	message := &pb.Options{}
	if len(o.values) == 0 {
		return message, nil
	}
	fields := maps.Clone(o.values)
	for _, option := range catalog.Options() {
		if group, name, nested := strings.Cut(option.Field, "."); nested && o.values[option.Name] != nil {
			if fields[group] == nil {
				fields[group] = args{}
			}
			fields[group].(args)[name] = o.values[option.Name]
		}
	}
	if err := fill(message, fields); err != nil {
		return nil, err
	}
	if !o.since.IsZero() {
		message.StartTime = float64(o.since.UnixMilli())
	}
	return message, nil
}

// fill sets a message's fields from the checked arguments of the same names. The others are the client's own.
func fill(message proto.Message, from args) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(encoded, message)
}
