package e2e

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// serveOrders serves orders.html with the fault that is set, at an address of its own.
func serveOrders(t *testing.T) (url string, fault *atomic.Value) {
	fault = &atomic.Value{}
	fault.Store("")
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.HandleFunc("/fault.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, "const fault = %q;", fault.Load()) })
	mux.HandleFunc("POST /api/cancel", func(http.ResponseWriter, *http.Request) {})
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	return site.URL, fault
}

// recordOrders leaves a test that has been learned, and its secrets, in the shell's folder.
func recordOrders(t *testing.T) (shell, *atomic.Value) {
	s := newShell(t)
	var fault *atomic.Value
	s.url, fault = serveOrders(t)
	s.ok(`pagesift open $URL/orders.html
		ref() { pagesift snapshot | grep -A3 "$1" | grep "$2" | sed 's/.*ref=\(e[0-9]*\).*/\1/' | tail -1; }
		pagesift batch 'type textbox User ann' 'find User' 'type [name=password] c0rrect-h0rse --submit'
		! pagesift click '#none'
		pagesift click $(ref Lens 'checkbox') --pattern Paid
		pagesift select select Courier
		pagesift click $(ref Note button) --expect Noted
		pagesift batch 'click button Cancel in row Wick' 'handle_dialog true'
		pagesift save orders.flow; pagesift close
		echo PASSWORD=c0rrect-h0rse > secrets.env
		sed -i 's/^select/# Post is too slow.\nselect/' orders.flow`, "Saved 8 steps", "--secrets must give PASSWORD")
	s.ok("pagesift test orders.flow --secrets secrets.env --learn --timeout-action 1500", "Refund * is on its way")
	return s, fault
}

const savedOrders = `pagesift test 1
base URL
secrets PASSWORD

open /orders.html
  + url: /orders.html
  + title: Orders
  > GET /orders.html 200

type textbox "User" ann
  ~ textbox "User": ann

type textbox "Password" PASSWORD --submit
  - textbox "User": ann
  - textbox "Password"
  - button "Log in"
  + row: Lamp | 20
  + checkbox "Paid"
  + button "Cancel"
  + row: Lens | 35
  + checkbox "Paid"
  + button "Cancel"
  + row: Wick "extra" \*/ ${long} </script> | 2
  + checkbox "Paid"
  + button "Cancel"
  + text: 3 orders
  + combobox "Carrier": Post
  + listbox: Post | Courier
  + button "Note"
  + button "Note"

click checkbox "Paid" in row "Lens"
  ~ checkbox "Paid" [checked] in row "Lens"

# Post is too slow.
select combobox "Carrier" Courier
  ~ combobox "Carrier": Courier

click button "Note" match=2 --expect Noted
  + status: Noted

click button "Cancel" in row "Wick"
  + prompt "confirm": Cancel Wick "extra" \*/ ${long} </script>?

handle_dialog true
  - row: Wick "extra" \*/ ${long} </script> | 2
  - status: Noted
  ~ checkbox "Paid" in row "Lens"
  ~ text: 2 orders
  + status: Refund * is on its way
  > POST /api/cancel 200
`

func TestASessionBecomesATest(t *testing.T) {
	s, _ := recordOrders(t)
	saved := s.ok("cat orders.flow")
	if got := strings.Replace(saved, s.url, "URL", 1); got != savedOrders {
		t.Errorf("saved as\n%s", got)
	}
	elsewhere, fault := serveOrders(t)
	test := "pagesift test --secrets secrets.env --timeout-action 1500 --base-url " + elsewhere
	s.ok("cp orders.flow copy.flow; "+test+" orders.flow copy.flow", "ok   orders.flow (8 steps", "2 passed, 0 failed")
	s.exits(1, "pagesift test orders.flow --json", `"passed":false`, "needs --secrets", "PASSWORD=")

	fault.Store("count")
	s.exits(1, test+" orders.flow --junit out/report.xml --output-dir out; exit", "handle_dialog true", "expected   ~ text: 2 orders", "out/orders.png")
	var report struct {
		Failure string `xml:"testsuite>testcase>failure"`
	}
	must(t, xml.Unmarshal([]byte(s.ok("test -s out/orders.png; cat out/report.xml")), &report))
	if !strings.Contains(report.Failure, "2 orders") {
		t.Errorf("the report's failure is %q", report.Failure)
	}

	fault.Store("twice")
	s.ok("chmod 640 orders.flow; "+test+" orders.flow --update; stat -c %a orders.flow", "640")
	if updated := s.ok("cat orders.flow"); updated != strings.Replace(saved, "/api/cancel 200", "/api/cancel 200 x2", 1) {
		t.Errorf("updated to\n%s", updated)
	}
	s.exits(1, "echo 'click button Nothing' >> copy.flow; cp copy.flow before; "+test+" copy.flow --update", "No element matches")
	s.ok("cmp copy.flow before")
}

func TestTestsRefuseBadInputAndLoseNothing(t *testing.T) {
	s := newShell(t)
	must(t, os.WriteFile(filepath.Join(s.folder, "notes.txt"), []byte("mine"), 0o600))
	s.ok("pagesift open $URL; pagesift save a.flow; pagesift click '#add'; pagesift save a.flow", "Saved 2 steps")
	s.exits(1, "pagesift save notes.txt", "not a saved test")
	s.exits(1, "pagesift save ../a.flow", "outside")
	s.exits(1, "pagesift test --junit notes.txt a.flow", "not a JUnit report")
	s.ok("cat notes.txt", "mine")
	s.exits(2, "pagesift test a.flow notes.txt", "notes.txt", "no saved test", "!ok ")
	s.exits(2, "pagesift test missing.flow", "missing.flow")
	s.exits(2, "pagesift test a.flow --learn --update", "not both")
	s.exits(2, "pagesift test a.flow --base-url nowhere", "base URL")
	s.exits(2, "pagesift export notes.txt", "no saved test")
}
