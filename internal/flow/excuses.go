package flow

import (
	"slices"
	"strings"
)

// excuses reports whether a finding that no line expects is no fault.
func (r *Round) excuses(f finding) bool {
	it := f.item
	switch {
	case f.Mark == Goes && (it.live || it.isProgress() || r.isMessage(it) || r.allows(Goes)), f.Mark.Shows() && r.isSpinner(it),
		f.Mark.Shows() && r.allows(Comes) && it.node >= 0 && !it.live:
		return true
	case f.mayBeRestless() && r.isRestless(r.habits(it)):
		return true
	}
	on := r.after
	if f.Mark == Goes {
		on = r.before
	}
	return r.test.any(func(e Expectation) bool { return e.Optional && !e.Others && e.Mark.covers(f.Mark) && e.fitting(on)(it) })
}

// covers reports whether an optional line allows a finding. What may come may go too, but what may change may not.
func (m Mark) covers(found Mark) bool {
	comesOrGoes := m == Comes || m == Goes
	return m == found || found.Shows() && (m.Shows() || comesOrGoes) || found == Goes && comesOrGoes
}

func (t *Test) any(is func(Expectation) bool) bool {
	return slices.ContainsFunc(t.Steps, func(step *Step) bool { return slices.ContainsFunc(step.Expected, is) })
}

// confirm counts an unexpected GET that comes again by itself as a poll, and a line that goes on to a third text as
// one that ticks. One that goes back to its first text has shown a message.
func (r *Round) confirm(since *changes, happened []happening) {
	for _, f := range r.unexpected {
		isAgain := func(h happening) bool { return h.steady == f.item.steady && strings.HasPrefix(h.Text, "GET ") }
		goesOn := func(now *item) bool {
			return now.ref == f.item.ref && !slices.ContainsFunc(r.before.items, func(it *item) bool { return it.ref == now.ref && it.steady == now.steady })
		}
		if f.Mark == Request && slices.ContainsFunc(happened, isAgain) || f.Mark.Shows() && r.before.refs[f.item.ref] && slices.ContainsFunc(since.came, goesOn) {
			r.background[r.habits(f.item)[0]] = restlessAt
		}
	}
}

// noteMessages remembers the plain text that the step has brought. Without any markup that says so it may be a toast,
// whose time runs out during whichever step is then under way.
func (r *Round) noteMessages() {
	if r.left() || r.firstVisit {
		clear(r.messages)
		return
	}
	for _, it := range r.came {
		if r.partner[it] == nil && slices.Contains([]string{"text", "button", "link", "img"}, it.Role) {
			r.messages[it.steady] = true
		}
	}
}

// isMessage reports whether a line that went is such a text, or an icon or a button that went with one.
func (r *Round) isMessage(it *item) bool {
	const reach = 2
	near := r.before.items[max(it.index-reach, 0):min(it.index+reach+1, len(r.before.items))]
	return r.messages[it.steady] && slices.ContainsFunc(near, func(other *item) bool {
		return other.Role == "text" && r.messages[other.steady] && r.partner[other] == nil
	})
}

// isSpinner reports whether plain text that came and went may have been shown only because a request was slow.
func (r *Round) isSpinner(it *item) bool {
	return it.index < 0 && it.Role == "text" && r.missing == nil && slices.ContainsFunc(r.happened, func(h happening) bool { return h.Mark == Request })
}

// excuseVariation lets a line vary in any step within a wildcard that the test has for it in one.
func (r *Round) excuseVariation() {
	r.unexpected = slices.DeleteFunc(r.unexpected, func(f finding) bool {
		return f.Mark == Changes && r.test.any(func(e Expectation) bool {
			return e.Mark.Shows() && strings.Contains(e.words(), Wild) && hasWords(e.words()) && e.form().fits(f.item.shown) && e.form().fits(r.partner[f.item].shown)
		})
	})
}

// excuseRewording lets what a step takes away read otherwise than it did: a test is about what the page came to show.
func (r *Round) excuseRewording() {
	for i, e := range r.step.Expected {
		wasNotThere := e.Mark == Goes && !e.Others && !slices.ContainsFunc(r.before.items, e.fitting(r.before)) && r.survivor(e) == nil
		replacesAnother := e.Mark == Changes && r.matched[i] != nil && r.partner[r.matched[i]] == nil
		if at := slices.IndexFunc(r.unexpected, func(f finding) bool { return f.Mark == Goes && f.kind() == e.kind() }); at >= 0 && (wasNotThere || replacesAnother) {
			r.unexpected = slices.Delete(r.unexpected, at, at+1)
		}
	}
}

// excuseSplitting lets the same words come in more lines or in fewer, as other markup makes them.
func (r *Round) excuseSplitting() {
	isProse := func(e Expectation) bool { return e.Mark.Shows() && e.kind() == "text" && e.States == nil }
	var wanted, got string
	for _, i := range r.missing {
		if e := r.step.Expected[i]; isProse(e) {
			wanted += e.form().text
		}
	}
	for _, f := range r.unexpected {
		if isProse(f.Expectation) {
			got += f.item.shown.text
		}
	}
	if wanted != "" && !strings.Contains(wanted, Wild) && wanted == got {
		r.missing = slices.DeleteFunc(r.missing, func(i int) bool { return isProse(r.step.Expected[i]) })
		r.unexpected = slices.DeleteFunc(r.unexpected, func(f finding) bool { return isProse(f.Expectation) })
	}
}
