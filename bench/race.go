package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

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
	floor, failures := b.runLane(ctx, "Floor", f)
	f.stop()

	untold, err := b.runLanes(ctx, b.products())
	if err != nil {
		return err
	}
	searches, err := b.runLanes(ctx, b.searchers())
	if err != nil {
		return err
	}
	told := slices.Clone(untold)
	for _, s := range searches {
		l := &told[slices.IndexFunc(told, func(l lane) bool { return l.name == s.name })]
		l.ms, l.tokens = least(l.ms, s.ms), least(l.tokens, s.tokens)
	}

	b.printRace("One action, told what to look for", "Each product has the best of its routes, for time and for tokens apart.", told, floor)
	b.printRace("One action, not told", "Each product shows what changed, or else the page.", untold)
	var misses []string
	for _, l := range untold {
		misses = append(misses, fmt.Sprint(l.name, " ", len(l.missed)))
	}
	fmt.Printf("\nJobs of %d in which a first reply lacked the outcome: %s.\n", len(b.jobs), strings.Join(misses, ", "))
	if b.chart == "" || failures != nil {
		return failures
	}
	return os.WriteFile(b.chart, drawRace(b.jobs, told, floor), 0o644)
}

// runLanes fails only for the first product. A peer's failure is a result.
func (b *bench) runLanes(ctx context.Context, products []product) (lanes []lane, err error) {
	for i, p := range products {
		a, err := b.start(ctx, p)
		if err != nil {
			return nil, err
		}
		l, err := b.runLane(ctx, p.name, a)
		a.stop()
		if err != nil && i == 0 {
			return nil, err
		} else if err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		lanes = append(lanes, l)
	}
	return lanes, ctx.Err()
}

func (b *bench) runLane(ctx context.Context, name string, p player) (l lane, failures error) {
	l.name = name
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
			texts := slices.Clone(s.replies)
			for _, arguments := range s.sent {
				texts = append(texts, written(arguments))
			}
			counts = append(counts, countTokens(texts))
		}
		l.ms, l.tokens = append(l.ms, medianMs(samples)), append(l.tokens, median(counts))
	}
	return l, failures
}

// leads gives, for each job, the best peer's figure over that of the first lane.
func leads(lanes []lane, of func(lane) []float64) []float64 {
	var series [][]float64
	for _, l := range lanes {
		series = append(series, of(l))
	}
	return leadsOf(series)
}

// printRace prints the products' lanes, after floors that take no part in the lead.
func (b *bench) printRace(title, about string, lanes []lane, floors ...lane) {
	columns := []string{"Job"}
	for _, l := range slices.Concat(floors, lanes) {
		columns = append(columns, l.name)
	}
	heading(title, about+" Median ms / tokens. The lead is over the best peer in each.", append(columns, "Lead")...)
	eachLine(b.jobNames(), func(name string, pick func([]float64) float64) {
		cells := []string{name}
		for _, l := range floors {
			cells = append(cells, figure(pick(l.ms)))
		}
		for _, l := range lanes {
			cells = append(cells, figure(pick(l.ms))+" / "+figure(pick(l.tokens)))
		}
		row(append(cells, ratio(pick(leads(lanes, laneMs)))+" / "+ratio(pick(leads(lanes, laneTokens))))...)
	})
}

func (b *bench) jobNames() (names []string) {
	for _, j := range b.jobs {
		names = append(names, j.name)
	}
	return names
}
