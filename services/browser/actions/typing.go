package actions

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

const (
	longestText     = 1 << 20
	longestSlowText = 5000
	// mostKeystrokes is the longest text that is given key by key unasked.
	mostKeystrokes = 200
	// mostInsertedLines is where a rich editor is offered a paste first, since it takes that in one step.
	mostInsertedLines = 50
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
	return (role == "textbox" || role == "searchbox" || role == "spinbutton") &&
		len(descendants(n, func(inner *dom.Node) bool { return inner != n && takesText(inner) })) == 0
}

func isSegment(n *dom.Node) bool {
	return n.Tag != "input" && n.Attr("role") == "spinbutton" || n.Tag == "input" && n.Attr("maxlength") == "1"
}

// mayBeBox reports whether a field may take one character of a code, which only its size on the page tells.
func mayBeBox(n *dom.Node) bool {
	return n.Tag == "input" && !n.Has("maxlength") && slices.Contains([]string{"", "text", "tel", "number", "password"}, n.Attr("type"))
}

// fieldOf returns the field that an element stands for, and whether that is the first of a row of segments. Where the
// markup shows none it returns the element, since only the page knows of design mode and edit contexts.
func fieldOf(n *dom.Node) (field *dom.Node, row bool) {
	if field := controlOf(n, takesText); field != nil {
		return field, false
	}
	inside := slices.DeleteFunc(descendants(n, takesText), func(inner *dom.Node) bool { return inner.Attr("aria-hidden") == "true" })
	if len(inside) == 1 || len(inside) > 1 && !slices.ContainsFunc(inside, func(inner *dom.Node) bool { return !isSegment(inner) }) {
		return inside[0], len(inside) > 1
	}
	if len(inside) > 2 && !slices.ContainsFunc(inside, func(inner *dom.Node) bool { return !mayBeBox(inner) }) {
		return inside[0], true
	}
	if bodies := descendants(n, func(inner *dom.Node) bool { return inner.Tag == "body" }); len(bodies) == 1 {
		return bodies[0], false
	}
	return n, false
}

// typist enters one text in one field, in one way after another until the field holds it.
type typist struct {
	*Call
	field *dom.Node
	entry *page.Entry
	// name is what the call gave for the text, which may be a secret's name.
	name, text string
	atCaret    bool
	ways       []page.Way
}

func typeText(c *Call, args *pb.Type) error {
	text := c.group.Masker.Reveal(args.GetText())
	if len(text) > longestText || (args.GetSlowly() && len(text) > longestSlowText) {
		return fault.Invalid("text is at most %d bytes, and %d when it is typed slowly", longestText, longestSlowText)
	}
	if args.GetSlowly() && args.GetPaste() {
		return fault.Invalid("text is either typed slowly or pasted, not both")
	}
	t := typist{Call: c, name: args.GetText(), atCaret: args.GetSlowly() || args.GetPaste()}
	t.text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if err := c.withTarget(args.GetTarget(), func(a *page.Act, n *dom.Node) error { return t.begin(a, n, args) }); err != nil {
		return err
	}
	if err := t.check(); err != nil || !args.GetSubmit() {
		return err
	}
	if c.tab.Dialogs.Blocked() != nil {
		c.note("A dialog opened, so Enter was not pressed.")
		return nil
	}
	return pressKey(c, &pb.PressKey{Key: "Enter"})
}

func (t *typist) begin(a *page.Act, n *dom.Node, args *pb.Type) (err error) {
	field, row := fieldOf(n)
	if err := enabled(field); err != nil {
		return err
	}
	if axtree.ReadOnly(field) {
		return &page.Obstacle{Element: field, Reason: "is read-only"}
	}
	if field.Is(dom.Password) {
		t.tab.Mirror.AddPassword(t.text)
	}
	if t.entry, err = a.Fields().Begin(field, t.text, t.atCaret); err != nil {
		return err
	}
	if t.field = field; row {
		if t.entry.Split == "" && !isSegment(field) {
			return &page.Obstacle{Element: n, Reason: "holds several fields; give one of them"}
		}
		t.entry.Split = cmp.Or(t.entry.Split, "segments")
	}
	switch {
	case args.GetPaste():
		t.ways = []page.Way{page.ByPaste}
	case args.GetSlowly() && t.entry.Split == "":
		t.ways = []page.Way{page.ByKeys}
	default:
		t.ways = waysFor(field, t.entry, t.text)
	}
	return t.enter(a)
}

// waysFor lists the ways that suit a field, the likeliest first.
func waysFor(field *dom.Node, e *page.Entry, text string) []page.Way {
	lines := strings.Count(text, "\n") + 1
	short := lines == 1 && utf8.RuneCountInString(text) <= mostKeystrokes
	switch {
	case short && e.Split != "":
		return []page.Way{page.ByBoxes}
	case short && (e.Kind == page.SegmentField || e.Kind == page.ConsoleField || e.Kind == page.PlainField && e.Listens):
		return []page.Way{page.ByKeys}
	case e.Kind == page.ConsoleField:
		return []page.Way{page.ByPaste}
	// Editors indent, close brackets and complete what is typed, and leave alone what is pasted.
	case e.Kind == page.EditorField, field.Tag == "textarea" && field.Value == "" && lines > 1:
		return []page.Way{page.ByPaste, page.ByInsertion}
	case e.Kind == page.RichField && lines > mostInsertedLines:
		return []page.Way{page.ByMarkup, page.ByPaste, page.ByInsertion}
	case e.Kind == page.RichField && short:
		return []page.Way{page.ByInsertion, page.ByPaste, page.ByKeys}
	case e.Kind == page.RichField:
		return []page.Way{page.ByInsertion, page.ByMarkup, page.ByPaste}
	case short && e.Kind == page.PlainField:
		return []page.Way{page.ByInsertion, page.ByKeys}
	}
	return []page.Way{page.ByInsertion}
}

// enter takes the next way.
func (t *typist) enter(a *page.Act) error {
	way, text := t.ways[0], t.text
	t.ways = t.ways[1:]
	switch {
	case way == page.ByBoxes && t.entry.Split == "characters":
		text = strings.NewReplacer(" ", "", "-", "").Replace(text)
	case way == page.ByBoxes && t.entry.Split == "segments":
		text = lettersAndDigits(text)
	case way == page.ByPaste && t.entry.Kind == page.ConsoleField && !t.atCaret && strings.HasSuffix(text, "\n"):
		// A shell does not run what is pasted until Enter is pressed.
		return cmp.Or(a.Fields().Enter(t.entry, strings.TrimSuffix(text, "\n"), way), a.Fields().Enter(t.entry, "\n", page.ByKeys))
	}
	return a.Fields().Enter(t.entry, text, way)
}

// check tries the other ways while the field does not hold the text, and then says what it holds, whatever a filter hides.
func (t *typist) check() error {
	for {
		if t.entry.Kind == page.ConsoleField || t.tab.Dialogs.Blocked() != nil || !t.field.Live() && t.entry.Kind == page.PlainField {
			return nil
		}
		if t.entry.Kind == page.PlainField && !t.entry.Stalled && t.field.Value == t.text && t.entry.Before == "" {
			return nil
		}
		held, err := t.read()
		for _, part := range append(held.Parts, held.Text) {
			t.group.Masker.AddReformatted(t.name, part)
		}
		switch {
		case err != nil:
			return err
		case held.Unknown && t.field.Live():
			t.note("%s is still taking the text.", page.Name(t.field))
			return nil
		case held.Unknown || t.holds(held.Text):
			return nil
		case !t.worthAnotherWay(held):
			t.noteHolding(held)
			return nil
		}
		if err := t.do(func(a *page.Act) error { return cmp.Or(a.Fields().Reselect(t.entry), t.enter(a)) }); err != nil {
			return err
		}
	}
}

// read asks an editor for its text where the document may not show all of it.
func (t *typist) read() (held page.Holding, err error) {
	err = t.do(func(a *page.Act) (err error) {
		if held, err = a.Fields().Read(t.entry); err != nil || held.Unknown || !held.Focused || t.atCaret || t.entry.Partial {
			return err
		}
		if t.entry.Kind == page.EditorField || t.entry.Kind == page.RichField && !t.holds(held.Text) && !held.Consumed {
			text, answered, err := a.Fields().AskEditor(t.entry)
			// A rich editor may copy its paragraphs with blank lines between them.
			if answered && (t.entry.Kind == page.EditorField || t.holds(text) || unspaced(text) != unspaced(held.Text)) {
				held.Text, held.Consumed = text, false
			} else if t.entry.Kind == page.EditorField {
				t.entry.Partial = true // all that is known is what it draws
			}
			return err
		}
		return nil
	})
	return held, err
}

// worthAnotherWay reports whether replacing the text again can do better, and cannot enter it twice.
func (t *typist) worthAnotherWay(held page.Holding) bool {
	if len(t.ways) == 0 || t.text == "" || t.entry.Partial || held.Consumed {
		return false
	}
	if t.ways[0] != page.ByKeys {
		return held.Focused
	}
	if held.PassedOn && utf8.RuneCountInString(held.Text) == 1 {
		t.ways[0], t.entry.Split = page.ByBoxes, "characters"
		return true
	}
	// Keys help only where the page has turned the insertion down.
	return held.Focused && !held.Edited && !strings.Contains(lettersAndDigits(held.Text), lettersAndDigits(t.text))
}
