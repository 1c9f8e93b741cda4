package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/flow"
	"github.com/pagesift/pagesift/internal/snapshot"
)

// DefaultWorkers is how many tests run at once.
const DefaultWorkers = 4

// TestOptions say how saved tests are run.
type TestOptions struct {
	// Learn loosens what differs from each file, and Update rewrites it.
	Learn, Update bool
	BaseURL       string
	// Workers is how many run at once. Zero means DefaultWorkers.
	Workers int
	// Tests reads and replaces the tests, and Files has what their steps name and the screenshots. Nil means the Config's.
	Tests, Files *files.Guard
}

// TestResult is how one test went.
type TestResult struct {
	File    string  `json:"file"`
	Passed  bool    `json:"passed"`
	Steps   int     `json:"steps"`
	Seconds float64 `json:"seconds"`
	// Line and Step are those of the step that failed.
	Line int    `json:"line,omitempty"`
	Step string `json:"step,omitempty"`
	// Error says why a step could not run. Otherwise Expected and Got say how its effect differed.
	Error      string   `json:"error,omitempty"`
	Expected   []string `json:"expected,omitempty"`
	Got        []string `json:"got,omitempty"`
	Screenshot string   `json:"screenshot,omitempty"`
	// Revised is what Learn or Update changed in the file.
	Revised []Revision `json:"revised,omitempty"`
}

// Revision is the lines that were written beneath a step.
type Revision struct {
	Step  string   `json:"step"`
	Lines []string `json:"lines"`
}

// String says how the test went: in one line if it passed as it was, and otherwise in a few.
func (r TestResult) String() string {
	if r.Passed {
		text := fmt.Sprintf("ok   %s (%s, %.1f s)", r.File, counted(r.Steps, "step"), r.Seconds)
		for _, revision := range r.Revised {
			text += "\n  " + cut(revision.Step) + listed("wrote", revision.Lines)
		}
		return text
	}
	text := "FAIL " + r.File
	if r.Line > 0 {
		text += fmt.Sprintf(":%d: %s", r.Line, cut(r.Step))
	}
	switch {
	case r.Error != "":
		text += "\n  " + strings.ReplaceAll(r.Error, "\n", "\n  ")
	case r.Expected == nil:
		text += listed("unexpected", r.Got)
	case r.Got == nil:
		text += listed("expected", r.Expected) + listed("got", []string{"nothing like it"})
	default:
		text += listed("expected", r.Expected) + listed("got", r.Got)
	}
	if r.Screenshot != "" {
		text += fmt.Sprintf("\n  %-10s %s", "screenshot", r.Screenshot)
	}
	return text
}

func cut(line string) string { return snapshot.Cut(line, 280) }

func listed(label string, lines []string) (text string) {
	const most = 6
	if len(lines) > most {
		lines = append(lines[:most-1:most-1], fmt.Sprintf("and %d more", len(lines)-most+1))
	}
	for _, line := range lines {
		text, label = fmt.Sprintf("%s\n  %-10s %s", text, label, cut(line)), ""
	}
	return text
}

type savedTest struct {
	*flow.Test
	name    string
	content []byte
}

// RunTests replays saved tests, each in a browser context of its own, and gives each result in the order of the names.
// It runs none unless it can read them all.
func (c *Client) RunTests(ctx context.Context, names []string, options TestOptions, each func(TestResult)) (err error) {
	options.Files = cmp.Or(options.Files, c.config.Files)
	options.Tests = cmp.Or(options.Tests, options.Files)
	tests, err := options.load(names)
	if err != nil {
		return err
	}
	results := make([]chan TestResult, len(tests))
	for i := range results {
		results[i] = make(chan TestResult, 1)
	}
	var running errgroup.Group
	running.SetLimit(cmp.Or(options.Workers, DefaultWorkers) + 1)
	running.Go(func() error {
		for _, result := range results {
			if result := <-result; ctx.Err() == nil {
				each(result)
			}
		}
		return ctx.Err()
	})
	for i, test := range tests {
		running.Go(func() error {
			results[i] <- c.runTest(ctx, test, options)
			return nil
		})
	}
	return running.Wait()
}

func (o *TestOptions) load(names []string) (tests []savedTest, err error) {
	switch {
	case len(names) == 0:
		err = errors.New("name a saved test")
	case o.Learn && o.Update:
		err = errors.New("give learn or update, not both")
	case o.Workers < 0:
		err = errors.New("the number of workers cannot be negative")
	case o.BaseURL != "":
		o.BaseURL, err = flow.ParseBase(o.BaseURL)
	}
	if err != nil {
		return nil, badUsage{err}
	}
	for i, name := range names {
		if slices.Index(names, name) < i && (o.Learn || o.Update) {
			continue
		}
		test := savedTest{name: name}
		if test.Test, test.content, err = ReadTest(o.Tests, name); err != nil {
			return nil, err
		}
		if line := test.NeedsBase(); line > 0 && o.BaseURL == "" {
			return nil, badUsage{fmt.Errorf("%s: line %d: a URL that starts with / needs a base line, or a base URL given", name, line)}
		}
		tests = append(tests, test)
	}
	return tests, nil
}

// ReadTest returns a saved test, and its file's content.
func ReadTest(from *files.Guard, name string) (*flow.Test, []byte, error) {
	file, err := from.Read(name)
	if errors.Is(err, files.ErrDenied) {
		return nil, nil, err
	} else if err != nil {
		return nil, nil, badUsage{err}
	}
	test, err := flow.Parse(file.GetData())
	if err != nil {
		return nil, nil, badUsage{fmt.Errorf("cannot use %s: %w", name, err)}
	}
	return test, file.GetData(), nil
}

func (c *Client) runTest(ctx context.Context, test savedTest, options TestOptions) TestResult {
	result, started := TestResult{File: test.name, Steps: len(test.Steps)}, time.Now()
	session := c.NewSession()
	session.isolated = true
	defer session.Close()
	answer := session.inTurn(ctx, Request{Tool: "test", Files: options.Files}, func(ctx context.Context, t *turn) (Result, error) {
		r := &replay{turn: t, TestOptions: options, TestResult: &result, test: test.Test, judge: flow.NewJudge(test.Test, options.BaseURL)}
		if err := r.run(ctx); err != nil || result.Revised == nil {
			return Result{}, err
		}
		_, err := options.Tests.Replace(test.name, test.Bytes(), func(now []byte) error {
			if !bytes.Equal(now, test.content) {
				return errors.New("it was changed while the test ran")
			}
			return nil
		})
		return Result{}, err
	})
	result.Passed, result.Seconds = !answer.Failed, time.Since(started).Round(time.Millisecond).Seconds()
	if answer.Failed {
		result.Revised = nil
	}
	if answer.Failed && result.Expected == nil && result.Got == nil {
		result.Error = answer.Text
	}
	return result
}

// runTests is the tool `test`.
func (c *call) runTests(ctx context.Context) (result Result, err error) {
	var names []string
	for _, name := range catalog.Get[[]any](c.args, "files") {
		names = append(names, name.(string))
	}
	options := TestOptions{Learn: catalog.Get[bool](c.args, "learn"), Update: catalog.Get[bool](c.args, "update"), BaseURL: c.text("baseUrl"), Files: c.files}
	err = c.RunTests(ctx, names, options, func(test TestResult) {
		result.Text, result.Failed = joinLines(result.Text, test.String()), result.Failed || !test.Passed
	})
	return result, err
}
