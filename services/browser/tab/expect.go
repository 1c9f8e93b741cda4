package tab

import (
	"slices"
	"time"
)

// An expectation is something that an action set going outside any one document, and that an event will end.
type expectation struct {
	label string
	until time.Time // zero for as long as settling lasts
}

// The keys of expectations, some followed by an ID.
const (
	expectPopup    = "popup"
	expectTab      = "tab "
	expectFrame    = "frame "
	expectRequest  = "request "
	expectDownload = "download "
)

const (
	// briefly is for what has been asked of the browser, but may never begin.
	briefly      = 500 * time.Millisecond
	indefinitely = 0

	mostExpectations = 1000
)

func (g *Group) expect(key, label string, limit time.Duration) {
	if len(g.expected) >= mostExpectations {
		return
	}
	expected := expectation{label: label}
	if limit != indefinitely {
		expected.until = time.Now().Add(limit)
	}
	g.expected[key] = expected
}

// expectOf ignores what goes on in a tab that is not being acted on.
func (g *Group) expectOf(t *Tab, key, label string, limit time.Duration) {
	if g.current == t {
		g.expect(key, label, limit)
	}
}

func (g *Group) fulfil(key string) {
	if _, ok := g.expected[key]; ok {
		delete(g.expected, key)
		g.progress++
		g.signal()
	}
}

// outstanding returns what is still expected, and when the first of it lapses if that is before the deadline.
func (g *Group) outstanding(deadline time.Time) (labels []string, next time.Time) {
	now := time.Now()
	for key, expected := range g.expected {
		if !expected.until.IsZero() {
			if !expected.until.After(now) {
				delete(g.expected, key)
				continue
			}
			if expected.until.Before(deadline) {
				deadline = expected.until
			}
		}
		labels = append(labels, expected.label)
	}
	slices.Sort(labels)
	return slices.Compact(labels), deadline
}
