package page

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

const (
	mostPageTools   = 500
	longestToolText = 20_000
)

// A PageTool is what a document offers to agents through WebMCP.
type PageTool struct {
	Name, Description string
	// Schema is JSON.
	Schema string
	// Frame is the URL of its document, unless that is the tab's own.
	Frame string
	// FillsOnly is true of a form that the tool fills in and leaves to be submitted.
	FillsOnly bool

	frame    *frame
	document int
}

// PageTools follows a tab's tools, under the group's mu.
type PageTools struct {
	tab   *Tab
	tools []PageTool
	// answers are those since the last call began, and nil between calls.
	answers map[string]*cdp.ToolResponded
}

func (p *PageTools) handle(event cdp.Event) bool {
	switch event := event.(type) {
	case *cdp.ToolsAdded:
		first := len(p.live()) == 0
		for _, tool := range event.Tools {
			p.remove(tool)
			if f := p.tab.frames.get(tool.FrameID); len(p.tools) < mostPageTools {
				p.tools = append(p.tools, PageTool{
					Name: clean(tool.Name, longestToolText), Description: clean(tool.Description, longestToolText),
					Schema: clean(string(tool.Schema), longestToolText), FillsOnly: tool.Form != 0 && !tool.Annotations.Autosubmit,
					frame: f, document: f.documents,
				})
			}
		}
		if first && len(p.tools) > 0 {
			p.tab.notice(&pb.Notice{Kind: &pb.Notice_PageTools{PageTools: true}})
		}
	case *cdp.ToolsRemoved:
		for _, tool := range event.Tools {
			p.remove(tool)
		}
	case *cdp.ToolResponded:
		if p.answers != nil {
			p.answers[event.ID] = event
			p.tab.group.signal()
		}
	default:
		return false
	}
	return true
}

func (p *PageTools) remove(gone cdp.PageTool) {
	p.tools = slices.DeleteFunc(p.tools, func(tool PageTool) bool { return tool.Name == gone.Name && tool.frame.id == gone.FrameID })
}

// live forgets the tools of documents that have gone, of which no event tells.
func (p *PageTools) live() []PageTool {
	p.tools = slices.DeleteFunc(p.tools, func(tool PageTool) bool {
		return p.tab.frames.byID[tool.frame.id] != tool.frame || tool.frame.documents != tool.document
	})
	return p.tools
}

// List returns the tools of all the tab's frames.
func (p *PageTools) List() ([]PageTool, error) {
	if !p.tab.group.settings.WebMCP {
		return nil, errors.New("the browser was started without --caps webmcp")
	}
	p.tab.group.mu.Lock()
	defer p.tab.group.mu.Unlock()
	tools := slices.Clone(p.live())
	for i, tool := range tools {
		if tool.frame != p.tab.main {
			tools[i].Frame = clean(tool.frame.url, longestURL)
		}
	}
	return tools, nil
}

// CallTool runs a tool of the page, and returns its output as JSON. A form that is only filled in has none.
func (a *Act) CallTool(tool PageTool, input map[string]any) ([]byte, error) {
	t, g := a.tab, a.tab.group
	a.Begin()
	g.mu.Lock()
	session, answers := tool.frame.session, map[string]*cdp.ToolResponded{}
	t.PageTools.answers = answers
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		t.PageTools.answers = nil
	}()
	if session == nil {
		return nil, ErrBehind
	}
	limit := g.settings.NavigationTimeout
	invocation, err := cdp.As[struct {
		ID string `json:"invocationId"`
	}](t.wait(a.ctx, session.Start(cdp.Raw{Method: "WebMCP.invokeTool", Params: map[string]any{
		"frameId": tool.frame.id, "toolName": tool.Name, "input": input,
	}}), limit))
	if err != nil {
		return nil, err
	}
	if tool.FillsOnly { // it answers only with an error, or once it is submitted
		limit = answerGrace
	}
	var answer *cdp.ToolResponded
	err = g.await(a.ctx, time.Now().Add(limit), nil, func() bool {
		answer = answers[invocation.ID]
		return answer != nil || t.interrupted()
	})
	a.extend()
	switch {
	case answer != nil && answer.Status == "Completed":
		return answer.Output, nil
	case answer != nil:
		cause := cmp.Or(answer.Error, Thrown(&cdp.Exception{Thrown: answer.Exception}), answer.Status)
		return nil, fault.Invalid("the page's tool failed: %s", snapshot.Message(clean(cause, longestMessage)))
	case err == nil:
		return nil, ErrInterrupted
	case errors.Is(err, errTimeUp) && tool.FillsOnly:
		return nil, nil
	}
	session.Send(cdp.Raw{Method: "WebMCP.cancelInvocation", Params: map[string]any{"invocationId": invocation.ID}})
	if errors.Is(err, errTimeUp) {
		return nil, fmt.Errorf("the page's tool did not answer within %v, and was cancelled", limit)
	}
	return nil, err
}
