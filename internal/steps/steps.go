// Package steps is the grammar of a step: a verb, a tool's parameters, and options. Scripts, the command line and
// saved tests share it, and the catalog drives it.
package steps

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
)

// Step is a call of a tool, with checked arguments.
type Step struct {
	Tool *catalog.Tool
	Args catalog.Args
	// Line is where it starts in its script, from 1.
	Line int
}

// ParseScript reads every step of a script, or names the first line that is wrong.
func ParseScript(script string) (steps []Step, err error) {
	script = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(script, "\uFEFF"))
	for line := 1; script != ""; {
		if strings.HasPrefix(strings.TrimLeft(script, " \t"), "#") {
			_, script, _ = strings.Cut(script, "\n")
			line++
			continue
		}
		words, rest, err := CutLine(script)
		if err == nil && len(words) > 0 {
			var step Step
			step, err = Parse(words)
			step.Line = line
			steps = append(steps, step)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		if len(steps) > catalog.MaxSteps {
			return nil, fmt.Errorf("line %d: a script takes at most %d steps", line, catalog.MaxSteps)
		}
		line += strings.Count(script[:len(script)-len(rest)], "\n")
		script = rest
	}
	return steps, nil
}

// Parse reads one step from its words.
func Parse(words []string) (step Step, err error) {
	if len(words) == 0 {
		return step, errors.New("a step needs a verb, such as open or click")
	}
	if step.Tool = catalog.Find(strings.ToLower(words[0])); step.Tool == nil {
		return step, fmt.Errorf("there is no step %s; the verbs are %s", catalog.Preview(words[0]), strings.Join(defaultVerbs(), ", "))
	}
	args := catalog.Args{}
	plain, err := takeOptions(step.Tool, words[1:], args)
	if err == nil {
		err = takePositions(step.Tool, plain, args)
	}
	if err != nil {
		return step, fmt.Errorf("%w. Usage: %s", err, Usage(step.Tool))
	}
	step.Args, err = step.Tool.Check(step.Tool.Word(), args)
	return step, err
}

func defaultVerbs() (verbs []string) {
	for _, tool := range catalog.Tools() {
		if tool.Capability == "" {
			verbs = append(verbs, tool.Word())
		}
	}
	slices.Sort(verbs)
	return verbs
}

// Usage shows a tool's verb and the parameters that go without a name.
func Usage(tool *catalog.Tool) string {
	words := []string{tool.Word()}
	for _, p := range Positions(tool) {
		word := strings.ToUpper(p.FlagName())
		if p.Kind == catalog.Array {
			word += "..."
		}
		if !p.Required {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
