// Package jq runs jq expressions in worker processes, under limits of time, memory and output.
//
// gojq cannot bound its memory, its stack or the time of a single step, so only a process boundary keeps an
// expression from taking the service down. A worker is this same program: see RunWorkerIfAsked.
package jq

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/itchyny/gojq"
)

// MaxExpressionBytes is the length of the longest expression. It also bounds how deep the compiler recurses.
const MaxExpressionBytes = 16 << 10

// prelude adds what jq has and gojq lacks, and replaces gojq's regular expressions, whose classes know only ASCII.
const prelude = `
def keys_unsorted: keys;
def leaf_paths: paths(scalars);
def debug: .;
def debug(message): .;
def stderr: .;
def inputs: _unread_input;
def input: first(inputs, error("No more inputs"));

def test(re): _regex_test(re; null);
def test(re; flags): _regex_test(re; flags);
def match(re; flags): _regex_match(re; flags)[];
def match(re): match(re; null);
def capture(re; flags): match(re; flags) | _regex_named;
def capture(re): capture(re; null);
def scan(re; flags): match(re; "g" + flags) | if .captures | length > 0 then .captures | map(.string) else .string end;
def scan(re): scan(re; null);
def split(re; flags): _regex_gaps(_regex_match(re; "g" + flags));
def splits(re; flags): split(re; flags)[];
def splits(re): splits(re; null);
def sub(re; replacement; flags):
  _regex_match(re; flags) as $found | _regex_replace($found; $found | map([_regex_named | replacement]))[];
def sub(re; replacement): sub(re; replacement; null);
def gsub(re; replacement; flags): sub(re; replacement; "g" + flags);
def gsub(re; replacement): sub(re; replacement; "g");
.`

var parsedPrelude = sync.OnceValues(func() (*gojq.Query, error) { return gojq.Parse(prelude) })

// Check compiles an expression in this process, without running it. A syntax error gives its place.
func Check(expression string) error {
	_, err := newEvaluator().compile(expression)
	return err
}

func (e *evaluator) compile(expression string) (program, error) {
	if len(expression) > MaxExpressionBytes {
		return program{}, fmt.Errorf("the jq expression is longer than the limit of %d bytes", MaxExpressionBytes)
	}
	if code, ok := e.compiled.Get(expression); ok {
		return code, nil
	}
	query, err := gojq.Parse(expression)
	if err != nil {
		return program{}, syntaxError(expression, err)
	}
	if len(query.Imports) > 0 {
		return program{}, errors.New("bad jq expression: modules cannot be imported, since jq has no access to files here")
	}
	if query.Term == nil && query.Right == nil {
		query.Term = &gojq.Term{Type: gojq.TermTypeIdentity}
	}
	common, err := parsedPrelude()
	if err != nil {
		return program{}, err
	}
	reads := fieldsRead(query)
	query.FuncDefs = slices.Concat(common.FuncDefs, query.FuncDefs)
	code, err := gojq.Compile(query,
		gojq.WithVariables([]string{"$startTime"}),
		gojq.WithIterFunction("_unread_input", 0, 0, e.takeUnread),
		gojq.WithFunction("_regex_test", 2, 2, e.regexTest),
		gojq.WithFunction("_regex_match", 2, 2, e.regexMatch),
		gojq.WithFunction("_regex_named", 0, 0, regexNamed),
		gojq.WithFunction("_regex_gaps", 1, 1, regexGaps),
		gojq.WithFunction("_regex_replace", 2, 2, regexReplace),
	)
	if err != nil {
		return program{}, fmt.Errorf("bad jq expression: %s", oneLine(err.Error(), maxMessageRunes))
	}
	compiled := program{code: code, reads: reads, oneByOne: goesOneByOne(query)}
	e.compiled.Add(expression, compiled)
	return compiled, nil
}

func syntaxError(expression string, err error) error {
	var parseErr *gojq.ParseError
	cause := oneLine(err.Error(), maxMessageRunes)
	if !errors.As(err, &parseErr) {
		return fmt.Errorf("bad jq expression: %s", cause)
	}
	at := min(max(parseErr.Offset-len(parseErr.Token), 0), len(expression))
	switch {
	case at == len(expression):
		return fmt.Errorf("bad jq expression at its end: %s; a bracket, a quote or an operand may be missing", cause)
	case expression[at] == '\'':
		cause += "; jq's strings take double quotes"
	}
	const shown = 40
	return fmt.Errorf("bad jq expression at character %d (%#q): %s", utf8.RuneCountInString(expression[:at])+1, oneLine(expression[at:], shown), cause)
}

const maxMessageRunes = 300

// oneLine bounds a message that may quote page text, and keeps it from starting a line.
func oneLine(text string, maxRunes int) string {
	short := fmt.Sprintf("%.*s", maxRunes, text)
	if len(short) < len(text) {
		short += "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, short)
}
