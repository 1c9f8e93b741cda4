package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const newTexts = `.changes[] | select(.type != "removed") | .element.text`

func (b *bench) reduction(ctx context.Context) error {
	a, err := b.start(ctx, b.ours())
	if err != nil {
		return err
	}
	defer a.stop()
	if _, err := a.call(ctx, "browser_configure_snapshots", args{"maxSnapshotTokens": 0}); err != nil {
		return err
	}
	heading("Reduction", "Median bytes, without a budget. The filter is jq for the new texts, then a pattern for the outcome. "+
		"The time is that of `browser_changes`, which diffs and filters again, through stdio.",
		"Job", "Snapshot", "Diff", "Smaller by", "Filtered", "Smaller by", "Diff and filter, ms")
	for _, j := range b.jobs {
		if j.opens() {
			continue
		}
		samples, err := trial(ctx, refilter{a}, j, b.rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		whole := float64(len(a.page))
		cells := []string{j.name, figure(whole)}
		for reply := range 2 {
			var sizes []float64
			for _, s := range samples {
				sizes = append(sizes, float64(len(s.replies[reply])))
			}
			cells = append(cells, figure(median(sizes)), fmt.Sprintf("%.2f%%", 100*(1-median(sizes)/whole)))
		}
		row(append(cells, figure(medianMs(samples)))...)
	}
	return nil
}

// refilter is a player whose samples have the diff, the filtered diff, and the time of the latter.
type refilter struct{ *agent }

func (r refilter) play(ctx context.Context, j job, expect string) (sample, error) {
	diff, err := r.act(ctx, r.client, r.target, j.text)
	if err != nil {
		return sample{}, err
	}
	began := time.Now()
	filtered, err := r.call(ctx, "browser_changes", args{"filter": args{"jqExpression": newTexts, "filterPattern": regexp.QuoteMeta(expect)}})
	if err == nil && (!strings.Contains(diff, expect) || !strings.Contains(filtered, expect)) {
		err = fmt.Errorf("%q is not in both %.200q and %.200q", expect, diff, filtered)
	}
	return sample{ms: msSince(began), replies: []string{diff, filtered}}, err
}
