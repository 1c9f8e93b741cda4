package page

import (
	"cmp"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// Fields enters values into a form's controls.
type Fields struct{ *Act }

// SelectOptions chooses options of a select element by label or value.
func (f Fields) SelectOptions(n *dom.Node, values []string) error {
	_, _, err := f.change(n, "selectOptions", append([]string{}, values...))
	if errors.Is(err, ErrInterrupted) { // by the page's handler of the change, so another attempt would choose twice
		return nil
	}
	return err
}

// Focus gives an element the keyboard.
func (f Fields) Focus(n *dom.Node) error {
	_, _, err := f.change(n, "focusField", nil)
	return err
}

// SelectText selects the first occurrence of a text in an element. It returns how many there are, and what is selected.
func (f Fields) SelectText(n *dom.Node, text string) (occurrences int, selected string, err error) {
	v, found, err := f.change(n, "selectText", text)
	if err != nil {
		return 0, "", err
	}
	drawn := found.Get("from").Exists()
	if drawn {
		project, err := f.tab.Layout.projection(f.ctx, v)
		if err != nil {
			return 0, "", err
		}
		shift, _ := ParseModifiers([]string{"Shift"})
		if err := cmp.Or(
			f.Mouse().ClickAt(project(pointOf(found.Get("from"))), Click{Button: "left", Count: 1}),
			f.Mouse().ClickAt(project(pointOf(found.Get("to"))), Click{Button: "left", Count: 1, Modifiers: shift}),
			f.awaitCompositor(),
		); err != nil {
			return 0, "", err
		}
	}
	reply, err := f.tab.ask(f.ctx, v.call("readSelection", drawn))
	if reply.Type != gjson.String {
		reply.Str = text // the editor does not say
	}
	return int(found.Get("count").Int()), reply.Str, err
}
