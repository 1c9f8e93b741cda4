package document

import (
	"slices"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Encoder writes records as the very bytes that jq prints for them, compact and with sorted keys, so that an output
// can be recognised as one of the input's records without parsing it. The zero value is ready to use.
type Encoder struct {
	jsonWriter
	attributes []Attribute
}

// Append appends a record's JSON to dst.
func (enc *Encoder) Append(dst []byte, r *Record) []byte {
	if r.JSON != nil {
		return append(dst, r.JSON...)
	}
	enc.start(dst)
	enc.record(r)
	return enc.out
}

// AppendDocument appends the JSON of the document that holds the records.
func (enc *Encoder) AppendDocument(dst []byte, page *pb.Page, records []Record) []byte {
	enc.start(dst)
	enc.document(page, records)
	return enc.out
}

func (enc *Encoder) document(page *pb.Page, records []Record) {
	var url, title *Transition
	enc.openObject("")
	enc.openArray("changes")
	for i := range records {
		switch r := &records[i]; {
		case r.Change != nil:
			enc.change(r.Change)
		case r.URL != nil:
			url = r.URL
		case r.Title != nil:
			title = r.Title
		}
	}
	enc.close()
	enc.openArray("console_activity")
	for i := range records {
		if message := records[i].Console; message != nil {
			enc.console(message)
		}
	}
	enc.close()
	enc.textOrNull("focus", page.GetFocus())
	enc.openArray("network_activity")
	for i := range records {
		if request := records[i].Network; request != nil {
			enc.network(request)
		}
	}
	enc.close()
	enc.text("title", page.GetTitle())
	enc.transition("title_change", title)
	enc.text("url", page.GetUrl())
	enc.transition("url_change", url)
	enc.close()
}

func (enc *Encoder) record(r *Record) {
	switch {
	case r.Change != nil:
		enc.change(r.Change)
	case r.Console != nil:
		enc.console(r.Console)
	case r.Network != nil:
		enc.network(r.Network)
	case r.Line != nil:
		enc.openObject("")
		enc.text("line", r.Line.GetText())
		enc.text("type", TypeName(r.Line.GetType()))
		enc.close()
	case r.URL != nil:
		enc.openObject("")
		enc.transition("url_change", r.URL)
		enc.close()
	case r.Title != nil:
		enc.openObject("")
		enc.transition("title_change", r.Title)
		enc.close()
	}
}

func (enc *Encoder) change(c *pb.Change) {
	enc.openObject("")
	if c.GetBefore() != nil {
		enc.element("before", c.GetBefore())
	}
	if counterpart := c.GetCounterpart(); counterpart != nil && counterpart.GetDiffering() == nil {
		enc.literal("carried", "true")
	}
	enc.text("change_type", TypeName(c.GetType()))
	enc.openArray("changed")
	renamed := c.GetBefore().GetName() != c.GetElement().GetName()
	for _, field := range c.GetChanged() {
		switch {
		case renamed && field == "name":
			enc.text("", "text")
		case field == "text" && (renamed || c.GetElement().GetName() != ""):
			enc.text("", "content")
		default:
			enc.text("", field)
		}
	}
	enc.close()
	enc.element("element", c.GetElement())
	enc.textOrNull("parent", c.GetParent())
	enc.text("type", TypeName(c.GetType()))
	enc.close()
}

func (enc *Encoder) element(key string, e *pb.Element) {
	attributes := AppendAttributes(append(enc.attributes[:0], Attribute{Name: "tag", Value: e.GetTag()}), e)
	if !holds(attributes, "class") {
		attributes = append(attributes, Attribute{Name: "class"})
	}
	slices.SortStableFunc(attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	enc.attributes = attributes

	enc.openObject(key)
	enc.openObject("attributes")
	for i, attribute := range attributes {
		switch {
		case i > 0 && attribute.Name == attributes[i-1].Name:
		case attribute.Literal:
			enc.literal(attribute.Name, attribute.Value)
		default:
			enc.text(attribute.Name, attribute.Value)
		}
	}
	enc.close()
	if own := OwnText(e); own != "" {
		enc.text("content", own)
	}
	enc.text("ref", e.GetRef())
	enc.text("role", e.GetRole())
	enc.text("text", Text(e))
	enc.close()
}

func (enc *Encoder) console(m *pb.ConsoleMessage) {
	enc.openObject("")
	enc.text("level", m.GetLevel())
	enc.text("message", m.GetMessage())
	enc.text("stack", m.GetStack())
	enc.text("text", m.GetMessage())
	enc.number("timestamp", m.GetTimestamp())
	enc.close()
}

func (enc *Encoder) network(r *pb.NetworkRequest) {
	enc.openObject("")
	enc.text("detail", r.GetDetail())
	if r.GetFailed() {
		enc.literal("failed", "true")
	} else {
		enc.literal("failed", "false")
	}
	enc.number("index", float64(r.GetIndex()))
	enc.text("method", r.GetMethod())
	enc.text("resource_type", r.GetResourceType())
	enc.number("status", float64(r.GetStatus()))
	enc.text("url", r.GetUrl())
	enc.close()
}

func (enc *Encoder) transition(key string, t *Transition) {
	if t == nil {
		enc.literal(key, "null")
		return
	}
	enc.openObject(key)
	enc.text("from", t.From)
	enc.text("to", t.To)
	enc.close()
}

func (enc *Encoder) textOrNull(key, value string) {
	if value == "" {
		enc.literal(key, "null")
	} else {
		enc.text(key, value)
	}
}
