package page

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// AddPassword tells the masker of a password, with what the page showed before it.
func (m *Mirror) AddPassword(password string) {
	m.tab.group.Masker.AddPassword(password, m.shown(m.doc, false))
}

// notePasswords tells the masker what the fields hold that a patch to a document has touched.
func (m *Mirror) notePasswords(doc *dom.Document, fields []*dom.Node, first bool) {
	for _, field := range fields {
		m.tab.group.Masker.AddPassword(field.Value, m.shown(doc, first))
		m.tab.group.Masker.AddPassword(field.Attr("value"), m.shown(doc, first))
	}
}

// shown yields a document's texts as they were before the patches that are not yet committed, or after its first.
func (m *Mirror) shown(doc *dom.Document, first bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		var walk func(*dom.Node) bool
		walk = func(n *dom.Node) bool {
			state := n.Former()
			if (n.Fresh && !first) || state.Is(dom.Hidden) {
				return true
			}
			texts := []string{state.Text, state.Attr("placeholder"), state.Attr("aria-label"), state.Attr("title"), state.Attr("alt")}
			if !state.Is(dom.Password) {
				texts = append(texts, state.Value)
			}
			for _, text := range texts {
				if text != "" && !yield(text) {
					return false
				}
			}
			for _, child := range state.Children {
				if !walk(child) {
					return false
				}
			}
			return true
		}
		if doc != nil && yield(m.title) && yield(m.tab.URL()) {
			walk(doc.Root)
		}
	}
}

const (
	// mostSearches bounds the responses that are being searched at once.
	mostSearches   = 32
	searchWait     = 100 * time.Millisecond
	longSearchWait = 2 * time.Second
)

// search tells the masker of the credentials in a JSON response, such as the answer to a login. A long one, or one of
// very many, is read later unless a reply needs it.
func (tr *Traffic) search(r *Request) {
	if r.Static() || r.Size == 0 || r.Size > longestBody || !strings.Contains(r.ResponseHeaders["content-type"], "json") {
		return
	}
	session, ask := r.session, cdp.NetworkGetResponseBody{RequestID: cdp.NetworkRequestID(r.id)}
	learn := func(ctx context.Context, call *cdp.Call) {
		body, _ := cdp.As[cdp.Body](call.Wait(ctx)) // one that is not held has nothing to tell
		tr.group.Masker.AddBody(string(body.Bytes()))
	}
	tr.searches = slices.DeleteFunc(tr.searches, func(search context.Context) bool { return search.Err() != nil })
	if r.Size > longestSearchedBody || len(tr.searches) == mostSearches {
		tr.group.Masker.Postpone(func() {
			ctx, cancel := context.WithTimeout(session.Life(), longSearchWait)
			defer cancel()
			learn(ctx, session.Start(ask))
		})
		return
	}
	search, done := context.WithCancel(r.session.Life())
	tr.searches = append(tr.searches, search)
	call := session.Start(ask)
	session.Go(func() {
		defer done()
		learn(search, call)
	})
}

// AwaitSearches returns once the masker knows what the responses so far have held, which it nearly always does.
func (tr *Traffic) AwaitSearches() {
	tr.group.mu.Lock()
	searches := slices.Clone(tr.searches)
	tr.group.mu.Unlock()
	for deadline := time.Now().Add(searchWait); len(searches) > 0; searches = searches[1:] {
		select {
		case <-searches[0].Done():
		case <-time.After(time.Until(deadline)):
		}
	}
}
