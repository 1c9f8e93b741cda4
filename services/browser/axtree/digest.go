package axtree

import (
	"hash/maphash"

	"github.com/pagesift/pagesift/services/browser/dom"
)

var digestKey = maphash.MakeSeed()

// digestOf tells one password from another, whose bullets are the same. It is 0 for any other node.
func digestOf(n *dom.Node) uint64 {
	if !n.Is(dom.Password) || n.Value == "" {
		return 0
	}
	return maphash.String(digestKey, n.Value)
}
