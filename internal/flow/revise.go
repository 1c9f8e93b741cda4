package flow

import (
	"slices"
)

// Learn loosens the step's lines just enough to pass both the run that they were written for and this one.
// It returns the lines that it wrote.
func (r *Round) Learn() []string { return r.revise((*Round).learn) }

// Update makes the step expect what it did in this run. Lines that still hold stay, and so do comments and wildcards.
// It returns the lines that it wrote.
func (r *Round) Update() []string { return r.revise((*Round).update) }

// revise goes over the step again if it does not pass yet, as when a new line has taken what an old one stood for.
func (r *Round) revise(change func(*Round) []string) (written []string) {
	const mostPasses = 3
	for pass := 0; pass < mostPasses && !r.Passed(); pass++ {
		written = append(written, change(r)...)
		r.judge()
	}
	return written
}

func (r *Round) learn() []string {
	v := r.revision()
	for _, i := range r.missing {
		e := v.lines[i].Expectation
		if f, ok := v.counterpart(e); ok {
			e.Line = e.blended(f.Line, loosened)
			if !slices.Equal(e.States, v.lines[i].States) || !e.form().fits(f.item.shown) {
				// No wildcard stands for both, so either may come.
				e = v.lines[i].Expectation
				e.Optional, f.Optional = true, true
				v.add(f)
			}
			e.Count = min(e.Count, max(f.Count, 1))
		} else if now := r.nearest(e); now != nil && e.Mark == Changes && now.outline() == (&item{Line: e.Line, steady: e.form()}).outline() && slices.Equal(e.States, now.States) {
			e.Line = e.blended(now.Line, loosened) // It happened to stay as it was.
		} else {
			e.Optional = true
		}
		v.change(i, e)
	}
	v.reposition(func(*item) Position { return "" })
	for _, f := range v.unexpected {
		if f.Optional, f.Count = f.Mark != Stands, 1; f.Mark == Stands {
			r.disordered = append(r.disordered, -1)
			continue
		}
		if f.Mark != Request {
			f.Line = anyNumber(f.Line)
		}
		v.add(f)
	}
	if r.disordered != nil {
		v.add(finding{Expectation: Expectation{Mark: Stands, Others: true}})
	}
	return v.apply()
}

func (r *Round) update() []string {
	v := r.revision()
	isNew := !slices.ContainsFunc(r.step.Expected, func(e Expectation) bool { return !e.Optional })
	for _, i := range r.missing {
		e := v.lines[i].Expectation
		f, ok := v.counterpart(e)
		if now := r.nearest(e); !ok && e.Mark == Stands && now != nil {
			f, ok = r.finding(Stands, now), true
		}
		if !ok {
			v.lines[i].Mark, v.written = 0, append(v.written, "no longer "+e.String())
			if i+1 < len(v.lines) {
				v.lines[i].above, v.lines[i+1].above = nil, slices.Concat(v.lines[i].above, v.lines[i+1].above)
			}
			continue
		}
		if (steadier{}).steady(e.words()) != e.words() { // The line spells out a date or the like, and goes on doing so.
			f.Name, f.Text = excerpt(f.item.actual.Name, ""), excerpt(f.item.actual.Text, "")
		}
		r.place(&f, r.steadier)
		if e.Line, e.Count = e.blended(f.Line, updated), f.Count; f.In.Role != "" && !e.fitting(r.after)(f.item) || e.In.Role == "" {
			e.In = f.In
		}
		v.lines[i].item = f.item
		v.change(i, e)
	}
	v.reposition(r.positionOf)
	for _, f := range r.chosen(r.effect, v.unexpected) {
		again := slices.IndexFunc(v.lines, func(line finding) bool {
			return line.item != nil && line.item == f.item && f.Mark != Request || line.Mark == Request && f.Mark == Request && !line.Optional && line.fitting(r.after)(f.item)
		})
		switch {
		case again < 0 && (!f.Others || !r.allows(f.Mark)):
			v.add(f)
		case f.Mark == Request:
			e := v.lines[again].Expectation
			e.Count += f.Count
			v.change(again, e)
		}
	}
	if v.countRequests(); r.disordered != nil || isNew || len(v.lines) > len(r.step.Expected) {
		v.sortShown()
	}
	return v.apply()
}

// A revision is a step's lines while they are being changed. A line without a mark is removed.
type revision struct {
	*Round
	lines      []finding
	unexpected []finding
	written    []string
}

func (r *Round) revision() *revision {
	v := &revision{Round: r, unexpected: slices.Clone(r.unexpected)}
	for i, e := range r.step.Expected {
		v.lines = append(v.lines, finding{e, r.matched[i]})
	}
	return v
}

// counterpart takes the unexpected finding that is most likely what has become of a missing line.
func (v *revision) counterpart(e Expectation) (finding, bool) {
	const leastLikeness = 0.3
	isOfKind := func(other Expectation) bool {
		return other.kind() == e.kind() && (other.Mark == e.Mark || other.Mark.Shows() && e.Mark.Shows())
	}
	best, bestLikeness, candidates := -1, -1.0, 0
	for i, f := range v.unexpected {
		if isOfKind(f.Expectation) && f.Mark != Stands && f.Mark != Goes {
			candidates++
			if like := likeness(e.words(), f.words()); like > bestLikeness {
				best, bestLikeness = i, like
			}
		}
	}
	rivals := len(slices.DeleteFunc(slices.Clone(v.missing), func(i int) bool { return !isOfKind(v.step.Expected[i]) }))
	if best < 0 || bestLikeness < leastLikeness && (candidates > 1 || rivals > 1) || e.Mark == Request && !isSameCall(e.Text, v.unexpected[best].Text) {
		return v.glimpse(e)
	}
	f := v.unexpected[best]
	v.unexpected = slices.Delete(v.unexpected, best, best+1)
	return f, true
}

// glimpse finds a missing line's counterpart among the lines that went while it was waited for.
func (v *revision) glimpse(e Expectation) (finding, bool) {
	for _, it := range v.glimpsed {
		if e.Mark.Shows() && it.steady.kind == e.kind() && likeness(e.words(), it.words()) >= 0.5 {
			return v.finding(Comes, it), true
		}
	}
	return finding{}, false
}

// isSameCall reports whether two requests differ only in the parts of their paths that have digits, or in their status.
func isSameCall(a, b string) bool {
	a, b = withoutNumbers(a), withoutNumbers(b)
	return glob(a, b) || glob(b, a) || likeness(a, b) > 0.7
}

// countRequests corrects the lines of requests that were made less often than they say.
func (v *revision) countRequests() {
	for _, i := range v.missing {
		if e := v.step.Expected[i]; e.Mark == Request && v.lines[i].Mark == 0 {
			e.above = v.lines[i].above
			fits := e.fitting(v.after)
			if e.Count = len(slices.DeleteFunc(slices.Clone(v.happened), func(h happening) bool { return h.Mark != Request || !fits(h.item) })); e.Count > 0 {
				v.change(i, e)
			}
		}
	}
}

func (v *revision) reposition(to func(*item) Position) {
	for _, i := range v.misplaced {
		e := v.lines[i].Expectation
		e.Position = to(v.matched[i])
		v.change(i, e)
	}
}

func (v *revision) change(i int, e Expectation) {
	e.written = ""
	v.lines[i].Expectation, v.written = e, append(v.written, e.String())
}

func (v *revision) add(f finding) {
	text := f.String()
	if !f.Optional || !slices.ContainsFunc(v.lines, func(line finding) bool { return line.Mark != 0 && line.String() == text }) {
		v.lines, v.written = append(v.lines, f), append(v.written, text)
	}
}

// sortShown puts the lines in the order of a recording. Comments go with the line beneath them.
func (v *revision) sortShown() {
	section := func(f finding) int {
		return slices.Index([]bool{f.Optional || f.Mark == 0, f.Mark == Request || f.Mark == Error, f.Mark.Shows() && f.item == nil, f.Mark.Shows(), true}, true)
	}
	slices.SortStableFunc(v.lines, func(a, b finding) int {
		if section(a) == section(b) && a.Mark.Shows() && a.item != nil && b.item != nil && !a.Optional {
			return byPlace(a.item, b.item)
		}
		return section(b) - section(a)
	})
}

// apply gives the step its new lines. The comments of a line that is removed pass to whatever follows it.
func (v *revision) apply() []string {
	var expected []Expectation
	var orphans []string
	for _, line := range v.lines {
		if orphans = append(orphans, line.above...); line.Mark != 0 {
			line.above, orphans = orphans, nil
			expected = append(expected, line.Expectation)
		}
	}
	v.step.Expected = expected
	if next := slices.Index(v.test.Steps, v.step) + 1; next < len(v.test.Steps) {
		v.test.Steps[next].above = append(orphans, v.test.Steps[next].above...)
	} else {
		v.test.tail = append(orphans, v.test.tail...)
	}
	return v.written
}
