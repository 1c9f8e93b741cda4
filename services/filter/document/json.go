package document

import (
	"fmt"
	"math"
	"strconv"
)

// jsonWriter writes compact JSON. Its methods ignore their key outside an object.
type jsonWriter struct {
	out        []byte
	closers    []byte
	needsComma bool
}

func (s *jsonWriter) start(dst []byte) {
	s.out, s.needsComma = dst, false
}

func (s *jsonWriter) begin(key string) {
	if s.needsComma {
		s.out = append(s.out, ',')
	}
	s.needsComma = true
	if n := len(s.closers); n > 0 && s.closers[n-1] == '}' {
		s.out = append(appendString(s.out, key), ':')
	}
}

func (s *jsonWriter) open(key string, opener, closer byte) {
	s.begin(key)
	s.out, s.closers, s.needsComma = append(s.out, opener), append(s.closers, closer), false
}

func (s *jsonWriter) openObject(key string) { s.open(key, '{', '}') }

func (s *jsonWriter) openArray(key string) { s.open(key, '[', ']') }

func (s *jsonWriter) close() {
	last := len(s.closers) - 1
	s.out, s.closers, s.needsComma = append(s.out, s.closers[last]), s.closers[:last], true
}

func (s *jsonWriter) text(key, value string) {
	s.begin(key)
	s.out = appendString(s.out, value)
}

func (s *jsonWriter) number(key string, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		s.literal(key, "null")
		return
	}
	s.begin(key)
	s.out = strconv.AppendFloat(s.out, value, 'f', -1, 64)
}

// literal takes true, false, null or a number.
func (s *jsonWriter) literal(key, value string) {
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
