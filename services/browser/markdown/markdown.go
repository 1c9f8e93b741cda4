// Package markdown writes what a page shows as Markdown.
package markdown

import "github.com/pagesift/pagesift/services/browser/dom"

func Render(n *dom.Node, baseURL string) string { return "" }
