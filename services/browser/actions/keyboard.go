package actions

import (
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

const (
	longestText     = 1 << 20
	longestSlowText = 5000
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

func typeText(c *Call, args *pb.Type) error {
	text := c.group.Masker.Reveal(args.GetText())
	if len(text) > longestText || (args.GetSlowly() && len(text) > longestSlowText) {
		return fault.Invalid("text is at most %d bytes, and %d with slowly", longestText, longestSlowText)
	}
	var field *dom.Node
	var entry page.Entry
	err := c.withTarget(args.GetTarget(), func(a *page.Act, n *dom.Node) (err error) {
		if field = controlOf(n, takesText); field == nil {
			return fault.Invalid("%s does not take text", page.Name(n))
		}
		if err := enabled(field); err != nil {
			return err
		}
		if axtree.ReadOnly(field) {
			return &page.Obstacle{Element: field, Reason: "is read-only"}
		}
		if field.Is(dom.Password) {
			c.tab.Mirror.AddPassword(text)
		}
		entry, err = a.Fields().Type(field, text, args.GetSlowly())
		return err
	})
	if err != nil {
		return err
	}
	c.group.Masker.AddReformatted(args.GetText(), field.Value)
	if !entry.Indirect && c.tab.Dialogs.Blocked() == nil {
		noteValue(c, field, text)
	}
	if !args.GetSubmit() {
		return nil
	}
	if c.tab.Dialogs.Blocked() != nil {
		c.note("A dialog opened, so Enter was not pressed.")
		return nil
	}
	return pressKey(c, &pb.PressKey{Key: "Enter"})
}

// noteValue says so if a field does not hold what was typed, whatever a filter hides.
func noteValue(c *Call, field *dom.Node, typed string) {
	if !field.Live() || (field.Tag != "input" && field.Tag != "textarea") || field.Value == strings.ReplaceAll(typed, "\r\n", "\n") {
		return
	}
	if field.Is(dom.Password) {
		c.note("%s does not hold what was typed.", page.Name(field))
		return
	}
	c.note("%s holds %s, not what was typed.", page.Name(field), snapshot.Quote(c.group.Masker.Text(field.Value)))
}

func pressKey(c *Call, args *pb.PressKey) error {
	chord, err := page.ParseChord(args.GetKey())
	if err != nil {
		return err
	}
	return c.do(func(a *page.Act) error { return a.Keyboard().Press(chord) })
}
