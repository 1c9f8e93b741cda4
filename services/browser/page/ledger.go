package page

import "slices"

// A tier is a kind of request or console message. Each has room of its own, so that successes never push out failures.
type tier int

const (
	routine tier = iota // a resource that loaded, or a log line
	notable             // a document or data that loaded, or a warning
	failing
	underWay
	tiers
)

// requestRoom is how many requests of each tier a session holds.
var requestRoom = [tiers]int{routine: 1000, notable: 1000, failing: 1000, underWay: 5000}

// trimEvery spreads the cost of going through the requests.
const trimEvery = 100

// Dropped counts what a list no longer holds.
type Dropped struct{ All, Failures int }

// dropCount is a tab's Dropped, for good and since the last navigation.
type dropCount struct {
	ever, lately Dropped
	navigation   int
}

func (d *dropCount) add(t *Tab, navigation int, kind tier) {
	if d.navigation != t.navigations {
		d.navigation, d.lately = t.navigations, Dropped{}
	}
	counts := []*Dropped{&d.ever}
	if navigation == t.navigations {
		counts = append(counts, &d.lately)
	}
	for _, count := range counts {
		if count.All++; kind == failing {
			count.Failures++
		}
	}
}

func (d *dropCount) get(t *Tab, ever bool) Dropped {
	switch {
	case ever:
		return d.ever
	case d.navigation == t.navigations:
		return d.lately
	}
	return Dropped{}
}

func (r *Request) tier() tier {
	switch {
	case r.Failed():
		return failing
	case !r.finished && r.Status == 0 && !r.tab.closed && r.navigation == r.tab.navigations:
		return underWay
	case r.Static():
		return routine
	}
	return notable
}

// hold adds a request, and now and then drops the oldest of each tier that has no room.
func (tr *Traffic) hold(added *Request) {
	if tr.byID == nil {
		tr.byID = map[string]*Request{}
	}
	tr.requests, tr.byID[added.id] = append(tr.requests, added), added
	if added.Index%trimEvery != 0 {
		return
	}
	var held [tiers]int
	for _, r := range tr.requests {
		held[r.tier()]++
	}
	tr.requests = slices.DeleteFunc(tr.requests, func(r *Request) bool {
		kind := r.tier()
		if held[kind] <= requestRoom[kind] {
			return false
		}
		held[kind]--
		r.tab.Network.dropped.add(r.tab, r.navigation, kind)
		if tr.byID[r.id] == r {
			delete(tr.byID, r.id)
		}
		return true
	})
}
