package secrets

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// searchAfter is when a postponed search runs by itself: commonly between two calls, and before its body is forgotten.
const searchAfter = time.Second

// postponed holds the searches for secrets that are too costly for an action's path.
type postponed struct {
	mu       sync.Mutex
	searches []*func()
}

// Postpone runs a search soon, or else before any text is masked that may hold what it finds.
func (m *Masker) Postpone(search func()) {
	p := &m.postponed
	var once func()
	once = sync.OnceFunc(func() {
		search()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.searches = slices.DeleteFunc(p.searches, func(other *func()) bool { return other == &once })
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.searches = append(p.searches, &once)
	time.AfterFunc(searchAfter, once)
}

// knowingAll runs a pass over some texts. If that meets what a postponed search may yet find, it runs those, and the pass again.
func (m *Masker) knowingAll(pass func(*search)) {
	run := func(wary bool) (doubts bool) {
		m.mu.RLock()
		defer m.mu.RUnlock()
		s := search{Masker: m, wary: wary}
		pass(&s)
		return s.doubts
	}
	m.postponed.mu.Lock()
	owed := slices.Clone(m.postponed.searches)
	m.postponed.mu.Unlock()
	if !run(len(owed) > 0) {
		return
	}
	var searching sync.WaitGroup
	for _, search := range owed {
		searching.Go(*search)
	}
	searching.Wait()
	run(false)
}

// mayHoldCredential reports whether a text has a word that AddBody could come to know.
func mayHoldCredential(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return notASCII(r) || !isAlnum(byte(r)) && r != '-' && r != '_' }) {
		if len(word) >= gram && (random(word) || strings.ContainsAny(word, "0123456789") && strings.Trim(word, "0123456789-_TZ") != "") {
			return true
		}
	}
	return false
}
