package main

import (
	"context"
	"fmt"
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
	// quit is a tool that ends what would outlive the server.
	quit string
}

func (b *bench) browserFlags() []string {
	return []string{"--headless", "--isolated", "--executable-path", b.chromium()}
}

func (b *bench) ours() product {
	p := playwrightLike("pagesift", append([]string{b.pagesift}, b.browserFlags()...))
	p.whole = args{"filter": args{"maxSnapshotTokens": 0}}
	return p
}

func (b *bench) playwright() product {
	return playwrightLike("Playwright MCP", b.npmCommand("playwright-mcp"))
}

// products lists pagesift, and then its peers.
func (b *bench) products() []product {
	return []product{
		b.ours(),
		b.playwright(),
		playwrightLike("Playwright MCP, no settling", b.npmCommand("playwright-mcp", "--timeout-settle", "0")),
		{
			name:    "Chrome DevTools MCP",
			command: b.npmCommand("chrome-devtools-mcp", "--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing"),
			ref:     regexp.MustCompile(`uid=(\S+)`), navigate: "navigate_page", snapshot: "take_snapshot",
			act: func(ctx context.Context, c *client, ref, text string) (string, error) {
				if text == "" {
					return c.call(ctx, "click", args{"uid": ref, "includeSnapshot": true})
				}
				return c.call(ctx, "fill", args{"uid": ref, "value": text, "includeSnapshot": true})
			},
		},
		{
			name: "agent-browser", command: []string{b.agentBrowser(), "mcp"},
			ref: regexp.MustCompile(`ref=(\w+)`), navigate: "agent_browser_open", snapshot: "agent_browser_snapshot",
			whole: args{"interactive": false}, changes: agentBrowserChanges, quit: "agent_browser_close",
			act: func(ctx context.Context, c *client, ref, text string) (string, error) {
				tool, arguments := "agent_browser_click", args{"selector": "@" + ref}
				if text != "" {
					tool, arguments["text"] = "agent_browser_fill", text
				}
				if _, err := c.call(ctx, tool, arguments); err != nil {
					return "", err
				}
				return agentBrowserChanges(ctx, c)
			},
		},
	}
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
	return slices.Concat([]string{filepath.Join(b.home, "node_modules", ".bin", program)}, b.browserFlags(), flags)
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
	began := time.Now()
	var reply string
	if j.opens() {
		reply, err = a.call(ctx, a.navigate, args{"url": a.site + j.page})
	} else {
		reply, err = a.act(ctx, a.client, a.target, j.text)
	}
	s.replies = []string{reply}
	for err == nil && !strings.Contains(reply, expect) {
		if a.changes != nil && !j.opens() {
			reply, err = a.changes(ctx, a.client)
		} else {
			reply, err = a.call(ctx, a.snapshot, a.whole)
		}
		s.replies = append(s.replies[:1], reply)
	}
	if err != nil {
		return s, fmt.Errorf("%q was not seen: %w", expect, err)
	}
	s.ms = msSince(began)
	return s, nil
}
