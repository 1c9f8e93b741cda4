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
	// messages are the lines that steps have brought to this page, and that may go when they like.
	messages map[form]bool
	round    *Round
}

// NewJudge starts a replay at a base URL, or at the test's own for "".
func NewJudge(test *Test, base string) *Judge {
	return &Judge{test: test, messages: map[form]bool{}, walk: walk{reader: reader{base: cmp.Or(base, test.Base)}}}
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
	// missing, disordered and misplaced are indices of the step's expectations.
	missing, disordered, misplaced []int
	unexpected                     []finding
}

// Begin judges a step by the pages before and after it, which are as in Played.
func (j *Judge) Begin(step *Step, before, after *pb.SnapshotFrame) *Round {
	if j.round != nil {
		j.round.noteMessages()
	}
	j.noteTyped(Played{Step: step.Step})
	from, between := j.start(step.Step, before)
	j.visit(from)
	r := &Round{Judge: j, step: step, effect: j.finish(from, after)}
	if j.round = r; between != nil {
		j.note(between.changes, between.happened)
		r.early = between.happened
	}
	r.judge()
	isProgress := func(f finding) bool { return f.item.isProgress() }
	r.ended = r.missing == nil && r.disordered == nil && r.misplaced == nil && after.GetHeader().GetOutcome().GetPending() == nil && !slices.ContainsFunc(r.unexpected, isProgress)
	return r
}

// See judges the step again, by a later page.
func (r *Round) See(later *pb.SnapshotFrame) {
	seen := r.last
	whole := r.finish(r.before, later)
	since := compare(seen, r.last)
	r.note(since, whole.happened)
	if r.ended {
		r.confirm(since, whole.happened)
	} else {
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
func (r *Round) Passed() bool {
	return len(r.missing)+len(r.disordered)+len(r.misplaced)+len(r.unexpected) == 0
}

// MayPass reports whether waiting can still help. Once a step has ended it can only show that a line or a request is the
// page's own doing.
func (r *Round) MayPass() bool {
	return !r.ended || !slices.ContainsFunc(r.unexpected, func(f finding) bool { return !f.mayBeRestless() })
}

func (r *Round) judge() {
	r.missing, r.disordered, r.misplaced = nil, nil, nil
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
	r.checkPositions()
	r.unexpected = slices.DeleteFunc(found, func(f finding) bool { return f.Count == 0 || explained[f.item] || r.excuses(f) })
	r.excuseVariation()
	r.excuseRewording()
	r.excuseSplitting()
	if r.isReordered() {
		for _, it := range r.inOrder() {
			r.unexpected = append(r.unexpected, r.finding(Stands, it))
		}
	}
}

func (r *Round) allows(mark Mark) bool {
	return slices.ContainsFunc(r.step.Expected, func(e Expectation) bool { return e.Others && e.Mark == mark })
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
	return !slices.ContainsFunc(r.after.items, e.fitting(r.after)) && r.survivor(e) == nil
}

// survivor returns the row that a step was to take away and has not, where it reads otherwise than it did in the
// recording, as a row with an id does. That is the row most like the line.
func (r *Round) survivor(e Expectation) *item {
	if !slices.Contains(orderedRoles, e.Role) || slices.ContainsFunc(r.before.items, e.fitting(r.before)) {
		return nil
	}
	var likest *item
	most := 0.5
	for _, it := range r.before.items {
		if it.Role != e.Role {
			continue
		}
		if like := likeness(e.words(), it.words()); like > most || like == most && (likest == nil || r.partner[it] == nil) {
			likest, most = it, like
		}
	}
	if r.partner[likest] == nil {
		return nil
	}
	return likest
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
