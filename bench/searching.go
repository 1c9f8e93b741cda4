package main

import (
	"context"
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"
)

// cueFor is what a product is told to look for. It lacks the last letter, so that an echo of it is not the outcome.
func cueFor(expect string) string { return expect[:len(expect)-1] }

// searchText is a page script for the first shown text that matches, to the end of its line.
func searchText(pattern string) string { return "document.body.innerText.match(/" + pattern + ".*/)" }

// searchers are the products' cheapest routes for an agent that knows the outcome's words.
func (b *bench) searchers() []product {
	ours := b.ours()
	ours.chain = func(ctx context.Context, a *agent, j job, cue string) (string, error) {
		tool, arguments := "browser_click", args{"target": a.target}
		if j.opens() {
			tool, arguments = a.navigate, args{"url": a.site + j.page}
		} else if j.text != "" {
			tool, arguments["text"] = "browser_type", j.text
		}
		arguments["filter"] = args{"filterPattern": regexp.QuoteMeta(cue), "maxMatches": 1}
		return a.call(ctx, tool, arguments)
	}

	find := b.playwright("--snapshot-mode", "none")
	find.bySelector = true
	find.search = func(ctx context.Context, c *client, cue string) (string, error) {
		return c.call(ctx, "browser_find", args{"text": cue, "maxResults": 1})
	}
	code := find
	code.chain = func(ctx context.Context, a *agent, j job, cue string) (string, error) {
		action := fmt.Sprintf("click('%s')", j.selector)
		if j.opens() {
			action = fmt.Sprintf("goto('%s')", a.site+j.page)
		} else if j.text != "" {
			action = fmt.Sprintf("fill('%s','%s')", j.selector, j.text)
		}
		return a.call(ctx, "browser_run_code_unsafe", args{
			"code": fmt.Sprintf("async p=>{await p.%s;return(await p.waitForFunction(()=>%s)).jsonValue()}", action, searchText(regexp.QuoteMeta(cue))),
		})
	}

	devTools := b.devTools()
	devTools.act = devToolsAct(args{})
	devTools.search = func(ctx context.Context, c *client, cue string) (string, error) {
		return c.call(ctx, "evaluate_script", args{"function": "()=>" + searchText(regexp.QuoteMeta(cue)), "waitForStableDom": false})
	}

	agentBrowser := b.agentBrowserMCP()
	agentBrowser.bySelector, agentBrowser.changes, agentBrowser.act = true, nil, agentBrowserAct
	agentBrowser.search = func(ctx context.Context, c *client, cue string) (string, error) {
		reply, err := c.call(ctx, "agent_browser_eval", args{"script": searchText(regexp.QuoteMeta(cue))})
		if result := gjson.Get(reply, "data.result|@ugly"); result.Exists() {
			reply = result.Raw
		}
		return reply, err
	}
	return []product{ours, find, code, devTools, agentBrowser}
}
