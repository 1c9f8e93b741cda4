package render

import (
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// A series of like changes is sampled only where that saves more than the call that would fetch the rest.
const (
	longSeriesBytes = 4500
	sampleBytes     = 1200
	longSeriesItems = 30
)

// samples reports whether long lists are counted and sampled. A reader who sets a budget gets all that fits in it.
func (w *writer) samples() bool {
	return w.Plan.MaxSnapshotTokens == nil && !w.Plan.Narrows() && !w.Live
}

// beyondSample returns the changes that a long series leaves to later pages: all but its first few and its last.
// The first of each series has their number, and the others 0.
func beyondSample(entries []entry) map[*pb.Change]int {
	type likeness struct {
		kind         pb.ChangeType
		role, parent string
	}
	type series struct {
		members       []*pb.Change
		bytes, sample int
	}
	all := map[likeness]*series{}
	for _, e := range entries {
		for n := range e.hits {
			change := e.hits[n].Change
			like := likeness{kind: change.GetType(), role: change.GetElement().GetRole()}
			if like.kind == removed || !isSeries(like.role) {
				continue
			}
			if like.kind == added {
				like.parent = change.GetParent()
			}
			if all[like] == nil {
				all[like] = &series{}
			}
			s := all[like]
			if s.members = append(s.members, change); s.bytes < sampleBytes {
				s.sample++
			}
			for at := n; at < len(e.hits) && (at == n || e.depths[at] > e.depths[n]); at++ {
				s.bytes += snapshot.Size(e.hits[at].Change.GetElement())
			}
		}
	}
	beyond := map[*pb.Change]int{}
	for _, s := range all {
		if s.bytes < longSeriesBytes || len(s.members) < longSeriesItems || s.sample+1 >= len(s.members) {
			continue
		}
		rest := s.members[s.sample : len(s.members)-1]
		for _, change := range rest {
			beyond[change] = 0
		}
		beyond[rest[0]] = len(rest)
	}
	return beyond
}
