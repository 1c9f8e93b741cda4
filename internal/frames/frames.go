// Package frames cuts a SnapshotFrame, ChangeFrame or Reply into pieces that fit a gRPC stream, and joins them again.
package frames

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const (
	// MaxBytes is the largest size of a piece.
	MaxBytes = 1 << 20

	// room leaves space for the tags and lengths around a piece's contents.
	room = MaxBytes - 64
	// entryOverhead covers one entry's tag and length.
	entryOverhead = 6
	maxPieces     = 1024
)

// layout names the fields that have a part in framing.
type layout struct {
	last   protoreflect.FieldDescriptor
	text   protoreflect.FieldDescriptor // the string that continues from piece to piece
	header protoreflect.FieldDescriptor // nil in a Reply
	spill  protoreflect.FieldDescriptor // nil in a Reply
}

func layoutOf(m protoreflect.Message) layout {
	fields := m.Descriptor().Fields()
	l := layout{fields.ByName("last"), fields.ByName("result"), fields.ByName("header"), fields.ByName("spill")}
	if l.text == nil {
		l.text = fields.ByName("text")
	}
	return l
}

func lastField(m protoreflect.Message) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName("last")
}

// Send passes whole to send in pieces of at most MaxBytes, the final one marked last.
// It marks whole itself as last, and the pieces share its entries.
func Send[T proto.Message](whole T, send func(T) error) error {
	m := whole.ProtoReflect()
	m.Set(lastField(m), protoreflect.ValueOfBool(true))
	if proto.Size(whole) <= MaxBytes {
		return send(whole)
	}
	c := cutter{layout: layoutOf(m), piece: m.New(), send: func(piece protoreflect.Message) error {
		return send(piece.Interface().(T))
	}}
	c.cut(m)
	return c.err
}

// cutter fills one piece after another. After an error it sends nothing more.
type cutter struct {
	layout
	send  func(protoreflect.Message) error
	piece protoreflect.Message
	size  int
	err   error
}

func (c *cutter) cut(whole protoreflect.Message) {
	// Send has just measured every entry.
	measured := proto.MarshalOptions{UseCachedSize: true}
	if c.header != nil && whole.Has(c.header) {
		c.reserve(measured.Size(whole.Get(c.header).Message().Interface()))
		c.piece.Set(c.header, whole.Get(c.header))
	}
	final := whole.New()
	whole.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsList():
			for list, i := value.List(), 0; i < list.Len(); i++ {
				entry := list.Get(i)
				c.reserve(measured.Size(entry.Message().Interface()))
				c.piece.Mutable(field).List().Append(entry)
			}
		case field != c.header && field != c.text:
			final.Set(field, value)
		}
		return c.err == nil
	})
	for text := whole.Get(c.text).String(); text != ""; {
		n := min(len(text), room-entryOverhead)
		for back := 1; back < utf8.UTFMax && n < len(text) && !utf8.RuneStart(text[n]); back++ {
			n--
		}
		c.flush()
		c.reserve(n)
		c.piece.Set(c.text, protoreflect.ValueOfString(text[:n]))
		text = text[n:]
	}
	c.flush()
	c.emit(final)
}

// reserve makes room for an entry, in a new piece if need be.
func (c *cutter) reserve(size int) {
	if c.size+size+entryOverhead > room {
		c.flush()
	}
	c.size += size + entryOverhead
}

func (c *cutter) flush() {
	piece, size := c.piece, c.size
	c.piece, c.size = piece.New(), 0
	switch {
	case size == 0 || c.err != nil:
	case size <= room:
		c.emit(piece)
	default:
		var encoded []byte
		encoded, c.err = proto.Marshal(piece.Interface())
		for part := range slices.Chunk(encoded, room) {
			carrier := piece.New()
			carrier.Set(c.spill, protoreflect.ValueOfBytes(part))
			c.emit(carrier)
		}
	}
}

func (c *cutter) emit(piece protoreflect.Message) {
	if c.err == nil {
		c.err = c.send(piece)
	}
}

// Receive joins pieces up to one marked last. It returns recv's errors as they are, except that
// the end of the stream is io.EOF only before the first piece.
func Receive[T proto.Message](recv func() (T, error)) (T, error) {
	var none T
	first, err := recv()
	if err != nil {
		return none, err
	}
	piece := first.ProtoReflect()
	if piece.Get(lastField(piece)).Bool() {
		return first, nil
	}
	j := joiner{layout: layoutOf(piece), whole: piece.New()}
	for range maxPieces {
		if err := j.add(piece); err != nil {
			return none, err
		}
		if piece.Get(j.last).Bool() {
			j.whole.Set(j.text, protoreflect.ValueOfString(j.joined.String()))
			return j.whole.Interface().(T), nil
		}
		next, err := recv()
		if errors.Is(err, io.EOF) {
			return none, io.ErrUnexpectedEOF
		}
		if err != nil {
			return none, err
		}
		piece = next.ProtoReflect()
	}
	return none, fmt.Errorf("the message is longer than %d frames", maxPieces)
}

// ReceiveOnly is Receive for a stream that carries one whole. It reads on to the end of the stream,
// so that the call finishes with its status instead of being cancelled.
func ReceiveOnly[T proto.Message](recv func() (T, error)) (T, error) {
	whole, err := Receive(recv)
	if errors.Is(err, io.EOF) {
		return whole, io.ErrUnexpectedEOF
	}
	if err == nil {
		_, _ = recv() // The whole has arrived, however the stream ends.
	}
	return whole, err
}

type joiner struct {
	layout
	whole   protoreflect.Message
	joined  strings.Builder
	spilled []byte
}

func (j *joiner) add(piece protoreflect.Message) error {
	if j.spill != nil && piece.Has(j.spill) {
		j.spilled = append(j.spilled, piece.Get(j.spill).Bytes()...)
		return nil
	}
	if j.spilled != nil {
		if err := (proto.UnmarshalOptions{Merge: true}).Unmarshal(j.spilled, j.whole.Interface()); err != nil {
			return fmt.Errorf("joining frames: %w", err)
		}
		j.spilled = nil
	}
	piece.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsList():
			into := j.whole.Mutable(field).List()
			for list, i := value.List(), 0; i < list.Len(); i++ {
				into.Append(list.Get(i))
			}
		case field == j.text:
			j.joined.WriteString(value.String())
		default:
			j.whole.Set(field, value)
		}
		return true
	})
	return nil
}
