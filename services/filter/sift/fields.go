package sift

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

// field is a set of the parts of records that a pattern can search.
type field uint16

const (
	elementText field = 1 << iota
	elementRole
	elementRef
	elementAttributes
	consoleLevel
	consoleMessage
	consoleStack
	networkURL
	networkRest
	urlChange
	titleChange

	anyElement = elementText | elementRole | elementRef | elementAttributes
	anyConsole = consoleLevel | consoleMessage | consoleStack
)

var fieldNames = map[string]field{
	"element.text": elementText, "element.role": elementRole, "element.ref": elementRef,
	"element.attributes": elementAttributes, "element": anyElement,
	"console.message": consoleMessage, "message": consoleMessage, "console.stack": consoleStack, "stack": consoleStack,
	"console": anyConsole, "network": networkURL | networkRest,
	"url": urlChange | networkURL, "url_changes": urlChange, "title": titleChange,
}

const (
	attributePrefix = "element.attributes."
	maxFields       = 100
)

// fields is filterFields, parsed.
type fields struct {
	all        bool
	known      field
	attributes []string // those named one by one
	paths      []string // every name as written, to look up in what jq made
	unknown    []string // the paths that only jq can have made
}

func parseFields(names []string, allowUnknown bool) (fields, error) {
	f := fields{all: len(names) == 0}
	if len(names) > maxFields {
		return f, fmt.Errorf("filterFields has %d names, and the limit is %d", len(names), maxFields)
	}
	for _, name := range names {
		name = strings.TrimPrefix(strings.TrimSpace(name), ".")
		f.paths = append(f.paths, name)
		lower := strings.ToLower(name)
		attribute, isAttribute := strings.CutPrefix(lower, attributePrefix)
		switch {
		case fieldNames[lower] != 0:
			f.known |= fieldNames[lower]
		case isAttribute && attribute != "":
			f.attributes = append(f.attributes, attribute)
		case allowUnknown && name != "":
			f.unknown = append(f.unknown, name)
		default:
			return f, fmt.Errorf("filterFields has the unknown name %s; use element.text, element.role, element.ref, "+
				"element.attributes, element.attributes.NAME, console.message, console.stack, console, message, stack, "+
				"network, url, url_changes or title", snapshot.Quote(name))
		}
	}
	return f, nil
}

func (f *fields) has(parts field) bool {
	return f.all || f.known&parts != 0
}

func (f *fields) hasElements() bool {
	return f.has(anyElement) || len(f.attributes) > 0
}

func (f *fields) hasAttribute(name string) bool {
	return f.has(elementAttributes) || slices.ContainsFunc(f.attributes, func(a string) bool { return strings.EqualFold(a, name) })
}

// searcher writes the text that a pattern sees of a record: each selected value on its own lines, and then
// all of them joined in one line.
type searcher struct {
	fields
	values   []byte
	joined   []byte
	count    int
	labelled bool
	scratch  []document.Attribute
}

// text returns a record's text, which lasts until the next call, and whether the fields select anything of such a record.
func (s *searcher) text(r *document.Record) (string, bool) {
	s.values, s.joined, s.count, s.labelled = s.values[:0], s.joined[:0], 0, false
	switch {
	case r.Change != nil:
		s.element(r.Change.GetElement())
	case r.Line != nil:
		s.addIf(s.hasElements(), "", r.Line.GetText())
	case r.Console != nil:
		s.console(r.Console)
	case r.Network != nil:
		s.network(r.Network)
	case r.URL != nil:
		s.transition(urlChange, "url", r.URL)
	case r.Title != nil:
		s.transition(titleChange, "title", r.Title)
	default:
		s.value(gjson.ParseBytes(r.JSON))
	}
	if r.JSON != nil && len(s.unknown) > 0 && !r.IsValue() {
		s.lookUp(gjson.ParseBytes(r.JSON), s.unknown)
	}
	if s.count > 1 || s.labelled {
		s.values = append(s.values, s.joined...)
	}
	return document.String(s.values), s.count > 0 || r.Change != nil && s.hasElements()
}

func (s *searcher) add(label, value string) {
	s.count++
	s.values = append(s.values, value...)
	if !strings.HasSuffix(value, "\n") {
		s.values = append(s.values, '\n')
	}
	if len(s.joined) > 0 {
		s.joined = append(s.joined, ' ')
	}
	if label != "" {
		s.joined, s.labelled = append(append(s.joined, label...), ':'), true
	}
	s.joined = append(s.joined, strings.ReplaceAll(value, "\n", " ")...)
}

func (s *searcher) addIf(selected bool, label, value string) {
	if selected && value != "" {
		s.add(label, value)
	}
}

func (s *searcher) element(e *pb.Element) {
	s.addIf(s.has(elementRole), "", e.GetRole())
	s.addIf(s.hasAttribute("tag"), "", e.GetTag())
	s.addIf(s.has(elementText), "", e.GetName())
	s.addIf(s.has(elementText), "", e.GetText())
	if s.has(elementAttributes) || len(s.attributes) > 0 {
		s.scratch = document.AppendAttributes(s.scratch[:0], e)
		for _, attribute := range s.scratch {
			if s.hasAttribute(attribute.Name) {
				s.add(attribute.Name, attribute.Value)
			}
		}
	}
	s.addIf(s.has(elementRef), "ref", e.GetRef())
}

func (s *searcher) console(m *pb.ConsoleMessage) {
	switch {
	case s.has(consoleLevel):
		s.add("console."+m.GetLevel(), m.GetMessage())
		s.values = append(append(s.values, m.GetLevel()...), '\n')
	case s.has(consoleMessage):
		s.add("", m.GetMessage())
	case s.has(consoleStack) && m.GetStack() == "":
		s.add("", "")
	}
	s.addIf(s.has(consoleStack), "", m.GetStack())
}

func (s *searcher) network(r *pb.NetworkRequest) {
	s.addIf(s.has(networkRest), "", r.GetMethod())
	s.addIf(s.has(networkURL), "", r.GetUrl())
	if s.has(networkRest) {
		s.addIf(r.GetStatus() != 0, "", strconv.Itoa(int(r.GetStatus())))
		s.addIf(r.GetFailed(), "", "failed")
		s.addIf(true, "", r.GetDetail())
	}
}

func (s *searcher) transition(part field, label string, t *document.Transition) {
	if s.has(part) {
		s.add(label, t.From)
		s.joined = append(s.joined, " →"...)
		s.add("", t.To)
	}
}

// value searches something that jq made. A scalar has no fields, so it is searched whatever they are.
func (s *searcher) value(value gjson.Result) {
	if s.all || !value.IsObject() {
		s.leaves(value)
	} else {
		s.lookUp(value, s.paths)
	}
}

// lookUp adds what stands at each path. Where jq has taken a record apart, "element.text" also finds "text".
func (s *searcher) lookUp(value gjson.Result, paths []string) {
	for _, path := range paths {
		for found := true; found; _, path, found = strings.Cut(path, ".") {
			at := value
			for key := range strings.SplitSeq(path, ".") {
				at = at.Get(gjson.Escape(key))
			}
			if at.Exists() {
				s.leaves(at)
				break
			}
		}
	}
}

// leaves adds the scalars in a value, each under its key. The text is scanned once, however deeply it nests.
func (s *searcher) leaves(value gjson.Result) {
	if value.Type != gjson.JSON {
		s.add("", scalar(value))
		return
	}
	for key, rest := "", value.Raw; ; {
		if rest = strings.TrimLeft(rest, "{}[],: \t\r\n"); rest == "" {
			return
		}
		next := gjson.Parse(rest)
		if next.Type != gjson.String {
			next.Raw = rest[:strings.IndexAny(rest, "}], \t\r\n")]
		}
		if rest = strings.TrimLeft(rest[len(next.Raw):], " \t\r\n"); strings.HasPrefix(rest, ":") {
			key = next.Str
		} else {
			s.add(key, scalar(next))
			key = ""
		}
	}
}

func scalar(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}
