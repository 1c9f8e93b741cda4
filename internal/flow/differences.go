package flow

import "slices"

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
	for _, i := range r.misplaced {
		e := r.step.Expected[i]
		expected = append(expected, e.String())
		e.Position = r.positionOf(r.matched[i])
		got = append(got, e.String())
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
	best, taken := 0.49, map[*item]bool{}
	for _, it := range r.matched {
		taken[it] = !e.form().fits(it.shown) // It is another line's, and no twin of this one.
	}
	for _, it := range r.after.items {
		if it.steady.kind != e.kind() || it.Role != e.Role && e.Mark != Goes || taken[it] {
			continue
		}
		if like := likeness(e.words(), it.words()); like > best || it.node < 0 && it.Role == e.Role {
			nearest, best = it, like
		}
	}
	return nearest
}
