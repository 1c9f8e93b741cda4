// Package target is the grammar of the text that names an element: a ref, a selector, or a role and a name, each
// perhaps narrowed by `in ROLE "TEXT"`.
package target

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/segmentio/encoding/json"
)

// MaxLength is the longest target, in bytes.
const MaxLength = 2000

// TextRole stands for any element with text of its own.
const TextRole = "text"

// Target is a parsed target. One of Ref, CSS, XPath and Role is set, except that a bare word such as `table` is both
// CSS and Role: it means the role only where the selector matches nothing.
type Target struct {
	Ref, CSS, XPath, Role string
	// Name goes with Role. Nil means any name.
	Name *string
	// In lists what the element must be inside, innermost first.
	In []Scope
	// Match picks one of several matches by its place in the page, from 1. Zero means that there must be only one.
	Match int
}

// Scope is the elements of a role whose name or text holds Text, which may be empty.
type Scope struct{ Role, Text string }

type grammar struct{ ref, named, quotedScope, bareScope *regexp.Regexp }

var syntax = sync.OnceValue(func() grammar {
	return grammar{
		// A whole line of a snapshot stands for its ref.
		ref:         regexp.MustCompile(`^(?:@|(?:aria-)?ref=)?(e\d+)$|^(?:[-+~]? ?[a-z]+ .*)?\[ref=(e\d+)\]`),
		named:       regexp.MustCompile(`(?s)^([a-z][a-z-]*) +(".*")$`),
		quotedScope: regexp.MustCompile(`(?s)^(.*\S) +in +([a-z]+) +("(?:[^"\\]|\\.)*")$`),
		bareScope:   regexp.MustCompile(`^([^"']*[^"'\s]|.*") +in +([a-z]+)(?: +([^"'\]]+))?$`),
	}
})

// Parse reads a target. Whether a selector is valid is for the browser to say.
func Parse(text string) (t Target, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return t, errors.New(`give a target: a ref, role "name", text=… or a CSS selector`)
	} else if len(text) > MaxLength {
		return t, fmt.Errorf("a target is at most %d characters", MaxLength)
	}
	if match := syntax().ref.FindStringSubmatch(text); match != nil {
		return Target{Ref: match[1] + match[2]}, nil
	}
	if space := strings.LastIndexByte(text, ' '); space > 0 && MatchIn(text[space+1:]) > 0 {
		text, t.Match = strings.TrimSpace(text[:space]), MatchIn(text[space+1:])
	}
	text, t.In = cutScopes(text)
	engine, rest, _ := strings.Cut(text, "=")
	switch ref, named := syntax().ref.FindStringSubmatch(text), syntax().named.FindStringSubmatch(text); {
	case ref != nil:
		t.Ref = ref[1] + ref[2]
	case named != nil:
		t.Role, t.Name = named[1], new(unquote(named[2]))
	case engine == "text" && rest != "":
		t.Role, t.Name = TextRole, new(unquote(rest))
	case engine == "css" && rest != "":
		t.CSS = rest
	case engine == "xpath" && rest != "":
		t.XPath = rest
	case engine == "role" && IsRole(rest):
		t.Role = rest
	case strings.HasPrefix(strings.TrimLeft(text, "(."), "/"):
		t.XPath = text
	case IsRole(text):
		t.CSS, t.Role = text, text
	default:
		t.CSS = text
	}
	return t, nil
}

// MatchIn returns the N of the word match=N, or 0 for any other word.
func MatchIn(word string) int {
	number, found := strings.CutPrefix(word, "match=")
	if n, err := strconv.Atoi(number); found && err == nil && n > 0 {
		return n
	}
	return 0
}

func cutScopes(text string) (head string, scopes []Scope) {
	for {
		match := syntax().quotedScope.FindStringSubmatch(text)
		// Unquoted text may well hold such words: `text=Shown in list view`.
		if match == nil && !strings.HasPrefix(text, "text=") {
			match = syntax().bareScope.FindStringSubmatch(text)
		}
		if match == nil || !IsRole(match[2]) {
			slices.Reverse(scopes)
			return text, scopes
		}
		text, scopes = match[1], append(scopes, Scope{match[2], unquote(match[3])})
	}
}

func unquote(text string) string {
	var name string
	if !strings.HasPrefix(text, `"`) || json.Unmarshal([]byte(text), &name) != nil {
		return strings.Trim(text, `"`)
	}
	return name
}

func quote(text string) string { return string(json.AppendEscape(nil, text, 0)) }

// String writes the target so that Parse gives it back.
func (t Target) String() string {
	var text string
	switch {
	case t.Ref != "":
		text = t.Ref
	case t.XPath != "":
		text = "xpath=" + t.XPath
	case t.CSS != "":
		if plain, _ := Parse(t.CSS); plain.CSS != t.CSS || plain.Role != t.Role {
			text = "css="
		}
		text += t.CSS
	case t.Name == nil:
		text = "role=" + t.Role
	case t.Role == TextRole:
		text = "text=" + quote(*t.Name)
	default:
		text = t.Role + " " + quote(*t.Name)
	}
	for _, scope := range t.In {
		text += " in " + scope.Role + " " + quote(scope.Text)
	}
	if t.Match > 0 {
		text += " match=" + strconv.Itoa(t.Match)
	}
	return text
}

var roles = strings.Fields(`alert alertdialog application article audio banner blockquote button canvas caption cell
	checkbox columnheader combobox comment complementary contentinfo definition dialog document feed figure form generic
	grid gridcell group heading iframe img link list listbox listitem log main marquee math menu menubar menuitem
	menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar radio radiogroup region row rowgroup
	rowheader scrollbar search searchbox separator slider spinbutton status suggestion switch tab table tablist tabpanel
	term text textbox timer toolbar tooltip tree treegrid treeitem video`)

// IsRole reports whether a word is a role that a snapshot can show.
func IsRole(word string) bool {
	_, found := slices.BinarySearch(roles, word)
	return found
}
