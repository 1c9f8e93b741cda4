package client_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/pagesift/pagesift/client/clienttest"
)

func script(text string) string {
	encoded, _ := json.Marshal(map[string]string{"script": text})
	return string(encoded)
}

func TestAScriptAnswersInOrder(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	result := a.OK("batch", script("click #add\neval 6*7\nfind Standing\nclick #slow --expect 'slow r.sult'\nscreenshot\nread"))
	if !regexp.MustCompile(`(?s)^> eval\n.*42.*> find Standing\n.*> changes\n.*entry 1.*slow result.*> read\n.*# Standing`).MatchString(result.Text) || len(result.Images) != 1 {
		t.Errorf("got %d images and:\n%s", len(result.Images), result.Text)
	}
	a.OK("click", add, "entry 2", "!entry 1")
	a.OK("batch", script("click #add --pattern nothing\nclick #add"), "entry 4", "!entry 3")
	a.OK("batch", script("click #add\nchanges --jq '.changes | length'"), "!entry 5")
}

func TestAScriptIsCheckedWhole(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	for _, second := range []string{"clack", "click #add --expect (", "upload missing.txt", "snapshot --filename ../out.txt", "batch"} {
		a.Fails("batch", script("click #add\n"+second), "Nothing was done", "line 2")
	}
	a.OK("click", add, "entry 1")
}

func TestExpectStopsAScript(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	// What an earlier step brought cannot meet a later one's expectation.
	a.Fails("batch", script("click #add\nclick #add --expect 'entry 1' --timeout 50\nclick #add"), "Line 2 (click) failed", "entry 2", "!entry 3")
	a.Fails("click", `{"target": "#add", "expect": "never", "timeout": 50}`, `Expected "never"`, "entry 3", "!entry 2")
}

func TestADialogEndsAWait(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.Fails("evaluate", `{"function": "() => confirm('Sure?')", "expect": "never", "timeout": 600000}`, "before the dialog opened", "Sure?")
}
