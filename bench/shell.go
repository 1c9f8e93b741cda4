package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

// A typist plays the race's jobs on a command line.
type typist struct {
	*terminal
	site string
	// baseline, if set, runs after a page has been opened.
	baseline []string
	// act and look give the command that does a job, and the one to repeat while the outcome is missing.
	act, look func(j job, cue string) []string
}

func (t typist) open(ctx context.Context, j job) error {
	_, err := t.run(ctx, "open", t.site+j.page)
	time.Sleep(loadTime)
	if err == nil && t.baseline != nil {
		_, err = t.run(ctx, t.baseline...)
	}
	return err
}

func (t typist) play(ctx context.Context, j job, expect string) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	began := time.Now()
	reply, err := t.run(ctx, t.act(j, cueFor(expect))...)
	for err == nil && !strings.Contains(reply, expect) {
		reply, err = t.run(ctx, t.look(j, cueFor(expect))...)
	}
	return sample{ms: msSince(began)}, err
}

// command is a job in the words that both command lines take.
func (b *bench) command(j job) []string {
	switch {
	case j.opens():
		return []string{"open", b.site + j.page}
	case j.text == "":
		return []string{"click", j.selector}
	}
	return []string{"fill", j.selector, j.text}
}

func (b *bench) ourTypist() typist {
	return typist{
		terminal: b.terminal(b.pagesift), site: b.site,
		act:  func(j job, _ string) []string { return b.command(j) },
		look: func(job, string) []string { return []string{"snapshot"} },
	}
}

// agentBrowserTypist does the action and the first look in one process.
func (b *bench) agentBrowserTypist(baseline []string, look func(job, string) []string) typist {
	join := func(words []string) string {
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, doubleQuoted(word))
		}
		return strings.Join(quoted, " ")
	}
	return typist{
		terminal: b.terminal(b.agentBrowser()), site: b.site, baseline: baseline, look: look,
		act: func(j job, cue string) []string {
			return []string{"batch", "--bail", join(b.command(j)), join(look(j, cue))}
		},
	}
}

func (b *bench) shell(ctx context.Context) error {
	if err := b.commandCost(ctx); err != nil {
		return err
	}
	delta := []string{"snapshot", "--delta"}
	var times [][]float64
	for i, t := range []typist{
		b.ourTypist(),
		b.agentBrowserTypist(delta, func(job, string) []string { return delta }),
		b.agentBrowserTypist(nil, func(_ job, cue string) []string { return []string{"eval", searchText(regexp.QuoteMeta(cue))} }),
	} {
		l, err := b.runLane(ctx, t.program, t)
		t.stop()
		if err != nil && i == 0 || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		} else if err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		times = append(times, l.ms)
	}
	heading("Command lines", "Median ms until the outcome is known. pagesift is not told what to look for.",
		"Job", "pagesift", "agent-browser, not told", "Lead", "agent-browser, told", "Lead")
	untold, told := leadsOf(times[:2]), leadsOf(times)
	eachLine(b.jobNames(), func(name string, pick func([]float64) float64) {
		row(name, figure(pick(times[0])), figure(pick(times[1])), ratio(pick(untold)), figure(pick(least(times[1], times[2]))), ratio(pick(told)))
	})
	return nil
}

// commandCost times one click as a whole command and as a call over MCP, by turns.
func (b *bench) commandCost(ctx context.Context) error {
	a, err := b.start(ctx, b.ours())
	if err != nil {
		return err
	}
	defer a.stop()
	a.bySelector = true
	t := b.ourTypist()
	defer t.stop()
	times, err := b.clickByTurns(ctx, a, t)
	if err != nil {
		return err
	}
	printAdded("A command's own cost", "Way in", []string{"A call over MCP", "A whole command"}, times)
	return nil
}
