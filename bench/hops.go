package main

import (
	"context"
	"fmt"
	"time"
)

// hops times one small action in each deployment.
func (b *bench) hops(ctx context.Context) error {
	embedded, err := b.start(ctx, b.ours())
	if err != nil {
		return err
	}
	defer embedded.stop()
	http, stop, err := b.overHTTP(ctx)
	if err != nil {
		return err
	}
	defer stop()
	var addresses []string
	for _, stage := range []string{"browser", "differ", "filter"} {
		address, stop, err := b.listen(ctx, append([]string{"serve", stage, "--listen", "127.0.0.1:0"}, addresses...)...)
		if err != nil {
			return err
		}
		defer stop()
		addresses = append(addresses, "--"+stage+"-addr", address)
	}
	separate, err := b.start(ctx, b.ours(), addresses...)
	if err != nil {
		return err
	}
	defer separate.stop()

	times, err := b.clickByTurns(ctx, embedded, http, separate)
	if err != nil {
		return err
	}
	printAdded("Deployments", "Deployment", []string{"One process, stdio", "One process, HTTP", "Four processes, stdio"}, times)
	return nil
}

// clickByTurns samples a click on a small page. Players take turns, because they differ by less than a machine drifts.
func (b *bench) clickByTurns(ctx context.Context, players ...player) ([][]sample, error) {
	j := bookmark(300)
	for _, p := range players {
		if err := p.open(ctx, j); err != nil {
			return nil, err
		}
	}
	samples := make([][]sample, len(players))
	for n := range 20 * b.rounds {
		for i, p := range players {
			time.Sleep(thinkTime / 10)
			now, expect := j.round(n)
			s, err := p.play(ctx, now, expect)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	return samples, nil
}

func printAdded(title, column string, names []string, samples [][]sample) {
	heading(title, fmt.Sprintf("Median ms of %d clicks on a small page.", len(samples[0])), column, "Click", "Added")
	for i, name := range names {
		row(name, fmt.Sprintf("%.1f", medianMs(samples[i])), fmt.Sprintf("%+.1f", medianMs(samples[i])-medianMs(samples[0])))
	}
}
