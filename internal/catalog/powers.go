package catalog

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// The powers that --withhold takes away.
const (
	evaluatePower = "evaluate"
	uploadsPower  = "uploads"
)

// toolPowers name the tools that are of no use without a power.
var toolPowers = map[string]string{"evaluate": evaluatePower, "file_upload": uploadsPower}

// Withheld are the powers that a server has taken away.
type Withheld []string

// Validate refuses a name that is no power.
func (w Withheld) Validate() error {
	for _, power := range w {
		if power != evaluatePower && power != uploadsPower {
			return fmt.Errorf("--withhold has no value %q; choose from %s, %s", power, evaluatePower, uploadsPower)
		}
	}
	return nil
}

// CheckTool refuses a tool that is of no use without a withheld power.
func (w Withheld) CheckTool(name string) error { return w.check(toolPowers[name]) }

// CheckAction refuses an action that needs a withheld power, in any of its steps.
func (w Withheld) CheckAction(action *pb.Action) error {
	if len(w) == 0 {
		return nil
	}
	for _, step := range action.GetBatch().GetSteps() {
		if err := w.CheckAction(step); err != nil {
			return err
		}
	}
	switch {
	case len(action.GetDrop().GetFiles()) > 0 || action.GetRoute().GetBodyFile() != "":
		return w.check(uploadsPower)
	case carriesCode(action.GetNavigate().GetUrl() + action.GetTabs().GetUrl()):
		return w.check(evaluatePower)
	}
	return w.CheckTool(NameOf(action))
}

func (w Withheld) check(power string) error {
	if slices.Contains(w, power) {
		return fmt.Errorf("this server refuses that, since it was started with --withhold %s", power)
	}
	return nil
}

// carriesCode reports whether a URL holds its own script or document. Browsers skip blanks and controls in it.
func carriesCode(url string) bool {
	scheme, _, _ := strings.Cut(url, ":")
	scheme = strings.ToLower(strings.Join(strings.FieldsFunc(strings.TrimSpace(scheme), func(r rune) bool { return r <= ' ' }), ""))
	return scheme == "data" || scheme == "javascript"
}
