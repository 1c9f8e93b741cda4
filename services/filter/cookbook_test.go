package filter_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	cookbookBefore = `
- textbox "Email" [ref=e2] {tag=input,type=email}
- button "Sign up" [ref=e3] {tag=button}`
	cookbookAfter = `
- textbox "Email" [invalid] [ref=e2] {tag=input,type=email}: ann
- button "Sign up" [ref=e3] {tag=button}
- text [ref=e4] {tag=span,class=error-message}: Invalid email format
- button "Submit Form" [disabled] [ref=e5] {tag=button,class=btn submit-btn}
- button "Erase draft" [ref=e6] {tag=button,class=btn danger}
- link "Help" [ref=e7] {tag=a,href=/help}`
	cookbookEvents = `{"events": [
		{"console": {"level": "log", "message": "Form validation triggered", "timestamp": 1}},
		{"console": {"level": "error", "message": "TypeError: user is undefined", "timestamp": 2}},
		{"network": {"index": 3, "method": "POST", "url": "https://shop.test/api/signup", "status": 422, "failed": true}}]}`
)

var examplePattern = regexp.MustCompile("(?s)```json\n(.*?)```\n\n```text\n(.*?)```")

// TestCookbook runs each set of options in the cookbook, and expects the reply that is printed below it.
func TestCookbook(t *testing.T) {
	const file = "../../docs/cookbook.md"
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	examples := examplePattern.FindAllStringSubmatch(text, -1)
	if len(examples) == 0 || len(examples) != strings.Count(text, "```json") {
		t.Fatalf("only %d examples are followed by a reply", len(examples))
	}
	s := startStages(t)
	s.play(pairOf(t, cookbookBefore, cookbookAfter, cookbookEvents))
	for _, example := range examples {
		got := s.mustAsk(t, &pb.FilterRequest{Options: optionsOf(t, example[1])}).GetText() + "\n"
		if got != example[2] && !*update {
			t.Errorf("%s--- got\n%s--- want\n%s", example[1], got, example[2])
		}
		text = strings.Replace(text, example[0], "```json\n"+example[1]+"```\n\n```text\n"+got+"```", 1)
	}
	if *update {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// optionsOf reads options by their MCP names, which are the proto's but for jq's flags.
func optionsOf(t *testing.T, text string) *pb.Options {
	var options map[string]any
	if err := json.Unmarshal([]byte(text), &options); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	options["jqOptions"] = map[string]any{"compact": options["jqCompact"] == true}
	delete(options, "jqCompact")
	encoded, err := json.Marshal(options)
	if err != nil {
		t.Fatal(err)
	}
	return decode(t, string(encoded), &pb.Options{})
}
