package main

import (
	"context"
	"fmt"
	"time"
)

// hops times one small action in each deployment. They take turns, because the differences are smaller than a machine's drift.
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

	agents, j, rounds := []*agent{embedded, http, separate}, bookmark(300), 30*b.rounds
	for _, a := range agents {
		if err := a.open(ctx, j); err != nil {
			return err
		}
	}
	samples := make([][]sample, len(agents))
	for n := range rounds {
		for i, a := range agents {
			time.Sleep(thinkTime / 10)
			now, expect := j.round(n)
			s, err := a.play(ctx, now, expect)
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], s)
		}
	}
	heading("Deployments", fmt.Sprintf("Median ms of %d clicks on a small page.", rounds), "Deployment", "Click", "Added")
	for i, name := range []string{"One process, stdio", "One process, HTTP", "Four processes, stdio"} {
		row(name, fmt.Sprintf("%.1f", medianMs(samples[i])), fmt.Sprintf("%+.1f", medianMs(samples[i])-medianMs(samples[0])))
	}
	return nil
}
