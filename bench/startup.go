package main

import (
	"context"
	"fmt"
	"time"
)

func (b *bench) startup(ctx context.Context) error {
	heading("Start-up", "Median ms from the start of the process. The first page is known once a reply shows its content.",
		"Product", "Tool list", "First page")
	for _, p := range b.products() {
		var lists, pages []float64
		for range b.rounds {
			list, page, err := b.coldStart(ctx, p)
			if err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
			lists, pages = append(lists, list), append(pages, page)
		}
		row(p.name, figure(median(lists)), figure(median(pages)))
	}
	return nil
}

func (b *bench) coldStart(ctx context.Context, p product) (list, page float64, err error) {
	time.Sleep(thinkTime) // for the last browser to go
	began := time.Now()
	a, err := b.start(ctx, p)
	if err != nil {
		return 0, 0, err
	}
	defer a.stop()
	if _, err := a.session.ListTools(ctx, nil); err != nil {
		return 0, 0, err
	}
	list = msSince(began)
	j, expect := openForm.round(0)
	_, err = a.play(ctx, j, expect)
	return list, msSince(began), err
}
