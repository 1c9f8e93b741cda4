package page

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/engine"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/intercept"
	"github.com/pagesift/pagesift/services/browser/journal"
	"github.com/pagesift/pagesift/services/browser/secrets"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

var (
	firstSeed = flag.Int("seed", 90, "the first seed to try")
	seeds     = flag.Int("seeds", 6, "how many seeds to try")
)

// TestPatchedMirrorEqualsFreshCapture changes a page at random, and compares the mirror that patches have kept up with
// one from a new sensor. The new sensor reads every element's style in full, so the rule index is checked too,
// and so is the sharing of styles in an ordinary first patch.
func TestPatchedMirrorEqualsFreshCapture(t *testing.T) {
	const steps = 40
	site := httptest.NewServer(http.FileServer(http.Dir("testdata")))
	defer site.Close()
	tab := openTab(t)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		must(t, tab.Do(t.Context(), func(a *Act) error { return a.Navigator().Open(fmt.Sprint(site.URL, "/shuffle.html?", seed)) }))
		for step := range steps {
			var done gjson.Result
			must(t, tab.Do(t.Context(), func(a *Act) (err error) {
				if done, err = a.Evaluate("shuffle", nil, "string"); err != nil || step%5 != 0 {
					return err
				}
				return a.Mouse().MoveTo(Point{float64(20 + step*7%200), float64(10 + step*13%300)})
			}))
			_, patched := tab.Mirror.Tree()
			want := dump(captureAfresh(t, tab, fmt.Sprint("full", step), readEverything))
			compare := func(kind string, root *dom.Node) {
				if got := dump(root); got != want {
					t.Fatalf("seed %d, step %d (%s):\n%s", seed, step, done.Str, udiff.Unified("full", kind, want, got))
				}
			}
			if compare("patched", patched); step%4 == 0 {
				compare("first", captureAfresh(t, tab, fmt.Sprint("first", step), ""))
			}
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openTab(t *testing.T) *Tab {
	browsers := engine.New(chromium.Options{Headless: true}, "")
	t.Cleanup(browsers.Close)
	browser, err := browsers.Browser(t.Context())
	must(t, err)
	tab, err := NewGroup(browser, &Settings{NavigationTimeout: time.Minute}, newShared()).Current(t.Context())
	must(t, err)
	return tab
}

// readEverything tells a sensor of a sheet that it cannot have, after which it takes no element's style on trust.
const readEverything = "sensor.supplySheet('', null);"

func captureAfresh(t *testing.T, tab *Tab, name, setup string) *dom.Node {
	world, err := tab.Call(t.Context(), cdp.PageCreateIsolatedWorld{FrameID: cdp.PageFrameID(tab.id), WorldName: name})
	must(t, err)
	reply, err := tab.Call(t.Context(), cdp.RuntimeEvaluate{
		Expression: sensor.Script() + "\n" + setup + "sensor.settle({limit: 0})",
		ContextID:  cdp.RuntimeExecutionContextID(gjson.GetBytes(world, "executionContextId").Int()), AwaitPromise: true, ReturnByValue: true,
	})
	value, err := valueOf(reply, err)
	must(t, err)
	_, patch, _ := strings.Cut(value.Str, "\n")
	doc := dom.NewDocument()
	_, err = doc.Apply(patch)
	must(t, err)
	return doc.Root
}

// dump leaves out what only a sensor that was there at the time can know.
func dump(root *dom.Node) string {
	var text strings.Builder
	var visit func(n *dom.Node, depth int)
	visit = func(n *dom.Node, depth int) {
		host := ""
		if scope := n.Doc.Node(n.Scope); scope != nil && !n.IsText() {
			host = scope.Attr("data-serial")
		}
		fmt.Fprintf(&text, "%*s<%s> %q %v flags=%b %q %q %q %q in=%s live=%v\n", depth, "", n.Tag, n.Text, n.Attrs,
			n.Flags&^(dom.Listens|dom.Password), n.Before, n.After, n.Value, n.Validation, host, n.Live())
		for _, child := range n.Children {
			if child.Parent != n {
				text.WriteString("the next node has another parent\n")
			}
			visit(child, depth+1)
		}
	}
	visit(root, 0)
	return text.String()
}

func newShared() Shared {
	return Shared{
		Refs: axtree.NewRefs(), Masker: secrets.New(nil), Rules: intercept.New(intercept.Origins{}, nil), Journal: &journal.Journal{}, History: &history.History{},
	}
}
