package dom

import (
	"errors"
	"fmt"

	"github.com/segmentio/encoding/json"
)

// A patch is a flat JSON array of operations, each a code and its operands:
//
//	opText     id data
//	opElement  id tag scope flags attrCount (name value)… extraCount before? after? value? validation? colour?
//	opChildren id count childID…
//
// The first two add a node or replace its state. A node is sent before any list of children names it.
const (
	opText = iota
	opElement
	opChildren
)

// bytesPerNode is about what a node takes in a patch.
const bytesPerNode = 64

var errPatch = errors.New("the page's sensor sent a malformed patch")

// Apply brings the mirror up to date, and returns the password fields that the patch touched.
func (d *Document) Apply(patch string) (passwords []*Node, err error) {
	clear(d.sorted)
	if len(d.nodes) == 1 {
		// Growing to the size of a whole page takes a tenth of the time that applying it does.
		d.nodes = make(map[int]*Node, len(patch)/bytesPerNode)
		d.nodes[RootID] = d.Root
	}
	in := newOperands(patch)
	var orphans []*Node
	for op := in.number(); !in.ended; op = in.number() {
		switch id := in.number(); op {
		case opText:
			d.change(id, "").Text = in.text()
		case opElement:
			if n := d.applyElement(id, in); n.Is(Password) {
				passwords = append(passwords, n)
			}
		case opChildren:
			if orphans, err = d.applyChildren(id, in, orphans); err != nil {
				return nil, err
			}
		default:
			return nil, fmt.Errorf("%w: operation %d", errPatch, op)
		}
		if in.ended {
			return nil, errPatch
		}
	}
	for _, n := range orphans {
		if n.Parent == nil && n.Live() {
			d.forget(n)
		}
	}
	return passwords, nil
}

// change returns the node, ready to be changed, and adds it if it is new.
func (d *Document) change(id int, tag string) *Node {
	n := d.nodes[id]
	if n == nil {
		n = &Node{ID: id, Tag: tag, Doc: d, Fresh: true}
		d.nodes[id] = n
	}
	n.touch()
	return n
}

func (d *Document) applyElement(id int, in *operands) *Node {
	n := d.change(id, in.text())
	d.unindex(n)
	n.Scope, n.Flags = in.number(), Flags(in.number())
	n.Attrs = make([]Attr, in.count())
	for i := range n.Attrs {
		n.Attrs[i] = Attr{in.text(), in.text()}
	}
	extras := in.count()
	for i, extra := range [...]*string{&n.Before, &n.After, &n.Value, &n.Validation, &n.Colour} {
		if *extra = ""; i < extras {
			*extra = in.text()
		}
	}
	d.index(n)
	return n
}

func (d *Document) applyChildren(id int, in *operands, orphans []*Node) ([]*Node, error) {
	n := d.nodes[id]
	if n == nil {
		return nil, fmt.Errorf("%w: unknown parent %d", errPatch, id)
	}
	n.touch()
	former := n.Children
	for _, child := range former {
		if child.Parent == n {
			child.Parent = nil
		}
	}
	n.Children = make([]*Node, in.count())
	for i := range n.Children {
		child := d.nodes[in.number()]
		if child == nil || child == d.Root {
			n.Children = n.Children[:i]
			return nil, fmt.Errorf("%w: unknown child of %d", errPatch, id)
		}
		n.Children[i], child.Parent = child, n
	}
	for _, child := range former {
		if child.Parent == nil {
			orphans = append(orphans, child)
		}
	}
	return orphans, nil
}

// forget drops a removed subtree from the indexes. Its nodes keep their state, so that refs can pass to a redrawing.
func (d *Document) forget(n *Node) {
	d.unindex(n)
	delete(d.nodes, n.ID)
	for _, child := range n.Children {
		if child.Parent == n && child.Doc == d {
			d.forget(child)
		}
	}
}

// operands reads a patch's values one by one.
type operands struct {
	tokens *json.Tokenizer
	words  map[string]string // tags, attribute names and white space recur, and are kept once
	ended  bool
}

func newOperands(patch string) *operands {
	return &operands{tokens: json.NewTokenizer([]byte(patch)), words: map[string]string{}}
}

func (o *operands) next() bool {
	for o.tokens.Next() {
		if o.tokens.Delim == 0 {
			return true
		}
	}
	o.ended = true
	return false
}

func (o *operands) text() string {
	const longestWord = 32
	if !o.next() {
		return ""
	}
	raw := o.tokens.String()
	word, known := o.words[string(raw)]
	if !known {
		if word = string(raw); len(word) <= longestWord {
			o.words[word] = word
		}
	}
	return word
}

func (o *operands) number() int {
	if !o.next() {
		return 0
	}
	return int(o.tokens.Int())
}

// count is bounded by what is left, so that a wrong one cannot ask for all memory.
func (o *operands) count() int { return max(0, min(o.number(), o.tokens.Remaining())) }
