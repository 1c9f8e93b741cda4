package page

import (
	"slices"
	"time"
)

// An expectation is something that an action set going outside any one document, and that an event will end.
type expectation struct {
	label string
	until time.Time // zero for as long as settling lasts
}

// expectations are what the action under way still waits for, under the group's mu.
type expectations struct {
	group *Group
	byKey map[string]expectation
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

func (e *expectations) add(key, label string, limit time.Duration) {
	if len(e.byKey) >= mostExpectations {
		return
	}
	expected := expectation{label: label}
	if limit != indefinitely {
		expected.until = time.Now().Add(limit)
	}
	e.byKey[key] = expected
}

// addFor ignores what goes on in a tab that is not being acted on.
func (e *expectations) addFor(t *Tab, key, label string, limit time.Duration) {
	if e.group.current == t {
		e.add(key, label, limit)
	}
}

func (e *expectations) fulfil(key string) {
	if _, ok := e.byKey[key]; ok {
		delete(e.byKey, key)
		e.group.progress++
		e.group.signal()
	}
}

// outstanding returns what is still expected, and when the first of it lapses if that is before the deadline.
func (e *expectations) outstanding(deadline time.Time) (labels []string, next time.Time) {
	now := time.Now()
	for key, expected := range e.byKey {
		if !expected.until.IsZero() {
			if !expected.until.After(now) {
				delete(e.byKey, key)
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
