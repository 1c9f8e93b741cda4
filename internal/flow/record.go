package flow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pagesift/pagesift/internal/origin"
	"github.com/pagesift/pagesift/internal/steps"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Bounds that keep a step readable. Past them it gets a line for the others.
const (
	mostShown      = 300
	mostGone       = 12
	mostHappenings = 200
	mostTwins      = 3
	// sampleSize is how many lines stand for more than mostShown.
	sampleSize = 40
	// mostLate is how many lines may come after a step's reply before the step counts as having gone on.
	mostLate = 10
)

// Played is a step that was done. Each frame is a whole page, with the events since the frame before it.
type Played struct {
	steps.Step
	// Before is the page just before the step's input. It is nil for a step without any, such as a wait.
	Before, After *pb.SnapshotFrame
	// Secrets are those among the step's Texts.
	Secrets
	// AfterLeftOut means that a step which is left out has acted since the one before.
	AfterLeftOut bool
	Took         time.Duration
}

// A walk is what recording and replaying share: the way from page to page.
type walk struct {
	reader
	background
	last    *page
	visited []string
}

// start notes a step's texts, and returns the page on which it starts and what that did by itself since the last step.
func (w *walk) start(step steps.Step, before *pb.SnapshotFrame) (from *page, between *effect) {
	if w.last == nil {
		w.last, w.background = &page{root: &item{}}, background{}
		return w.last, nil
	}
	if before == nil {
		return w.last, nil
	}
	from = w.last
	if before.GetHeader().GetRange().GetTo() != w.last.snapshot {
		from = w.page(before)
	}
	between = &effect{changes: compare(w.last, from)}
	between.happened, between.passed = w.events(before.GetEvents())
	return from, between
}

// finish returns the effect of a step that ended on a page.
func (w *walk) finish(from *page, after *pb.SnapshotFrame) *effect {
	w.last = w.page(after)
	e := &effect{changes: compare(from, w.last), firstVisit: from.site != w.last.site && !slices.Contains(w.visited, w.last.site)}
	e.happened, e.passed = w.events(after.GetEvents())
	return e
}

func (w *walk) visit(p *page) {
	if !slices.Contains(w.visited, p.site) {
		w.visited = append(w.visited, p.site)
	}
}

// Recorder turns the steps of a session into a test. It holds the last step's pages, and the lines of the others.
type Recorder struct {
	walk
	recorded []*recordedStep
	previous *effect
	names    secretNames
}

type recordedStep struct {
	steps.Step
	lines []recordedLine
}

// A recordedLine becomes optional if one of its habits turns out to be the page's.
type recordedLine struct {
	Expectation
	habits []habit
	// ref is its element's. If that changes by itself, the line's numbers are loosened.
	ref string
}

// Full reports whether a test could take no further step.
func (r *Recorder) Full() bool { return len(r.recorded) >= MaxSteps }

// Add records a step.
func (r *Recorder) Add(p Played) {
	if r.base == "" {
		r.base = baseOf(p)
	}
	r.noteTyped(p)
	from, between := r.start(p.Step, p.Before)
	aimedAt := from
	switch {
	case between != nil && p.AfterLeftOut && between.before.document != between.after.document:
		from = between.before // A replay never gets to that page.
	case between != nil && !p.AfterLeftOut:
		r.addLate(between)
	}
	r.visit(from)
	step := &recordedStep{Step: r.restate(p, aimedAt)}
	r.previous = r.finish(from, p.After)
	for i, h := range r.previous.happened {
		// A step without input has waited for an unknown time, in which the page may have polled. Under a dialog it stood still.
		r.previous.happened[i].incidental = h.incidental || p.Before == nil && h.routine && p.Tool.Name != "handle_dialog"
	}
	step.lines = r.lines(r.previous)
	r.recorded = append(r.recorded, step)
}

// baseOf returns the site that a step opens. A site's redirect to its proper name, such as to https, is followed.
func baseOf(p Played) string {
	reached := p.After.GetHeader().GetAfter().GetUrl()
	asked, _ := p.Args["url"].(string)
	if !strings.HasPrefix(reached, "http") {
		return ""
	}
	if site, path := splitAddress(asked, reached); asked != "" && origin.Of(reached)+path != reached {
		base, _ := ParseBase(site)
		return base
	}
	return origin.Of(reached)
}

// splitAddress takes an address as it was typed, perhaps without its scheme, which is then that of the page reached.
func splitAddress(asked, reached string) (site, path string) {
	if scheme, _, _ := strings.Cut(reached, "://"); !strings.Contains(asked, "://") {
		asked = scheme + "://" + asked
	}
	site = origin.Of(asked)
	return site, "/" + strings.TrimPrefix(strings.TrimPrefix(asked, site), "/")
}

// addLate gives the last step what came after its reply. If that is another page, or much of one, the step had not
// ended, and a replay will wait for it. Anything less may come or not.
func (r *Recorder) addLate(late *effect) {
	step, was := r.recorded[len(r.recorded)-1], r.previous
	r.note(late.changes, late.happened)
	settled := slices.DeleteFunc(slices.Clone(late.came), func(it *item) bool { return r.isRestless(late.habits(it)) })
	if late.left() || late.before.document != late.after.document || len(settled)+len(late.goneTop) > mostLate {
		whole := &effect{changes: compare(was.before, late.after), happened: was.happened, passed: was.passed}
		whole.firstVisit = was.before.site != late.after.site && !slices.Contains(r.visited, late.after.site)
		step.lines = r.lines(whole)
		if whole.firstVisit && len(settled) > 0 {
			sign := whole.finding(Stands, slices.MinFunc(settled, byInterest))
			step.lines = append(step.lines, whole.recorded(sign))
		}
		late.came, late.goneTop = nil, nil
	}
	found := slices.DeleteFunc(late.findings(), func(f finding) bool { return f.Mark == Goes && f.item.live })
	for _, f := range found[:min(len(found), sampleSize)] {
		f.Optional, f.Count = true, 1
		step.lines = append(step.lines, late.recorded(f))
	}
}

// anyNumber loosens a line's numbers, unless they are all that it says.
func anyNumber(l Line) Line {
	if loose := (Line{l.Role, withoutNumbers(l.Name), l.States, l.In, withoutNumbers(l.Text)}); hasWords(loose.words()) {
		return loose
	}
	return l
}

func (e *effect) recorded(f finding) recordedLine {
	line := recordedLine{Expectation: f.Expectation}
	if f.mayBeRestless() && !f.item.live && !e.isPageLoad(f) {
		line.habits, line.ref = e.habits(f.item), f.item.ref
	}
	return line
}

func (e *effect) isPageLoad(f finding) bool {
	return slices.ContainsFunc(e.happened, func(h happening) bool { return h.item == f.item && !h.routine })
}

func (w *walk) lines(e *effect) (lines []recordedLine) {
	for _, f := range w.chosen(e, e.findings()) {
		lines = append(lines, e.recorded(f))
	}
	return lines
}

// chosen makes findings into what a step expects: not too many, and with the lines that show their number and order.
func (w *walk) chosen(e *effect, found []finding) []finding {
	var gone, shown, others, happened []finding
	for _, f := range found {
		switch {
		case f.Mark == Goes:
			gone = append(gone, f)
		case f.Mark.Shows():
			shown = append(shown, f)
		case len(happened) < mostHappenings:
			happened = append(happened, f)
		}
	}
	var survivors []*item
	if len(gone) > mostGone {
		survivors = e.survivors(gone)
		gone = append(bothEnds(gone), finding{Expectation: Expectation{Mark: Goes, Others: true}})
	}
	if len(shown) > mostShown {
		shown, others = sampleOf(shown), []finding{{Expectation: Expectation{Mark: Comes, Others: true}}}
	}
	for i := range shown {
		e.place(&shown[i], w.steadier)
	}
	if !e.left() && !e.firstVisit {
		e.position(shown)
		for _, it := range slices.Concat(e.twinsOf(shown), e.inOrder(), survivors) {
			if !slices.ContainsFunc(shown, func(f finding) bool { return f.item == it }) {
				shown = append(shown, e.finding(Stands, it))
			}
		}
	}
	slices.SortStableFunc(shown, func(a, b finding) int { return byPlace(a.item, b.item) })
	return slices.Concat(gone, shown, others, happened)
}

// sampleOf takes the lines that say most, and the last of their kind, which tell that a long list is whole.
func sampleOf(shown []finding) []finding {
	const atEnd = 4
	slices.SortStableFunc(shown, func(a, b finding) int { return byInterest(a.item, b.item) })
	end := sampleSize
	for end < len(shown) && byInterest(shown[end].item, shown[sampleSize-1].item) == 0 {
		end++
	}
	return slices.Concat(shown[:sampleSize-atEnd], shown[end-atEnd:end])
}

// twinsOf returns the lines that read like a new one. Without them a test would pass where that had not come.
func (e *effect) twinsOf(shown []finding) (twins []*item) {
	for _, f := range shown {
		if f.item.live || f.item.control || f.item.index < 0 || e.partner[f.item.parent] == nil {
			continue
		}
		same := slices.DeleteFunc(slices.Clone(f.item.parent.children), func(it *item) bool {
			return it.steady != f.item.steady || e.partner[it] == nil || e.partner[it].steady != it.steady
		})
		if len(same) <= mostTwins {
			twins = append(twins, same...)
		}
	}
	return twins
}

// byPlace sorts in page order, with what has no place last.
func byPlace(a, b *item) int { return cmp.Compare(uint(a.index), uint(b.index)) }

// byInterest puts first what most likely tells whether a step worked.
func byInterest(a, b *item) int {
	rank := func(it *item) int {
		isContent := it.Text != "" && it.Role != "listbox"
		return slices.Index([]bool{it.node < 0 || it.live, it.Role == "heading", it.inMain && isContent, it.inMain, isContent, true}, true)
	}
	return rank(a) - rank(b)
}

// Texts lists the strings of the recorded steps' arguments, and those of their lines. A secret that has become known
// since a step was added may be among them.
func (r *Recorder) Texts() (arguments, shown []string) {
	for _, step := range r.recorded {
		arguments = append(arguments, Texts(step.Step)...)
		for _, line := range step.lines {
			shown = append(shown, line.Name, line.In.Text, line.Text)
		}
	}
	return arguments, shown
}

// Hide takes secrets out of what has been recorded, given those of its Texts that hold one.
func (r *Recorder) Hide(arguments, shown Secrets) {
	hide := func(text string) string { return joinWilds(unmasked(cmp.Or(shown.Masked[text], text))) }
	for _, step := range r.recorded {
		step.Args = r.names.hidden(step.Step, arguments, nil)
		for i, line := range step.lines {
			step.lines[i].Name, step.lines[i].In.Text, step.lines[i].Text = hide(line.Name), hide(line.In.Text), hide(line.Text)
		}
	}
}

// Test returns what has been recorded.
func (r *Recorder) Test() *Test {
	test := &Test{Base: r.base, Secrets: slices.Clone(r.names.used)}
	optional := map[string]bool{}
	for _, recorded := range r.recorded {
		step := &Step{Step: recorded.Step, source: source{above: []string{""}}}
		for _, line := range recorded.lines {
			// A GET that has once come by itself may well be a slow poll.
			isPoll := line.Mark == Request && strings.HasPrefix(line.Text, "GET ") && line.habits != nil && r.background[line.habits[0]] > 0
			if isPoll || r.isRestless(line.habits) {
				line.Optional, line.Count = true, 1
			}
			if line.Mark != Request && r.isRestless(append(line.habits, habit{ref: line.ref})) {
				line.Line = anyNumber(line.Line)
			}
			if text := line.String(); !optional[text] {
				optional[text], step.Expected = line.Optional, append(step.Expected, line.Expectation)
			}
		}
		test.Steps = append(test.Steps, step)
	}
	return test
}
