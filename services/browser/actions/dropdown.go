package actions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

// listLevels is how far above a control that does not name its list the list is looked for.
const listLevels = 3

var (
	listRoles   = []string{"listbox", "menu", "tree", "radiogroup"}
	optionRoles = []string{"option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem", "radio"}
)

func isList(n *dom.Node) bool     { return slices.Contains(listRoles, axtree.OwnRole(n)) && !isSelect(n) }
func isCombobox(n *dom.Node) bool { return axtree.OwnRole(n) == "combobox" }
func isOption(n *dom.Node) bool {
	return n.Tag != "option" && slices.Contains(optionRoles, axtree.OwnRole(n)) && !n.Is(dom.Invisible)
}

// dropdown is a list of options that the page has built itself, with the control that opens it if it has one.
type dropdown struct {
	*Call
	target  string
	control *dom.Node
	// earlier has the options that showed before it was opened, which belong to other lists.
	earlier map[*dom.Node]bool
	// undo puts back what a search has typed.
	undo func() error
	seen []string
}

func chooseIn(c *Call, n *dom.Node, args *pb.SelectOption) error {
	opens := func(inner *dom.Node) bool {
		return isCombobox(inner) || inner.Has("aria-haspopup") || inner.Has("aria-expanded") || inner.Has("aria-autocomplete")
	}
	d := &dropdown{Call: c, target: args.GetTarget(), control: n}
	if !isList(n) {
		d.control = cmp.Or(controlOf(n, isCombobox), controlOf(n, opens), controlOf(n, isList))
	}
	if d.control == nil {
		return fault.Invalid("%s is not a drop-down or a list of options", page.Name(n))
	}
	for _, value := range args.GetValues() {
		if err := d.choose(value); err != nil {
			return c.stopAt(errors.Join(err, d.putBack()))
		}
	}
	// A list of several choices stays open, over the fields that follow.
	if d.control.Live() && d.control.Attr("aria-expanded") == "true" {
		return d.close()
	}
	return nil
}

// choose looks for an option among those that are drawn, then by searching, and then by scrolling.
func (d *dropdown) choose(value string) error {
	d.undo, d.seen = nil, nil
	if err := d.open(); err != nil {
		return err
	}
	found := func() bool { return len(d.named(value, false)) > 0 }
	if len(d.options()) == 0 && d.searchField() == nil {
		if err := d.awaitPage(func() bool { return len(d.options()) > 0 }); err != nil {
			return err
		}
	}
	if field := d.searchField(); !found() && field != nil {
		if err := cmp.Or(d.search(field, value), d.awaitPage(found)); err != nil {
			return err
		}
	}
	if err := d.scrollUntil(found); err != nil {
		return err
	}
	partly := !found()
	switch options := d.named(value, partly); {
	case len(options) == 0 || partly && len(d.alike(value)) > 1:
		if alike := d.alike(value); len(alike) > 0 {
			d.seen = alike
		}
		return fmt.Errorf("%s has no option %s; %s", d.identify(d.control), snapshot.Quote(value), itHas(d.seen))
	case options[0].Attr("aria-selected") == "true" && closest(options[0], func(n *dom.Node) bool { return n.Attr("aria-multiselectable") == "true" }) != nil,
		options[0].Attr("aria-checked") == "true" && axtree.OwnRole(options[0]) != "menuitemradio":
		return nil // a click would take it off
	case partly:
		d.note("Chose %s.", page.Name(options[0]))
	}
	return d.withElement(func() (*dom.Node, error) {
		if options := d.named(value, partly); len(options) > 0 {
			return options[0], nil
		}
		return nil, fmt.Errorf("the option %s went away before it could be chosen", snapshot.Quote(value))
	}, true, func(a *page.Act, option *dom.Node) error { return clickOn(a, option, leftClick) })
}

func (d *dropdown) open() error {
	if isList(d.control) || d.control.Attr("aria-expanded") == "true" || (d.earlier != nil || d.namedLists() != nil) && len(d.options()) > 0 {
		return nil
	}
	_, root := d.tab.Mirror.Tree()
	d.earlier = map[*dom.Node]bool{}
	for _, option := range d.optionsIn(root) {
		d.earlier[option] = true
	}
	err := d.withElement(d.refind, true, func(a *page.Act, n *dom.Node) error {
		// The chosen value or a placeholder is often drawn over the input.
		err := clickOn(a, n, leftClick)
		if obstacle, ok := errors.AsType[*page.Obstacle](err); ok && obstacle.By != nil && n.Tag == "input" && near(n, obstacle.By) && closest(obstacle.By, takesClicks) == nil {
			return clickOn(a, obstacle.By, leftClick)
		}
		return err
	})
	if err != nil || len(d.options()) > 0 || d.control.Attr("aria-expanded") != "false" || d.searchField() == nil {
		return err
	}
	return pressKey(d.Call, &pb.PressKey{Key: "ArrowDown"})
}

// takesClicks reports whether a click on an element would do more than open the drop-down that it is drawn in.
func takesClicks(n *dom.Node) bool {
	role := axtree.OwnRole(n)
	return isOption(n) || isList(n) || role == "link" || role == "button"
}

// near reports whether an element is part of the same widget as a control, which then holds no other field.
func near(control, other *dom.Node) bool {
	n := control
	for range listLevels {
		if n = n.Parent; n == nil || n.Tag == "body" || len(descendants(n, func(inner *dom.Node) bool { return isCombobox(inner) || takesText(inner) })) > 1 {
			return false
		}
		if closest(other, func(around *dom.Node) bool { return around == n }) != nil {
			return true
		}
	}
	return false
}

// refind returns the control, which the page may have drawn anew.
func (d *dropdown) refind() (*dom.Node, error) {
	if d.control.Live() {
		return d.control, nil
	}
	n, err := d.find(d.target)
	if err == nil {
		d.control = cmp.Or(controlOf(n, isCombobox), n)
	}
	return d.control, err
}

// namedLists returns what the control says that it controls.
func (d *dropdown) namedLists() (lists []*dom.Node) {
	for _, owner := range everyNode(d.control, func(n *dom.Node) bool { return n.Has("aria-controls") || n.Has("aria-owns") }) {
		for id := range strings.FieldsSeq(owner.Attr("aria-controls") + " " + owner.Attr("aria-owns")) {
			if list := owner.ByID(id); list != nil && !slices.Contains(lists, list) {
				lists = append(lists, list)
			}
		}
	}
	return lists
}

func (d *dropdown) optionsIn(list *dom.Node) []*dom.Node {
	if closest(list, func(n *dom.Node) bool { return n.Is(dom.Hidden) }) != nil {
		return nil
	}
	var options []*dom.Node
	var visit func(n *dom.Node)
	visit = func(n *dom.Node) {
		if isOption(n) {
			options = append(options, n)
		}
		for _, child := range axtree.Rendered(n) {
			if !child.IsText() && !child.Is(dom.Hidden) {
				visit(child)
			}
		}
	}
	visit(list)
	return options
}

// options returns those of this list that are drawn, and never another list's.
func (d *dropdown) options() (options []*dom.Node) {
	if _, err := d.refind(); err != nil && d.earlier == nil {
		return nil
	}
	named := d.namedLists()
	for _, list := range append(named, d.control) {
		options = append(options, d.optionsIn(list)...)
	}
	if len(options) > 0 || isList(d.control) {
		return options
	}
	_, root := d.tab.Mirror.Tree()
	if d.earlier != nil {
		options = slices.DeleteFunc(d.optionsIn(root), func(n *dom.Node) bool { return d.earlier[n] })
	} else if lists := descendants(root, isList); named == nil {
		// It was open already.
		if beside := slices.DeleteFunc(slices.Clone(lists), func(list *dom.Node) bool { return !near(d.control, list) }); len(beside) > 0 {
			lists = beside
		}
		if len(lists) == 1 {
			options = d.optionsIn(lists[0])
		}
	}
	if len(options) > 0 {
		return options
	}
	for _, list := range named { // its options have no role
		if isShown(list) {
			options = append(options, descendants(list, hasOwnText)...)
		}
	}
	return options
}

func hasOwnText(n *dom.Node) bool {
	return slices.ContainsFunc(n.Children, func(child *dom.Node) bool { return child.IsText() && strings.TrimSpace(child.Text) != "" })
}

// named returns the drawn options with a label or value, or with partly those whose label holds it. Exact ones come first.
func (d *dropdown) named(value string, partly bool) (options []*dom.Node) {
	for _, option := range d.options() {
		described := axtree.Describe(option)
		label := cmp.Or(described.Name, described.Text)
		if !slices.Contains(d.seen, label) {
			d.seen = append(d.seen, label)
		}
		switch {
		case label == value:
			options = slices.Insert(options, 0, option)
		case sameWords(label, value), value != "" && (option.Attr("data-value") == value || option.Attr("value") == value), partly && holdsWords(label, value):
			options = append(options, option)
		}
	}
	return options
}

func holdsWords(label, value string) bool {
	return strings.Contains(strings.ToLower(label), strings.ToLower(value))
}

// alike returns the labels seen so far that hold a value.
func (d *dropdown) alike(value string) []string {
	return slices.DeleteFunc(slices.Clone(d.seen), func(label string) bool { return !holdsWords(label, value) })
}

// searchField returns the field that filters the list: the control's own, or one that opening it has focused.
func (d *dropdown) searchField() *dom.Node {
	field := controlOf(d.control, takesText)
	if focused := d.tab.Mirror.Focused(d.control.Doc); field == nil && focused != nil && !isList(d.control) && takesText(focused) &&
		(d.earlier != nil || d.control.Attr("aria-expanded") == "true") && d.control.Attr("aria-expanded") != "false" {
		field = focused
	}
	if field == nil || axtree.ReadOnly(field) || field.Is(dom.Password) {
		return nil
	}
	return field
}

func (d *dropdown) search(field *dom.Node, value string) error {
	enter := func(text string) error {
		return d.withElement(func() (*dom.Node, error) { return field, nil }, true, func(a *page.Act, n *dom.Node) error {
			entry, err := a.Fields().Begin(n, text, false)
			if err != nil {
				return err
			}
			return a.Fields().Enter(entry, text, waysFor(n, entry, text)[0])
		})
	}
	former := axtree.Value(field)
	d.undo = func() error {
		if !field.Live() || !isShown(field) {
			return nil
		}
		return enter(former)
	}
	return enter(value)
}

// scrollUntil goes through a list that draws only the options in view, from its top.
func (d *dropdown) scrollUntil(found func() bool) error {
	deadline := time.Now().Add(2 * d.settings.ActionTimeout)
	for direction := "top"; !found(); direction = "down" {
		options := d.options()
		if len(options) == 0 {
			return nil
		}
		scroller := closest(options[0], func(n *dom.Node) bool { return n.Is(dom.Scrollable) })
		if scroller == nil || scroller.Tag == "html" || scroller.Tag == "body" || scroller != d.control && closest(d.control, func(n *dom.Node) bool { return n == scroller }) != nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s is too long to go through: the option is not among its first %d", page.Name(d.control), len(d.seen))
		}
		var moved bool
		if err := d.do(func(a *page.Act) (err error) {
			moved, err = a.Leaf(scroller, direction)
			return err
		}); err != nil || !moved && direction == "down" {
			return err
		}
	}
	return nil
}

// putBack leaves the list as it was found, as far as that can be done.
func (d *dropdown) putBack() (err error) {
	if d.undo != nil {
		err = d.undo()
	}
	return cmp.Or(err, d.close())
}

// close closes the list if it was opened here. Escape comes last, since it may reach a dialog around the list.
func (d *dropdown) close() error {
	isOpen := func() bool { return d.earlier != nil && len(d.options()) > 0 && d.tab.Dialogs.Blocked() == nil }
	if isOpen() && !takesText(d.control) && d.control.Attr("aria-expanded") == "true" {
		_ = d.do(func(a *page.Act) error { return clickOn(a, d.control, leftClick) }) // the list or its backdrop may cover the control
	}
	if !isOpen() {
		return nil
	}
	return pressKey(d.Call, &pb.PressKey{Key: "Escape"})
}
