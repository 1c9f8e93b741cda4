package render

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/pattern"
	"github.com/pagesift/pagesift/services/filter/sent"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// Finder looks for text on a page.
type Finder struct {
	pattern *sift.Pattern
	limit   int
}

// NewFinder checks and compiles a search.
func NewFinder(ctx context.Context, view *pb.FindView) (*Finder, error) {
	words, regex := strings.Fields(view.GetText()), view.GetRegex()
	finder := &Finder{limit: int(view.GetMaxResults())}
	var err error
	switch {
	case finder.limit < 0:
		err = fmt.Errorf("maxResults is %d, but must be 0 or more", finder.limit)
	case (len(words) == 0) == (regex == ""):
		err = errors.New("give either text or regex to find")
	case regex == "":
		for i, word := range words {
			words[i] = pattern.Literal(word)
		}
		finder.pattern, err = sift.CompilePattern(ctx, "text", strings.Join(words, `\s+`), true, false)
	default:
		source, flags := regex, ""
		if end := strings.LastIndexByte(regex, '/'); regex[0] == '/' && end > 1 && strings.Trim(regex[end+1:], "gimsu") == "" {
			source, flags = regex[1:end], regex[end+1:]
		}
		finder.pattern, err = sift.CompilePattern(ctx, "regex", source, strings.Contains(flags, "i"), false)
	}
	return finder, err
}

// found reports whether a pattern matches an element's name or content, by line or as a person reads it.
func found(p *sift.Pattern, e *pb.Element) bool {
	for _, text := range [...]string{e.GetName(), snapshot.Content(e)} {
		if text != "" && (p.Match(text) || strings.Contains(text, "\n") && p.Match(strings.ReplaceAll(text, "\n", " "))) {
			return true
		}
	}
	return false
}

// controlsPerMatch bounds the controls shown inside a match, such as the links of a sentence.
const controlsPerMatch = 10

// Find writes the matching elements of a whole page, under their ancestors and above the controls inside them.
func (f *Finder) Find(source Source) *Draft {
	w, frame := newWriter(source), source.Frame
	w.outcome()
	type ancestor struct {
		element  *pb.Element
		row      int // 0 until it is written
		controls int // how many more of the controls inside it to show
		match    bool
	}
	var path []ancestor
	// write adds the path's last element, and before it the ancestors that are not yet there.
	write := func() {
		first := len(path) - 1
		for first > 0 && path[first-1].row == 0 {
			first--
		}
		for depth := first; depth < len(path); depth++ {
			e := path[depth].element
			row := budget.Row{Text: "- ", Element: e, Depth: depth, Lazy: true, Parts: sent.All, Scaffold: depth < len(path)-1}
			if !row.Scaffold {
				shorten(&row, matchingParts(e, f.pattern.Match))
			}
			if depth > 0 {
				row.Parent = path[depth-1].row
			}
			path[depth].row = w.layout.Add(row)
		}
	}
	matches := 0
	for _, change := range frame.GetChanges() {
		for len(path) > 0 && path[len(path)-1].element.GetRef() != change.GetParent() {
			path = path[:len(path)-1]
		}
		e, parent := change.GetElement(), &ancestor{}
		path = append(path, ancestor{element: e, match: found(f.pattern, e)})
		if len(path) > 1 {
			parent = &path[len(path)-2]
		}
		switch self := &path[len(path)-1]; {
		case self.match && parent.match: // The words of a link are also those of its sentence.
			if parent.row != 0 {
				write()
			}
		case self.match:
			if matches++; f.limit == 0 || matches <= f.limit {
				self.controls = controlsPerMatch
				write()
			}
		case e.GetActionable() && parent.controls > 0:
			parent.controls--
			write()
		}
	}
	w.Say(f.tally(matches, source))
	return w.Draft
}

func (f *Finder) tally(matches int, source Source) string {
	switch {
	case f.limit > 0 && matches > f.limit:
		return fmt.Sprintf("Showing %d of %d matches. A higher %s shows more.", f.limit, matches, source.Voice.Argument("maxResults", nil))
	case matches > 0:
		return fmt.Sprintf("Matches: %d.", matches)
	}
	if folded := f.pattern.IgnoringCase(); folded != nil {
		for _, change := range source.Frame.GetChanges() {
			if found(folded, change.GetElement()) {
				return "No match. Ignoring case would have matched (/pattern/i)."
			}
		}
	}
	return "No match."
}
