package steps

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/catalog"
)

var readings = []struct{ line, tool, args string }{
	{`open localhost:3000`, "navigate", `{"url": "localhost:3000"}`},
	{`browser_navigate_back`, "navigate_back", `{}`},
	{`Press-Key Control+A`, "press_key", `{"key": "Control+A"}`},
	{`click #email`, "click", `{"target": "#email"}`},
	{`click @e7 --double-click --modifiers Alt,shift`, "click", `{"target": "@e7", "doubleClick": true, "modifiers": ["Alt", "Shift"]}`},
	{`click button "Delete" in row "Ann" --expect "1 user deleted"`, "click", `{"target": "button \"Delete\" in row \"Ann\"", "expect": "1 user deleted"}`},
	{`click button in row Ann in table Users`, "click", `{"target": "role=button in row \"Ann\" in table \"Users\""}`},
	{`type textbox Name in dialog Ann`, "type", `{"target": "textbox \"Name\" in dialog \"\"", "text": "Ann"}`},
	{`click link in`, "click", `{"target": "link \"in\""}`},
	{`click .delete in row 'a "b"'`, "click", `{"target": ".delete in row \"a \\\"b\\\"\""}`},
	{`click 'button "Save"'`, "click", `{"target": "button \"Save\""}`},
	{`click css=button`, "click", `{"target": "css=button"}`},
	{`type textbox "Email" ann@example.test --submit`, "type", `{"target": "textbox \"Email\"", "text": "ann@example.test", "submit": true}`},
	{`fill textbox hello`, "type", `{"target": "role=textbox", "text": "hello"}`},
	{`type e1 ""`, "type", `{"target": "e1", "text": ""}`},
	{`type e1 -5`, "type", `{"target": "e1", "text": "-5"}`},
	{`type e1 -- --submit`, "type", `{"target": "e1", "text": "--submit"}`},
	{`type e1 "$HOME \$x \n \" *"`, "type", `{"target": "e1", "text": "$HOME $x \\n \" *"}`},
	{`type e1 $'a\n\tb \'\u00e9\"'`, "type", `{"target": "e1", "text": "a\n\tb 'é\""}`},
	{"type e1 'one\r\n# two'", "type", `{"target": "e1", "text": "one\n# two"}`},
	{"type e1 \\\n a\\ b", "type", `{"target": "e1", "text": "a b"}`},
	{`select combobox Size S M`, "select_option", `{"target": "combobox \"Size\"", "values": ["S", "M"]}`},
	{`drag listitem Paint list`, "drag", `{"startTarget": "listitem \"Paint\"", "endTarget": "role=list"}`},
	{`scroll list down`, "scroll", `{"target": "role=list", "direction": "down"}`},
	{`scroll bottom`, "scroll", `{"direction": "bottom"}`},
	{`wait 2`, "wait_for", `{"time": 2}`},
	{`wait --text 2`, "wait_for", `{"text": "2"}`},
	{`wait Ready 9`, "wait_for", `{"text": "Ready", "time": 9}`},
	{`find 42`, "find", `{"text": "42"}`},
	{`tabs new example.com`, "tabs", `{"action": "new", "url": "example.com"}`},
	{`handle_dialog true Ann`, "handle_dialog", `{"accept": true, "promptText": "Ann"}`},
	{`fill_form '{"target": "e1", "value": "a"}'`, "fill_form", `{"fields": [{"target": "e1", "value": "a"}]}`},
	{`read --pattern Install`, "read", `{"pattern": "Install"}`},
	{`changes --jq .url -ri -C2 --filter-fields url,title`, "changes",
		`{"filter": {"jqExpression": ".url", "jqRawOutput": true, "caseSensitive": false, "contextLines": 2, "filterFields": ["url", "title"]}}`},
	{`reload --filterPattern=a --filter '{"wholeWords": true}'`, "reload", `{"filter": {"filterPattern": "a", "wholeWords": true}}`},
	{`configure_snapshots --whole-page`, "configure_snapshots", `{"differentialSnapshots": false}`},
}

func TestReadings(t *testing.T) {
	for _, c := range readings {
		var want catalog.Args
		if err := json.Unmarshal([]byte(c.args), &want); err != nil {
			t.Fatal(err)
		}
		got, err := ParseScript("\uFEFF  # a remark's quote\r\n\r\n" + c.line + "\r\n")
		if err != nil || len(got) != 1 || got[0].Tool.Name != c.tool || got[0].Line != 3 || !reflect.DeepEqual(got[0].Args, want) {
			t.Errorf("%s: got %+v, %v", c.line, got, err)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for script, want := range map[string]string{
		"back\nclack e1":                     `line 2: there is no step "clack"`,
		"type e1 'a\nb'\nclick":              "line 3: TARGET is missing. Usage: click TARGET",
		"type e1 two words":                  `line 1: "words" is a word too many`,
		"type e1 Ann's\ntype e2 Bob's":       "line 1: a ' is not closed",
		`find "open`:                         `a " is not closed`,
		"click e1 --force":                   `no option "--force"`,
		"click e1 --expect":                  "--expect needs a value",
		"click e1 --timeout soon":            "timeout must be a whole number",
		"console loud":                       "must be one of error,",
		"resize NaN 1":                       "width must be",
		strings.Repeat("back\n", 201) + "\n": "at most 200 steps",
	} {
		if _, err := ParseScript(script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", script, err, want)
		}
	}
}

func TestExamplesParse(t *testing.T) {
	for _, tool := range catalog.Tools() {
		if steps, err := ParseScript(tool.Example); tool.Example != "" && (err != nil || steps[0].Tool.Name != tool.Name) {
			t.Errorf("%s: %v", tool.Example, err)
		}
	}
}

func TestStepsAreWrittenPlainly(t *testing.T) {
	for _, line := range []string{
		`click button "Delete" in row "Ann" --expect "1 user deleted"`, `type textbox "Code" $'a\n\tb' --submit`, `type --target e1 --text --submit`,
	} {
		if steps, err := ParseScript(line); err != nil || steps[0].String() != line {
			t.Errorf("%s: got %v, %v", line, steps, err)
		}
	}
}

// Whatever parses is written as one line that means the same.
func FuzzScript(f *testing.F) {
	for _, c := range readings {
		f.Add(c.line)
	}
	f.Fuzz(func(t *testing.T, script string) {
		steps, err := ParseScript(script)
		if err != nil || !utf8.ValidString(script) {
			return
		}
		for _, step := range steps {
			line := step.String()
			again, err := ParseScript(line)
			if err != nil || len(again) != 1 || strings.Contains(line, "\n") || again[0].String() != line {
				t.Fatalf("%q was written as %q, which gives %v, %v", script, line, again, err)
			}
		}
	})
}

func TestALineMayEndInCR(t *testing.T) {
	if got, err := ParseScript("# a remark\rback\rreload\r"); err != nil || len(got) != 2 || got[1].Line != 3 {
		t.Errorf("got %v, %v", got, err)
	}
}
