package dom

import "slices"

// Document is the mirror of one frame's document. It is not safe for concurrent use.
type Document struct {
	// Root stands for the document itself. Its tag is "#document" and its child is the html element.
	Root *Node

	nodes  map[int]*Node
	byID   map[scoped][]*Node
	labels map[scoped][]*Node // by their for attribute
	sorted map[**Node]bool    // the lists above that are in page order, by their first place
}

type scoped struct {
	scope int
	id    string
}

// RootID is the sensor's number for the document itself.
const RootID = 1

// The attributes of a document's root: its address, the one against which its links are resolved, and its media type.
const (
	URLAttribute  = "url"
	BaseAttribute = "base"
	TypeAttribute = "type"
)

// NewDocument returns the mirror of an empty document.
func NewDocument() *Document {
	d := &Document{nodes: map[int]*Node{}, byID: map[scoped][]*Node{}, labels: map[scoped][]*Node{}, sorted: map[**Node]bool{}}
	d.Root = &Node{ID: RootID, Tag: "#document", Doc: d, Fresh: true, Dirty: true, State: State{Flags: Block}}
	d.nodes[RootID] = d.Root
	return d
}

// Node returns the live node with the sensor's number, or nil.
func (d *Document) Node(id int) *Node { return d.nodes[id] }

// ByID returns the first element in n's scope with the id attribute, or nil.
func (n *Node) ByID(id string) *Node {
	if found := n.Doc.inPageOrder(n.Doc.byID[scoped{n.Scope, id}]); len(found) > 0 {
		return found[0]
	}
	return nil
}

// LabelsFor returns the labels whose for attribute names n, in page order. The list holds until the next Apply.
func (n *Node) LabelsFor() []*Node {
	id := n.Attr("id")
	found := n.Doc.labels[scoped{n.Scope, id}]
	if len(found) == 0 || n.ByID(id) != n {
		return nil
	}
	return n.Doc.inPageOrder(found)
}

// Embed makes frame the content of a frame element. A nil frame empties it.
func (n *Node) Embed(frame *Document) {
	var children []*Node
	if frame != nil {
		children = []*Node{frame.Root}
	}
	if slices.Equal(children, n.Children) {
		return
	}
	n.touch()
	for _, old := range n.Children {
		old.Parent = nil
	}
	n.Children = children
	if frame != nil {
		frame.Root.Parent = n
	}
}

// inPageOrder sorts one of the indexes' lists, at most once for each patch: pages repeat an id in thousands of rows.
func (d *Document) inPageOrder(nodes []*Node) []*Node {
	if len(nodes) < 2 || d.sorted[&nodes[0]] {
		return nodes
	}
	places, paths := map[*Node]int{}, make(map[*Node][]int, len(nodes))
	for _, n := range nodes {
		var path []int
		for step := n; step.Parent != nil; step = step.Parent {
			if _, known := places[step]; !known {
				for i, sibling := range step.Parent.Children {
					places[sibling] = i
				}
			}
			path = append(path, places[step])
		}
		slices.Reverse(path)
		paths[n] = path
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return slices.Compare(paths[a], paths[b]) })
	d.sorted[&nodes[0]] = true
	return nodes
}

func (d *Document) eachIndex(n *Node, visit func(map[scoped][]*Node, scoped)) {
	if id := n.Attr("id"); id != "" {
		visit(d.byID, scoped{n.Scope, id})
	}
	if n.Tag == "label" && n.Attr("for") != "" {
		visit(d.labels, scoped{n.Scope, n.Attr("for")})
	}
}

func (d *Document) index(n *Node) {
	d.eachIndex(n, func(index map[scoped][]*Node, key scoped) { index[key] = append(index[key], n) })
}

func (d *Document) unindex(n *Node) {
	d.eachIndex(n, func(index map[scoped][]*Node, key scoped) {
		index[key] = slices.DeleteFunc(index[key], func(other *Node) bool { return other == n })
		if len(index[key]) == 0 {
			delete(index, key)
		}
	})
}
