package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/target"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// durable returns a target that means the same element, and only that, when the test is replayed.
// One that was given by role and name was unique already.
func (t tree) durable(given string, aim *pb.Aim, s steadier) string {
	parsed, _ := target.Parse(given)
	hasRef := parsed.Ref != ""
	if !hasRef && parsed.CSS+parsed.XPath == "" && (parsed.Name == nil || s.steady(*parsed.Name) == *parsed.Name) {
		return given
	}
	at := slices.IndexFunc(t, func(n node) bool { return n.GetRef() == cmp.Or(parsed.Ref, aim.GetRef(), "none") })
	switch {
	case !hasRef && (at < 0 || t[at].GetRole() != aim.GetRole()):
		return given // It is an element that has no line of its own.
	case at < 0:
		described := target.Target{Role: cmp.Or(aim.GetRole(), target.TextRole), Name: new(leadingWords(s.steady(aim.GetName())))}
		if text := leadingWords(s.steady(aim.GetContainerText())); text != "" {
			described.In = []target.Scope{{Role: aim.GetContainerRole(), Text: text}}
		}
		return described.String()
	}

	named, twins := t.byName(at, s)
	if len(twins) == 1 && (named.Name != nil || named.Role != "generic" && named.Role != target.TextRole) {
		return named.String()
	}
	if scope, ok := t.scopeOf(at, twins, s); ok && named.Role != "generic" || ok && named.Name != nil {
		named.In = []target.Scope{scope}
		return named.String()
	}
	if !hasRef {
		return given
	}
	if selector := t.selectorOf(at); selector != "" {
		return target.Target{CSS: selector}.String()
	}
	named.Match = slices.Index(twins, at) + 1
	return named.String()
}

// byName returns the target of a node's role and name, and the nodes that it matches.
func (t tree) byName(at int, s steadier) (named target.Target, twins []int) {
	const longestName = 80
	named.Role = t[at].GetRole()
	name := t[at].label()
	if steady := s.steady(name); steady != name || len(name) > longestName || strings.Contains(name, "\n") {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(steady), "\n")
		name = leadingWords(firstLine)
	}
	if name != "" {
		named.Name = &name
	}
	var holding []int
	for i, n := range t {
		if n.GetRole() != named.Role && named.Role != target.TextRole {
			continue
		}
		if name != "" && n.label() == name {
			twins = append(twins, i)
		} else if strings.Contains(strings.ToLower(n.label()), strings.ToLower(name)) {
			holding = append(holding, i)
		}
	}
	switch {
	case slices.Contains(twins, at):
		return named, twins
	case len(twins) > 0: // The shortened name is another element's whole name.
		named.Name = new(t[at].label())
		return named, slices.DeleteFunc(holding, func(i int) bool { return t[i].label() != *named.Name })
	}
	return named, holding
}

// selectorOf returns a selector by an attribute that a programmer chose, if the node has one to itself.
func (t tree) selectorOf(at int) string {
	valueOf := func(n node, name string) string {
		for _, attribute := range n.GetAttributes() {
			if attribute.GetName() == name {
				return attribute.GetValue()
			}
		}
		return ""
	}
	for _, name := range []string{"data-testid", "data-test", "id", "name", "title"} {
		value := valueOf(t[at], name)
		isPlain := !strings.ContainsFunc(value, func(r rune) bool { return !isWordy(r) && !strings.ContainsRune("-_ ", r) })
		if value == "" || !isPlain || strings.ContainsAny(value, digits) && !strings.HasPrefix(name, "data-") {
			continue
		}
		if slices.ContainsFunc(slices.Concat(t[:at], t[at+1:]), func(n node) bool { return valueOf(n, name) == value }) {
			continue
		}
		if name == "id" && !strings.Contains(value, " ") {
			return "#" + value
		}
		return fmt.Sprintf(`%s[%s="%s"]`, t[at].GetTag(), name, value)
	}
	return ""
}
