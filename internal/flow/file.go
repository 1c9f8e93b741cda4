// Package flow is the saved test: its text format, what a recording expects of each step, and how a replay is judged.
// It works on snapshots, and drives no browser.
package flow

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/steps"
)

const (
	// Version is the format's, and stands on a file's first line.
	Version = 1
	// MaxSteps bounds a test and a recording.
	MaxSteps = 500
	// MaxBytes bounds a file.
	MaxBytes = 4 << 20

	maxExpectations = 1000
	signature       = "pagesift test"
)

// Test is a file. Writing it gives back each line that has not been changed as it was read.
type Test struct {
	// Base is what a step's URL that starts with a slash is relative to.
	Base string
	// Secrets are the names that steps type, and that --secrets must give.
	Secrets []string
	Steps   []*Step

	head, tail []string
	crlf       bool
}

// Step is an action and what it is expected to do.
type Step struct {
	steps.Step
	Expected []Expectation

	source
}

// source is how a line stood in its file.
type source struct {
	// above are the comments and blank lines before it.
	above []string
	// written is empty for a line that is new or has been changed.
	written string
}

// Text returns the step as its file has it.
func (s *Step) Text() string { return cmp.Or(strings.TrimSpace(s.written), s.String()) }

// Comments returns the comments above the step, without their marks.
func (s *Step) Comments() (comments []string) {
	for _, line := range s.above {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "#"); ok {
			comments = append(comments, strings.TrimSpace(comment))
		}
	}
	return comments
}

// NeedsBase returns the line of the first step whose URL is relative to a base that the test lacks, or 0.
func (t *Test) NeedsBase() (line int) {
	for _, step := range t.Steps {
		if t.Base == "" && strings.HasPrefix(catalog.Get[string](step.Args, "url"), "/") {
			return step.Line
		}
	}
	return 0
}

// IsTest reports whether a file's content is of this format, in any version.
func IsTest(data []byte) bool {
	text, _ := files.Text(data)
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			_, ok := versionOn(line)
			return ok
		}
	}
	return false
}

func versionOn(line string) (version int, ok bool) {
	words := strings.Fields(strings.ToLower(line))
	if len(words) != 3 || words[0]+" "+words[1] != signature {
		return 0, false
	}
	version, err := strconv.Atoi(words[2])
	return version, err == nil
}

// Parse reads a file's content, or names the first line that is wrong.
func Parse(data []byte) (*Test, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("a test takes at most %d MiB", MaxBytes>>20)
	}
	decoded, err := files.Text(data)
	if err != nil {
		return nil, err
	}
	if !IsTest(decoded) {
		return nil, fmt.Errorf("it is no saved test, whose first line is %q", fmt.Sprint(signature, " ", Version))
	}
	p := parser{Test: &Test{crlf: strings.Contains(string(decoded), "\r\n")}}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	for number := 1; text != ""; {
		rest, err := p.take(text, number)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		number, text = number+strings.Count(text[:len(text)-len(rest)], "\n"), rest
	}
	if len(p.Steps) == 0 {
		return nil, errors.New("it has no steps")
	}
	p.tail = p.loose
	return p.Test, nil
}

type parser struct {
	*Test
	// loose are the comments and blank lines that no line has taken yet.
	loose []string
}

// take reads what starts on the text's first line.
func (p *parser) take(text string, number int) (rest string, err error) {
	written, rest, _ := strings.Cut(text, "\n")
	line := strings.TrimSpace(written)
	if line == "" || line[0] == '#' {
		p.loose = append(p.loose, written)
		return rest, nil
	}
	from := source{p.loose, written}
	p.loose = nil
	if isExpectation(line) {
		return rest, p.expect(line, from)
	}
	if isHead, err := p.setting(line); isHead {
		p.head = append(append(p.head, from.above...), written)
		return rest, err
	}
	words, _, err := steps.CutLine(line)
	if err != nil || strings.HasSuffix(line, `\`) { // It goes on past the line's end.
		if words, rest, err = steps.CutLine(text[strings.Index(text, line):]); err != nil {
			return "", err
		}
	}
	from.written = strings.TrimSuffix(text[:len(text)-len(rest)], "\n")
	step := &Step{source: from}
	if step.Step, err = steps.Parse(words); err != nil {
		return "", err
	}
	step.Line, p.Steps = number, append(p.Steps, step)
	return rest, p.check(step)
}

func (p *parser) setting(line string) (is bool, err error) {
	words := strings.Fields(line)
	if version, ok := versionOn(line); ok && p.head == nil {
		if version != Version {
			err = fmt.Errorf("the test is of version %d, and this pagesift reads version %d", version, Version)
		}
		return true, err
	}
	switch name := strings.TrimSuffix(strings.ToLower(words[0]), ":"); {
	case name != "base" && name != "secrets":
		return false, nil
	case len(p.Steps) > 0:
		err = fmt.Errorf("%s belongs before the first step", name)
	case name == "secrets":
		p.Secrets = append(p.Secrets, strings.Fields(strings.ReplaceAll(strings.Join(words[1:], " "), ",", " "))...)
	default:
		p.Base, err = ParseBase(strings.Trim(strings.Join(words[1:], " "), `"'`))
	}
	return true, err
}

// ParseBase checks a base URL, and returns it without a final slash.
func ParseBase(text string) (string, error) {
	base, err := url.Parse(text)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.RawQuery+base.Fragment != "" {
		return "", fmt.Errorf("the base URL must be such as http://localhost:3000, not %s", catalog.Preview(text))
	}
	base.Host = strings.TrimSuffix(strings.ToLower(base.Host), map[string]string{"http": ":80", "https": ":443"}[base.Scheme])
	return strings.TrimRight(base.String(), "/"), nil
}

func (p *parser) check(step *Step) error {
	switch {
	case len(p.Steps) > MaxSteps:
		return fmt.Errorf("a test takes at most %d steps", MaxSteps)
	case HoldsSecret(step.Step):
		return errors.New("a secret was left out of this step; put its value there, or type it by its name in --secrets")
	case HasRef(step.Step):
		return errors.New(`a ref means nothing in another session; name the target as role "name"`)
	case !step.Tool.Has(catalog.Acts) || step.Tool.Name == "batch":
		return fmt.Errorf("%s is no action, so it cannot be a step of a test; = text: … checks what the page shows", step.Tool.Word())
	}
	return nil
}

func (p *parser) expect(line string, from source) error {
	if len(p.Steps) == 0 {
		return errors.New("what is expected belongs beneath a step")
	}
	step := p.Steps[len(p.Steps)-1]
	if len(step.Expected) == maxExpectations {
		return fmt.Errorf("a step takes at most %d lines", maxExpectations)
	}
	expectation, err := parseExpectation(line)
	expectation.source = from
	step.Expected = append(step.Expected, expectation)
	return err
}

// Bytes writes the file.
func (t *Test) Bytes() []byte {
	lines := slices.Clone(t.head)
	if lines == nil {
		lines = []string{fmt.Sprint(signature, " ", Version)}
		if t.Base != "" {
			lines = append(lines, "base "+t.Base)
		}
		if len(t.Secrets) > 0 {
			lines = append(lines, "secrets "+strings.Join(t.Secrets, " "))
		}
	}
	for _, step := range t.Steps {
		lines = append(append(lines, step.above...), cmp.Or(step.written, step.String()))
		for _, e := range step.Expected {
			lines = append(append(lines, e.above...), cmp.Or(e.written, "  "+e.String()))
		}
	}
	text := strings.Join(append(lines, t.tail...), "\n") + "\n"
	if t.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}
