//go:build ci

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

func TestAnExportRunsUnderPlaywright(t *testing.T) {
	runIn(t, "playwright", "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	browser, err := chromium.Find()
	must(t, err)
	project, err := filepath.Abs("playwright")
	must(t, err)
	specs, err := os.MkdirTemp(project, "specs-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(specs)) })

	s, _ := recordOrders(t)
	s.ok(`pagesift open $URL/tickets.html
		pagesift batch 'click link Board' 'click text Sort' 'click text Oldest' 'select combobox Owner Bo' 'type textbox Subject Wick' \
			'click generic "Add it"' 'hover row Wick' 'click link Remove in row Wick' 'click button Details' 'type textbox in form Filter fog'
		pagesift save tickets.flow; pagesift close`, "Saved 11 steps")

	// One run takes all, each against a site of its own, so that the waits for what is missing overlap.
	for _, name := range []string{"none", "count", "error"} {
		url, fault := serveOrders(t)
		fault.Store(name)
		s.ok(fmt.Sprintf(`for job in orders tickets; do
			sed 's|^base .*|base %s|' $job.flow > $job-%[2]s.flow; pagesift export $job-%[2]s.flow > '%[3]s'/$job-%[2]s.spec.js
		done`, url, name, specs))
	}
	run := fmt.Sprintf("cd '%s'; SPECS='%s' CHROMIUM='%s' PASSWORD=c0rrect-h0rse node_modules/.bin/playwright test --workers 3", project, specs, browser)
	s.exits(1, run, "2 passed", "4 failed", "The ledger is closed",
		`Error: shows text {"text":"2 orders"}`, `Error: shows row {"text":"Wick`, `Error: shows link {"name":"Archive"}`)
}
