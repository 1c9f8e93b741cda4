package axtree

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// address is where a document is.
type address struct {
	// page has no fragment if that only names a place in the document. Any other fragment may be a route.
	page, base url.URL
}

func addressOf(doc *dom.Document, former bool) *address {
	state := stateOf(doc.Root, former)
	a := &address{}
	if page, err := url.Parse(state.Attr(dom.URLAttribute)); err == nil {
		a.page, a.base = *page, *page
	}
	if base, err := a.page.Parse(state.Attr(dom.BaseAttribute)); err == nil {
		a.base = *base
	}
	if isAnchor(doc, a.page.Fragment) {
		a.page.Fragment, a.page.RawFragment = "", ""
	}
	return a
}

func isAnchor(doc *dom.Document, fragment string) bool {
	return fragment != "" && doc.Root.ByID(fragment) != nil
}

// resolve returns the address that a reference leads to, or "" if only a script can say what it does.
func (a *address) resolve(doc *dom.Document, reference string) string {
	reference = strings.TrimSpace(reference)
	fragment, local := strings.CutPrefix(reference, "#")
	if reference == "" || local && !isAnchor(doc, fragment) && !strings.Contains(fragment, "/") {
		return ""
	}
	target, err := a.base.Parse(reference)
	if err != nil || target.Scheme == "javascript" {
		return ""
	}
	return target.String()
}

func (a *address) sameSite(b *address) bool {
	return a.page.Scheme == b.page.Scheme && a.page.Host == b.page.Host && (a.page.Host != "" || a.page.Scheme == "file")
}

// kinship is how two addresses of a site are related.
type kinship int

const (
	otherRecord kinship = iota // they differ in a number of the path, in a parameter's value or in their route
	otherPage
	samePage // they differ at most in parameters that only one has, such as "saved=1"
)

func (a *address) kinship(b *address) kinship {
	theirs := b.page.Query()
	for name, values := range a.page.Query() {
		if theirs.Has(name) && !slices.Equal(values, theirs[name]) {
			return otherRecord
		}
	}
	if a.page.Fragment != b.page.Fragment {
		return otherRecord
	}
	if a.page.Path == b.page.Path {
		return samePage
	}
	ours, others := strings.Split(a.page.Path, "/"), strings.Split(b.page.Path, "/")
	for i := range min(len(ours), len(others)) {
		if ours[i] != others[i] && strings.ContainsFunc(ours[i], unicode.IsDigit) && strings.ContainsFunc(others[i], unicode.IsDigit) {
			return otherRecord
		}
	}
	return otherPage
}

// without returns the page's address less the parameters with those names.
func (a *address) without(names map[string]bool) string {
	page := a.page
	var kept []string
	for parameter := range strings.SplitSeq(page.RawQuery, "&") {
		name, _, _ := strings.Cut(parameter, "=")
		if name, _ = url.QueryUnescape(name); parameter != "" && !names[name] {
			kept = append(kept, parameter)
		}
	}
	page.RawQuery, page.ForceQuery = strings.Join(kept, "&"), false
	return page.String()
}
