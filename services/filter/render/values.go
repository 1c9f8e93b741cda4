package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// values writes jq's outputs as jq would. Raw strings start their lines, so they stand in a fence.
func (w *writer) values() {
	options := w.Plan.GetJqOptions()
	hits := rejoined(w.Selection)
	for n := 0; n < len(hits); n++ {
		switch hit := hits[n]; {
		case !hit.IsValue():
			start := n
			for n+1 < len(hits) && !hits[n+1].IsValue() {
				n++
			}
			w.elements(hits[start : n+1])
			w.lines(hits[start : n+1])
			w.events(hits[start : n+1])
		case options.GetRawOutput() && hit.JSON[0] == '"':
			w.fenced(markOf(hit)+gjson.ParseBytes(hit.JSON).Str+"\n", budget.Bulk)
		default:
			mark := markOf(hit)
			for line := range bytes.Lines(formatted(hit.JSON, options.GetCompact())) {
				w.layout.Add(budget.Row{Text: mark + safe(strings.TrimSuffix(string(line), "\n")), Fenced: options.GetRawOutput()})
				mark = ""
			}
		}
	}
}

// rejoined returns the hits, with the elements of a sole array put back in it unless some are only context.
func rejoined(s *sift.Selection) []sift.Hit {
	if !s.Array || len(s.Hits) > s.Shown {
		return s.Hits
	}
	var encoder document.Encoder
	array := []byte{'['}
	for n, hit := range s.Hits {
		if n > 0 {
			array = append(array, ',')
		}
		array = encoder.Append(array, hit.Record)
	}
	return []sift.Hit{{Record: &document.Record{JSON: append(array, ']')}}}
}

// formatted indents JSON, unless it nests so deeply that the indentation would dwarf it.
func formatted(value []byte, compact bool) []byte {
	const maxNesting = 40
	if compact || nesting(value) > maxNesting {
		return value
	}
	var indented bytes.Buffer
	if json.Indent(&indented, value, "", "  ") != nil {
		return value
	}
	return indented.Bytes()
}

func nesting(value []byte) (deepest int) {
	depth, inString := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}

// lines writes the hits that belong to a line diff.
func (w *writer) lines(hits []sift.Hit) {
	for _, hit := range hits {
		if hit.Line == nil {
			continue
		}
		sign := "  "
		switch hit.Line.GetType() {
		case pb.ChangeType_CHANGE_TYPE_ADDED:
			sign = "+ "
		case pb.ChangeType_CHANGE_TYPE_REMOVED:
			sign = "- "
		default:
		}
		w.layout.Add(budget.Row{Text: markOf(hit) + sign + oneLine(hit.Line.GetText())})
	}
}

// kinds is the order of a count's totals.
var kinds = [...]string{"url", "title", "added", "removed", "modified", "moved", "transient", "console", "network", "output"}

func totalsOf(hits []sift.Hit) map[string]int {
	totals := map[string]int{}
	for _, hit := range hits {
		totals[hit.Kind()]++
	}
	return totals
}

func (w *writer) counts() {
	s := w.Selection
	totals := totalsOf(s.Hits)
	var parts []string
	for _, kind := range kinds {
		if totals[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", totals[kind], kind))
		}
	}
	line := fmt.Sprintf("Matches: %d", s.Shown)
	if s.Shown < s.Matched {
		line += fmt.Sprintf(" of %d", s.Matched)
	}
	if len(parts) > 0 {
		line += " (" + strings.Join(parts, ", ") + ")"
	}
	w.sayf("%s, from %s.", line, count(s.Total, "record"))
}

func (w *writer) identifiers() {
	for n, hit := range w.Selection.Hits {
		w.layout.Add(budget.Row{Text: snapshot.Message(identifier(hit, n))})
	}
}

// identifier is an element's ref, and for any other record its kind and number.
func identifier(hit sift.Hit, n int) string {
	ref := hit.Change.GetElement().GetRef() + hit.Line.GetRef()
	if hit.IsValue() {
		value := gjson.ParseBytes(hit.JSON)
		ref = value.Get("ref").Str + value.Get("element.ref").Str
	}
	switch {
	case isRef(ref):
		return ref
	case hit.Network != nil:
		return fmt.Sprintf("request:%d", hit.Network.GetIndex())
	case hit.Console != nil:
		return fmt.Sprintf("console.%s:%d", hit.Console.GetLevel(), n+1)
	case hit.URL != nil || hit.Title != nil:
		return hit.Kind()
	}
	return fmt.Sprintf("%s:%d", hit.Kind(), n+1)
}

// isRef keeps page text, which jq can put under any key, from starting a line.
func isRef(s string) bool {
	return s != "" && len(s) <= 32 && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}
