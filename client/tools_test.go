package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func parse(t *testing.T, text string) (parsed args) {
	t.Helper()
	if text != "" {
		must(t, json.Unmarshal([]byte(text), &parsed))
	}
	return parsed
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sameMessage(t *testing.T, got proto.Message, wantJSON string) {
	t.Helper()
	want := got.ProtoReflect().New().Interface()
	must(t, protojson.Unmarshal([]byte(wantJSON), want))
	if !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func buildAction(t *testing.T, name, arguments string) (*pb.Action, error) {
	g, err := New(Config{Capabilities: []string{"vision"}})
	must(t, err)
	if err := g.Check(name, parse(t, arguments)); err != nil {
		return nil, err
	}
	c, err := (&turn{Session: g.NewSession()}).prepare(name, parse(t, arguments))
	return c.action, err
}

func TestArgumentsBecomeActions(t *testing.T) {
	for _, c := range []struct{ tool, arguments, want string }{
		{"browser_click", `{"ref": "e1", "element": "Pay", "button": "Right", "doubleClick": null}`, `{"click": {"target": "e1", "button": "right"}}`},
		{"browser_click", `{"ref": "e1", "target": "e1", "until": "x", "filter": {"wholeWords": true}}`, `{"click": {"target": "e1"}}`},
		{"browser_navigate_back", ``, `{"navigateBack": {}}`},
		{"browser_type", `{"target": "e1", "text": ""}`, `{"type": {"target": "e1"}}`},
		{"browser_drag", `{"startRef": "e1", "endRef": "e2"}`, `{"drag": {"startTarget": "e1", "endTarget": "e2"}}`},
		{"browser_fill_form", `{"fields": [{"ref": "e1", "value": "a"}]}`, `{"fillForm": {"fields": [{"target": "e1", "value": "a"}]}}`},
		{"browser_tabs", `{"action": "close", "index": 0}`, `{"tabs": {"action": "close", "index": 0}}`},
		{"browser_emulate_media", `{"media": null, "contrast": "reset", "colorScheme": "dark"}`, `{"emulateMedia": {"media": "", "contrast": "", "colorScheme": "dark"}}`},
		{"browser_drop", `{"target": "e1", "data": {"text/plain": "a"}}`, `{"drop": {"target": "e1", "data": {"text/plain": "a"}}}`},
		{"browser_mouse_click_xy", `{"x": 1.5, "y": 2}`, `{"mouseClickXy": {"x": 1.5, "y": 2}}`},
	} {
		t.Run(c.tool, func(t *testing.T) {
			action, err := buildAction(t, c.tool, c.arguments)
			must(t, err)
			sameMessage(t, action, c.want)
		})
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	step := func(tool, arguments string) string {
		return fmt.Sprintf(`{"steps": [{"tool": "browser_navigate_back"}, {"tool": %q, "args": %s}]}`, tool, arguments)
	}
	for _, c := range []struct{ tool, arguments, want string }{
		{"browser_clack", ``, `no tool "browser_clack"`},
		{"browser_pdf_save", ``, "needs --caps pdf"},
		{"browser_click", `{}`, `needs the parameter "target"`},
		{"browser_click", `{"target": "e1", "force": true}`, `no parameter "force"; it takes element, target,`},
		{"browser_close", `{"": 1}`, "it takes none"},
		{"browser_click", `{"target": "e1", "ref": "e2"}`, "target or ref, not both"},
		{"browser_click", `{"target": 7}`, "browser_click.target must be a string, not 7"},
		{"browser_click", `{"target": "e1", "modifiers": ["Hyper"]}`, "modifiers[0] must be one of Alt,"},
		{"browser_click", `{"target": "e1", "modifiers": [null]}`, "must be a string, not null"},
		{"browser_click", `{"target": "e1", "filter": {"pattern": "a"}}`, `browser_click.filter has no parameter "pattern"`},
		{"browser_resize", `{"width": 1e12, "height": 1}`, "whole number"},
		{"browser_snapshot", `{"depth": -1}`, "whole number from 0"},
		{"browser_drop", `{"target": "e1", "data": {"text/plain": 1}}`, `data["text/plain"] must be a string`},
		{"browser_batch", `{"steps": []}`, "from 1 to 200 steps"},
		{"browser_batch", step("browser_batch", `{"steps": []}`), "step 2: a batch cannot be a step"},
		{"browser_batch", step("browser_cookie_clear", `{}`), "needs --caps storage"},
	} {
		if _, err := buildAction(t, c.tool, c.arguments); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.tool, c.arguments, err, c.want)
		}
	}
}

// Arguments fill an action by name, so a misspelt one would silently do nothing.
func TestTableMatchesTheProto(t *testing.T) {
	own := []string{"filter", "page", "jqExpression", "outline", "pattern", "script"}
	actions := (&pb.Action{}).ProtoReflect().Descriptor().Fields()
	offered := map[protoreflect.Name]bool{"await_change": true, "compare_layout": true}
	for _, tool := range catalog.Tools() {
		field := actions.ByName(protoreflect.Name(tool.Name))
		if field == nil {
			continue
		}
		offered[field.Name()] = true
		for _, p := range tool.Params {
			isFile := p.Means == catalog.Input || p.Means == catalog.Output
			if field.Message().Fields().ByJSONName(p.Name) == nil && !p.Ignored && !isFile && !slices.Contains(own, p.Name) {
				t.Errorf("%s.%s goes nowhere", tool.Name, p.Name)
			}
		}
	}
	for i := range actions.Len() {
		if name := actions.Get(i).Name(); !offered[name] {
			t.Errorf("the action %s has no tool", name)
		}
	}
}

func TestEveryOptionReachesTheFilter(t *testing.T) {
	samples := map[string]any{"string": "x", "boolean": true, "integer": 1.0, "array": []any{"x"}}
	for _, p := range catalog.Options() {
		message, err := options{values: args{p.Name: samples[string(p.Kind)]}}.message()
		must(t, err)
		if proto.Equal(message, &pb.Options{}) {
			t.Errorf("%s is dropped", p.Name)
		}
	}
}

func TestOptionsMerge(t *testing.T) {
	session := options{}.with(parse(t, `{"filterPattern": "a", "jqExpression": ".", "filterFields": ["url"], "filterMode": "files",
		"maxMatches": 2, "maxSnapshotTokens": 9, "differentialMode": "both"}`), time.UnixMilli(1))
	now := time.UnixMilli(2)
	for name, c := range map[string]struct {
		options options
		want    string
	}{
		"empty values clear, but a budget of 0 stays": {
			session.with(parse(t, `{"filterPattern": "", "filterFields": [], "maxMatches": 0, "filterMode": "", "maxSnapshotTokens": 0, "caseSensitive": false}`), now),
			`{"jqExpression": ".", "startTime": 1, "maxSnapshotTokens": 0, "caseSensitive": false, "differentialMode": "both"}`,
		},
		"a new expression has a new start": {
			options{}.with(args{"jqExpression": "."}, time.UnixMilli(1)).with(args{"jqExpression": "..", "jqCompact": true}, now),
			`{"jqExpression": "..", "startTime": 2, "jqOptions": {"compact": true}}`,
		},
		"a plain view keeps only the budget": {session.forView(nil, now), `{"maxSnapshotTokens": 9}`},
		"a view's own pattern is shaped by the session": {
			session.forView(args{"filterPattern": "b"}, now),
			`{"filterPattern": "b", "filterFields": ["url"], "filterMode": "files", "maxMatches": 2, "maxSnapshotTokens": 9}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			message, err := c.options.message()
			must(t, err)
			sameMessage(t, message, c.want)
		})
	}
}

func TestExplain(t *testing.T) {
	for want, err := range map[string]error{
		"No such ref.":                 status.Error(codes.FailedPrecondition, "No such ref."),
		"It failed. Cause: No filter.": fmt.Errorf("it failed. Cause: %w", status.Error(codes.Unavailable, "No filter.")),
		"filterPattern is bad":         errors.New("filterPattern is bad"),
		"jq failed":                    errors.New("jq failed"),
	} {
		if got := Explain(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
