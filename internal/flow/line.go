package flow

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/target"
)

// Mark is the character that starts an expectation.
type Mark byte

// The marks. Comes, Changes and Stands all ask that the page shows a line; Stands also that it is there in order.
// An Error is one that is known: it is no fault for it to go away, so it is always optional.
const (
	Comes   Mark = '+'
	Changes Mark = '~'
	Stands  Mark = '='
	Goes    Mark = '-'
	Request Mark = '>'
	Error   Mark = '!'

	marks = "+~=->!"
)

// Shows reports whether the mark asks for a line to be on the page.
func (m Mark) Shows() bool { return m == Comes || m == Changes || m == Stands }

// Roles of the lines that are no elements.
const (
	RoleURL      = "url"
	RoleTitle    = "title"
	RolePrompt   = "prompt"
	RoleDownload = "download"
	RolePopup    = "popup"
)

// IsElement reports whether a role is that of an element of the page.
func IsElement(role string) bool {
	return !slices.Contains([]string{RoleURL, RoleTitle, RolePrompt, RoleDownload, RolePopup}, role)
}

// keptStates are those that a person sees, in the order in which they are written.
var keptStates = []string{"checked", "selected", "pressed", "current", "expanded", "collapsed", "disabled", "readonly", "invalid", "sort", "files"}

// Line is an element as a person sees it. Its strings are patterns. A request or an error has only a Text.
type Line struct {
	Role, Name string
	// States are such as "checked" and "sort=ascending".
	States []string
	// In is the row or item that tells the element from its twins.
	In   target.Scope
	Text string
}

// Expectation is a line beneath a step.
type Expectation struct {
	Mark Mark
	Line
	Position Position
	// Optional lets it happen or not, in any step.
	Optional bool
	// Others stands for whatever else the step makes come, go or move. It has no Line.
	Others bool
	// Count is how often a request is made.
	Count int

	source
}

// String writes the expectation as a file has it, without the indentation.
func (e Expectation) String() string {
	text := string(e.Mark) + " "
	switch {
	case e.Others:
		text += "..."
	case e.Mark == Request && e.Count > 1:
		text += escape(e.Text, false) + " x" + strconv.Itoa(e.Count)
	case e.Mark == Request || e.Mark == Error:
		text += escape(e.Text, false)
	case e.Position != "":
		e.States = append(slices.Clone(e.States), string(e.Position))
		fallthrough
	default:
		text += e.format()
	}
	if e.Optional && e.Mark != Error {
		return "? " + text
	}
	return text
}

func (l Line) format() string {
	text := l.Role
	if l.Name != "" {
		text += ` "` + escape(l.Name, true) + `"`
	}
	for _, state := range l.States {
		if name, value, _ := strings.Cut(state, "="); strings.ContainsAny(value, `[]"`) {
			text += fmt.Sprintf(` [%s="%s"]`, name, escape(value, true))
		} else {
			text += " [" + escape(state, false) + "]"
		}
	}
	if l.In.Role != "" {
		text += fmt.Sprintf(` in %s "%s"`, l.In.Role, escape(l.In.Text, true))
	}
	if l.Text != "" {
		text += ": " + escape(l.Text, false)
	}
	return text
}

type lineSyntax struct{ element, state, request *regexp.Regexp }

var syntax = sync.OnceValue(func() lineSyntax {
	const (
		inQuotes = `"((?:[^"\\]|\\.)*)"`
		quoted   = `(?:` + inQuotes + `|“([^”]*)”|'([^']*)')`
		state    = `\s*\[([A-Za-z]+)(?:=(?:` + inQuotes + `|([^\]]*)))?\]`
	)
	return lineSyntax{
		element: regexp.MustCompile(`^([A-Za-z]+)\s*` + quoted + `?((?:` + state + `)*)(?:\s*(?i:in)\s+([A-Za-z]+)\s*` + quoted + `)?\s*(?::\s*(.*))?$`),
		state:   regexp.MustCompile(state),
		request: regexp.MustCompile(`^([A-Za-z*-]+)\s+(\S+)\s+(\S+)(?:\s+[xX×]\s*([1-9]\d{0,5}))?$`),
	}
})

func isExpectation(line string) bool { return strings.ContainsAny(line[:1], marks+"?") }

// parseExpectation reads a line that has been trimmed.
func parseExpectation(line string) (e Expectation, err error) {
	line, e.Optional = strings.CutPrefix(line, "?")
	if line = strings.TrimSpace(line); line == "" || !strings.Contains(marks, line[:1]) {
		return e, errors.New("put ? in front of a line that starts with one of the signs + ~ = - > ! and a space")
	}
	e.Mark, e.Count, line = Mark(line[0]), 1, strings.TrimSpace(line[1:])
	switch {
	case (line == "..." || line == "…") && e.Mark != Request && e.Mark != Error:
		e.Others = true
	case e.Mark == Error && line == "":
		err = errors.New("give the error's message after !, or * for any")
	case e.Mark == Error:
		e.Text, e.Optional = unescape(line), true
	case e.Mark == Request:
		err = e.parseRequest(line)
	default:
		err = e.parseLine(line)
	}
	return e, err
}

func (e *Expectation) parseRequest(line string) error {
	match := syntax().request.FindStringSubmatch(line)
	if match == nil {
		return errors.New("a request is written as > POST /api/order 200, perhaps with a count such as x2")
	}
	e.Text = unescape(strings.ToUpper(match[1]) + " " + match[2] + " " + strings.ToLower(match[3]))
	if match[4] != "" {
		e.Count, _ = strconv.Atoi(match[4])
	}
	return nil
}

func (e *Expectation) parseLine(line string) error {
	match := syntax().element.FindStringSubmatch(line)
	if match == nil {
		return fmt.Errorf(`%s is not of the form role "name" [state]: text`, catalog.Preview(line))
	}
	e.Role, e.Name, e.Text = strings.ToLower(match[1]), unescape(strings.Join(match[2:5], "")), unescape(match[13])
	e.In = target.Scope{Role: strings.ToLower(match[9]), Text: unescape(strings.Join(match[10:13], ""))}
	for _, state := range syntax().state.FindAllStringSubmatch(match[5], -1) {
		name := strings.ToLower(state[1])
		// Others, such as [ref=e7] and [level=1], come with a line that is pasted from a snapshot.
		if kept, ok := stateOf(name, unescape(state[2]+state[3])); ok {
			e.States = append(e.States, kept)
		} else if slices.Contains(positions, Position(name)) {
			e.Position = Position(name)
		} else if !slices.Contains(markupStates, name) {
			return fmt.Errorf("there is no state %s; there are %s, and for a new row first, middle and last", catalog.Preview(state[1]), strings.Join(keptStates, ", "))
		}
	}
	sortStates(e.States)
	return nil
}

var markupStates = strings.Fields("ref level required type min max placeholder url hint clickable focusable draggable scrollable partial modal busy near")

// stateOf drops the message of [invalid], which is in the browser's language.
func stateOf(name, value string) (state string, kept bool) {
	if state = name; value != "" && name != "invalid" {
		state += "=" + value
	}
	return state, slices.Contains(keptStates, name)
}

func sortStates(states []string) {
	rank := func(state string) int {
		name, _, _ := strings.Cut(state, "=")
		return slices.Index(keptStates, name)
	}
	slices.SortFunc(states, func(a, b string) int { return rank(a) - rank(b) })
}

// proseRoles differ only in markup while they have no name.
var proseRoles = strings.Fields("text paragraph generic listitem row cell gridcell blockquote caption term definition note article figure " +
	"banner contentinfo complementary main navigation region group form list status alert log")

// kind is the role as far as it is compared.
func (l Line) kind() string {
	if l.Name == "" && slices.Contains(proseRoles, l.Role) {
		return target.TextRole
	}
	return l.Role
}

// A form is a line as it is compared.
type form struct{ kind, name, states, text string }

func (l Line) form() form {
	f := form{l.kind(), squeeze(l.Name), strings.Join(l.States, " "), l.Text}
	if l.Role != "textbox" && l.Role != "searchbox" {
		f.text = squeeze(f.text)
	}
	return f
}

// fits reports whether a pattern stands for what is shown. A secret that is masked there stands for any text.
func (f form) fits(shown form) bool {
	fits := func(pattern, text string) bool {
		return glob(pattern, text) || strings.Contains(text, Wild) && glob(text, pattern)
	}
	return f.kind == shown.kind && fits(f.name, shown.name) && fits(f.text, shown.text) && glob(f.states, shown.states)
}

func (l Line) words() string { return strings.TrimSpace(l.Name + " " + l.Text) }

// blended is blend for each part of two lines.
func (l Line) blended(newer Line, choose func(older, newer string) string) Line {
	newer.Name, newer.Text = blend(l.Name, newer.Name, choose), blend(l.Text, newer.Text, choose)
	if l.In.Role == newer.In.Role {
		newer.In.Text = blend(l.In.Text, newer.In.Text, choose)
	} else {
		newer.In = target.Scope{}
	}
	return newer
}
