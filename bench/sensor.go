package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

// sensor measures what pagesift costs a page between actions, by Chromium's own count of main-thread time.
func (b *bench) sensor(ctx context.Context) error {
	window := time.Duration(b.rounds) * time.Second
	heading("Cost to the page", fmt.Sprintf("The main thread's CPU time as a share of %s without an action, on the Vue list of 300 rows.", window),
		"Page", "Alone", "With pagesift", "Added")
	for _, page := range []struct{ name, query string }{{"Idle", ""}, {"Ten rows change on every frame", "&live"}} {
		j := listJob(300)
		j.page += page.query
		alone, err := b.busyShare(ctx, j, false, window)
		if err != nil {
			return err
		}
		watched, err := b.busyShare(ctx, j, true, window)
		if err != nil {
			return err
		}
		row(page.name, fmt.Sprintf("%.2f%%", alone), fmt.Sprintf("%.2f%%", watched), fmt.Sprintf("%+.2f%%", watched-alone))
	}
	return nil
}

// busyShare opens the job's page in a new browser, directly or through pagesift, and returns a percentage.
func (b *bench) busyShare(ctx context.Context, j job, watched bool, window time.Duration) (float64, error) {
	profile, err := os.MkdirTemp(b.scratch, "profile")
	if err != nil {
		return 0, err
	}
	f, err := b.startFloor(ctx, chromium.Options{UserDataDir: profile, Args: []string{"--remote-debugging-port=0"}})
	if err != nil {
		return 0, err
	}
	defer f.stop()
	var opener player = f
	if watched {
		active, err := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		if err != nil {
			return 0, err
		}
		port, _, _ := strings.Cut(string(active), "\n")
		a, err := b.start(ctx, b.ours(), "--cdp-endpoint", "http://127.0.0.1:"+port)
		if err != nil {
			return 0, err
		}
		defer a.stop()
		opener = a
	}
	if err := opener.open(ctx, j); err != nil {
		return 0, err
	}

	targets, err := f.root.Do(ctx, cdp.TargetGetTargets{})
	if err != nil {
		return 0, err
	}
	page, err := f.attach(ctx, gjson.GetBytes(targets, fmt.Sprintf(`targetInfos.#(url==%q).targetId`, b.site+j.page)).Str)
	if err != nil {
		return 0, err
	}
	page.Send(cdp.PerformanceEnable{TimeDomain: cdp.PerformanceEnableTimeDomainThreadTicks})
	time.Sleep(loadTime)
	before, beforeErr := taskSeconds(ctx, page)
	began := time.Now()
	time.Sleep(window)
	after, afterErr := taskSeconds(ctx, page)
	return 100 * (after - before) / time.Since(began).Seconds(), errors.Join(beforeErr, afterErr)
}

func taskSeconds(ctx context.Context, page *cdp.Session) (float64, error) {
	reply, err := page.Do(ctx, cdp.PerformanceGetMetrics{})
	seconds := gjson.GetBytes(reply, `metrics.#(name=="TaskDuration").value`)
	if err == nil && !seconds.Exists() {
		err = errors.New("the browser does not report TaskDuration")
	}
	return seconds.Num, err
}
