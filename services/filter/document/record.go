// Package document defines what jq and patterns see of a diff: its records, and the JSON document that holds them.
package document

import (
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Record is one thing that a filter keeps or drops. One of its pointers is set, unless jq made it.
type Record struct {
	Change  *pb.Change
	Console *pb.ConsoleMessage
	Network *pb.NetworkRequest
	Line    *pb.Line
	URL     *Transition
	Title   *Transition
	// JSON is set on every output of jq, beside the pointer if the output is still one of the records.
	JSON []byte
}

// Transition is a change of the page's URL or title.
type Transition struct {
	From, To string
}

// IsValue reports whether the record is a JSON value and nothing more.
func (r *Record) IsValue() bool {
	return r.Change == nil && r.Console == nil && r.Network == nil && r.Line == nil && r.URL == nil && r.Title == nil
}

// IsConsoleError reports whether the record is an error on the console.
func (r *Record) IsConsoleError() bool {
	return r.Console.GetLevel() == "error"
}

// Kind names the record for a count: a type of change, "console", "network", "url", "title" or "output".
func (r *Record) Kind() string {
	switch {
	case r.Change != nil:
		return TypeName(r.Change.GetType())
	case r.Line != nil:
		return TypeName(r.Line.GetType())
	case r.Console != nil:
		return "console"
	case r.Network != nil:
		return "network"
	case r.URL != nil:
		return "url"
	case r.Title != nil:
		return "title"
	}
	return "output"
}

// TypeName returns the document's word for a type of change.
func TypeName(t pb.ChangeType) string {
	switch t {
	case pb.ChangeType_CHANGE_TYPE_ADDED:
		return "added"
	case pb.ChangeType_CHANGE_TYPE_REMOVED:
		return "removed"
	case pb.ChangeType_CHANGE_TYPE_MODIFIED:
		return "modified"
	case pb.ChangeType_CHANGE_TYPE_MOVED:
		return "moved"
	case pb.ChangeType_CHANGE_TYPE_TRANSIENT:
		return "transient"
	default:
		return "unchanged"
	}
}

// Records lists a diff's records: its URL and title if they changed, its changes in page order, then its events.
// An element that only came under other text has not moved.
func Records(frame *pb.ChangeFrame) []Record {
	records := make([]Record, 0, 2+len(frame.GetChanges())+len(frame.GetEvents()))
	if before, after := frame.GetHeader().GetBefore(), frame.GetHeader().GetAfter(); before != nil {
		if before.GetUrl() != after.GetUrl() {
			records = append(records, Record{URL: &Transition{before.GetUrl(), after.GetUrl()}})
		}
		if before.GetTitle() != after.GetTitle() {
			records = append(records, Record{Title: &Transition{before.GetTitle(), after.GetTitle()}})
		}
	}
	for _, change := range frame.GetChanges() {
		switch {
		case !change.GetRewrapped():
			records = append(records, Record{Change: change})
		case change.GetBefore() != nil:
			change = proto.CloneOf(change)
			change.Type, change.After = pb.ChangeType_CHANGE_TYPE_MODIFIED, ""
			records = append(records, Record{Change: change})
		}
	}
	for _, event := range frame.GetEvents() {
		if element := event.GetTransient(); element != nil {
			records = append(records, Record{Change: &pb.Change{Type: pb.ChangeType_CHANGE_TYPE_TRANSIENT, Element: element}})
		}
	}
	for _, event := range frame.GetEvents() {
		if event.GetConsole() != nil || event.GetNetwork() != nil {
			records = append(records, Record{Console: event.GetConsole(), Network: event.GetNetwork()})
		}
	}
	return records
}

// Text returns an element's `text`: its accessible name, else its own text.
func Text(e *pb.Element) string {
	if name := e.GetName(); name != "" {
		return name
	}
	return e.GetText()
}

// OwnText returns the text of an element that also has a name, which Text leaves out.
func OwnText(e *pb.Element) string {
	if e.GetName() == "" {
		return ""
	}
	return e.GetText()
}

// Attribute is an entry of an element's `attributes`, other than its tag.
type Attribute struct {
	Name, Value string
	// Literal is set where the value is JSON's true, false or a number.
	Literal bool
}

// AppendAttributes appends an element's states, its value and its DOM attributes, each name once.
// What the element is now wins over what its markup says.
func AppendAttributes(dst []Attribute, e *pb.Element) []Attribute {
	start := len(dst)
	for _, state := range e.GetStates() {
		name, value := state.GetName(), state.GetValue()
		if name == "invalid" && value != "" {
			dst, value = append(dst, Attribute{Name: "validation_message", Value: value}), ""
		}
		if value == "" {
			value = "true"
		}
		literal := value == "true" || value == "false" || name == "level" && len(value) == 1 && strings.Contains("123456789", value)
		dst = append(dst, Attribute{name, value, literal})
	}
	if e.GetValue() != "" || isField(e) {
		dst = append(dst, Attribute{Name: "value", Value: e.GetValue()})
	}
	live := dst[start:]
	for _, attribute := range e.GetAttributes() {
		switch name := attribute.GetName(); {
		case name == "tag" || name == "checked" || name == "selected" || holds(live, name):
		case name == "disabled" || name == "required" || name == "readonly":
			dst = append(dst, Attribute{name, "true", true})
		default:
			dst = append(dst, Attribute{Name: name, Value: attribute.GetValue()})
		}
	}
	return dst
}

func holds(attributes []Attribute, name string) bool {
	for i := range attributes {
		if attributes[i].Name == name {
			return true
		}
	}
	return false
}

func isField(e *pb.Element) bool {
	switch e.GetRole() {
	case "textbox", "searchbox", "combobox", "spinbutton":
		return true
	}
	return false
}
