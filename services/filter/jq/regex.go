package jq

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/itchyny/gojq"

	"github.com/pagesift/pagesift/services/filter/pattern"
)

// The functions here have gojq's calling convention: they take the input and the arguments, and return a value or an error.

var errNotMatches = errors.New("this function takes only the results of match")

type regexKey struct{ source, flags string }

type regex struct {
	*pattern.Matcher
	global, skipEmpty bool
}

func (e *evaluator) regex(input any, args []any) (text string, _ regex, _ error) {
	source, flags := args[0], args[1]
	if pair, ok := source.([]any); ok && flags == nil && len(pair) > 0 {
		if source = pair[0]; len(pair) > 1 {
			flags = pair[1]
		}
	}
	if flags == nil {
		flags = ""
	}
	for _, value := range []any{input, source, flags} {
		if _, ok := value.(string); !ok {
			return "", regex{}, fmt.Errorf("%s (%s) cannot be matched, as it is not a string", gojq.TypeOf(value), gojq.Preview(value))
		}
	}
	key := regexKey{source.(string), flags.(string)}
	re, ok := e.regexes.Get(key)
	if !ok {
		var err error
		if re, err = compileRegex(key); err != nil {
			return "", regex{}, err
		}
		e.regexes.Add(key, re)
	}
	return input.(string), re, nil
}

func compileRegex(key regexKey) (regex, error) {
	if rest := strings.Trim(key.flags, "gimnpsx"); rest != "" {
		return regex{}, fmt.Errorf("the regular expression flag %.1q is not supported; the flags are g, i, m, n, p, s and x", rest)
	}
	has := func(letters string) bool { return strings.ContainsAny(key.flags, letters) }
	matcher, err := pattern.CompileText(key.source, pattern.TextOptions{IgnoreCase: has("i"), IgnoreSpace: has("x"), DotAll: has("mp")})
	return regex{Matcher: matcher, global: has("g"), skipEmpty: has("n")}, err
}

func (e *evaluator) regexTest(input any, args []any) any {
	text, re, err := e.regex(input, args)
	switch {
	case err != nil:
		return err
	case re.skipEmpty:
		return len(re.matches(text)) > 0
	}
	return re.Match(text)
}

func (e *evaluator) regexMatch(input any, args []any) any {
	text, re, err := e.regex(input, args)
	if err != nil {
		return err
	}
	return re.matches(text)
}

// matches returns jq's match objects, whose offsets count characters.
func (re regex) matches(text string) []any {
	found := []any{}
	names := re.Names()
	bytesPassed, runesPassed := 0, 0
	describe := func(start, end int) map[string]any {
		if start < 0 {
			return map[string]any{"offset": -1, "length": 0, "string": nil}
		}
		offset := runesPassed + utf8.RuneCountInString(text[bytesPassed:start])
		return map[string]any{"offset": offset, "length": utf8.RuneCountInString(text[start:end]), "string": text[start:end]}
	}
	for at := range re.Matches(text) {
		if re.skipEmpty && at[0] == at[1] {
			continue
		}
		runesPassed += utf8.RuneCountInString(text[bytesPassed:at[0]])
		bytesPassed = at[0]
		captures := make([]any, len(names))
		for i, name := range names {
			capture := describe(at[2*i+2], at[2*i+3])
			if capture["name"] = nil; name != "" {
				capture["name"] = name
			}
			captures[i] = capture
		}
		match := describe(at[0], at[1])
		match["captures"] = captures
		if found = append(found, match); !re.global {
			break
		}
	}
	return found
}

// regexNamed turns a match into an object of its named groups.
func regexNamed(input any, _ []any) any {
	match, _ := input.(map[string]any)
	captures, _ := match["captures"].([]any)
	named := map[string]any{}
	for _, value := range captures {
		capture, _ := value.(map[string]any)
		if name, ok := capture["name"].(string); ok {
			named[name] = capture["string"]
		}
	}
	return named
}

// regexGaps returns the text before, between and after the matches.
func regexGaps(input any, args []any) any {
	text, _ := input.(string)
	matches, _ := args[0].([]any)
	runes, passed := []rune(text), 0
	gaps := make([]any, 0, len(matches)+1)
	for _, value := range matches {
		match, _ := value.(map[string]any)
		offset, _ := match["offset"].(int)
		length, _ := match["length"].(int)
		if offset < passed || length < 0 || length > len(runes)-offset {
			return errNotMatches
		}
		gaps, passed = append(gaps, string(runes[passed:offset])), offset+length
	}
	return append(gaps, string(runes[passed:]))
}

// regexReplace takes the matches, and a list of replacements for each. The nth result uses each one's nth replacement.
func regexReplace(input any, args []any) any {
	gaps, _ := regexGaps(input, args).([]any)
	replacements, _ := args[1].([]any)
	if len(gaps) != len(replacements)+1 {
		return errNotMatches
	}
	var texts [][]byte
	for i, value := range replacements {
		choices, _ := value.([]any)
		for n, choice := range choices {
			replacement, ok := choice.(string)
			if !ok && choice != nil {
				return fmt.Errorf("%s (%s) cannot replace a match, as it is not a string", gojq.TypeOf(choice), gojq.Preview(choice))
			}
			if n == len(texts) {
				texts = append(texts, nil)
			}
			texts[n] = append(append(texts[n], gaps[i].(string)...), replacement...)
		}
	}
	if len(texts) == 0 {
		return []any{input}
	}
	results := make([]any, len(texts))
	for n, text := range texts {
		results[n] = string(text) + gaps[len(gaps)-1].(string)
	}
	return results
}
