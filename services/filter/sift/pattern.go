package sift

import (
	"fmt"

	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/pattern"
)

// Pattern is a compiled pattern that remembers how it was written.
type Pattern struct {
	*pattern.Matcher
	key patternKey
}

type patternKey struct {
	source  string
	options pattern.Options
}

// Compiled patterns are worth keeping, since a matcher learns as it runs.
var patterns memo[patternKey, *Pattern]

// CompilePattern compiles the value of the named option.
func CompilePattern(option, source string, ignoreCase, wholeWords bool) (*Pattern, error) {
	key := patternKey{source, pattern.Options{IgnoreCase: ignoreCase, WholeWords: wholeWords}}
	return patterns.get(key, func() (*Pattern, error) {
		matcher, err := pattern.Compile(source, key.options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", option, err)
		}
		return &Pattern{matcher, key}, nil
	})
}

// IgnoringCase returns the same pattern without regard to case, or nil if that is no different.
func (p *Pattern) IgnoringCase() *Pattern {
	if p.key.options.IgnoreCase {
		return nil
	}
	folded, _ := CompilePattern("", p.key.source, true, p.key.options.WholeWords) // At worst too large, and then nil.
	return folded
}

// MatchesAny reports whether the pattern matches any field of any of the records.
func (p *Pattern) MatchesAny(records []document.Record) bool {
	searcher := searcher{fields: fields{all: true}}
	for i := range records {
		if text, _ := searcher.text(&records[i]); p.Match(text) {
			return true
		}
	}
	return false
}
