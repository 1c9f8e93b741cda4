package actions

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

func listPageTools(c *Call) error {
	if err := c.sync(); err != nil {
		return err
	}
	tools, err := c.tab.PageTools.List()
	lines := []string{"The page offers no tools."}
	if len(tools) > 0 {
		lines[0] = "The page's tools, in its own words:"
	}
	for _, tool := range tools {
		line := "- " + snapshot.Quote(tool.Name)
		if tool.Frame != "" {
			line += " in frame " + snapshot.Quote(tool.Frame)
		}
		line += ": " + string(appendJSON(nil, gjson.Result{Type: gjson.String, Str: tool.Description}))
		if gjson.Valid(tool.Schema) {
			line += " " + string(appendJSON(nil, gjson.Parse(tool.Schema)))
		}
		lines = append(lines, line)
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, strings.Join(lines, "\n"))
	return err
}

func callPageTool(c *Call, args *pb.CallPageTool) error {
	tool, err := findPageTool(c, args)
	if err != nil {
		return err
	}
	var output []byte
	err = c.do(func(a *page.Act) (err error) {
		output, err = a.CallTool(tool, args.GetParams().AsMap())
		return err
	})
	switch {
	case errors.Is(err, page.ErrInterrupted):
		c.note("The tool's result is not known, because a dialog opened or the document was left.")
	case err != nil:
		return c.stopAt(err)
	case len(output) > page.LongestValue:
		c.note("The tool's result is left out, since it is over %d MB.", page.LongestValue>>20)
	case len(output) > 0:
		c.answer(pb.ResultKind_RESULT_KIND_VALUE, string(appendJSON(nil, gjson.ParseBytes(output))))
	case tool.FillsOnly:
		c.note("The tool has filled in a form, and leaves submitting it to you.")
	}
	return nil
}

// findPageTool prefers the tab's own document, so that a frame cannot stand in for it.
func findPageTool(c *Call, args *pb.CallPageTool) (page.PageTool, error) {
	tools, err := c.tab.PageTools.List()
	if err != nil {
		return page.PageTool{}, err
	}
	var names []string
	tools = slices.DeleteFunc(tools, func(tool page.PageTool) bool {
		names = append(names, snapshot.Quote(tool.Name))
		return tool.Name != args.GetName() || args.GetFrame() != "" && tool.Frame != args.GetFrame()
	})
	switch own := slices.IndexFunc(tools, func(tool page.PageTool) bool { return tool.Frame == "" }); {
	case own >= 0 || len(tools) == 1:
		return tools[max(own, 0)], nil
	case len(tools) > 1:
		return page.PageTool{}, fault.Invalid("%d frames offer that tool; say which, by its URL", len(tools))
	case len(names) == 0:
		return page.PageTool{}, fault.Invalid("the page offers no tools")
	}
	return page.PageTool{}, fault.Invalid("the page offers no such tool, only %s", snapshot.Message(strings.Join(names, ", ")))
}
