package flow

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/steps"
	"github.com/pagesift/pagesift/internal/target"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// mapStrings copies an argument with its strings changed.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapStrings(item, change)
		}
		return items
	case catalog.Args:
		fields := catalog.Args{}
		for name, field := range value {
			fields[name] = mapStrings(field, change)
		}
		return fields
	}
	return value
}

// An entry is a target among a step's arguments, and perhaps the text that is typed into it.
type entry struct {
	in           catalog.Args
	target, text string
}

func entries(tool *catalog.Tool, args catalog.Args) (all []entry) {
	for _, field := range catalog.Get[[]any](args, "fields") {
		all = append(all, entry{field.(catalog.Args), "target", "value"})
	}
	for _, p := range tool.Params {
		if p.Means == catalog.Target && args[p.Name] != nil {
			all = append(all, entry{args, p.Name, "text"})
		}
	}
	return all
}

func (w *walk) noteTyped(p Played) {
	const longest = 1000
	texts := catalog.Get[[]any](p.Args, "values")
	for _, e := range entries(p.Tool, p.Args) {
		texts = append(texts[:len(texts):len(texts)], e.in[e.text])
	}
	for _, value := range texts {
		if text, _ := value.(string); strings.ContainsAny(text, digits) && len(text) <= longest && p.Masked[text] == "" {
			w.typed = append(w.typed, text)
		}
	}
}

// restate returns a step as a test has it: with durable targets, without secrets, and without what shaped its reply.
func (r *Recorder) restate(p Played, from *page) steps.Step {
	args := cloned(p.Args)
	all := entries(p.Tool, args)
	isPassword := make([]bool, len(all))
	for i, e := range all {
		aim, given := aimOf(p.After.GetHeader().GetOutcome().GetAimed(), i, len(all)), catalog.Get[string](e.in, e.target)
		if p.Masked[given] != "" && aim.GetRef() != "" {
			given = aim.GetRef()
		}
		e.in[e.target], isPassword[i] = from.nodes.durable(given, aim, r.steadier), from.nodes.isPassword(aim.GetRef())
		delete(e.in, "element")
	}
	key, after := catalog.Get[string](args, "key"), p.After.GetHeader().GetAfter()
	if p.Tool.Name == "press_key" && utf8.RuneCountInString(key) == 1 && from.nodes.isPassword(after.GetFocus()) {
		args["key"] = masked
	}
	args = r.names.hidden(steps.Step{Tool: p.Tool, Args: args}, p.Secrets, isPassword)
	if asked := catalog.Get[string](args, "url"); asked != "" {
		args["url"] = r.address(asked, after.GetUrl())
	}
	r.restateWait(args, p)
	return steps.Step{Tool: p.Tool, Args: args}
}

func cloned(args catalog.Args) catalog.Args {
	return mapStrings(args, func(text string) string { return text }).(catalog.Args)
}

// aimOf finds a target's aim. An action that clicks more than it was given, such as a list's option, notes those last.
func aimOf(aimed []*pb.Aim, i, targets int) *pb.Aim {
	if len(aimed) == targets || targets == 1 && len(aimed) > 0 {
		return aimed[i]
	}
	return nil
}

func (r *Recorder) address(asked, reached string) string {
	site, path := splitAddress(asked, reached)
	if site, _ = ParseBase(site); r.base != "" && (site == r.base || r.base+path == reached) {
		return path
	}
	return asked
}

// restateWait keeps a wait only if another run can meet it, and gives a slow step time.
func (r *Recorder) restateWait(args catalog.Args, p Played) {
	const slow = 2 * time.Second
	maps.DeleteFunc(args, func(name string, value any) bool {
		text, _ := value.(string)
		isWait := name == "until" || name == "expect"
		isOutput := slices.ContainsFunc(p.Tool.Params, func(param catalog.Param) bool { return param.Name == name && param.Means == catalog.Output })
		return name == "filter" || isOutput || isWait && (strings.Contains(text, "ref=") || r.steady(text) != text)
	})
	if p.Took > slow && args["timeout"] == nil && args["time"] == nil {
		args["timeout"] = float64(min(3*p.Took.Round(time.Second), catalog.MaxTimeout).Milliseconds())
	}
}

func (t tree) isPassword(ref string) bool {
	return ref != "" && slices.ContainsFunc(t, func(n node) bool {
		return n.GetRef() == ref && stateIn(n.Element, "type").GetValue() == "password"
	})
}

// HasRef reports whether a step names a ref, which means nothing in another session.
func HasRef(step steps.Step) bool {
	return slices.ContainsFunc(entries(step.Tool, step.Args), func(e entry) bool {
		parsed, _ := target.Parse(catalog.Get[string](e.in, e.target))
		return parsed.Ref != ""
	})
}
