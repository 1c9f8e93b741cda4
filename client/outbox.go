package client

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	// heldAnswers is how many calls later an answer can still be reported as lost.
	heldAnswers = 32
	// maxOwedBytes bounds what is said again. Past it, the next diff is the whole page.
	maxOwedBytes = 32 << 10
)

// Receipt stands for the delivery of one answer.
type Receipt struct{ lost atomic.Bool }

// Lose says, during the call or after it, that its answer may not have arrived. The next answer then repeats it.
func (r *Receipt) Lose() { r.lost.Store(true) }

// An outbox holds the recent answers that told of changes. A lost one is said again, and the baseline stays: had it
// arrived after all, a diff from the baseline before it could falsely say "No change.".
type outbox []answer

type answer struct {
	receipt *Receipt
	text    string
	diff    *diff
}

// post puts what is owed before a result, and holds both until they are known to have arrived.
func (t *turn) post(ctx context.Context, request Request, result Result) Result {
	receipt := cmp.Or(request.Receipt, &Receipt{})
	own := result.String()
	var owed string
	for i, a := range t.outbox {
		if !a.receipt.lost.Load() {
			continue
		}
		if t.repeated != nil && a.diff == t.repeated { // Only what the answer had beside that diff is still owed.
			a.text = strings.TrimSpace(strings.Replace(a.text, a.diff.text, "", 1))
		}
		owed, t.outbox[i] = joinLines(owed, a.text), answer{receipt, a.text, a.diff}
	}
	if len(owed) > maxOwedBytes {
		t.outbox = slices.DeleteFunc(t.outbox, func(a answer) bool { return a.receipt == receipt })
		t.startOver()
		result.Preface = joinLines("Earlier replies did not reach you, and are too long to repeat. The next diff is the whole page.", result.Preface)
	} else if owed != "" {
		result.Preface = joinLines("An earlier call was done, but its reply may not have reached you:", owed, "This call:", result.Preface)
	}
	if told := cmp.Or(t.told, t.repeated); told != nil || t.played {
		t.outbox = append(t.outbox, answer{receipt, own, told})
	}
	if t.viewed {
		t.views = append(t.views[max(0, len(t.views)+1-heldAnswers):], receipt)
	}
	excess := len(t.outbox) - heldAnswers
	t.outbox = slices.DeleteFunc(t.outbox, func(a answer) bool {
		excess--
		return excess >= 0 && a.receipt != receipt
	})
	if ctx.Err() != nil {
		receipt.Lose()
	}
	return result
}

// forgetLostViews keeps a new page from being called "as before" in lines that never arrived. A view is not said again.
func (s *Session) forgetLostViews() {
	if s.pages != nil && slices.ContainsFunc(s.views, func(r *Receipt) bool { return r.lost.Load() }) {
		s.pages.sent, s.views = nil, nil
	}
}
