package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/client/clienttest"
	"github.com/pagesift/pagesift/internal/catalog"
)

func script(text string) string {
	encoded, _ := json.Marshal(map[string]string{"script": text})
	return string(encoded)
}

func TestAScriptAnswersInOrder(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	result := a.OK("batch", script("click #add\neval 6*7\nfind Standing\nclick #slow --expect 'slow r.sult'\nscreenshot\nread"))
	if !regexp.MustCompile(`(?s)^> eval, line 2\n.*42.*> find Standing\n.*> changes\n.*entry 1.*slow result.*> read\n.*# Standing`).MatchString(result.Text) || len(result.Images) != 1 {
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

func TestACancelledScriptSaysHowFarItCame(t *testing.T) {
	a, session := clienttest.OnPage(t)
	ctx, cancel := context.WithCancel(t.Context())
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { cancel() }))
	defer site.Close()
	session.Call(ctx, "batch", catalog.Args{"script": "click #add\neval 6*7\neval 'fetch(`" + site.URL + "`).catch(String)' --until never\nclick #add"})
	a.OK("changes", ``, "42", "Line 3 (eval)", "no later step", "entry 1", "!entry 2")
}

func TestALostScriptOwesMoreThanItsDiff(t *testing.T) {
	a, session := clienttest.OnPage(t)
	receipt := &client.Receipt{}
	session.Do(t.Context(), client.Request{Tool: "batch", Args: catalog.Args{"script": "click #add\nclick e999"}, Receipt: receipt})
	receipt.Lose()
	if text := a.OK("changes", ``, "Line 2 (click) failed").String(); strings.Count(text, "entry 1") != 1 {
		t.Errorf("want the diff once:\n%s", text)
	}
}

func TestAViewInAScriptGoesOnWhereItStopped(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("configure_snapshots", `{"maxSnapshotTokens": 1000}`)
	first := a.OK("batch", script("eval '() => { for (let i = 0; i < 900; i++) say(`line ${i}`) }'\nread"), "> read").Text
	shown := regexp.MustCompile(`line (\d+)`).FindAllStringSubmatch(first, -1)
	last, _ := strconv.Atoi(shown[len(shown)-1][1])
	a.OK("read", `{"page": 2}`, fmt.Sprintf("line %d\n", last+1), fmt.Sprintf("!line %d\n", last))
}

func TestWhatACallerWroteIsMaskedToo(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("evaluate", `{"function": "() => { document.body.innerHTML = '<input type=password><button>Your new password is now Salt4Pepper99</button>' }"}`)
	a.OK("batch", script("type input Salt4Pepper99\nfind Salt4Pepper99"), "> find [masked]", "!Salt4")
	a.Fails("click", `{"target": "button", "expect": "Salt4Pepper99", "timeout": 50}`, `Expected "[masked]"`, "!Salt4")
	a.OK("inspect", `{"target": "button"}`, "Your new password", "!Salt")
}
