// Package sift decides which records a reply keeps: by preset, pattern and jq, in the order that the options give.
package sift

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/jq"
)

// The values of differentialMode, filterMode and filterOrder. The first of each is the default.
const (
	Semantic, Simple, Both = "semantic", "simple", "both"
	Content, Count, Files  = "content", "count", "files"

	jqFirst, ripgrepFirst, jqOnly, ripgrepOnly = "jq_first", "ripgrep_first", "jq_only", "ripgrep_only"
)

const defaultTokens = 5000

// checked holds expressions that are known to compile.
var checked = newMemo[string, bool]()

// Plan is a set of options, checked and compiled.
type Plan struct {
	*pb.Options
	Mode   string
	Output string
	// Tokens is the budget, or 0 for none.
	Tokens int
	// Expression is the jq expression, if it is to run.
	Expression string

	patternFirst bool
	pattern      *Pattern // nil unless it is to run
	preset       func(*document.Record) bool
	fields       fields
	// explainer keeps its buffers from one hit to the next.
	explainer searcher
}

// Compile checks options, which may be nil. With anyFields, as for JSON input, filterFields may name any path.
func Compile(ctx context.Context, options *pb.Options, anyFields bool) (*Plan, error) {
	if options == nil {
		options = &pb.Options{}
	}
	plan := &Plan{Options: options, Tokens: defaultTokens}
	if options.MaxSnapshotTokens != nil {
		plan.Tokens = int(options.GetMaxSnapshotTokens())
	}
	switch {
	case plan.Tokens < 0:
		return nil, fmt.Errorf("maxSnapshotTokens is %d, but must be 0 or more", plan.Tokens)
	case options.GetContextLines() < 0:
		return nil, fmt.Errorf("contextLines is %d, but must be 0 or more", options.GetContextLines())
	case options.GetMaxMatches() < 0:
		return nil, fmt.Errorf("maxMatches is %d, but must be 0 or more", options.GetMaxMatches())
	}
	var err error
	if plan.Mode, err = choose("differentialMode", options.GetDifferentialMode(), Semantic, Simple, Both); err != nil {
		return nil, err
	}
	if plan.Output, err = choose("filterMode", options.GetFilterMode(), Content, Count, Files); err != nil {
		return nil, err
	}
	if name := options.GetFilterPreset(); name != "" {
		if name, err = choose("filterPreset", name, slices.Sorted(maps.Keys(presets))...); err != nil {
			return nil, err
		}
		plan.preset = presets[name]
	}
	if err := plan.compileStages(ctx, anyFields); err != nil {
		return nil, err
	}
	return plan, nil
}

// compileStages also checks a stage that the order skips, since a later change of order would bring it back.
func (p *Plan) compileStages(ctx context.Context, anyFields bool) error {
	order, err := choose("filterOrder", p.GetFilterOrder(), jqFirst, ripgrepFirst, jqOnly, ripgrepOnly)
	if err != nil {
		return err
	}
	if expression := p.GetJqExpression(); strings.TrimSpace(expression) != "" {
		if _, err := checked.get(expression, func() (bool, error) { return true, jq.Check(expression) }); err != nil {
			return fmt.Errorf("jqExpression: %w", err)
		}
		if order != ripgrepOnly {
			p.Expression = expression
		}
	}
	if source := p.GetFilterPattern(); source != "" {
		compiled, err := CompilePattern(ctx, "filterPattern", source, p.IgnoreCase(), p.GetWholeWords())
		if err != nil {
			return err
		}
		if order != jqOnly {
			p.pattern = compiled
		}
	}
	p.patternFirst = order == ripgrepFirst || p.Expression == ""
	p.fields, err = parseFields(p.GetFilterFields(), anyFields || !p.patternFirst)
	return err
}

// choose returns the value that a given one stands for, whatever its letter case and separators.
func choose(option, given string, values ...string) (string, error) {
	if given == "" {
		return values[0], nil
	}
	for _, value := range values {
		if strings.EqualFold(separators.Replace(given), separators.Replace(value)) {
			return value, nil
		}
	}
	return "", fmt.Errorf("%s is %s, but must be one of %s", option, snapshot.Quote(given), strings.Join(values, ", "))
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// IgnoreCase reports whether caseSensitive is off.
func (p *Plan) IgnoreCase() bool {
	return p.CaseSensitive != nil && !p.GetCaseSensitive()
}

// WholePage reports whether differentialSnapshots is off.
func (p *Plan) WholePage() bool {
	return p.DifferentialSnapshots != nil && !p.GetDifferentialSnapshots()
}

// HasPattern reports whether a pattern is to run.
func (p *Plan) HasPattern() bool {
	return p.pattern != nil
}

// Asks reports whether a pattern, an expression or a preset picks the records.
func (p *Plan) Asks() bool {
	return p.pattern != nil || p.structural()
}

// Narrows reports whether the reply may be anything less than all the records.
func (p *Plan) Narrows() bool {
	return p.Asks() || p.GetMaxMatches() > 0 || p.Output != Content
}

func (p *Plan) structural() bool {
	return p.Expression != "" || p.preset != nil
}
