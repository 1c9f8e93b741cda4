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

	s, fault := recordOrders(t)
	s.ok(fmt.Sprintf("pagesift export orders.flow > '%s/orders.spec.js'", specs))
	run := fmt.Sprintf("cd '%s'; SPECS='%s' CHROMIUM='%s' PASSWORD=c0rrect-h0rse node_modules/.bin/playwright test", project, specs, browser)
	s.ok(run, "1 passed")
	for name, sign := range map[string]string{"count": "2\\s*orders", "error": "The ledger is closed"} {
		fault.Store(name)
		s.exits(1, run, "1 failed", sign)
	}
}
