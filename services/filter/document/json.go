package document

import (
	"fmt"
	"math"
	"strconv"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Encoder writes records as the very bytes that jq prints for them, so an output can be recognised as
// one of the input's records without parsing it. The zero value is ready to use.
type Encoder struct {
	json  jsonSink
	shape shape
}

// Append appends a record's compact JSON to dst.
func (e *Encoder) Append(dst []byte, r *Record) []byte {
	if r.JSON != nil {
		return append(dst, r.JSON...)
	}
	e.start(dst).record(r)
	return e.json.out
}

// AppendDocument appends the compact JSON of the document that holds the records.
func (e *Encoder) AppendDocument(dst []byte, page *pb.Page, records []Record) []byte {
	e.start(dst).document(page, records)
	return e.json.out
}

func (e *Encoder) start(dst []byte) *shape {
	e.json.out, e.json.needsComma = dst, false
	e.shape.sink = &e.json
	return &e.shape
}

// jsonSink writes compact JSON.
type jsonSink struct {
	out        []byte
	closers    []byte
	needsComma bool
}

func (s *jsonSink) begin(key string) {
	if s.needsComma {
		s.out = append(s.out, ',')
	}
	s.needsComma = true
	if n := len(s.closers); n > 0 && s.closers[n-1] == '}' {
		s.out = append(appendString(s.out, key), ':')
	}
}

func (s *jsonSink) open(key string, opener, closer byte) {
	s.begin(key)
	s.out, s.closers, s.needsComma = append(s.out, opener), append(s.closers, closer), false
}

func (s *jsonSink) openObject(key string) { s.open(key, '{', '}') }

func (s *jsonSink) openArray(key string) { s.open(key, '[', ']') }

func (s *jsonSink) close() {
	last := len(s.closers) - 1
	s.out, s.closers, s.needsComma = append(s.out, s.closers[last]), s.closers[:last], true
}

func (s *jsonSink) text(key, value string) {
	s.begin(key)
	s.out = appendString(s.out, value)
}

func (s *jsonSink) number(key string, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		s.literal(key, "null")
		return
	}
	s.begin(key)
	s.out = strconv.AppendFloat(s.out, value, 'f', -1, 64)
}

func (s *jsonSink) literal(key, value string) {
	s.begin(key)
	s.out = append(s.out, value...)
}

// appendString escapes as jq does, which encoding/json does not. Protobuf has checked that s is UTF-8.
func appendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' && c != 0x7f {
			continue
		}
		dst = append(dst, s[copied:i]...)
		copied = i + 1
		switch c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\b', '\t', '\n', '\f', '\r':
			dst = append(dst, '\\', "btn_fr"[c-'\b'])
		default:
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(append(dst, s[copied:]...), '"')
}
