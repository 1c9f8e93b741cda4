package pattern

type instOp uint8

const (
	instMatch instOp = iota
	instSet          // consume a character of the set
	instLook         // go on if the assertion holds
	instSplit        // try next, and then other
	instSave         // note the position in a capture slot
)

type inst struct {
	op    instOp
	next  int32
	other int32
	// index is into the program's sets, or a capture slot.
	index int32
	look  look
}

// program is a Thompson NFA over characters. Instruction 0 is the match.
type program struct {
	insts         []inst
	sets          []set
	start         int32
	byLine        bool
	hasAssertions bool
	names         []string
}

func (p *program) consumes(in *inst, r rune) bool { return p.inSet(int(in.index), r) }

func (p *program) inSet(index int, r rune) bool {
	if r == finalNewline {
		r = '\n'
	}
	return (r != '\n' || !p.byLine) && p.sets[index].contains(r)
}

type compiler struct {
	*program
	setIndex map[*node]int32
	// visits also bounds repetitions of nothing, which emit no instruction.
	visits int
	// repeated counts the instructions of the repetitions that are complete.
	repeated int
}

// compile reports false if the program would be too large.
func compile(tree *node, byLine bool, names []string) (*program, bool) {
	c := compiler{program: &program{insts: []inst{{op: instMatch}}, byLine: byLine, names: names}, setIndex: map[*node]int32{}}
	c.start = c.emit(tree, 0)
	return c.program, !c.full()
}

func (c *compiler) full() bool {
	return len(c.insts) > maxInstructions || c.repeated > maxRepeated || c.visits > 10*maxInstructions
}

func (c *compiler) add(in inst) int32 {
	c.insts = append(c.insts, in)
	return int32(len(c.insts) - 1)
}

// emit compiles a node so that it goes on to next, and returns where it begins.
func (c *compiler) emit(n *node, next int32) int32 {
	if c.visits++; c.full() {
		return next
	}
	switch n.op {
	case opSet:
		index, ok := c.setIndex[n]
		if !ok {
			index = int32(len(c.sets))
			c.sets, c.setIndex[n] = append(c.sets, n.set), index
		}
		return c.add(inst{op: instSet, index: index, next: next})
	case opLook:
		c.hasAssertions = true
		return c.add(inst{op: instLook, look: n.look, next: next})
	case opCapture:
		end := c.add(inst{op: instSave, index: int32(2*n.group + 1), next: next})
		return c.add(inst{op: instSave, index: int32(2 * n.group), next: c.emit(n.subs[0], end)})
	case opAlternate:
		rest := c.emit(n.subs[len(n.subs)-1], next)
		for i := len(n.subs) - 2; i >= 0; i-- {
			rest = c.add(inst{op: instSplit, next: c.emit(n.subs[i], next), other: rest})
		}
		return rest
	case opRepeat:
		elsewhere := len(c.insts) - c.repeated
		begin := c.emitRepeat(n, next)
		c.repeated = len(c.insts) - elsewhere
		return begin
	default:
		for i := len(n.subs) - 1; i >= 0; i-- {
			next = c.emit(n.subs[i], next)
		}
		return next
	}
}

func (c *compiler) emitRepeat(n *node, exit int32) int32 {
	choice := func(again int32) inst {
		if n.lazy {
			return inst{op: instSplit, next: exit, other: again}
		}
		return inst{op: instSplit, next: again, other: exit}
	}
	sub, begin, required := n.subs[0], exit, n.min
	if n.max == unbounded {
		// x* is built as (x+)?, which keeps the order of preference when x can match nothing.
		loop := c.add(inst{})
		begin = c.emit(sub, loop)
		c.insts[loop] = choice(begin)
		if required--; required < 0 {
			begin = c.add(choice(begin))
		}
	}
	for i := n.min; i < n.max && !c.full(); i++ {
		begin = c.add(choice(c.emit(sub, begin)))
	}
	for i := 0; i < required && !c.full(); i++ {
		begin = c.emit(sub, begin)
	}
	return begin
}

// visited is a set of instructions that is emptied in constant time.
type visited struct {
	marks []uint64
	round uint64
}

func newVisited(p *program) visited { return visited{marks: make([]uint64, len(p.insts)), round: 1} }

func (v *visited) reset() { v.round++ }

// first adds an instruction and reports whether it was new.
func (v *visited) first(pc int32) bool {
	isNew := v.marks[pc] != v.round
	v.marks[pc] = v.round
	return isNew
}
