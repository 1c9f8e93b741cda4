// Package history keeps a session's recent snapshots and the events between them, and cuts pairs from them.
package history

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/layout"
)

const (
	mostSnapshots     = 256
	mostSnapshotBytes = 64 << 20
	mostEventBytes    = 8 << 20
	// alwaysKept leaves room for a baseline, the last diff and the newest snapshot, however large the page.
	alwaysKept = 4
	mostKept   = 32
	// nodeOverhead is roughly what a node costs beside its text.
	nodeOverhead = 400
)

// ErrEvicted is returned for a snapshot that is not held.
var ErrEvicted = errors.New("that snapshot is no longer held; take a new one")

// Snapshot is a page at one moment. It never changes once added.
type Snapshot struct {
	ID      uint64
	Page    *pb.Page
	Root    *axtree.Node
	Outcome *pb.Outcome
	Result  string
	// Listed are the events that the call asked for, such as all console messages.
	Listed []*pb.Event
	// Partial marks a view that is not the whole page. No events go with it.
	Partial bool
	// Unmasked exempts the result from masking.
	Unmasked bool
	// Layout is captured only for a checkpoint.
	Layout *layout.Capture

	bytes int
}

// Says reports whether the snapshot carries a result or notes.
func (s *Snapshot) Says() bool {
	return s.Outcome.GetResultKind() != pb.ResultKind_RESULT_KIND_UNSPECIFIED || len(s.Outcome.GetNotes()) > 0
}

// Entry is an event and when it happened.
type Entry struct {
	Event *pb.Event
	// SeenIn is the first snapshot that showed a transient element, or 0. A reader who had it there sees it removed instead.
	SeenIn uint64

	before uint64 // the first snapshot after it
	bytes  int
}

// History is safe for concurrent use.
type History struct {
	mu         sync.Mutex
	held       []*Snapshot // least recently used first
	newest     *Snapshot
	newestPage *Snapshot
	bytes      int
	kept       []uint64

	entries    []Entry
	entryBytes int
	losses     []loss
}

// NextID returns the ID that the next snapshot will get.
func (h *History) NextID() uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.nextID()
}

func (h *History) nextID() uint64 {
	if h.newest == nil {
		return 1
	}
	return h.newest.ID + 1
}

// Newest returns the newest snapshot of a whole page, or nil.
func (h *History) Newest() *Snapshot {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.newestPage
}

// Add numbers a snapshot and keeps it, with the events since the one before.
func (h *History) Add(s *Snapshot, entries []Entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s.ID = h.nextID()
	var shared *axtree.Node
	if h.newestPage != nil {
		shared = h.newestPage.Root
	}
	s.bytes = len(s.Result) + len(s.Listed)*8 + s.Layout.Bytes() + ownBytes(shared, s.Root)
	h.newest, h.held, h.bytes = s, append(h.held, s), h.bytes+s.bytes
	if !s.Partial {
		h.newestPage = s
	}
	for len(h.held) > mostSnapshots || (h.bytes > mostSnapshotBytes && len(h.held) > alwaysKept) {
		oldest := slices.IndexFunc(h.held, func(held *Snapshot) bool { return !slices.Contains(h.kept, held.ID) })
		if oldest < 0 || oldest >= len(h.held)-alwaysKept {
			break
		}
		h.bytes -= h.held[oldest].bytes
		h.held = slices.Delete(h.held, oldest, oldest+1)
	}

	for _, entry := range entries {
		entry.before, entry.bytes = s.ID, proto.Size(entry.Event)+nodeOverhead/2
		h.entries, h.entryBytes = append(h.entries, entry), h.entryBytes+entry.bytes
	}
	h.trimEvents(s.ID)
}

// Keep exempts the first 32 of these snapshots from eviction, in place of those that it was given last.
func (h *History) Keep(ids []uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.kept = slices.Clone(ids[:min(len(ids), mostKept)])
}

// HasEventsAfter reports whether a later snapshot has taken any events.
func (h *History) HasEventsAfter(id uint64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.entries) > 0 && h.entries[len(h.entries)-1].before > id
}

// Get returns a snapshot, or the newest for 0, and keeps it from being evicted soon.
func (h *History) Get(id uint64) (*Snapshot, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if id == 0 && h.newest != nil {
		id = h.newest.ID
	}
	i := slices.IndexFunc(h.held, func(s *Snapshot) bool { return s.ID == id })
	if i < 0 {
		if id == 0 || id >= h.nextID() {
			return nil, fmt.Errorf("the session has no snapshot %d yet", max(id, 1))
		}
		return nil, ErrEvicted
	}
	s := h.held[i]
	h.held = append(slices.Delete(h.held, i, i+1), s)
	return s, nil
}

func (h *History) events(from, to uint64) []*pb.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	events := h.lostSince(from)
	first, _ := slices.BinarySearchFunc(h.entries, from, func(entry Entry, from uint64) int {
		if entry.before <= from {
			return -1
		}
		return 1
	})
	for _, entry := range h.entries[first:] {
		if entry.before <= to && (entry.SeenIn == 0 || entry.SeenIn > from) {
			events = append(events, entry.Event)
		}
	}
	return events
}

// ownBytes estimates the memory of a tree that it does not share with an older one.
func ownBytes(older, tree *axtree.Node) int {
	if older == tree {
		return 0
	}
	bytes := nodeOverhead + 8*len(tree.Children) + len(tree.Element.GetText()) + len(tree.Element.GetValue())
	var olderChildren []*axtree.Node
	if older != nil {
		olderChildren = older.Children
	}
	olderChildren, children := differing(olderChildren, tree.Children, 0)
	byRef := make(map[string]*axtree.Node, len(olderChildren))
	for _, child := range olderChildren {
		byRef[child.Element.Ref] = child
	}
	for _, child := range children {
		bytes += ownBytes(byRef[child.Element.Ref], child)
	}
	return bytes
}
