package main

import (
	"context"
	"time"
)

const (
	// thinkTime passes, untimed, before each action, as it would while a model thinks.
	thinkTime = 250 * time.Millisecond
	// loadTime lets a page that was just opened finish its first paint.
	loadTime = 500 * time.Millisecond
	// slow is the time of a round, in ms, beyond which a job has fewer of them.
	slow = 1500
	// patience is the limit of any one call, and of the wait for an outcome.
	patience = time.Minute
)

// A player is a product, or the floor.
type player interface {
	// open loads the job's page and finds its target.
	open(ctx context.Context, j job) error
	// play does the job's action, and returns when the expected text has been seen.
	play(ctx context.Context, j job, expect string) (sample, error)
}

type sample struct {
	ms float64
	// replies are what an agent had to read: the first, and the one with the outcome if that came later.
	replies []string
	// sent is what it had to write for them.
	sent []args
}

// trial plays a job for some rounds, after one more that is not counted.
func trial(ctx context.Context, p player, j job, rounds int) ([]sample, error) {
	var samples []sample
	for n, last := 0, rounds; n <= last; n++ {
		now, expect := j.round(n)
		if !j.opens() && (n == 0 || j.reload) {
			if err := p.open(ctx, now); err != nil {
				return nil, err
			}
		}
		time.Sleep(thinkTime)
		s, err := p.play(ctx, now, expect)
		if err != nil {
			return nil, err
		}
		if n == 0 && s.ms > slow {
			last = fewer(rounds)
		}
		samples = append(samples, s)
	}
	return samples[1:], nil
}

// fewer is the number of rounds for what takes seconds.
func fewer(rounds int) int { return max(1, rounds/3) }

func medianMs(samples []sample) float64 {
	var times []float64
	for _, s := range samples {
		times = append(times, s.ms)
	}
	return median(times)
}
