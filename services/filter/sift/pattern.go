package sift

import (
	"context"
	"fmt"

	"github.com/pagesift/pagesift/services/filter/pattern"
)

// Pattern is a compiled pattern, for the use of one call.
type Pattern struct {
	call    context.Context
	matcher *pattern.Matcher
	key     patternKey
}

type patternKey struct {
	source  string
	options pattern.Options
}

// Matchers are worth keeping, since they learn as they run.
var matchers = newMemo[patternKey, *pattern.Matcher]()

// CompilePattern compiles the value of the named option.
func CompilePattern(ctx context.Context, option, source string, ignoreCase, wholeWords bool) (*Pattern, error) {
	key := patternKey{source, pattern.Options{IgnoreCase: ignoreCase, WholeWords: wholeWords}}
	matcher, err := matchers.get(key, func() (*pattern.Matcher, error) { return pattern.Compile(source, key.options) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	return &Pattern{ctx, matcher, key}, nil
}

// Match reports whether a line of text matches. A slow search gives up when the call ends, so the caller must
// check its context before it sends what it found.
func (p *Pattern) Match(text string) bool {
	matched, err := p.matcher.MatchContext(p.call, text)
	return matched && err == nil
}

// IgnoringCase returns the same pattern without regard to case, or nil if that is no different.
func (p *Pattern) IgnoringCase() *Pattern {
	if p.key.options.IgnoreCase {
		return nil
	}
	folded, _ := CompilePattern(p.call, "", p.key.source, true, p.key.options.WholeWords) // At worst too large, and then nil.
	return folded
}
