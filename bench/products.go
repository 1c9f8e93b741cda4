package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type args = map[string]any

// A product is an MCP server, and its own shortest way to act and learn what changed.
type product struct {
	name    string
	command []string
	// ref finds an element's handle in a snapshot line.
	ref                *regexp.Regexp
	navigate, snapshot string
	// whole are the arguments for a snapshot that leaves nothing out.
	whole args
	// act clicks the element, or types the text into it.
	act func(ctx context.Context, c *client, ref, text string) (string, error)
	// changes, if there is such a call, is cheaper than a snapshot after an action.
	changes func(ctx context.Context, c *client) (string, error)
	// search, if set, looks for the outcome's words instead. chain, if set, acts and looks for them in one call.
	search func(ctx context.Context, c *client, cue string) (string, error)
	chain  func(ctx context.Context, a *agent, j job, cue string) (string, error)
	// bySelector gives act the job's selector, so that no snapshot is taken for a ref.
	bySelector bool
	// daemon matches the file that holds the id of a process beside the server.
	daemon string
	// quit is a tool that ends what would outlive the server.
	quit string
}

func (b *bench) browserFlags() []string {
	return []string{"--headless", "--executable-path", b.chromium()}
}

func (b *bench) ours() product {
	p := playwrightLike("pagesift", append([]string{b.pagesift}, b.browserFlags()...))
	p.whole = args{"filter": args{"maxSnapshotTokens": 0}}
	return p
}

// playwright neither waits after an action nor repeats its code, which makes it faster and shorter than by default.
func (b *bench) playwright(flags ...string) product {
	return playwrightLike("Playwright MCP", append(b.npmCommand("playwright-mcp", "--timeout-settle", "0", "--codegen", "none"), flags...))
}

func (b *bench) devTools() product {
	return product{
		name:    "Chrome DevTools MCP",
		command: b.npmCommand("chrome-devtools-mcp", "--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing"),
		ref:     regexp.MustCompile(`uid=(\S+)`), navigate: "navigate_page", snapshot: "take_snapshot",
		act: devToolsAct(args{"includeSnapshot": true}),
	}
}

func devToolsAct(options args) func(context.Context, *client, string, string) (string, error) {
	return func(ctx context.Context, c *client, ref, text string) (string, error) {
		tool, arguments := "click", args{"uid": ref}
		if text != "" {
			tool, arguments["value"] = "fill", text
		}
		maps.Copy(arguments, options)
		return c.call(ctx, tool, arguments)
	}
}

func (b *bench) agentBrowserMCP() product {
	return product{
		name: "agent-browser", command: []string{b.agentBrowser(), "mcp"}, daemon: filepath.Join(b.scratch, "*.pid"),
		ref: regexp.MustCompile(`ref=(\w+)`), navigate: "agent_browser_open", snapshot: "agent_browser_snapshot",
		whole: args{"interactive": false}, changes: agentBrowserChanges, quit: "agent_browser_close",
		act: func(ctx context.Context, c *client, ref, text string) (string, error) {
			if _, err := agentBrowserAct(ctx, c, "@"+ref, text); err != nil {
				return "", err
			}
			return agentBrowserChanges(ctx, c)
		},
	}
}

// agentBrowserAct drops the reply, which is only bookkeeping.
func agentBrowserAct(ctx context.Context, c *client, selector, text string) (string, error) {
	tool, arguments := "agent_browser_click", args{"selector": selector}
	if text != "" {
		tool, arguments["text"] = "agent_browser_fill", text
	}
	_, err := c.call(ctx, tool, arguments)
	return "", err
}

// products lists pagesift and then its peers, for an agent that does not know what an action will bring.
func (b *bench) products() []product {
	return []product{b.ours(), b.playwright(), b.devTools(), b.agentBrowserMCP()}
}

func playwrightLike(name string, command []string) product {
	return product{
		name: name, command: command,
		ref: regexp.MustCompile(`\[ref=(\w+)\]`), navigate: "browser_navigate", snapshot: "browser_snapshot",
		act: func(ctx context.Context, c *client, ref, text string) (string, error) {
			if text == "" {
				return c.call(ctx, "browser_click", args{"target": ref})
			}
			return c.call(ctx, "browser_type", args{"target": ref, "text": text})
		},
	}
}

// agentBrowserChanges returns the delta alone. The bookkeeping around it, and the action's own reply, are not charged.
func agentBrowserChanges(ctx context.Context, c *client) (string, error) {
	reply, err := c.call(ctx, "agent_browser_snapshot", args{"interactive": false, "delta": true})
	return gjson.Get(reply, "data.snapshot|@ugly").Raw, err
}

func (b *bench) npmCommand(program string, flags ...string) []string {
	return slices.Concat([]string{filepath.Join(b.home, "node_modules", ".bin", program)}, b.browserFlags(), []string{"--isolated"}, flags)
}

// agentBrowser is the native binary, which spares that product the start of Node.
func (b *bench) agentBrowser() string {
	name := "agent-browser-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	return filepath.Join(b.home, "node_modules", "agent-browser", "bin", name)
}

// An agent plays jobs through a running product.
type agent struct {
	*client
	product
	site string
	// page is the snapshot that open took, and target the ref found in it.
	page, target string
}

func (b *bench) start(ctx context.Context, p product, flags ...string) (*agent, error) {
	c, err := b.stdio(ctx, slices.Concat(p.command, flags))
	if err != nil {
		return nil, fmt.Errorf("%s did not start: %w", p.name, err)
	}
	return &agent{client: c, product: p, site: b.site}, nil
}

func (a *agent) stop() {
	if a.quit != "" {
		_, _ = a.call(context.Background(), a.quit, nil)
	}
	_ = a.session.Close()
}

func (a *agent) open(ctx context.Context, j job) (err error) {
	if _, err = a.call(ctx, a.navigate, args{"url": a.site + j.page}); err != nil {
		return err
	}
	time.Sleep(loadTime)
	if a.bySelector {
		a.target = j.selector
		return nil
	}
	if a.changes != nil { // sets the baseline
		if _, err = a.changes(ctx, a.client); err != nil {
			return err
		}
	}
	if a.page, err = a.call(ctx, a.snapshot, a.whole); err != nil {
		return err
	}
	for line := range strings.Lines(a.page) {
		if ref := a.ref.FindStringSubmatch(line); ref != nil && strings.Contains(line, j.on) {
			a.target = ref[1]
			return nil
		}
	}
	return fmt.Errorf("the snapshot has no ref for %s", j.on)
}

// play looks again at once for as long as the outcome is missing. All of that time counts, but no empty look's tokens.
func (a *agent) play(ctx context.Context, j job, expect string) (s sample, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	a.sent = nil
	began := time.Now()
	var reply string
	switch {
	case a.chain != nil:
		reply, err = a.chain(ctx, a, j, cueFor(expect))
	case j.opens():
		reply, err = a.call(ctx, a.navigate, args{"url": a.site + j.page})
	default:
		reply, err = a.act(ctx, a.client, a.target, j.text)
	}
	s.replies = []string{reply}
	for acted := len(a.sent); err == nil && !strings.Contains(reply, expect); {
		a.sent = a.sent[:acted]
		switch {
		case a.search != nil:
			reply, err = a.search(ctx, a.client, cueFor(expect))
		case a.changes != nil && !j.opens():
			reply, err = a.changes(ctx, a.client)
		default:
			reply, err = a.call(ctx, a.snapshot, a.whole)
		}
		s.replies = append(s.replies[:1], reply)
	}
	s.sent = a.sent
	if err != nil {
		return s, fmt.Errorf("%q was not seen: %w", expect, err)
	}
	s.ms = msSince(began)
	return s, nil
}
