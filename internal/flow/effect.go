package flow

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
)

// longestText is where an expectation's name or text gives way to a wildcard.
const longestText = 240

// An effect is all that a step was seen to do.
type effect struct {
	*changes
	// firstVisit is the load of a site that the test has not been to. All of its content is new, and none is the step's.
	firstVisit bool
	passed     []*item
	happened   []happening
}

// A finding is one thing that a step did, as a test would expect it.
type finding struct {
	Expectation
	item *item
}

// findings lists the effect in the order in which a file has it.
func (e *effect) findings() (found []finding) {
	if !e.left() && !e.firstVisit {
		for _, it := range e.goneTop {
			if it.Role != RolePrompt {
				found = append(found, e.finding(Goes, it))
			}
		}
	}
	for _, it := range e.shown() {
		found = append(found, e.finding(Comes, it))
	}
	for _, h := range e.happened {
		if e.firstVisit && h.routine {
			continue
		}
		at := slices.IndexFunc(found, func(f finding) bool { return f.Mark == h.Mark && f.item.steady == h.steady })
		if at < 0 {
			found = append(found, e.finding(h.Mark, h.item))
			found[len(found)-1].Optional = h.incidental || h.Mark == Error
		} else if h.Mark == Request && !h.incidental {
			found[at].Count++
		}
	}
	return found
}

// shown lists what the page came to show, and then what it showed only for a while.
func (e *effect) shown() (shown []*item) {
	if e.firstVisit {
		return slices.DeleteFunc(slices.Clone(e.after.items), func(it *item) bool { return it.node >= 0 })
	}
	shown = slices.Clone(e.came)
	for _, it := range e.passed {
		if !it.isProgress() && !slices.ContainsFunc(shown, func(other *item) bool { return other.steady == it.steady }) {
			shown = append(shown, it)
		}
	}
	return shown
}

func (e *effect) finding(mark Mark, it *item) finding {
	f := finding{Expectation{Mark: mark, Line: it.Line, Count: 1}, it}
	var older Line
	if partner := e.partner[it]; mark == Comes && partner != nil && !e.firstVisit {
		f.Mark, older = Changes, partner.Line
	}
	f.Name, f.Text = excerpt(it.Name, older.Name), excerpt(it.Text, older.Text)
	return f
}

// excerpt shortens a long text round the place where it starts to differ from what it was.
func excerpt(text, older string) string {
	const context = 40
	if len(text) <= longestText {
		return text
	}
	same := 0
	for same < min(len(text), len(older)) && text[same] == older[same] {
		same++
	}
	if start := same - context; start > context {
		for !utf8.RuneStart(text[start]) {
			start--
		}
		text = Wild + text[start:]
	}
	if cut := snapshot.Cut(text, longestText); cut != text {
		text = strings.TrimSuffix(cut, snapshot.Ellipsis) + Wild
	}
	return joinWilds(text)
}

// place says which of several like controls has changed.
func (e *effect) place(f *finding, s steadier) {
	if f.Mark != Changes || !f.item.control || f.item.node < 0 {
		return
	}
	var twins []int
	for _, it := range e.after.items {
		if it.Role == f.Role && it.steady.name == f.item.steady.name && it.node >= 0 {
			twins = append(twins, it.node)
		}
	}
	if len(twins) > 1 {
		f.In, _ = e.after.nodes.scopeOf(f.item.node, twins, s)
	}
}
