package secrets

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
)

const (
	// gram is how many folded bytes a secret is looked up by, and so the length of the shortest that the index holds.
	gram = 8
	// mostPlaces bounds the secrets that are tried for one gram, such as the start that all JWTs share.
	mostPlaces = 4
	sieveBits  = 21
	// budget bounds the bytes of one kind of secret, with overhead for each: some 25,000 session cookies.
	budget, overhead = 4 << 20, 128
	longest          = 16 << 10
)

// A kind is where a secret came from. Each has its own budget, so cookies cannot push out passwords.
type kind int

const (
	// guessed is a random value whose name does not say that it is a credential. It may as well be a record's ID.
	guessed kind = iota
	carried
	typed
	configured
)

type secret struct {
	value, label string
	kind         kind
	seen         uint64
}

// A form is a secret folded, as it is or in base64.
type form struct {
	*secret
	folded  string
	encoded bool
}

type place struct {
	*form
	offset int
}

// index finds any number of long secrets, and pieces of them, in one pass over a text. Adding one costs its length.
type index struct {
	secrets map[string]*secret
	places  map[uint64][]place
	sieve   *[1 << sieveBits / 64]uint64 // a bit for each gram in places, which spares nearly every look-up
	bytes   [configured + 1]int
	clock   uint64
}

func (x *index) add(value, label string, kind kind) {
	x.clock++
	if known := x.secrets[value]; known != nil {
		if known.seen = x.clock; kind > known.kind {
			x.bytes[known.kind] -= len(value) + overhead
			known.kind, known.label = kind, label
			x.enter(known)
		}
		return
	}
	if x.bytes[kind] > budget && kind != configured {
		x.forgetHalf(kind)
	}
	x.enter(&secret{strings.Clone(value), label, kind, x.clock})
}

// forgetHalf drops the secrets of a kind that have been out of use for longest.
func (x *index) forgetHalf(kind kind) {
	newestFirst := slices.SortedFunc(maps.Values(x.secrets), func(a, b *secret) int { return cmp.Compare(b.seen, a.seen) })
	*x = index{clock: x.clock}
	for _, s := range newestFirst {
		if s.kind != kind || x.bytes[kind] < budget/2 {
			x.enter(s)
		}
	}
}

func (x *index) enter(s *secret) {
	if x.secrets == nil {
		x.secrets, x.places, x.sieve = map[string]*secret{}, map[uint64][]place{}, new([1 << sieveBits / 64]uint64)
	}
	x.secrets[s.value] = s
	x.bytes[s.kind] += len(s.value) + overhead
	x.enterForm(s, s.value, false)
	if plain := unescape(s.value, nil); plain != s.value {
		x.enterForm(s, plain, false)
	}
	for offset := range 3 {
		if offset == 0 || s.kind >= typed { // a password follows a user's name
			encoded := inBase64(s.value, offset)
			x.enterForm(s, encoded, true)
			if strings.Contains(encoded, "/") {
				x.enterForm(s, strings.ReplaceAll(encoded, "/", "_"), true)
			}
		}
	}
}

// enterForm files a form under grams that cover it end to end, so that its start, its end and any 15 bytes hold one.
func (x *index) enterForm(s *secret, text string, encoded bool) {
	folded := fold(nil, text, nil)
	f, filed := &form{s, string(folded), encoded}, false
	for next := 0; next < len(folded) && len(folded) >= gram; next += gram {
		offset := min(next, len(folded)-gram)
		key := binary.BigEndian.Uint64(folded[offset:])
		if len(x.places[key]) < mostPlaces || (!filed && offset == len(folded)-gram) {
			x.places[key], filed = append(x.places[key], place{f, offset}), true
			word, bit := sifted(key)
			x.sieve[word] |= bit
		}
	}
}

func sifted(key uint64) (word, bit uint64) {
	hash := key * 0x9E3779B97F4A7C15 >> (64 - sieveBits)
	return hash / 64, 1 << (hash % 64)
}

func (x *index) find(spans []span, in *layer) []span {
	if x.sieve == nil {
		return spans
	}
	var compared map[*form]int // how far the text has been compared with each form
	for i := 0; i+gram <= len(in.folded); i++ {
		key := binary.BigEndian.Uint64(in.folded[i:])
		if word, bit := sifted(key); x.sieve[word]&bit == 0 {
			continue
		}
		for _, p := range x.places[key] {
			if i+gram <= compared[p.form] {
				continue
			}
			start, end, shift := i, i+gram, p.offset-i
			for start > 0 && start+shift > 0 && in.folded[start-1] == p.folded[start+shift-1] {
				start--
			}
			for end < len(in.folded) && end+shift < len(p.folded) && in.folded[end] == p.folded[end+shift] {
				end++
			}
			if compared == nil {
				compared = map[*form]int{}
			}
			compared[p.form] = end
			if s, hide := p.judge(in.text, in.span(start, end, p.label), start+shift, end+shift); hide {
				spans = append(spans, s)
			}
		}
	}
	return spans
}

// judge decides on a span that equals folded[from:to]. A piece counts where it is cut off, or could be nothing else.
func (f *form) judge(text string, s span, from, to int) (_ span, hide bool) {
	before, piece, after := text[:s.start], text[s.start:s.end], text[s.end:]
	head, tail := from == 0, to == len(f.folded)
	cut := head && (strings.HasPrefix(after, snapshot.Ellipsis) || strings.HasPrefix(after, "...")) ||
		tail && (strings.HasSuffix(before, snapshot.Ellipsis) || strings.HasSuffix(before, "..."))
	switch {
	case f.encoded:
		return wholeBase64(text, s), head && tail || cut
	case f.kind == guessed:
		hide = (head && tail || cut && random(piece)) && !strings.HasSuffix(before, "/")
	case head && tail, cut, f.kind == typed && head && mixed(piece):
		hide = true
	case f.kind >= typed && to-from >= 12 && allDigits(f.folded):
		hide = true
	default:
		hide = (head || tail || to-from >= 2*gram) && random(piece)
	}
	// Folding has dropped the spacers that the secret begins or ends with.
	if lead := f.value[:len(f.value)-len(strings.TrimLeft(f.value, spacers))]; head && strings.HasSuffix(before, lead) {
		s.start -= len(lead)
	}
	if trail := f.value[len(strings.TrimRight(f.value, spacers)):]; tail && strings.HasPrefix(after, trail) {
		s.end += len(trail)
	}
	return s, hide
}
