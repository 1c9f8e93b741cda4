package pattern

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Names returns the name of each capture group, in order, with "" for a group that has none.
func (m *Matcher) Names() []string { return slices.Clone(m.program.names) }

// Matches yields the matches from left to right, each as the byte offsets of its start and end, followed by
// those of each capture group, or -1 twice for a group that took no part. As in jq, an empty match may directly
// follow another match. Finding each one may take time linear in the rest of the text.
func (m *Matcher) Matches(text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if !m.Match(text) {
			return
		}
		if m.program.byLine {
			text = strings.TrimSuffix(text, "\n")
		}
		f := finder{program: m.program, visited: newVisited(m.program)}
		for from := 0; from <= len(text); {
			found := f.find(text, from)
			if found == nil {
				return
			}
			if from = found[1]; from == found[0] {
				_, size := utf8.DecodeRuneInString(text[from:])
				from += max(size, 1)
			}
			if !yield(found) {
				return
			}
		}
	}
}

// thread is a path through the NFA. Threads share their captures, so a change makes a copy.
type thread struct {
	pc       int32
	start    int
	captures []int
}

// finder is a Pike machine: it runs all threads in step, in order of preference.
type finder struct {
	*program
	visited          visited
	waiting, stepped []thread
	before, after    side
	at               int
}

func (f *finder) find(text string, from int) (found []int) {
	unset := slices.Repeat([]int{-1}, 2*(len(f.names)+1))
	f.before = sideEdge
	if from > 0 {
		r, _ := utf8.DecodeLastRuneInString(text[:from])
		f.before = f.sideOf(r)
	}
	f.stepped = f.stepped[:0]
	for f.at = from; found == nil || len(f.stepped) > 0; {
		r, size := f.runeAt(text, f.at)
		f.after = f.sideOf(r)
		f.visited.reset()
		f.waiting = f.waiting[:0]
		for _, t := range f.stepped {
			f.advance(t)
		}
		if found == nil {
			f.advance(thread{pc: f.start, start: f.at, captures: unset})
		}
		f.stepped = f.stepped[:0]
		for _, t := range f.waiting {
			in := &f.insts[t.pc]
			if in.op == instMatch {
				found = append(append(found[:0], t.start, f.at), t.captures[2:]...)
				break
			}
			if f.consumes(in, r) {
				t.pc = in.next
				f.stepped = append(f.stepped, t)
			}
		}
		if r == endOfText {
			break
		}
		f.before, f.at = f.after, f.at+size
	}
	return found
}

// advance follows a thread up to each place where it needs a character or has matched.
func (f *finder) advance(t thread) {
	for f.visited.first(t.pc) {
		in := &f.insts[t.pc]
		switch in.op {
		case instMatch, instSet:
			f.waiting = append(f.waiting, t)
			return
		case instLook:
			if !in.look.holds(f.before, f.after) {
				return
			}
			t.pc = in.next
		case instSplit:
			f.advance(thread{pc: in.next, start: t.start, captures: t.captures})
			t.pc = in.other
		case instSave:
			t.captures = slices.Clone(t.captures)
			t.captures[in.index] = f.at
			t.pc = in.next
		}
	}
}
