// Package sent keeps account of the lines that a reader has been given. The filter holds no state, so the account
// travels with each reply and comes back with the next request.
package sent

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Ledger is a sorted list of records, one for each ref: a hash of the ref, a hash of its line, and Parts.
// Whatever it lacks is sent again, so it may forget.
type Ledger []byte

// Parts says how much of a line the reader has.
type Parts uint64

const (
	// Start is the role, name and states, and the start of the text.
	Start Parts = 1 << iota
	// Rest is the rest of a long text.
	Rest
	// Ref is the element's ref.
	Ref

	// All is the line as a snapshot has it.
	All = Start | Rest | Ref
)

const (
	recordBytes = 8
	maxRecords  = 16 << 10
)

// Parse checks a ledger that a caller has handed back.
func Parse(data []byte) (Ledger, error) {
	if len(data)%recordBytes != 0 || len(data) > maxRecords*recordBytes {
		return nil, fmt.Errorf("sent has %d bytes, and is not the sent of a reply", len(data))
	}
	return data, nil
}

func (l Ledger) len() int        { return len(l) / recordBytes }
func (l Ledger) at(i int) uint64 { return binary.BigEndian.Uint64(l[i*recordBytes:]) }

func keyOf(ref string) uint64 { return xxhash.Sum64String(ref) >> 32 }

func lineOf(e *pb.Element) uint64 {
	var digest xxhash.Digest
	digest.Reset()
	for _, state := range e.GetStates() {
		write(&digest, state.GetName(), state.GetValue())
	}
	write(&digest, e.GetRole(), e.GetName(), snapshot.Content(e))
	return digest.Sum64() >> 32 &^ uint64(All)
}

func write(digest *xxhash.Digest, texts ...string) {
	for _, text := range texts {
		_, _ = digest.WriteString(text)
		_, _ = digest.WriteString("\x00")
	}
}

func (l Ledger) find(ref string) (line uint64, parts Parts) {
	key := keyOf(ref)
	i := sort.Search(l.len(), func(i int) bool { return l.at(i)>>32 >= key })
	if i == l.len() || l.at(i)>>32 != key {
		return 0, 0
	}
	return l.at(i) & (1<<32 - 1) &^ uint64(All), Parts(l.at(i)) & All
}

// Has returns what the reader has of an element's line, if that is what it was last given under the ref.
func (l Ledger) Has(ref string, e *pb.Element) Parts {
	if line, parts := l.find(ref); parts != 0 && line == lineOf(e) {
		return parts
	}
	return 0
}

// Under returns what the reader was last given under a ref, whatever the line then was.
func (l Ledger) Under(ref string) Parts {
	_, parts := l.find(ref)
	return parts
}

// Update is a list of amendments to a ledger. A later one overrides or, for the same line, adds to an earlier one.
type Update []uint64

// Add notes that the reader has parts of an element's line.
func (u *Update) Add(e *pb.Element, parts Parts) {
	if parts != 0 && len(*u) < maxRecords {
		*u = append(*u, keyOf(e.GetRef())<<32|lineOf(e)|uint64(parts))
	}
}

// Drop notes that an element has left the page.
func (u *Update) Drop(ref string) {
	*u = append(*u, keyOf(ref)<<32)
}

// With returns the ledger amended. One that would grow too large starts afresh from the amendments.
func (l Ledger) With(update Update) Ledger {
	if len(update) == 0 {
		return l
	}
	slices.SortStableFunc(update, func(a, b uint64) int { return cmp.Compare(a>>32, b>>32) })
	merged, rest := make(Ledger, 0, len(l)+recordBytes*len(update)), l
	for n := 0; n < len(update); {
		key, record := update[n]>>32, uint64(0)
		before := sort.Search(rest.len(), func(i int) bool { return rest.at(i)>>32 >= key })
		merged, rest = append(merged, rest[:before*recordBytes]...), rest[before*recordBytes:]
		if len(rest) > 0 && rest.at(0)>>32 == key {
			record, rest = rest.at(0), rest[recordBytes:]
		}
		for ; n < len(update) && update[n]>>32 == key; n++ {
			if record|uint64(All) != update[n]|uint64(All) || Parts(update[n])&All == 0 {
				record = 0
			}
			record |= update[n]
		}
		if Parts(record)&All != 0 {
			merged = binary.BigEndian.AppendUint64(merged, record)
		}
	}
	if merged = append(merged, rest...); merged.len() > maxRecords {
		return Ledger(nil).With(update)
	}
	return merged
}
