package playwright

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/internal/flow"
)

var update = flag.Bool("update", false, "write testdata/steps.txt")

func export(t *testing.T, text []byte) (string, error) {
	test, err := flow.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return Export("steps", test)
}

// The common steps run under Playwright itself, in e2e. The file has the test without its helpers.
func TestTheRarerSteps(t *testing.T) {
	text, _ := os.ReadFile("testdata/steps.flow")
	got, err := export(t, text)
	got, _, _ = strings.Cut(got, "\n});\n")
	if err == nil && *update {
		err = os.WriteFile("testdata/steps.txt", []byte(got), 0o600)
	}
	if want, _ := os.ReadFile("testdata/steps.txt"); err != nil || got != strings.ReplaceAll(string(want), "\r\n", "\n") {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestAStepWithoutACounterpartIsRefused(t *testing.T) {
	if _, err := export(t, []byte("pagesift test 1\nopen a.test\ndrop main a.png")); err == nil || !strings.Contains(err.Error(), "line 3: this drop step") {
		t.Errorf("got %v", err)
	}
}
