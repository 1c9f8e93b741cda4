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

	heading("Memory", "Resident MiB of a product's own processes, Chromium aside, one pause for thought after the job "+largeList.name+".", "Product", "Memory")
	for _, c := range []struct {
		name string
		product
		player func(*agent) player
	}{
		{"pagesift", b.ours(), func(a *agent) player { return a }},
		{"pagesift, using jq too", b.ours(), func(a *agent) player { return refilter{a} }},
		{"Playwright MCP", b.playwright(), func(a *agent) player { return a }},
	} {
		a, err := b.start(ctx, c.product)
		if err != nil {
			return err
		}
		var memory float64
		if _, err = trial(ctx, c.player(a), largeList, b.rounds); err == nil {
			time.Sleep(thinkTime)
			memory, err = ownMemory(ctx, a.pid)
		}
		a.stop()
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		row(c.name, figure(memory))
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
