package pattern

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// maxCacheBytes bounds one DFA. A full one starts afresh, so the worst case is the speed of the NFA.
const maxCacheBytes = 8 << 20

// state is a set of NFA threads, waiting to see the next character before they pass any assertion.
type state struct {
	// ascii is the inner loop's shortcut to byClass. It leaves out the steps that match.
	ascii   [utf8.RuneSelf]*state
	byClass []*state
	threads []int32
	before  side
}

// dfa runs a program, building states as the text calls for them. One goroutine uses it at a time.
type dfa struct {
	program *program
	matched *state

	start  *state
	states map[string]*state
	// Characters that the program cannot tell apart share a class, and so share their steps.
	classes     map[rune]int
	bySignature map[string]int
	bytes       int

	visited        visited
	stack, threads []int32
	key            []byte
	// reached is a bit set, which puts the threads in order without a sort.
	reached []uint64
}

func newDFA(p *program) *dfa {
	d := &dfa{program: p, matched: &state{}, visited: newVisited(p), reached: make([]uint64, len(p.insts)/64+1)}
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.states, d.classes, d.bySignature, d.bytes = map[string]*state{}, map[rune]int{}, map[string]int{}, 0
	d.start = d.intern(nil, sideEdge)
}

// match gives up with the context's error. It asks only when it has built a state, which is all that can be slow.
func (d *dfa) match(ctx context.Context, text string) (bool, error) {
	body, hasFinalNewline := strings.CutSuffix(text, "\n")
	s := d.start
	for at := 0; at < len(body); {
		if b := body[at]; b < utf8.RuneSelf && s.ascii[b] != nil {
			s = s.ascii[b]
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(body[at:])
		known := d.bytes
		if s = d.step(s, r); s == d.matched {
			return true, nil
		}
		if d.bytes != known && ctx.Err() != nil {
			return false, ctx.Err()
		}
		at += size
	}
	if hasFinalNewline && !d.program.byLine {
		if s = d.step(s, finalNewline); s == d.matched {
			return true, nil
		}
	}
	return d.step(s, endOfText) == d.matched, nil
}

func (d *dfa) step(s *state, r rune) *state {
	if d.bytes > maxCacheBytes {
		d.reset()
		s = d.intern(s.threads, s.before)
	}
	class := d.classOf(r)
	if missing := class + 1 - len(s.byClass); missing > 0 {
		s.byClass = append(s.byClass, make([]*state, missing)...)
		d.bytes += missing * int(unsafe.Sizeof(s))
	}
	next := s.byClass[class]
	if next == nil {
		next = d.follow(s, r)
		s.byClass[class] = next
	}
	if r >= 0 && r < utf8.RuneSelf && next != d.matched {
		s.ascii[r] = next
	}
	return next
}

// classOf keeps class 0 for the end of the text, which every search meets.
func (d *dfa) classOf(r rune) int {
	if r == endOfText {
		return 0
	}
	if class, ok := d.classes[r]; ok {
		return class
	}
	d.key = append(d.key[:0], byte(d.program.sideOf(r)))
	for index := range d.program.sets {
		if d.program.inSet(index, r) {
			d.key = binary.AppendUvarint(d.key, uint64(index))
		}
	}
	class, ok := d.bySignature[string(d.key)]
	if !ok {
		class = len(d.bySignature) + 1
		d.bySignature[string(d.key)] = class
		d.bytes += len(d.key)
	}
	const mapEntryBytes = 32
	d.classes[r] = class
	d.bytes += mapEntryBytes
	return class
}

// follow moves every thread, and a new one from the pattern's start, over a character.
func (d *dfa) follow(s *state, r rune) *state {
	after := d.program.sideOf(r)
	d.visited.reset()
	clear(d.reached)
	d.stack = append(append(d.stack[:0], s.threads...), d.program.start)
	for len(d.stack) > 0 {
		pc := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
		if !d.visited.first(pc) {
			continue
		}
		switch in := &d.program.insts[pc]; in.op {
		case instMatch:
			return d.matched
		case instSet:
			if d.program.consumes(in, r) {
				d.reached[in.next/64] |= 1 << (in.next % 64)
			}
		case instLook:
			if in.look.holds(s.before, after) {
				d.stack = append(d.stack, in.next)
			}
		case instSplit:
			d.stack = append(d.stack, in.next, in.other)
		case instSave:
			d.stack = append(d.stack, in.next)
		}
	}
	d.threads = d.threads[:0]
	for i, word := range d.reached {
		for ; word != 0; word &= word - 1 {
			d.threads = append(d.threads, int32(i*64+bits.TrailingZeros64(word)))
		}
	}
	return d.intern(d.threads, after)
}

func (d *dfa) intern(threads []int32, before side) *state {
	d.key = append(d.key[:0], byte(before))
	for _, pc := range threads {
		d.key = binary.AppendUvarint(d.key, uint64(pc))
	}
	s, ok := d.states[string(d.key)]
	if !ok {
		s = &state{threads: slices.Clone(threads), before: before}
		d.states[string(d.key)] = s
		d.bytes += int(unsafe.Sizeof(*s)) + len(d.key) + len(threads)*int(unsafe.Sizeof(threads[0]))
	}
	return s
}
