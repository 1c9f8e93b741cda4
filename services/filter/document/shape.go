package document

import (
	"slices"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// sink receives a JSON value piece by piece. The key is ignored outside an object.
type sink interface {
	openObject(key string)
	openArray(key string)
	close()
	text(key, value string)
	number(key string, value float64)
	// literal takes true, false, null or a digit.
	literal(key, value string)
}

// shape describes the document, once, to a sink that builds either jq's values or JSON text.
// Keys go out in sorted order, as jq prints them.
type shape struct {
	sink
	attributes []Attribute
}

func (s *shape) document(page *pb.Page, records []Record) {
	var url, title *Transition
	s.openObject("")
	s.openArray("changes")
	for i := range records {
		switch r := &records[i]; {
		case r.Change != nil:
			s.change(r.Change)
		case r.URL != nil:
			url = r.URL
		case r.Title != nil:
			title = r.Title
		}
	}
	s.close()
	s.openArray("console_activity")
	for i := range records {
		if message := records[i].Console; message != nil {
			s.console(message)
		}
	}
	s.close()
	s.textOrNull("focus", page.GetFocus())
	s.openArray("network_activity")
	for i := range records {
		if request := records[i].Network; request != nil {
			s.network(request)
		}
	}
	s.close()
	s.text("title", page.GetTitle())
	s.transition("title_change", title)
	s.text("url", page.GetUrl())
	s.transition("url_change", url)
	s.close()
}

func (s *shape) record(r *Record) {
	switch {
	case r.Change != nil:
		s.change(r.Change)
	case r.Console != nil:
		s.console(r.Console)
	case r.Network != nil:
		s.network(r.Network)
	case r.Line != nil:
		s.openObject("")
		s.text("line", r.Line.GetText())
		s.text("type", TypeName(r.Line.GetType()))
		s.close()
	case r.URL != nil:
		s.openObject("")
		s.transition("url_change", r.URL)
		s.close()
	case r.Title != nil:
		s.openObject("")
		s.transition("title_change", r.Title)
		s.close()
	}
}

func (s *shape) change(c *pb.Change) {
	s.openObject("")
	if c.GetBefore() != nil {
		s.element("before", c.GetBefore())
	}
	s.text("change_type", TypeName(c.GetType()))
	s.openArray("changed")
	renamed := c.GetBefore().GetName() != c.GetElement().GetName()
	for _, field := range c.GetChanged() {
		switch {
		case renamed && field == "name":
			s.text("", "text")
		case field == "text" && (renamed || c.GetElement().GetName() != ""):
			s.text("", "content")
		default:
			s.text("", field)
		}
	}
	s.close()
	s.element("element", c.GetElement())
	s.textOrNull("parent", c.GetParent())
	s.text("type", TypeName(c.GetType()))
	s.close()
}

func (s *shape) element(key string, e *pb.Element) {
	attributes := AppendAttributes(append(s.attributes[:0], Attribute{Name: "tag", Value: e.GetTag()}), e)
	if !holds(attributes, "class") {
		attributes = append(attributes, Attribute{Name: "class"})
	}
	slices.SortStableFunc(attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	s.attributes = attributes

	s.openObject(key)
	s.openObject("attributes")
	for i, attribute := range attributes {
		switch {
		case i > 0 && attribute.Name == attributes[i-1].Name:
		case attribute.Literal:
			s.literal(attribute.Name, attribute.Value)
		default:
			s.text(attribute.Name, attribute.Value)
		}
	}
	s.close()
	if own := OwnText(e); own != "" {
		s.text("content", own)
	}
	s.text("ref", e.GetRef())
	s.text("role", e.GetRole())
	s.text("text", Text(e))
	s.close()
}

func (s *shape) console(m *pb.ConsoleMessage) {
	s.openObject("")
	s.text("level", m.GetLevel())
	s.text("message", m.GetMessage())
	s.text("stack", m.GetStack())
	s.text("text", m.GetMessage())
	s.number("timestamp", m.GetTimestamp())
	s.close()
}

func (s *shape) network(r *pb.NetworkRequest) {
	s.openObject("")
	s.text("detail", r.GetDetail())
	if r.GetFailed() {
		s.literal("failed", "true")
	} else {
		s.literal("failed", "false")
	}
	s.number("index", float64(r.GetIndex()))
	s.text("method", r.GetMethod())
	s.text("resource_type", r.GetResourceType())
	s.number("status", float64(r.GetStatus()))
	s.text("url", r.GetUrl())
	s.close()
}

func (s *shape) transition(key string, t *Transition) {
	if t == nil {
		s.literal(key, "null")
		return
	}
	s.openObject(key)
	s.text("from", t.From)
	s.text("to", t.To)
	s.close()
}

func (s *shape) textOrNull(key, value string) {
	if value == "" {
		s.literal(key, "null")
	} else {
		s.text(key, value)
	}
}
