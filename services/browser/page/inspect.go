package page

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/segmentio/encoding/json"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/sourcemap"
)

const (
	longestFileName = 120
	// longestLine is the column past which a line number alone finds nothing, as in a minified file.
	longestLine = 200
)

// Sight is what can be seen of an element.
type Sight struct {
	Rendered   bool
	Hindrances []Hindrance
	// Values are computed ones, by property.
	Values map[string]string
}

// Hindrance keeps an element from being seen or pressed. Its kinds are those of the probe in hindrances.js.
type Hindrance struct {
	Kind string
	// Element is at fault, if any is, and Property is its style that does it.
	Element  *dom.Node `json:"-"`
	By       int
	Property string
}

// Sight says what hides or covers an element, or else its frame, and gives the values of some properties.
func (l *Layout) Sight(ctx context.Context, n *dom.Node, properties []string) (sight Sight, err error) {
	v, err := l.tab.Mirror.viewOf(n)
	if err != nil {
		return sight, err
	}
	var chain []int
	for around := n; around != nil && around != n.Doc.Root; around = around.Parent {
		chain = append(chain, around.ID)
	}
	reply, err := l.tab.ask(ctx, v.session.Start(probe(v.world, "hindrances", chain, append([]string{}, properties...))))
	if err == nil {
		err = json.Unmarshal([]byte(reply.Raw), &sight)
	}
	for i, hindrance := range sight.Hindrances {
		if hindrance.By != 0 {
			sight.Hindrances[i].Element = n.Doc.Node(hindrance.By)
		}
	}
	if err == nil && v.owner != nil {
		outer, err := l.Sight(ctx, v.owner, nil)
		if sight.Rendered = sight.Rendered && outer.Rendered; !outer.Rendered || len(sight.Hindrances) == 0 {
			// What covers the middle of a frame need not cover the element.
			sight.Hindrances = slices.DeleteFunc(outer.Hindrances, func(h Hindrance) bool { return h.Kind == "covered" })
		}
		return sight, err
	}
	return sight, err
}

var query = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+://[^?]*)\?.*`) })

// fileName writes a file's address without the page's origin and without a query.
func (t *Tab) fileName(address string) string {
	address = query().ReplaceAllString(address, "$1")
	if origin := originOf(t.URL()); origin != "" && strings.HasPrefix(address, origin+"/") {
		address = address[len(origin):]
	}
	return snapshot.Message(snapshot.Cut(address, longestFileName))
}

// fileAndLine is empty for code that has no file.
func (t *Tab) fileAndLine(p sourcemap.Position) string {
	if p.URL == "" {
		return ""
	}
	place := t.fileName(p.URL) + ":" + strconv.Itoa(p.Line+1)
	if p.Column > longestLine {
		place += ":" + strconv.Itoa(p.Column+1)
	}
	return place
}
