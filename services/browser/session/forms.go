package session

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/tab"
)

const (
	longestText      = 1 << 20
	longestSlowText  = 5000
	mostSliderSteps  = 1000
	mostOptionsNamed = 20
)

var textlessInputs = []string{"checkbox", "radio", "button", "submit", "reset", "image", "file", "hidden"}

func takesText(n *dom.Node) bool {
	editable, marked := n.Lookup("contenteditable")
	switch {
	case n.Tag == "input":
		return !slices.Contains(textlessInputs, strings.ToLower(n.Attr("type")))
	case n.Tag == "textarea" || (marked && !strings.EqualFold(editable, "false")):
		return true
	}
	role := n.Attr("role")
	return (role == "textbox" || role == "searchbox") && len(descendants(n, func(inner *dom.Node) bool { return inner != n && takesText(inner) })) == 0
}

// descendants returns the outermost rendered nodes at or under n that pass a test.
func descendants(n *dom.Node, test func(*dom.Node) bool) (found []*dom.Node) {
	if n.Is(dom.Hidden) {
		return nil
	}
	if test(n) {
		return []*dom.Node{n}
	}
	for _, child := range n.Children {
		found = append(found, descendants(child, test)...)
	}
	return found
}

// controlOf returns the control that an element stands for: itself, its label's, or the only one that it wraps.
func controlOf(n *dom.Node, is func(*dom.Node) bool) *dom.Node {
	if is(n) {
		return n
	}
	if control := axtree.Control(n); n.Tag == "label" && control != nil && is(control) {
		return control
	}
	if inside := descendants(n, is); len(inside) == 1 {
		return inside[0]
	}
	return nil
}

func (c *call) typeText(args *pb.Type) error {
	text := c.shared.Masker.Reveal(args.GetText())
	if len(text) > longestText || (args.GetSlowly() && len(text) > longestSlowText) {
		return fault.Invalid("text is at most %d bytes, and %d with slowly", longestText, longestSlowText)
	}
	var field *dom.Node
	var entry tab.Entry
	err := c.withTarget(args.GetTarget(), func(n *dom.Node, attempt tab.Attempt) (err error) {
		if field = controlOf(n, takesText); field == nil {
			return fault.Invalid("%s does not take text", tab.Name(n))
		}
		if err := enabled(field); err != nil {
			return err
		}
		if axtree.ReadOnly(field) {
			return &tab.Obstacle{Element: field, Reason: "is read-only"}
		}
		if field.Is(dom.Password) {
			c.shared.Masker.AddPassword(text)
		}
		entry, err = c.tab.Type(c.ctx, field, attempt, text, args.GetSlowly())
		return err
	})
	if err != nil {
		return err
	}
	// Enter may act on what typing sets going, such as a list of suggestions.
	if err := c.tab.Settle(c.ctx); err != nil {
		return err
	}
	if !entry.Indirect && c.tab.Blocked() == nil {
		c.noteValue(field, text)
	}
	if !args.GetSubmit() {
		return nil
	}
	if c.tab.Blocked() != nil {
		c.note("A dialog opened, so Enter was not pressed.")
		return nil
	}
	return c.pressKey("Enter")
}

// noteValue says so if a field does not hold what was typed, whatever a filter hides.
func (c *call) noteValue(field *dom.Node, typed string) {
	if !field.Live() || (field.Tag != "input" && field.Tag != "textarea") || field.Value == strings.ReplaceAll(typed, "\r\n", "\n") {
		return
	}
	if field.Is(dom.Password) {
		c.note("%s does not hold what was typed.", tab.Name(field))
		return
	}
	c.note("%s holds %s, not what was typed.", tab.Name(field), snapshot.Quote(c.shared.Masker.Text(field.Value)))
}

func (c *call) pressKey(name string) error {
	chord, err := tab.ParseChord(name)
	if err != nil {
		return err
	}
	c.tab.Arm()
	return c.tab.PressKey(c.ctx, chord)
}

func isSelect(n *dom.Node) bool { return n.Tag == "select" }

func (c *call) selectOption(args *pb.SelectOption) error {
	var custom *dom.Node
	err := c.withTarget(args.GetTarget(), func(n *dom.Node, attempt tab.Attempt) error {
		list := controlOf(n, isSelect)
		if list == nil {
			custom = n
			return c.openList(n, attempt)
		}
		if err := enabled(list); err != nil {
			return err
		}
		custom = nil
		return listOptions(c.tab.SelectOptions(c.ctx, list, attempt, args.GetValues()), list)
	})
	if err != nil || custom == nil {
		return err
	}
	for _, value := range args.GetValues() {
		if err := c.click(&pb.Click{Target: "option " + strconv.Quote(value)}); err != nil {
			return c.stopAt(err)
		}
	}
	return nil
}

// openList opens a drop-down that the page has built itself.
func (c *call) openList(n *dom.Node, attempt tab.Attempt) error {
	role := axtree.Role(n)
	if role == "listbox" || n.Attr("aria-expanded") == "true" {
		return nil
	}
	if role != "combobox" && !n.Has("aria-haspopup") && controlOf(n, func(inner *dom.Node) bool { return axtree.Role(inner) == "combobox" }) == nil {
		return fault.Invalid("%s is not a drop-down or a list of options", tab.Name(n))
	}
	return c.clickOn(n, attempt, leftClick)
}

// listOptions adds what can be chosen to an error about what cannot.
func listOptions(err error, list *dom.Node) error {
	var obstacle *tab.Obstacle
	if !errors.As(err, &obstacle) || !strings.HasPrefix(obstacle.Reason, "has no option") {
		return err
	}
	var names []string
	for _, option := range descendants(list, func(n *dom.Node) bool { return n.Tag == "option" }) {
		if len(names) == mostOptionsNamed {
			names = append(names, "…")
			break
		}
		names = append(names, snapshot.Quote(axtree.Describe(option).Name))
	}
	obstacle.Reason += "; it has " + cmp.Or(strings.Join(names, ", "), "none")
	return obstacle
}

func (c *call) fillForm(fields []*pb.FormField) error {
	if len(fields) == 0 || len(fields) > mostSteps {
		return fault.Invalid("give 1 to %d fields, not %d", mostSteps, len(fields))
	}
	for i, field := range fields {
		err := c.fill(field)
		if err == nil {
			err = c.settle()
		}
		if err == nil && c.result.Failure != "" {
			err = errors.New(c.result.Failure)
		}
		if err != nil {
			return c.stopAt(fmt.Errorf("field %d of %d (%s) failed: %w", i+1, len(fields), snapshot.Message(cmp.Or(field.GetName(), field.GetTarget())), err))
		}
	}
	return nil
}

func (c *call) fill(field *pb.FormField) error {
	if err := c.tab.Blocked(); err != nil {
		return err
	}
	kind, err := oneOf("type", field.GetType(), "textbox", "checkbox", "radio", "combobox", "slider")
	if err != nil {
		return err
	}
	n, err := c.look(field.GetTarget())
	if err == nil && field.GetType() == "" {
		kind = kindOf(n)
	}
	switch {
	case kind == "checkbox" || kind == "radio":
		return c.setChecked(field)
	case err == nil && kind == "slider" && n.Tag != "input" && axtree.Role(n) == "slider":
		return c.slide(field)
	case kind == "combobox" && (err != nil || n.Tag != "input" || !n.Has("list")):
		return c.selectOption(&pb.SelectOption{Target: field.GetTarget(), Values: []string{field.GetValue()}})
	}
	return c.typeText(&pb.Type{Target: field.GetTarget(), Text: field.GetValue()})
}

// kindOf stands in for a field's type where none is given.
func kindOf(n *dom.Node) string {
	switch {
	case controlOf(n, takesText) != nil:
		return "textbox"
	case controlOf(n, isCheckable) != nil:
		return "checkbox"
	case axtree.Role(n) == "slider":
		return "slider"
	}
	return "combobox"
}

func isCheckable(n *dom.Node) bool {
	return slices.Contains([]string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}, axtree.Role(n))
}

func (c *call) setChecked(field *pb.FormField) error {
	want, err := strconv.ParseBool(field.GetValue())
	if err != nil {
		return fault.Invalid("the value of a checkbox or radio button is true or false, not %s", snapshot.Quote(field.GetValue()))
	}
	var box *dom.Node
	err = c.withTarget(field.GetTarget(), func(n *dom.Node, attempt tab.Attempt) error {
		if box = controlOf(n, isCheckable); box == nil {
			return fault.Invalid("%s is not a checkbox or a radio button", tab.Name(n))
		}
		if axtree.Checked(box) == want {
			return nil
		}
		return c.clickOn(box, attempt, leftClick)
	})
	if err == nil && box.Live() && c.tab.Blocked() == nil && axtree.Checked(box) != want {
		return fmt.Errorf("%s was clicked, but did not change", tab.Name(box))
	}
	return err
}

// slide moves a slider that the page has built itself with the arrow keys, to the nearest value that it has.
func (c *call) slide(field *pb.FormField) error {
	want, err := strconv.ParseFloat(field.GetValue(), 64)
	if err != nil {
		return fault.Invalid("the value of a slider is a number, not %s", snapshot.Quote(field.GetValue()))
	}
	var slider *dom.Node
	if err := c.withTarget(field.GetTarget(), func(n *dom.Node, attempt tab.Attempt) error {
		slider = n
		if err := enabled(n); err != nil {
			return err
		}
		return c.tab.Focus(c.ctx, n, attempt)
	}); err != nil {
		return err
	}
	gap := func() float64 {
		now, _ := strconv.ParseFloat(slider.Attr("aria-valuenow"), 64)
		return want - now
	}
	for range mostSliderSteps {
		before, key := gap(), "ArrowRight"
		if before == 0 {
			return nil
		} else if before < 0 {
			key = "ArrowLeft"
		}
		if err := cmp.Or(c.pressKey(key), c.tab.Settle(c.ctx)); err != nil {
			return err
		}
		if math.Abs(gap()) >= math.Abs(before) && gap()*before > 0 || gap()*before < 0 && math.Abs(gap()) <= math.Abs(before) {
			break
		}
	}
	if gap() != 0 {
		c.note("%s stands at %s.", tab.Name(slider), snapshot.Quote(slider.Attr("aria-valuenow")))
	}
	return nil
}
