package secrets

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Frame hides the secrets in everything of a frame but its result. Elements, events and pages are shared between
// snapshots, so it replaces them with copies. Masking on the way out also covers text older than the secret.
func (m *Masker) Frame(frame *pb.SnapshotFrame) {
	if m.Empty() {
		return
	}
	for _, node := range slices.Concat(frame.Before, frame.After) {
		node.Element, node.Summary = m.element(node.Element), m.Text(node.Summary)
	}
	events := make([]*pb.Event, len(frame.Events))
	for i, event := range frame.Events {
		events[i] = m.event(proto.CloneOf(event))
	}
	frame.Events = events

	header := proto.CloneOf(frame.Header)
	for _, page := range []*pb.Page{header.Before, header.After} {
		if page != nil {
			page.Url, page.Title = m.Data(page.Url), m.Text(page.Title)
			m.each(page.Blockers)
		}
	}
	m.each(header.GetOutcome().GetNotes())
	m.each(header.GetOutcome().GetPending())
	frame.Header = header
}

func (m *Masker) each(texts []string) {
	for i, text := range texts {
		texts[i] = m.Data(text)
	}
}

func (m *Masker) element(e *pb.Element) *pb.Element {
	leaks := func(a *pb.Attribute) bool { return m.Text(a.Value) != a.Value }
	name, text, value := m.Text(e.Name), m.Text(e.Text), m.field(e.Value)
	if name == e.Name && text == e.Text && value == e.Value && !slices.ContainsFunc(e.Attributes, leaks) && !slices.ContainsFunc(e.States, leaks) {
		return e
	}
	e = proto.CloneOf(e)
	e.Name, e.Text, e.Value = name, text, value
	for _, attribute := range slices.Concat(e.Attributes, e.States) {
		attribute.Value = m.Text(attribute.Value)
	}
	return e
}

// field also hides a configured secret of any length that is all a field holds.
func (m *Masker) field(value string) string {
	for _, secret := range m.named {
		if value != "" && value == secret {
			return m.Data(value)
		}
	}
	return m.Text(value)
}

func (m *Masker) event(event *pb.Event) *pb.Event {
	switch kind := event.Kind.(type) {
	case *pb.Event_Console:
		kind.Console.Message, kind.Console.Stack = m.Data(kind.Console.Message), m.Text(kind.Console.Stack)
	case *pb.Event_Network:
		kind.Network.Url, kind.Network.Detail = m.Data(kind.Network.Url), m.Data(kind.Network.Detail)
	case *pb.Event_Notice:
		kind.Notice = m.Data(kind.Notice)
	case *pb.Event_Transient:
		kind.Transient = m.element(kind.Transient)
	}
	return event
}
