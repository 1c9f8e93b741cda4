package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/steps"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Judge holds a replay to its test, step by step.
type Judge struct {
	walk
	test *Test
}

// NewJudge starts a replay at a base URL, or at the test's own for "".
func NewJudge(test *Test, base string) *Judge {
	return &Judge{test: test, walk: walk{reader: reader{base: cmp.Or(base, test.Base)}}}
}

// Call returns a step as it is to be done, with its URL made whole.
func (j *Judge) Call(step *Step) steps.Step {
	args := cloned(step.Args)
	if url := catalog.Get[string](args, "url"); strings.HasPrefix(url, "/") {
		args["url"] = j.base + url
	}
	return steps.Step{Tool: step.Tool, Args: args, Line: step.Line}
}

// A Round is the judging of one step. What is missing may still come, so the caller shows it later pages until it passes
// or the step's time is up.
type Round struct {
	*Judge
	step *Step
	*effect
	// early are the requests and errors from just before the step, and glimpsed the lines that went during the wait.
	early    []happening
	glimpsed []*item
	// ended is set if the step had done all that is expected when it replied. Nothing later is its doing.
	ended bool

	// matched has the item for each expectation that asks for a line to be shown.
	matched map[int]*item
	// missing and disordered are indices of the step's expectations.
	missing, disordered []int
	unexpected          []finding
}

// Begin judges a step by the pages before and after it, which are as in Played.
func (j *Judge) Begin(step *Step, before, after *pb.SnapshotFrame) *Round {
	j.noteTyped(Played{Step: step.Step})
	from, between := j.start(step.Step, before)
	j.visit(from)
	r := &Round{Judge: j, step: step, effect: j.finish(from, after)}
	if between != nil {
		j.note(between.changes, between.happened)
		r.early = between.happened
	}
	r.judge()
	isProgress := func(f finding) bool { return f.item.isProgress() }
	r.ended = r.missing == nil && r.disordered == nil && after.GetHeader().GetOutcome().GetPending() == nil && !slices.ContainsFunc(r.unexpected, isProgress)
	return r
}

// See judges the step again, by a later page.
func (r *Round) See(later *pb.SnapshotFrame) {
	seen := r.last
	whole := r.finish(r.before, later)
	since := compare(seen, r.last)
	r.note(since, whole.happened)
	if !r.ended {
		for _, it := range seen.items {
			if now := since.partner[it]; (now == nil || now.steady != it.steady) && slices.Contains(r.came, it) {
				past := *it
				past.index = -1
				r.glimpsed = append(r.glimpsed, &past)
			}
		}
		whole.happened, whole.passed = append(r.happened, whole.happened...), append(r.passed, whole.passed...)
		r.effect = whole
	}
	r.judge()
}

// Passed reports whether the step did what is expected, and nothing else.
func (r *Round) Passed() bool { return len(r.missing)+len(r.disordered)+len(r.unexpected) == 0 }

// MayPass reports whether waiting can still help. Once a step has ended it can only show that a line or a GET is the
// page's own doing.
func (r *Round) MayPass() bool {
	return !r.ended || !slices.ContainsFunc(r.unexpected, func(f finding) bool { return !f.mayBeRestless() })
}

func (r *Round) judge() {
	r.missing, r.disordered = nil, nil
	found := r.findings()
	r.matchShown(found)
	explained := map[*item]bool{}
	for _, it := range r.matched {
		explained[it] = true
	}
	for i, e := range r.step.Expected {
		switch {
		case e.Optional || e.Others:
		case e.Mark.Shows() && r.matched[i] == nil,
			e.Mark == Goes && !r.hasGone(e, explained),
			e.Mark == Request && !r.hasHappened(e, found):
			r.missing = append(r.missing, i)
		}
	}
	r.checkOrder()
	r.unexpected = slices.DeleteFunc(found, func(f finding) bool { return f.Count == 0 || explained[f.item] || r.excuses(f) })
	r.excuseVariation()
	r.excuseRewording()
	r.excuseSplitting()
	if r.isReordered() {
		for _, it := range r.moved[:min(len(r.moved), mostInOrder)] {
			r.unexpected = append(r.unexpected, r.finding(Stands, it))
		}
	}
}

func (r *Round) allows(mark Mark) bool {
	return slices.ContainsFunc(r.step.Expected, func(e Expectation) bool { return e.Others && e.Mark == mark })
}

// fitting returns a test for the items that an expectation stands for, on a page.
func (e Expectation) fitting(p *page) func(*item) bool {
	pattern := e.form()
	if e.In.Role == "" {
		return func(it *item) bool { return pattern.fits(it.shown) }
	}
	holding := Wild + strings.ToLower(e.In.Text) + Wild
	inside := p.nodes.inside(e.In.Role, func(text string) bool { return glob(holding, strings.ToLower(text)) })
	return func(it *item) bool {
		return pattern.fits(it.shown) && (it.index < 0 || it.node >= 0 && inside[it.node])
	}
}

// matchShown gives each expectation an item of its own, and as many of them as can be one that came.
func (r *Round) matchShown(found []finding) {
	var came []*item
	for _, f := range found {
		if f.Mark.Shows() {
			came = append(came, f.item)
		}
	}
	m := matching{taken: map[*item]int{}, options: map[int][]*item{}}
	for round, items := range [][]*item{came, slices.Concat(r.after.items, r.passed, r.glimpsed)} {
		matched := m.result()
		for i, e := range r.step.Expected {
			if !e.Mark.Shows() || e.Optional || e.Others || e.Mark == Stands && round == 0 {
				continue
			}
			fits := e.fitting(r.after)
			m.options[i] = append(m.options[i], slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return !fits(it) })...)
			if matched[i] == nil {
				m.place(i, map[*item]bool{})
			}
		}
	}
	r.matched = m.result()
}

// A matching is a largest one between expectations and items, found by augmenting paths.
type matching struct {
	options map[int][]*item
	taken   map[*item]int
}

func (m matching) place(i int, tried map[*item]bool) bool {
	for _, it := range m.options[i] {
		if _, isTaken := m.taken[it]; !isTaken {
			m.taken[it] = i
			return true
		}
	}
	for _, it := range m.options[i] {
		if !tried[it] {
			if tried[it] = true; m.place(m.taken[it], tried) {
				m.taken[it] = i
				return true
			}
		}
	}
	return false
}

func (m matching) result() map[int]*item {
	matched := make(map[int]*item, len(m.taken))
	for it, i := range m.taken {
		matched[i] = it
	}
	return matched
}

// hasGone reports whether the step took such a line away, or there is none.
func (r *Round) hasGone(e Expectation, explained map[*item]bool) bool {
	fits := e.fitting(r.before)
	for _, it := range slices.Concat(r.goneTop, r.before.items) {
		if r.partner[it] == nil && !explained[it] && fits(it) {
			explained[it] = true
			return true
		}
	}
	return !slices.ContainsFunc(r.after.items, e.fitting(r.after))
}

// hasHappened takes the requests that an expectation stands for off the findings' counts.
func (r *Round) hasHappened(e Expectation, found []finding) bool {
	fits, wanted := e.fitting(r.after), e.Count
	for i := range found {
		if f := &found[i]; f.Mark == e.Mark && fits(f.item) {
			taken := min(wanted, f.Count)
			f.Count, wanted = f.Count-taken, wanted-taken
		}
	}
	for _, h := range slices.Concat(r.early, r.happened) {
		isCounted := slices.ContainsFunc(found, func(f finding) bool { return f.Mark == h.Mark && f.item.steady == h.steady })
		if h.Mark == e.Mark && fits(h.item) && (!isCounted || slices.Contains(r.early, h)) {
			wanted--
		}
	}
	return wanted <= 0
}

// orderedRoles are those whose order is content, and not layout.
var orderedRoles = []string{"row", "listitem", "option", "treeitem", "article", "tab"}

// checkOrder holds the lines that stand to the order in which they are written, and those that came role by role.
func (r *Round) checkOrder() {
	next := map[string]int{}
	for i, e := range r.step.Expected {
		group := e.Role
		if e.Mark == Stands {
			group = ""
		}
		if it := r.matched[i]; it == nil || it.index < 0 || it.node < 0 || group != "" && !slices.Contains(orderedRoles, group) || r.allows(Stands) {
			continue
		}
		if at := slices.IndexFunc(r.after.items[next[group]:], e.fitting(r.after)); at >= 0 {
			next[group] += at + 1
		} else {
			r.disordered = append(r.disordered, i)
		}
	}
}

func (r *Round) isReordered() bool {
	stands := slices.ContainsFunc(r.step.Expected, func(e Expectation) bool {
		return e.Mark == Stands && (e.Others || slices.ContainsFunc(r.moved, e.fitting(r.after)))
	})
	return r.moved != nil && !r.left() && !r.firstVisit && !stands
}

// excuses reports whether a finding that no line expects is no fault.
func (r *Round) excuses(f finding) bool {
	it := f.item
	switch {
	case f.Mark == Goes && (it.live || it.isProgress() || r.allows(Goes)), f.Mark.Shows() && r.allows(Comes) && it.node >= 0 && !it.live:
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

// excuseVariation lets a line vary in any step within a wildcard that the test has for it in one.
func (r *Round) excuseVariation() {
	if r.unexpected == nil {
		return
	}
	replaced := slices.DeleteFunc(slices.Clone(r.before.items), func(it *item) bool {
		now := r.partner[it]
		return now != nil && now.steady == it.steady
	})
	r.test.any(func(e Expectation) bool {
		if !e.Mark.Shows() || !strings.Contains(e.words(), Wild) || !hasWords(e.words()) {
			return false
		}
		e.In.Role = ""
		if fits := e.fitting(r.after); slices.ContainsFunc(replaced, fits) && slices.ContainsFunc(r.came, fits) {
			// Only as many as were replaced: one more is a line that came.
			left := len(slices.DeleteFunc(slices.Clone(replaced), func(it *item) bool { return !fits(it) }))
			isChanged := func(f finding) bool { return f.Mark == Changes && fits(f.item) && fits(r.partner[f.item]) }
			hasStranger := slices.ContainsFunc(r.unexpected, func(f finding) bool { return f.Mark == Goes && fits(f.item) })
			r.unexpected = slices.DeleteFunc(r.unexpected, func(f finding) bool {
				if hasStranger && f.Mark == Comes && fits(f.item) {
					left--
					return left >= 0
				}
				return isChanged(f) || f.Mark == Goes && fits(f.item) && slices.ContainsFunc(r.came, func(it *item) bool { return r.partner[it] == nil && fits(it) })
			})
		}
		return false
	})
}

// excuseRewording lets what a step takes away read otherwise than it did: a test is about what the page came to show.
func (r *Round) excuseRewording() {
	for i, e := range r.step.Expected {
		wasNotThere := e.Mark == Goes && !e.Others && !slices.ContainsFunc(r.before.items, e.fitting(r.before))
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

// Differences returns the lines that were expected and did not hold, and those that were seen instead or besides.
func (r *Round) Differences() (expected, got []string) {
	for _, i := range r.missing {
		e := r.step.Expected[i]
		expected = append(expected, e.String())
		isReplaced := e.Mark != Goes && slices.ContainsFunc(r.unexpected, func(f finding) bool { return f.Mark.Shows() && f.kind() == e.kind() })
		if now := r.nearest(e); now != nil && !isReplaced {
			got = append(got, r.finding(Stands, now).String())
		}
	}
	if r.disordered != nil {
		var placed []finding
		for i, e := range r.step.Expected {
			if first := r.step.Expected[r.disordered[0]]; r.matched[i] != nil && (e.Mark == Stands) == (first.Mark == Stands) && (e.Mark == Stands || e.Role == first.Role) {
				expected, placed = append(expected, e.String()), append(placed, finding{e, r.matched[i]})
			}
		}
		slices.SortStableFunc(placed, func(a, b finding) int { return byPlace(a.item, b.item) })
		for _, f := range placed {
			got = append(got, f.String())
		}
	}
	for _, f := range r.unexpected {
		f.Optional = false
		if len(f.item.actual.words()) <= longestText {
			f.Name, f.Text = f.item.actual.Name, f.item.actual.Text
		}
		if r.place(&f, r.steadier); f.Mark == Request {
			if at := slices.IndexFunc(r.step.Expected, func(e Expectation) bool { return e.Mark == Request && !e.Optional && e.fitting(r.after)(f.item) }); at >= 0 {
				expected, f.Count = append(expected, r.step.Expected[at].String()), f.Count+r.step.Expected[at].Count
			}
		}
		got = append(got, f.String())
	}
	return expected, got
}

// nearest returns the line of the page that is most like an expected one, if any is.
func (r *Round) nearest(e Expectation) (nearest *item) {
	if !e.Mark.Shows() && e.Mark != Goes {
		return nil
	}
	best := 0.49
	for _, it := range r.after.items {
		if it.steady.kind != e.kind() || it.Role != e.Role && e.Mark != Goes {
			continue
		}
		if like := likeness(e.words(), it.words()); like > best || it.node < 0 && it.Role == e.Role {
			nearest, best = it, like
		}
	}
	return nearest
}
