package client_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/client/clienttest"
)

func TestARecordingOutlastsTheHistoryAndThePages(t *testing.T) {
	const clicks, moreThanTheHistory = 25, 270
	a, _ := clienttest.OnPage(t)
	a.OK("batch", fmt.Sprintf(`{"script": %q}`, strings.Repeat("click #add\n", clicks)))
	for range moreThanTheHistory {
		a.OK("tabs", `{"action": "list"}`)
	}
	a.Fails("click", `{"target": "#add", "expect": "never", "timeout": 1}`)
	a.OK("close", "")
	a.OK("save", `{"filename": "tests/add.flow"}`, fmt.Sprintf("Saved %d steps", clicks+2))
	saved, err := os.ReadFile("tests/add.flow")
	clienttest.Must(t, err)
	if text := string(saved); strings.Count(text, ": entry ") != clicks+1 || strings.Contains(text, "never") {
		t.Errorf("saved as\n%s", saved)
	}
	a.OK("test", `{"files": ["tests/add.flow"]}`, "ok   tests/add.flow")
	a.Fails("test", `{"files": ["../add.flow"]}`, "outside")
	a.Open()
	a.OK("save", `{"filename": "tests/add.flow"}`, "Saved 1 step ")
}

func TestASavedTestHoldsNoSecret(t *testing.T) {
	const password, token = "Zq8-vv31-kk0P", "f3Kd9sLq02MxZp71bbQw"
	a, _ := clienttest.OnPage(t)
	script := `eval "document.body.innerHTML = '<p>Yours is ' + ['Zq8', 'vv31', 'kk0P'].join('-') + '</p><input type=password><input aria-label=Again>'"
		type [type=password] ` + password + `
		press x
		type textbox Again ` + password + `
		cookie_set session ` + token + `
		open ` + clienttest.PageURL + `?token=` + token
	a.OK("batch", fmt.Sprintf(`{"script": %q}`, script))
	a.OK("save", `{"filename": "a.flow"}`, "must give PASSWORD, AGAIN", "step 4 (press)", "step 6 (cookie_set)", "step 7 (open)")
	saved, err := os.ReadFile("a.flow")
	clienttest.Must(t, err)
	if text := string(saved); strings.Contains(text, password) || strings.Contains(text, token) || !strings.Contains(text, "Yours is *") {
		t.Errorf("saved as\n%s", saved)
	}
	a.Fails("test", `{"files": ["a.flow"]}`, "a secret was left out")
}

func TestSavingNeedsItsCapability(t *testing.T) {
	a, _ := clienttest.OnPage(t, func(c *client.Config) { c.Capabilities = nil })
	a.Fails("save", `{"filename": "a.flow"}`, "--caps testing")
}
