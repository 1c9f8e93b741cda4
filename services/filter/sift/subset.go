package sift

import (
	"slices"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/filter/document"
)

// subset is some of the records in a list, whose other records are their context.
type subset struct {
	of []document.Record
	at []int // ascending
}

func everyOf(records []document.Record) subset {
	at := make([]int, len(records))
	for i := range at {
		at[i] = i
	}
	return subset{records, at}
}

func (s subset) where(keep func(*document.Record) bool) subset {
	kept := subset{of: s.of}
	for _, i := range s.at {
		if keep(&s.of[i]) {
			kept.at = append(kept.at, i)
		}
	}
	return kept
}

func (s subset) records() []document.Record {
	if len(s.at) == len(s.of) {
		return s.of
	}
	records := make([]document.Record, len(s.at))
	for n, i := range s.at {
		records[n] = s.of[i]
	}
	return records
}

// appendHits appends the subset's records, each with so many neighbours on either side.
func (s subset) appendHits(hits []Hit, around int) []Hit {
	hits = slices.Grow(hits, len(s.at))
	next := 0 // the first record that is not yet a hit
	for n, match := range s.at {
		end := min(match+around+1, len(s.of))
		if n+1 < len(s.at) {
			end = min(end, s.at[n+1])
		}
		for i := max(next, match-around); i < end; i++ {
			hits = append(hits, Hit{Record: &s.of[i], Context: i != match})
		}
		next = end
	}
	return hits
}

// sizeOf measures records as text, without writing them.
func sizeOf(s subset) (size int) {
	for _, i := range s.at {
		switch r := &s.of[i]; {
		case r.Change != nil:
			size += len("- \n") + snapshot.Size(r.Change.GetElement())
		case r.Console != nil:
			size += len(r.Console.GetMessage())
		case r.Network != nil:
			size += len(r.Network.GetUrl()) + len(r.Network.GetDetail())
		case r.Line != nil:
			size += len(r.Line.GetText())
		case r.URL != nil:
			size += len(r.URL.To)
		case r.Title != nil:
			size += len(r.Title.To)
		default:
			size += len(r.JSON)
		}
	}
	return size
}
