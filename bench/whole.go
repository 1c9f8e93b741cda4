package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A caller is a product's interface: an MCP client, or a shell.
type caller interface {
	call(ctx context.Context, tool string, arguments args) (string, error)
}

// A meter keeps what an agent would write and read.
type meter struct {
	caller
	calls int
	texts []string
}

func (m *meter) call(ctx context.Context, tool string, arguments args) (string, error) {
	reply, err := m.caller.call(ctx, tool, arguments)
	m.calls++
	m.texts = append(m.texts, written(arguments), reply)
	return reply, err
}

// A worker is a product that does errands.
type worker struct {
	name  string
	drive driver
	start func(context.Context) (caller, func(), error)
}

func (b *bench) workers() []worker {
	overMCP := func(p product, drive driver) worker {
		return worker{p.name, drive, func(ctx context.Context) (caller, func(), error) {
			a, err := b.start(ctx, p)
			if err != nil {
				return nil, nil, err
			}
			return a.client, a.stop, nil
		}}
	}
	return []worker{
		overMCP(b.ours(), drivePagesift),
		overMCP(b.playwright("--snapshot-mode", "none"), drivePlaywright),
		overMCP(b.devTools(), driveDevTools),
		{"agent-browser", driveAgentBrowser, func(context.Context) (caller, func(), error) {
			t := b.terminal(b.agentBrowser())
			return t, t.stop, nil
		}},
	}
}

// A way cuts an errand into legs.
type way struct {
	title, about string
	legs         func(e errand, url string) []leg
}

var ways = []way{
	{"Whole jobs, step by step", "A target is used only after a reply has shown it.", func(e errand, url string) []leg {
		legs := []leg{{url: url}}
		for i, s := range e.screens {
			legs[i].next = s
			legs = append(legs, leg{screens: []screen{s}})
		}
		legs[len(e.screens)].outcome = e.outcome
		return legs
	}},
	{"Whole jobs, with every name known", "No reply is needed before the outcome.", inOneLeg},
}

func inOneLeg(e errand, url string) []leg {
	return []leg{{url: url, screens: e.screens, outcome: e.outcome}}
}

// cost is that of one errand.
type cost struct{ calls, tokens, ms float64 }

// travel does the legs. A reply that lacks what is sought is followed by another look, and only the last one is charged.
func (w worker) travel(ctx context.Context, c caller, legs []leg) (cost, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	m, began := &meter{caller: c}, time.Now()
	for _, l := range legs {
		reply, err := w.drive(ctx, m, l)
		paid := *m
		for err == nil && !shows(reply, l.sought()) {
			*m = paid
			reply, err = w.drive(ctx, m, leg{next: l.next, outcome: l.outcome})
		}
		if err != nil {
			return cost{}, fmt.Errorf("on the way to %q: %w", l.sought(), err)
		}
	}
	ms := msSince(began)
	return cost{float64(m.calls), countTokens(m.texts), ms}, nil
}

// shows passes over the lines in which pagesift repeats a step.
func shows(reply string, texts []string) bool {
	lines := slices.DeleteFunc(strings.Split(reply, "\n"), func(line string) bool { return strings.HasPrefix(line, "> ") })
	reply = strings.Join(lines, "\n")
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(reply, text) })
}

// workplaces has only the chosen errands.
func (b *bench) workplaces() (places []workplace) {
	for _, place := range workplaces {
		place.errands = slices.DeleteFunc(slices.Clone(place.errands), func(e namedErrand) bool { return !b.only.MatchString(e.name) })
		if len(place.errands) > 0 {
			places = append(places, place)
		}
	}
	return places
}

// wholeJobs measures errands on real applications.
func (b *bench) wholeJobs(ctx context.Context) (failures error) {
	workers := b.workers()
	var names []string
	costs := map[[3]string][]cost{} // by way, errand and worker
	for _, place := range b.workplaces() {
		for _, e := range place.errands {
			names = append(names, e.name)
		}
		for i, w := range workers {
			if err := b.work(ctx, w, place, costs); err != nil && i == 0 {
				failures = errors.Join(failures, err)
			} else if err != nil { // a peer's failure is a result
				fmt.Fprintf(os.Stderr, "%s failed: %v\n", w.name, err)
			}
		}
	}
	if ctx.Err() != nil || names == nil {
		return ctx.Err()
	}
	for _, way := range ways {
		printCosts(way, names, workers, costs)
	}
	return failures
}

// work gives a product an application of its own, logs in and does every errand in both ways.
func (b *bench) work(ctx context.Context, w worker, place workplace, costs map[[3]string][]cost) (failures error) {
	a, err := startApp(ctx, place.install)
	if err != nil {
		return err
	}
	defer a.stop()
	c, stop, err := w.start(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if _, err := w.travel(ctx, c, inOneLeg(place.login, a.url()+place.login.path)); err != nil {
		return fmt.Errorf("logging in: %w", err)
	}
	mark := 1900
	for _, named := range place.errands {
		for _, way := range slices.Repeat(ways, fewer(b.rounds)) {
			mark++
			spent, err := w.do(ctx, c, a, named.with(strconv.Itoa(mark)), way)
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", named.name, err))
				continue
			}
			key := [3]string{way.title, named.name, w.name}
			costs[key] = append(costs[key], spent)
		}
	}
	return failures
}

func (w worker) do(ctx context.Context, c caller, a *app, e errand, way way) (cost, error) {
	if e.prepare != nil {
		if err := e.prepare(ctx, a); err != nil {
			return cost{}, err
		}
	}
	time.Sleep(thinkTime)
	spent, err := w.travel(ctx, c, way.legs(e, a.url()+e.path))
	if err != nil {
		return spent, err
	}
	return spent, e.verify(ctx, a)
}

func printCosts(way way, names []string, workers []worker, costs map[[3]string][]cost) {
	columns := []string{"Job"}
	for _, w := range workers {
		columns = append(columns, w.name)
	}
	heading(way.title, way.about+" Calls / tokens / ms. The lead is over the best peer in each.", append(columns, "Lead")...)
	measures := []func(cost) float64{func(c cost) float64 { return c.calls }, func(c cost) float64 { return c.tokens }, func(c cost) float64 { return c.ms }}
	// series holds each measure's figures, by column and then by job.
	series := make([][][]float64, len(measures))
	for m, measure := range measures {
		for _, w := range workers {
			var figures []float64
			for _, name := range names {
				var values []float64
				for _, c := range costs[[3]string{way.title, name, w.name}] {
					values = append(values, measure(c))
				}
				figures = append(figures, median(values))
			}
			series[m] = append(series[m], figures)
		}
		series[m] = append(series[m], leadsOf(series[m]))
	}
	eachLine(names, func(name string, pick func([]float64) float64) {
		cells := []string{name}
		for column := range len(workers) + 1 {
			calls, tokens, ms := pick(series[0][column]), pick(series[1][column]), pick(series[2][column])
			switch {
			case math.IsNaN(calls):
				cells = append(cells, "failed")
			case column == len(workers):
				cells = append(cells, fmt.Sprintf("%.2f× / %.2f× / %.2f×", calls, tokens, ms))
			default:
				cells = append(cells, fmt.Sprintf("%.2g / %s / %s", calls, figure(tokens), figure(ms)))
			}
		}
		row(cells...)
	})
}
