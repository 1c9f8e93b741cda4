// Package dom mirrors a page's rendered tree from the sensor's patches. It knows nothing of the browser.
package dom

// Attr is a DOM attribute as written.
type Attr struct{ Name, Value string }

// State is everything about a node that can change.
type State struct {
	Text  string // a text node's data
	Attrs []Attr // without style; with what ElementInternals and ariaLabelledByElements say in their place
	Flags Flags
	// Before and After are the text of generated content, or its alternative text.
	Before, After string
	// Value is what an input or textarea holds; for a file input, the files' names. Passwords are not masked here.
	Value string
	// Validation is the browser's message for a field that a person would see as invalid.
	Validation string
	// Colour is "r,g,b" for a small empty box that is painted.
	Colour string
	// Children are as rendered: a shadow host has its root's, a slot what is assigned to it, and a frame
	// element the root of its document. The slice is replaced, never changed in place.
	Children []*Node
}

// Node is an element or a text node. Comments, the head, scripts and styles are not mirrored, and of SVG shapes
// only those that a script or a style sheet can single out.
type Node struct {
	State
	ID     int    // the sensor's number for it, within Doc
	Tag    string // lower case, and empty for text
	Scope  int    // the ID of the host of its shadow tree, or 0; id attributes are unique only within a scope
	Doc    *Document
	Parent *Node // nil for the page's root and for the top of a removed subtree

	// What happened since the last Commit.
	Fresh bool   // the node arrived
	Was   *State // the node's former state, if it changed and is not fresh
	Dirty bool   // the node or a descendant arrived or changed

	// Memo belongs to the accessibility tree, which keeps the node's ref and cached lines in it.
	Memo any
}

// IsText reports whether n is a text node.
func (n *Node) IsText() bool { return n.Tag == "" }

// Is reports whether any of the flags is set.
func (s *State) Is(flags Flags) bool { return s.Flags&flags != 0 }

// Lookup returns an attribute's value and whether it is there.
func (s *State) Lookup(name string) (string, bool) {
	for i := range s.Attrs {
		if s.Attrs[i].Name == name {
			return s.Attrs[i].Value, true
		}
	}
	return "", false
}

// Attr returns an attribute's value, or "".
func (s *State) Attr(name string) string {
	value, _ := s.Lookup(name)
	return value
}

// Has reports whether an attribute is there.
func (s *State) Has(name string) bool {
	_, ok := s.Lookup(name)
	return ok
}

// Former returns the node's state at the last Commit.
func (n *Node) Former() *State {
	if n.Was != nil {
		return n.Was
	}
	return &n.State
}

// Live reports whether the node is still in its document.
func (n *Node) Live() bool { return n.Doc.nodes[n.ID] == n }

// Commit makes the present state of the subtree its former state.
func (n *Node) Commit() {
	if !n.Dirty {
		return
	}
	n.Fresh, n.Was, n.Dirty = false, nil, false
	for _, child := range n.Children {
		child.Commit()
	}
}

// touch must come before every change to the node's state.
func (n *Node) touch() {
	if !n.Fresh && n.Was == nil {
		was := n.State
		n.Was = &was
	}
	for p := n; p != nil && !p.Dirty; p = p.Parent {
		p.Dirty = true
	}
}
