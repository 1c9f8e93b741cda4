package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

// A lane is one player's results, by job. A job that it failed has NaN.
type lane struct {
	name       string
	ms, tokens []float64
	// missed names the jobs in which a first reply lacked the outcome.
	missed []string
}

func laneMs(l lane) []float64     { return l.ms }
func laneTokens(l lane) []float64 { return l.tokens }

func (b *bench) race(ctx context.Context) error {
	f, err := b.startFloor(ctx, chromium.Options{})
	if err != nil {
		return err
	}
	least, failures := b.runLane(ctx, "Floor", f)
	f.stop()

	var lanes []lane
	for i, p := range b.products() {
		a, err := b.start(ctx, p)
		if err != nil {
			return err
		}
		l, err := b.runLane(ctx, p.name, a)
		a.stop()
		lanes = append(lanes, l)
		if i == 0 {
			failures = errors.Join(failures, err)
		} else if err != nil { // a peer's failure is a result
			fmt.Fprintln(os.Stderr, err)
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}

	b.printRace("Time until the outcome is known", "Median ms. The lead is over the best peer in each job.", laneMs, lanes, least)
	b.printRace("Tokens until the outcome is known", "Median o200k tokens of the first reply, and of the one with the outcome if that came later.", laneTokens, lanes)
	heading("Misses", "Jobs in which a first reply lacked the outcome. agent-browser's action and delta count as one reply.", "Product", "Missed", "Jobs")
	for _, l := range lanes {
		row(l.name, fmt.Sprintf("%d of %d", len(l.missed), len(b.jobs)), strings.Join(l.missed, ", "))
	}
	if b.chart == "" || failures != nil {
		return failures
	}
	return os.WriteFile(b.chart, drawRace(b.jobs, lanes, least), 0o644)
}

func (b *bench) runLane(ctx context.Context, name string, p player) (l lane, failures error) {
	l.name = name
	tokenizer := codec.NewO200kBase()
	for _, j := range b.jobs {
		samples, err := trial(ctx, p, j, b.rounds)
		if err != nil || slices.ContainsFunc(samples, func(s sample) bool { return len(s.replies) > 1 }) {
			l.missed = append(l.missed, j.name)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s failed %s: %w", name, j.name, err))
			l.ms, l.tokens = append(l.ms, math.NaN()), append(l.tokens, math.NaN())
			continue
		}
		var counts []float64
		for _, s := range samples {
			count, err := tokenizer.Count(strings.Join(s.replies, "\n"))
			failures = errors.Join(failures, err)
			counts = append(counts, float64(count))
		}
		l.ms, l.tokens = append(l.ms, medianMs(samples)), append(l.tokens, median(counts))
	}
	return l, failures
}

// leads gives, for each job, the best peer's figure over that of the first lane.
func leads(lanes []lane, of func(lane) []float64) []float64 {
	var ratios []float64
	for i, ours := range of(lanes[0]) {
		best := math.NaN()
		for _, peer := range lanes[1:] {
			if value := of(peer)[i]; value < best || math.IsNaN(best) {
				best = value
			}
		}
		ratios = append(ratios, best/ours)
	}
	return ratios
}

// printRace prints one measure of the products' lanes, and of others that take no part in the lead.
func (b *bench) printRace(title, about string, of func(lane) []float64, lanes []lane, others ...lane) {
	all, ratios := slices.Concat(others, lanes), leads(lanes, of)
	columns := []string{"Job"}
	for _, l := range all {
		columns = append(columns, l.name)
	}
	heading(title, about, append(columns, "Lead")...)
	line := func(name string, pick func([]float64) float64) {
		cells := []string{name}
		for _, l := range all {
			cells = append(cells, strings.Replace(figure(pick(of(l))), "NaN", "failed", 1))
		}
		row(append(cells, fmt.Sprintf("%.2f×", pick(ratios)))...)
	}
	for i, j := range b.jobs {
		line(j.name, func(values []float64) float64 { return values[i] })
	}
	line("**Geometric mean**", geometricMean)
}
