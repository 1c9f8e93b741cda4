package main

import (
	"cmp"
	"context"

	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

func (b *bench) scale(ctx context.Context) error {
	heading("Page size", "Median ms on the manual. Opening includes the first snapshot; the click changes one line.",
		"Elements", "Open", "Open, floor", "Floor, drawn", "Click", "Click, floor", "Click above the floor")
	for _, elements := range []int{1_700, 17_000, 170_000} {
		f, err := b.startFloor(ctx, chromium.Options{})
		if err != nil {
			return err
		}
		floorOpen, floorClick, err := b.openAndClick(ctx, f, elements)
		count, _ := f.evaluate(ctx, `document.querySelectorAll('*').length`)
		f.draws = true
		drawn, drawErr := trial(ctx, f, openManual(elements), b.rounds)
		f.stop()
		if err := cmp.Or(err, drawErr); err != nil {
			return err
		}
		// The target is at the top of the page, and the largest page's whole snapshot is more than a client takes.
		ours := b.ours()
		ours.whole = nil
		a, err := b.start(ctx, ours)
		if err != nil {
			return err
		}
		open, click, err := b.openAndClick(ctx, a, elements)
		a.stop()
		if err != nil {
			return err
		}
		row(figure(count.Num), figure(open), figure(floorOpen), figure(medianMs(drawn)), figure(click), figure(floorClick), figure(click-floorClick))
	}
	return nil
}

func (b *bench) openAndClick(ctx context.Context, p player, elements int) (open, click float64, err error) {
	opens, err := trial(ctx, p, openManual(elements), b.rounds)
	if err != nil {
		return 0, 0, err
	}
	clicks, err := trial(ctx, p, bookmark(elements), b.rounds)
	if err != nil {
		return 0, 0, err
	}
	return medianMs(opens), medianMs(clicks), nil
}
