package actions

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

const mostSliderSteps = 1000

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

// everyNode returns all the elements at or under n that pass a test, rendered or not.
func everyNode(n *dom.Node, test func(*dom.Node) bool) (found []*dom.Node) {
	var visit func(*dom.Node)
	visit = func(n *dom.Node) {
		if test(n) {
			found = append(found, n)
		}
		for _, child := range n.Children {
			if !child.IsText() {
				visit(child)
			}
		}
	}
	visit(n)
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

func fillForm(c *Call, args *pb.FillForm) error {
	fields := args.GetFields()
	if len(fields) == 0 || len(fields) > catalog.MaxSteps {
		return fault.Invalid("give 1 to %d fields, not %d", catalog.MaxSteps, len(fields))
	}
	for i, field := range fields {
		err := fill(c, field)
		if err == nil {
			err = cmp.Or(c.finishStep(), c.Failure)
		}
		if err != nil {
			return c.stopAt(fmt.Errorf("field %d of %d (%s) failed: %w", i+1, len(fields), snapshot.Message(cmp.Or(field.GetName(), field.GetTarget())), err))
		}
	}
	return nil
}

func fill(c *Call, field *pb.FormField) error {
	if err := c.tab.Dialogs.Blocked(); err != nil {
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
		return setChecked(c, field)
	case err == nil && kind == "slider" && n.Tag != "input" && axtree.Role(n) == "slider":
		return slide(c, field)
	case kind == "combobox" && (err != nil || n.Tag != "input" || !n.Has("list")):
		return selectOption(c, &pb.SelectOption{Target: field.GetTarget(), Values: []string{field.GetValue()}})
	}
	return typeText(c, &pb.Type{Target: field.GetTarget(), Text: field.GetValue()})
}

// kindOf stands in for a field's type where none is given.
func kindOf(n *dom.Node) string {
	switch field, row := fieldOf(n); {
	case row || takesText(field):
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

func setChecked(c *Call, field *pb.FormField) error {
	want, err := strconv.ParseBool(field.GetValue())
	if err != nil {
		return fault.Invalid("the value of a checkbox or radio button is true or false, not %s", snapshot.Quote(field.GetValue()))
	}
	var box *dom.Node
	err = c.withTarget(field.GetTarget(), func(a *page.Act, n *dom.Node) error {
		if box = controlOf(n, isCheckable); box == nil {
			return fault.Invalid("%s is not a checkbox or a radio button", page.Name(n))
		}
		if axtree.Checked(box) == want {
			return nil
		}
		return clickOn(a, box, leftClick)
	})
	if err == nil && box.Live() && c.tab.Dialogs.Blocked() == nil && axtree.Checked(box) != want {
		return fmt.Errorf("%s was clicked, but did not change", page.Name(box))
	}
	return err
}

// slide moves a slider that the page has built itself with the arrow keys, to the nearest value that it has.
func slide(c *Call, field *pb.FormField) error {
	want, err := strconv.ParseFloat(field.GetValue(), 64)
	if err != nil {
		return fault.Invalid("the value of a slider is a number, not %s", snapshot.Quote(field.GetValue()))
	}
	var slider *dom.Node
	if err := c.withTarget(field.GetTarget(), func(a *page.Act, n *dom.Node) error {
		slider = n
		if err := enabled(n); err != nil {
			return err
		}
		return a.Fields().Focus(n)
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
		if err := pressKey(c, &pb.PressKey{Key: key}); err != nil {
			return err
		}
		if math.Abs(gap()) >= math.Abs(before) && gap()*before > 0 || gap()*before < 0 && math.Abs(gap()) <= math.Abs(before) {
			break
		}
	}
	if gap() != 0 {
		c.note("%s stands at %s.", page.Name(slider), snapshot.Quote(slider.Attr("aria-valuenow")))
	}
	return nil
}
