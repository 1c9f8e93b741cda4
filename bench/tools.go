package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	grammar "github.com/pagesift/pagesift/internal/steps"
)

// A step of tools.json. One round of them uses every default tool.
type step struct {
	Tool string
	Args args
	// Command is the same step in a shell.
	Command string
	// Label names the row, where the tool has two.
	Label string
	// Setup is not timed.
	Setup bool
	// Expect must be in the reply.
	Expect string
	// Action and View are for gRPC: a pb.Action where the arguments are not one, and a pb.FilterRequest's view.
	Action, View json.RawMessage
}

// A script plays steps through one interface, and returns a sample for each.
type script func(ctx context.Context, steps []step) ([]sample, error)

func (b *bench) tools(ctx context.Context) error {
	if err := os.WriteFile(filepath.Join(b.scratch, "note.txt"), []byte("note"), 0o600); err != nil {
		return err
	}
	interfaces := []struct {
		name string
		play script
	}{{"stdio", b.playStdio}, {"HTTP", b.playHTTP}, {"gRPC", b.playGRPC}, {"CLI", b.playCLI}}
	columns := []string{"Tool"}
	var steps []step
	var results [][]sample
	for _, page := range []struct {
		name     string
		elements int
	}{{"small", 300}, {"large", 17_000}} {
		var err error
		if steps, err = b.readSteps(manual(page.elements) + "&controls"); err != nil {
			return err
		}
		for _, way := range interfaces {
			samples, err := way.play(ctx, slices.Repeat(steps, b.rounds))
			for i, s := range samples {
				if step := steps[i%len(steps)]; !strings.Contains(s.replies[0], step.Expect) {
					err = errors.Join(err, fmt.Errorf("the reply to %s lacks %q: %.200q", step.Tool, step.Expect, s.replies[0]))
				}
			}
			if err != nil {
				return fmt.Errorf("%s, %s page: %w", way.name, page.name, err)
			}
			columns, results = append(columns, way.name+", "+page.name), append(results, samples)
		}
	}
	heading("Every tool", fmt.Sprintf("Median ms of %d, back to back, on a manual of about 300 and 17,000 elements. "+
		"gRPC is Act and then Filter; CLI is a whole command in a session.", b.rounds), columns...)
	for i, s := range steps {
		if s.Setup {
			continue
		}
		cells := []string{cmp.Or(s.Label, strings.TrimPrefix(s.Tool, "browser_"))}
		for _, samples := range results {
			var same []sample
			for round := range slices.Chunk(samples, len(steps)) {
				same = append(same, round[i])
			}
			cells = append(cells, figure(medianMs(same)))
		}
		row(cells...)
	}
	return nil
}

func (b *bench) readSteps(page string) (steps []step, err error) {
	text, err := os.ReadFile(filepath.Join(b.home, "tools.json"))
	if err != nil {
		return nil, err
	}
	filled := strings.NewReplacer("SITE", b.site, "PAGE", b.site+page).Replace(string(text))
	err = json.Unmarshal([]byte(filled), &steps)
	return steps, err
}

func timeSteps(steps []step, do func(step) (string, error)) (samples []sample, err error) {
	for _, s := range steps {
		began := time.Now()
		reply, err := do(s)
		if err != nil {
			return nil, err
		}
		samples = append(samples, sample{ms: msSince(began), replies: []string{reply}})
	}
	return samples, nil
}

func (b *bench) playStdio(ctx context.Context, steps []step) ([]sample, error) {
	a, err := b.start(ctx, b.ours())
	if err != nil {
		return nil, err
	}
	defer a.stop()
	for tool, err := range a.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(steps, func(s step) bool { return s.Tool == tool.Name && !s.Setup }) {
			return nil, fmt.Errorf("tools.json does not time %s", tool.Name)
		}
	}
	return timeSteps(steps, func(s step) (string, error) { return a.call(ctx, s.Tool, s.Args) })
}

func (b *bench) playHTTP(ctx context.Context, steps []step) ([]sample, error) {
	a, stop, err := b.overHTTP(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	return timeSteps(steps, func(s step) (string, error) { return a.call(ctx, s.Tool, s.Args) })
}

// playCLI runs each step as a whole command, in a session that outlives it.
func (b *bench) playCLI(ctx context.Context, all []step) ([]sample, error) {
	t := b.terminal(b.pagesift)
	defer t.stop()
	return timeSteps(all, func(s step) (string, error) {
		words, _, err := grammar.CutLine(s.Command)
		if err != nil {
			return "", err
		}
		return t.run(ctx, words...)
	})
}
