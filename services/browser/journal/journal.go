// Package journal gathers what happens in a session between two snapshots.
package journal

import (
	"fmt"
	"slices"
	"sync"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/history"
)

// Past the first bound, only errors and notices are kept, and past the second only notices.
const (
	mostRoutineBytes = 4 << 20
	mostUrgentBytes  = 6 << 20
	mostJournalBytes = 7 << 20
	// EntryOverhead is roughly what an event costs beside its text.
	EntryOverhead = 200
)

// Journal gathers a session's events until the next snapshot takes them. It is safe for concurrent use.
type Journal struct {
	mu                     sync.Mutex
	entries                []history.Entry
	bytes                  int
	dropped, droppedErrors int
	documents              uint64
	requests               int32
}

// Tell adds a notice, which is always shown.
func (j *Journal) Tell(notice *pb.Notice) {
	event := words.Event(notice)
	j.Add(history.Entry{Event: event}, 2*len(event.GetNotice()), true)
}

// Notice tells of something that has no kind of its own.
func (j *Journal) Notice(sentence string) { j.Tell(words.Other(sentence)) }

// Add keeps an event of about size bytes. An urgent one is dropped last.
func (j *Journal) Add(entry history.Entry, size int, urgent bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	isNotice := entry.Event.GetTyped() != nil
	if j.bytes > mostJournalBytes || (j.bytes > mostUrgentBytes && !isNotice) || (j.bytes > mostRoutineBytes && !urgent) {
		j.dropped++
		if urgent {
			j.droppedErrors++
		}
		return
	}
	j.entries, j.bytes = append(j.entries, entry), j.bytes+size+EntryOverhead
}

// Empty reports whether nothing has happened since the last Take.
func (j *Journal) Empty() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.entries) == 0
}

// Take returns the events and forgets them.
func (j *Journal) Take() []history.Entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := j.entries
	if j.dropped > 0 {
		notice := fmt.Sprintf("%d more events, %d of them errors, came faster than they could be kept.", j.dropped, j.droppedErrors)
		entries = append(entries, history.Entry{Event: words.Event(words.Other(notice))})
	}
	j.entries, j.bytes, j.dropped, j.droppedErrors = nil, 0, 0, 0
	return entries
}

// NextDocument numbers a document.
func (j *Journal) NextDocument() uint64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.documents++
	return j.documents
}

// NextRequest numbers a request.
func (j *Journal) NextRequest() int32 {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.requests++
	return j.requests
}

// Announced reports whether an alert or toast that has come and gone since the last Take passes a test.
func (j *Journal) Announced(test func(text string) bool) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.ContainsFunc(j.entries, func(entry history.Entry) bool {
		return entry.Event.GetTransient() != nil && test(entry.Event.GetTransient().Text)
	})
}
