package secrets

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// exempt names the only strings of a frame that are not masked: words of our own.
var exempt = []string{
	"Range.Session", "Page.Focus", "Outcome.Targets", "Aim.Ref", "Aim.Role", "Aim.ContainerRole",
	"Element.Ref", "Element.Role", "Element.Tag", "Attribute.Name",
	"ConsoleMessage.Level", "NetworkRequest.Method", "NetworkRequest.ResourceType",
}

// settings names the strings that are not data. It holds for everything inside a field that is a message.
var settings = map[string]setting{
	"SnapshotFrame.Before": inPage, "SnapshotFrame.After": inPage, "Event_Transient.Transient": inPage,
	"Page.Title": inPage, "Outcome.Aimed": inPage, "Outcome.Looks": inPage, "Element.Value": inField,
}

// keywords are the states and attributes whose values are not text for people.
var keywords = []string{
	"type", "role", "class", "id", "name", "for", "autocomplete", "inputmode", "rel", "method",
	"level", "checked", "pressed", "expanded", "current", "sort", "box", "children",
}

// Frame hides the secrets in every string of a frame. Its messages are shared between snapshots, so those that
// change are replaced with copies. Masking on the way out also covers text that is older than the secret.
func (m *Masker) Frame(frame *pb.SnapshotFrame) {
	header, root := frame.GetHeader(), reflect.ValueOf(frame)
	var masked reflect.Value
	m.knowingAll(func(s *search) {
		w := walk{search: s, acrossDocuments: len(frame.Before) > 0 && header.GetBefore().GetDocument() != header.GetAfter().GetDocument()}
		if header.GetOutcome().GetResultKind() == pb.ResultKind_RESULT_KIND_MARKDOWN {
			w.result = inPage
		}
		masked = w.message(root, planOf(root.Type()))
	})
	if masked.IsValid() {
		copyFields(root, masked)
	}
	markNewPasswords(frame)
}

// markNewPasswords shows that a password field holds something else, which its bullets do not.
func markNewPasswords(frame *pb.SnapshotFrame) {
	former := map[string]uint64{}
	for _, node := range frame.Before {
		if digest := node.GetElement().GetValueDigest(); digest != 0 {
			former[node.Element.Ref] = digest
		}
	}
	for _, node := range frame.After {
		if e := node.GetElement(); e.GetValueDigest() != 0 && e.Value != "" && former[e.Ref] != 0 && former[e.Ref] != e.ValueDigest {
			node.Element = proto.CloneOf(e)
			node.Element.Value += " (new)"
		}
	}
}

// A plan lists the fields of a message that can hold text. Go's reflection reads them several times faster than protobuf's.
type plan []step

type step struct {
	index   int
	name    string
	setting setting // inData inherits
	inner   func() plan
}

var plans sync.Map

func planOf(pointer reflect.Type) plan {
	if known, ok := plans.Load(pointer); ok {
		return known.(plan)
	}
	var steps plan
	for field := range pointer.Elem().Fields() {
		name, held := pointer.Elem().Name()+"."+field.Name, field.Type
		if held.Kind() == reflect.Slice || held.Kind() == reflect.Map {
			held = held.Elem()
		}
		if kind := held.Kind(); field.IsExported() && !slices.Contains(exempt, name) && (kind == reflect.String || kind == reflect.Pointer || kind == reflect.Interface) {
			steps = append(steps, step{field.Index[0], field.Name, settings[name], sync.OnceValue(func() plan { return planOf(held) })})
		}
	}
	plans.Store(pointer, steps)
	return steps
}

// A slot is a string's place in a snapshot, by which it is found again in the other.
type slot struct{ ref, list, attribute, field string }

type position struct {
	slot
	setting setting
	side    string // "Before" or "After", within a snapshot
}

// A walk meets the old snapshot before the new one. Its methods return the zero Value for what needs no change.
type walk struct {
	*search
	at              position
	acrossDocuments bool
	result          setting
	former          map[slot][]string // what was hidden in the old snapshot
	formerAnywhere  map[string]bool
}

func (w *walk) message(message reflect.Value, steps plan) (masked reflect.Value) {
	outside, at := w.at, w.at
	switch known := message.Interface().(type) {
	case *pb.Element:
		at.ref = known.Ref
	case *pb.Attribute:
		if at.list, at.attribute = at.field, known.Name; slices.Contains(keywords, known.Name) {
			at.setting = inMarkup
		}
	}
	fields := message.Elem()
	for i := range steps {
		step := &steps[i]
		w.at = at
		if w.at.field = step.name; step.setting != inData {
			w.at.setting = step.setting
		}
		switch step.name {
		case "Before", "After":
			w.at.side = step.name
		case "Result":
			w.at.setting = w.result
		}
		if changed := w.value(fields.Field(step.index), step); changed.IsValid() {
			if !masked.IsValid() {
				masked = reflect.New(fields.Type())
				copyFields(masked, message)
			}
			masked.Elem().Field(step.index).Set(changed)
		}
	}
	w.at = outside
	return masked
}

func copyFields(to, from reflect.Value) {
	for field, value := range from.Elem().Fields() {
		if field.IsExported() {
			to.Elem().Field(field.Index[0]).Set(value)
		}
	}
}

func (w *walk) value(value reflect.Value, step *step) (masked reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.String:
		if text := value.String(); text != "" {
			if spans := w.find(text, w.at.setting); len(spans) > 0 {
				return reflect.ValueOf(w.replace(text, w.markNew(text, spans)))
			}
		}
	case value.IsNil():
	case kind == reflect.Interface: // one of several
		return w.message(value.Elem(), planOf(value.Elem().Type()))
	case kind == reflect.Slice:
		for i := range value.Len() {
			if changed := w.value(value.Index(i), step); changed.IsValid() {
				if !masked.IsValid() {
					masked = reflect.AppendSlice(reflect.Zero(value.Type()), value)
				}
				masked.Index(i).Set(changed)
			}
		}
	case kind == reflect.Map:
		masked = reflect.MakeMap(value.Type())
		for key, entry := range value.Seq2() {
			if changed := w.value(entry, step); changed.IsValid() {
				entry = changed
			}
			masked.SetMapIndex(key, entry)
		}
	case value.Elem().Kind() == reflect.Struct:
		return w.message(value, step.inner())
	case value.Elem().Kind() == reflect.String: // optional
		if changed := w.value(value.Elem(), step); changed.IsValid() {
			return reflect.ValueOf(new(changed.String()))
		}
	}
	return masked
}

// markNew tells a hidden value from the one that stood in its place, so that masking hides no change.
func (w *walk) markNew(text string, spans []span) []span {
	at := w.at
	former, stood := w.former[at.slot]
	for i, s := range spans {
		switch hidden := text[s.start:s.end]; {
		case at.side == "Before":
			if w.former == nil {
				w.former, w.formerAnywhere = map[slot][]string{}, map[string]bool{}
			}
			w.former[at.slot], w.formerAnywhere[hidden] = append(w.former[at.slot], hidden), true
		case at.side != "After":
		case stood && len(former) == len(spans) && former[i] != hidden,
			stood && !slices.Contains(former, hidden),
			w.acrossDocuments && len(w.former) > 0 && !w.formerAnywhere[hidden]:
			spans[i].label = strings.TrimSuffix(s.label, "]") + ", new]"
		}
	}
	return spans
}
