package axtree

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pagesift/pagesift/services/browser/dom"
)

// shortestToken is the length from which a value can be random enough to guard a form.
const shortestToken = 10

// purpose hashes all that decides what a control does, so that two controls with one purpose can share a ref.
// It is 0 for a control that is bound to its page. pages says how the two pages are related.
func (s *survey) purpose(c *site, pages kinship) uint64 {
	n, state, around := c.node, stateOf(c.node, s.former), s.around(c.place)
	if target := s.destination(n); target != "" {
		return mix(mix(c.label, wiring(n, state, false)), hashOf("link", target))
	}
	shared := s.sharedNavigation(c)
	own := mix(c.label, wiring(n, state, shared == 0))
	context := either(shared != 0, shared, mix(s.titles(c.heading), around.rows))
	if form := s.formOf(c); form != nil {
		// A script, or a server that remembers the last page, may take the record from the page's address.
		submits := labelable(n) && state.Attr("type") != "button" && !state.Has("formmethod")
		return either(pages == samePage || shared != 0 || submits && (form.asks || pages == otherPage), mix(mix(own, form.submission), context), 0)
	}
	if shared != 0 {
		return mix(own, shared)
	}
	if around.rows == 0 {
		section := s.digest(around.section)
		context = mix(mix(context, section.words), section.keys)
	}
	return mix(mix(own, context), hashOf(s.addressOf(n.Doc).page.String()))
}

// effect is the part of a control's purpose that must hold even where all round it was redrawn much as it was.
func (s *survey) effect(c *site) uint64 {
	// A row's words tell its record, and its attributes may only count its place.
	effect := s.around(c.place).itemKeys
	if s.around(c.place).rows == 0 {
		effect = wiring(c.node, stateOf(c.node, s.former), false)
	}
	if target := s.destination(c.node); target != "" {
		return mix(effect, hashOf(target))
	}
	if form := s.formOf(c); form != nil {
		effect = mix(effect, form.submission)
	}
	if around := s.around(c.place); around.rows == 0 && around.landmark == nil {
		effect = mix(effect, s.titles(c.heading))
	}
	return effect
}

// destination returns where a link leads, and "" for any other control.
func (s *survey) destination(n *dom.Node) string {
	if n.Tag != "a" && n.Tag != "area" {
		return ""
	}
	return s.addressOf(n.Doc).resolve(n.Doc, stateOf(n, s.former).Attr("href"))
}

// sharedNavigation hashes the site's navigation, if the control is in it. A page's header and footer may hold a
// record's own buttons, so there only what opens a menu counts, which acts on no record whatever stands beside it.
func (s *survey) sharedNavigation(c *site) uint64 {
	landmark := s.around(c.place).landmark
	if landmark == nil {
		return 0
	}
	state := stateOf(c.node, s.former)
	if state.Has("aria-expanded") || state.Has("aria-haspopup") || c.node.Tag == "summary" {
		return mix(hashOf(landmark.Tag), s.around(c.place).rows)
	}
	if kind := firstOf(explicitRole(stateOf(landmark, s.former)), landmark.Tag); kind != "nav" && kind != "navigation" && kind != "menubar" {
		return 0
	}
	// A bar of nothing but buttons leads nowhere: it is a toolbar.
	d := s.digest(landmark)
	return either(d.says, mix(d.words, s.around(c.place).rows), 0)
}

// wiring hashes the attributes from which a script or a form may learn what a control is for.
func wiring(n *dom.Node, state *dom.State, withID bool) (sum uint64) {
	for _, attr := range state.Attrs {
		switch attr.Name {
		case "class", "href", "title", "tabindex", "disabled", "checked", "selected", "autofocus", "placeholder":
			continue
		case "id":
			if !withID {
				continue
			}
		case "value":
			if has(OwnRole(n), field) {
				continue
			}
		}
		if !strings.HasPrefix(attr.Name, "aria-") && attr.Value != "" && attr.Value != "true" && attr.Value != "false" {
			sum += hashOf(attr.Name, attr.Value)
		}
	}
	return sum
}

type formFacts struct {
	// submission hashes the method, the address and the values that a person cannot change.
	submission uint64
	// asks is true of a form that only fetches an address of its own, as a search form does.
	asks bool
	// namesRecord is true if it has a fixed value, a key, or a number in its address.
	namesRecord bool
}

func (s *survey) formOf(c *site) *formFacts {
	form := s.around(c.place).form
	if id := stateOf(c.node, s.former).Attr("form"); id != "" {
		form = s.formsByID[idKey{c.node.Doc, c.node.Scope, id}]
	}
	if form == nil {
		return nil
	}
	if s.forms[form] == nil {
		s.forms[form] = s.readForm(form)
	}
	return s.forms[form]
}

func (s *survey) readForm(form *dom.Node) *formFacts {
	var fixed uint64
	typed := map[string]bool{}
	var read func(n *dom.Node)
	read = func(n *dom.Node) {
		state := stateOf(n, s.former)
		switch {
		case n.Tag == "input" && holdsFixedValue(state):
			fixed = mix(fixed, hashOf(state.Attr("name"), state.Value))
		case n.Tag == "input" || n.Tag == "select" || n.Tag == "textarea" || n.Tag == "button":
			typed[state.Attr("name")] = true
		case !isFrame(n):
			for _, child := range state.Children {
				read(child)
			}
		}
	}
	read(form)
	state, at := stateOf(form, s.former), s.addressOf(form.Doc)
	for _, input := range s.outside[idKey{form.Doc, form.Scope, state.Attr("id")}] {
		read(input)
	}
	posts := strings.EqualFold(state.Attr("method"), "post")
	target := at.resolve(form.Doc, state.Attr("action"))
	asks := !posts && target != ""
	if target == "" {
		// A script may read the record from the address, so all of it counts but what the form itself puts there.
		target = at.without(either(posts, nil, typed))
	}
	_, afterScheme, _ := strings.Cut(target, "//")
	_, path, _ := strings.Cut(afterScheme, "/")
	fixed = mix(fixed, keyOf(state))
	return &formFacts{
		submission: mix(fixed, hashOf(either(posts, "post", "get"), target)), asks: asks,
		namesRecord: fixed != 0 || strings.ContainsAny(path, "0123456789"),
	}
}

var (
	// A token that is named for something else, such as invite_token, may be all that tells the record.
	tokenName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)[cx]srf|nonce|(^|\[|authenticity|requestverification|forgery|form|security|edit)[_-]*token]?$`)
	})
	returnName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)refer|return|redirect|^next$|^back`) })
)

// holdsFixedValue reports whether an input has a value that a person cannot change, other than a token or the
// address to come back to, which differ from one load to the next.
func holdsFixedValue(input *dom.State) bool {
	if !strings.EqualFold(input.Attr("type"), "hidden") {
		return input.Has("readonly") || input.Has("disabled")
	}
	name, value := input.Attr("name"), input.Value
	leads := value == "" || strings.HasPrefix(value, "/") || strings.HasPrefix(value, "http")
	isToken, isReturnAddress := len(value) >= shortestToken && tokenName().MatchString(name), leads && returnName().MatchString(name)
	return !isToken && !isReturnAddress
}
