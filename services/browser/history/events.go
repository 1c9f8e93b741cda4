package history

import (
	"fmt"
	"slices"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const mostLosses = 256

// A loss counts the events that were dropped from before a snapshot.
type loss struct {
	before      uint64
	all, errors int
}

func urgent(event *pb.Event) bool {
	switch {
	case event.GetConsole() != nil:
		return event.GetConsole().GetLevel() == "error"
	case event.GetNetwork() != nil:
		return event.GetNetwork().GetFailed()
	}
	return true
}

// trimEvents makes room among the events that are older than a snapshot. Urgent ones and the rest have half of it each.
func (h *History) trimEvents(newest uint64) {
	if h.entryBytes <= mostEventBytes {
		return
	}
	held := map[bool]int{}
	for _, entry := range h.entries {
		held[urgent(entry.Event)] += entry.bytes
	}
	h.entries = slices.DeleteFunc(h.entries, func(entry Entry) bool {
		kind := urgent(entry.Event)
		// Going below the half spares the next snapshots this work.
		if entry.before == newest || held[kind] <= mostEventBytes*3/8 {
			return false
		}
		held[kind], h.entryBytes = held[kind]-entry.bytes, h.entryBytes-entry.bytes
		if len(h.losses) == 0 || h.losses[len(h.losses)-1].before != entry.before {
			h.losses = append(h.losses, loss{before: entry.before})
		}
		last := &h.losses[len(h.losses)-1]
		if last.all++; kind {
			last.errors++
		}
		return true
	})
	for ; len(h.losses) > mostLosses; h.losses = h.losses[1:] {
		first, next := h.losses[0], h.losses[1]
		h.losses[1] = loss{max(first.before, next.before), first.all + next.all, first.errors + next.errors}
	}
}

// lostSince returns a notice of the events after a snapshot that are no longer held, if there are any.
func (h *History) lostSince(from uint64) []*pb.Event {
	var sum loss
	for _, lost := range h.losses {
		if lost.before > from {
			sum.all, sum.errors = sum.all+lost.all, sum.errors+lost.errors
		}
	}
	if sum.all == 0 {
		return nil
	}
	return []*pb.Event{words.Event(words.Other(fmt.Sprintf("%d older events are no longer held, %d of them errors or notices.", sum.all, sum.errors)))}
}
