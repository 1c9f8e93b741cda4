// Package axtree computes a page's snapshot from its DOM mirror: roles, names, states, folding and refs.
package axtree

import (
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom"
)

type Node struct {
	Element  *pb.Element
	Children []*Node
	Bytes    int
}

type Refs struct{}

type Tree struct{}

func NewRefs() *Refs                                               { return &Refs{} }
func New(refs *Refs) *Tree                                         { return &Tree{} }
func (t *Tree) Update(root *dom.Node) *Node                        { root.Commit(); return &Node{} }
func (t *Tree) Resolve(ref string) *dom.Node                       { return nil }
func (t *Tree) RefOf(n *dom.Node) string                           { return "" }
func (t *Tree) Scoped(n *dom.Node) *Node                           { return &Node{} }
func (t *Tree) Find(root *dom.Node, role, name string) []*dom.Node { return nil }
func Describe(n *dom.Node) *pb.Element                             { return &pb.Element{} }
func Disabled(n *dom.Node) bool                                    { return false }
func ReadOnly(n *dom.Node) bool                                    { return false }
func Role(n *dom.Node) string                                      { return "" }
func Checked(n *dom.Node) bool                                     { return false }
func Control(label *dom.Node) *dom.Node                            { return nil }
func Summary(n *Node) string                                       { return "" }
