// Command bench measures pagesift beside its peers and prints Markdown tables. Run it with `make bench`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

// bench is what every section needs.
type bench struct {
	rounds   int
	only     *regexp.Regexp // picks jobs and errands by name
	jobs     []job
	chart    string
	verbose  bool
	pagesift string // the binary
	home     string // this folder
	scratch  string // the products' working directory
	site     string // the pages' base URL
}

type section struct {
	name string
	run  func(*bench, context.Context) error
}

var sections = []section{
	{"jobs", (*bench).wholeJobs},
	{"race", (*bench).race},
	{"shell", (*bench).shell},
	{"tools", (*bench).tools},
	{"hops", (*bench).hops},
	{"scale", (*bench).scale},
	{"sensor", (*bench).sensor},
	{"reduction", (*bench).reduction},
	{"startup", (*bench).startup},
	{"memory", (*bench).memory},
	{"replay", (*bench).replay},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	b := &bench{}
	chosen := flag.String("sections", strings.Join(names, ","), "the sections to run")
	only := flag.String("jobs", "", "a `pattern` for the jobs of the sections jobs, race, shell and reduction; with one, no chart is drawn")
	browser := flag.String("chromium", "", "the browser's `path`; by default the one that pagesift finds")
	flag.IntVar(&b.rounds, "rounds", 3, "samples behind each median")
	flag.StringVar(&b.pagesift, "pagesift", "bin/pagesift", "the binary's `path`")
	flag.StringVar(&b.chart, "chart", "docs/race.svg", "the `file` for the race's chart, or empty for none")
	flag.BoolVar(&b.verbose, "v", false, "print the start of every reply on stderr")
	flag.Parse()

	wanted := strings.Split(*chosen, ",")
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no section %q: choose from %s", name, strings.Join(names, ", "))
		}
	}
	var err error
	if b.only, err = regexp.Compile(*only); err != nil {
		return fmt.Errorf("-jobs: %w", err)
	}
	b.jobs = slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return !b.only.MatchString(j.name) })
	if len(b.jobs) == 0 && (*chosen != "jobs" || len(b.workplaces()) == 0) || b.rounds < 1 {
		return errors.New("-jobs must match a job of the chosen sections, and -rounds must be at least 1")
	}
	if len(b.jobs) < len(jobs) {
		b.chart = ""
	}
	if err := b.prepare(*browser); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	site, err := serveSite(b.home)
	if err != nil {
		return err
	}
	defer site.Close()
	b.site = site.URL

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := b.describe(ctx); err != nil {
		return err
	}
	var failures error
	for _, s := range sections {
		if slices.Contains(wanted, s.name) && ctx.Err() == nil {
			began := time.Now()
			if err := s.run(b, ctx); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
			}
			fmt.Fprintf(os.Stderr, "%s took %.0f s\n", s.name, time.Since(began).Seconds())
		}
	}
	return failures
}

// prepare finds the programs, and sets the environment that every product inherits.
func (b *bench) prepare(browser string) (err error) {
	if b.home, err = filepath.Abs("bench"); err != nil {
		return err
	}
	if b.pagesift, err = filepath.Abs(b.pagesift); err != nil {
		return err
	}
	// The package's install script, which is not run, would set this mode.
	if err := os.Chmod(b.agentBrowser(), 0o755); err != nil {
		return fmt.Errorf("run `make bench` in the repository's root, which installs the peers: %w", err)
	}
	if browser == "" {
		if browser, err = chromium.Find(); err != nil {
			return err
		}
	}
	if b.scratch, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	err = os.Symlink(b.agentBrowser(), filepath.Join(b.scratch, "agent-browser"))
	for name, value := range map[string]string{
		"BENCH_CHROMIUM":       browser,
		"PAGESIFT_RUNTIME_DIR": filepath.Join(b.scratch, "run"),
		"CI":                   "1",
		"CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
		"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS":    "1",
		"AGENT_BROWSER_NO_VERSION_CHECK":          "1",
		"AGENT_BROWSER_EXECUTABLE_PATH":           b.chromium(),
		"AGENT_BROWSER_SOCKET_DIR":                b.scratch,
		"AGENT_BROWSER_IDLE_TIMEOUT_MS":           "60000",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

func (b *bench) chromium() string { return filepath.Join(b.home, "chromium") }
