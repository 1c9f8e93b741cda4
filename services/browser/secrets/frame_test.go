package secrets

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// eachString visits every string that a message can hold, each in a message of its own that has no other.
func eachString(root proto.Message, path []protoreflect.FieldDescriptor, text string, visit func(proto.Message, protoreflect.FieldDescriptor)) {
	reach := func(message protoreflect.Message) protoreflect.Message {
		for _, field := range path {
			if field.IsList() {
				message = message.Mutable(field).List().AppendMutable().Message()
			} else {
				message = message.Mutable(field).Message()
			}
		}
		return message
	}
	fields := reach(root.ProtoReflect().New()).Descriptor().Fields()
	for i := range fields.Len() {
		field, filled := fields.Get(i), root.ProtoReflect().New()
		switch value := protoreflect.ValueOfString(text); {
		case field.IsMap() && field.MapValue().Kind() == protoreflect.StringKind:
			reach(filled).Mutable(field).Map().Set(field.MapKey().Default().MapKey(), value)
		case field.Kind() == protoreflect.StringKind && field.IsList():
			reach(filled).Mutable(field).List().Append(value)
		case field.Kind() == protoreflect.StringKind:
			reach(filled).Set(field, value)
		default:
			if field.Message() != nil && !field.IsMap() && !slices.Contains(path, field) {
				eachString(root, append(slices.Clone(path), field), text, visit)
			}
			continue
		}
		visit(filled.Interface(), field)
	}
}

func TestEveryStringOfAFrameIsMaskedOrExempt(t *testing.T) {
	const secret = "Zk41Qm9xT7vb2LpA"
	m, met := New(map[string]string{"KEY": secret}), map[string]bool{}
	eachString(&pb.SnapshotFrame{}, nil, secret, func(message proto.Message, field protoreflect.FieldDescriptor) {
		frame := message.(*pb.SnapshotFrame)
		shared := &pb.SnapshotFrame{Header: frame.Header, Before: frame.Before, After: frame.After, Events: frame.Events}
		original := proto.CloneOf(shared)
		m.Frame(frame)
		name := string(field.Parent().Name()) + "." + strings.ToUpper(field.JSONName()[:1]) + field.JSONName()[1:]
		met[name] = true
		if strings.Contains(frame.String(), secret) != slices.Contains(exempt, name) {
			t.Errorf("%s: %v", name, frame)
		}
		if !proto.Equal(shared, original) {
			t.Errorf("%s was changed in place", name)
		}
	})
	for _, name := range exempt {
		if !met[name] {
			t.Errorf("%s is exempt, but is no string of a frame", name)
		}
	}
}

func TestMaskingHidesNoChange(t *testing.T) {
	const a, b = "Zk41Qm9xT7vb2LpA", "Ab93Kd7wQ2nn5RtE"
	m := New(nil)
	m.AddHeader("Cookie", "sid="+a+"; auth="+b)
	for _, c := range [][3]string{
		{a, a, "[masked]"}, {a, b, "[masked, new]"}, {"none", b, "[masked]"},
		{a + " 1", b + " 2", "[masked, new] 2"}, {a + " " + b, b + " " + a, "[masked, new] [masked, new]"},
		{"/?token=1Qm9xT7vb", "/?token=2Qm9xT7vb", "/?token=[masked, new]"},
	} {
		frame := &pb.SnapshotFrame{
			Header: &pb.Header{Before: &pb.Page{Url: c[0]}, After: &pb.Page{Url: c[1]}},
			Before: []*pb.Node{{Element: &pb.Element{Ref: "e1", Text: c[0]}}}, After: []*pb.Node{{Element: &pb.Element{Ref: "e1", Text: c[1]}}},
		}
		if m.Frame(frame); frame.After[0].Element.Text != c[2] || frame.Header.After.Url != c[2] {
			t.Errorf("from %q to %q: %v", c[0], c[1], frame)
		}
	}
}

func TestAShortSecretIsMaskedInItsFieldAlone(t *testing.T) {
	m := New(map[string]string{"N": "42", "WORD": "search", "LONG": "open sesame now please"})
	m.AddReformatted("LONG", "open")
	frame := &pb.SnapshotFrame{After: []*pb.Node{
		{Element: &pb.Element{Name: "42", Value: "42", States: []*pb.Attribute{{Name: "type", Value: "search"}}}},
		{Element: &pb.Element{Name: "We are open today", Value: "open"}},
	}}
	m.Frame(frame)
	first, second := frame.After[0].Element, frame.After[1].Element
	if first.Name != "42" || first.Value != "[secret N]" || first.States[0].Value != "search" || second.Name != "We are open today" || second.Value != "[secret LONG]" {
		t.Error(frame)
	}
}

// BenchmarkClick is the masker's share of a click whose response rotates a cookie.
func BenchmarkClick(b *testing.B) {
	for _, rotated := range []int{0, 5000} {
		b.Run(fmt.Sprint("rotated=", rotated), func(b *testing.B) {
			seeded, nodes := rand.New(rand.NewPCG(3, 3)), links(20)
			var m *Masker
			for i := 0; b.Loop(); i++ {
				if i%500 == 0 { // or the clicks themselves would age the session
					b.StopTimer()
					m = New(nil)
					m.AddPassword("Salt&Pepper99", nil)
					for range rotated {
						m.AddHeader("Set-Cookie", "sid="+token(seeded))
					}
					b.StartTimer()
				}
				m.AddHeader("Set-Cookie", "sid="+token(seeded))
				m.Frame(&pb.SnapshotFrame{Before: nodes, After: nodes})
			}
		})
	}
}

func BenchmarkWholePage(b *testing.B) {
	m, nodes := New(nil), links(10_000)
	m.AddPassword("Salt&Pepper99", nil)
	for b.Loop() {
		m.Frame(&pb.SnapshotFrame{After: nodes})
	}
}

func links(count int) (nodes []*pb.Node) {
	for i := range count {
		nodes = append(nodes, &pb.Node{Element: &pb.Element{
			Ref: fmt.Sprint("e", i), Role: "link", Tag: "a", Name: fmt.Sprint("Order ", i, " of the spring catalogue"),
			Attributes: []*pb.Attribute{{Name: "href", Value: fmt.Sprint("/orders/", i, "?tab=items")}, {Name: "class", Value: "item muted"}},
		}})
	}
	return nodes
}
