package actions

import (
	"fmt"
	"strings"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

func tabs(c *Call, args *pb.Tabs) (err error) {
	action, err := oneOf("action", args.GetAction(), "list", "new", "close", "select")
	if err != nil {
		return err
	}
	if action == "select" && args.GetIndex() >= page.FirstGuestIndex {
		return adoptTab(c, args.GetIndex())
	}
	chosen := c.tab
	if args.Index != nil && action != "new" {
		if chosen, err = c.group.At(int(args.GetIndex())); err != nil {
			return err
		}
	}
	switch action {
	case "new":
		return newTab(c, args)
	case "close":
		return chosen.Close(c.ctx)
	case "select":
		if args.Index == nil {
			return fault.Invalid("give the index of the tab to select")
		}
		c.group.Select(chosen)
		return nil
	}
	var lines []string
	for i, t := range c.group.Tabs() {
		current := ""
		if t == c.tab {
			current = " (current)"
		}
		lines = append(lines, fmt.Sprintf("- %d%s: %s", i, current, words.Tab(t.Describe(c.ctx))))
	}
	guests, err := c.group.Guests(c.ctx)
	if len(guests) > 0 {
		lines = append(lines, "The user's own tabs; selecting one takes it as it is:")
	}
	for _, guest := range guests {
		lines = append(lines, fmt.Sprintf("- %d: %s", guest.GetIndex(), words.Tab(guest)))
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, strings.Join(lines, "\n"))
	return err
}

func adoptTab(c *Call, index int32) error {
	adopted, err := c.group.Adopt(c.ctx, index)
	if err != nil {
		return err
	}
	c.group.Select(adopted)
	c.note("The user's tab is now tab %d, and is never closed.", len(c.group.Tabs())-1)
	return nil
}

func newTab(c *Call, args *pb.Tabs) (err error) {
	name := args.GetIsolatedContext()
	if name == "default" {
		name = ""
	}
	if args.Url = c.onSite(args.GetUrl()); args.GetUrl() != "" {
		if err := c.settings.CheckURL(CompleteURL(args.GetUrl())); err != nil {
			return fault.Denied("%w", err)
		}
	}
	opened, err := c.group.Open(c.ctx, name)
	if err != nil {
		return err
	}
	c.tab = opened
	c.note("Now on tab %d.", len(c.group.Tabs())-1)
	if args.GetUrl() == "" {
		return c.sync()
	}
	if err := navigate(c, &pb.Navigate{Url: args.GetUrl()}); err != nil {
		return c.stopAt(err)
	}
	return nil
}

func handleDialog(c *Call, args *pb.HandleDialog) error {
	return c.do(func(a *page.Act) error { return a.AnswerDialog(args.GetAccept(), args.PromptText) })
}
