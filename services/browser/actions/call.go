package actions

import (
	"context"
	"fmt"
	"time"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/page"
)

// Settings are the same for every session.
type Settings struct {
	page.Settings
	ActionTimeout time.Duration
}

// Call is one action, or one batch of them, and what it has to say so far.
type Call struct {
	// Snapshot has the result and the outcome. A view may give it a root of its own.
	Snapshot history.Snapshot
	// File is a screenshot, a PDF or the like.
	File *pb.File
	// Failure is why the call stopped after it had changed the page.
	Failure error

	ctx      context.Context
	settings *Settings
	group    *page.Group
	tab      *page.Tab
}

// Start begins a call on a group's current tab, which it opens if there is none.
func Start(ctx context.Context, group *page.Group, settings *Settings) (*Call, error) {
	tab, err := group.Current(ctx)
	return &Call{ctx: ctx, settings: settings, group: group, tab: tab, Snapshot: history.Snapshot{Outcome: &pb.Outcome{}}}, err
}

// Tab returns the tab that the call has ended on.
func (c *Call) Tab() *page.Tab { return c.tab }

func (c *Call) do(input func(*page.Act) error) error { return c.tab.Do(c.ctx, input) }

func (c *Call) sync() error { return c.tab.Sync(c.ctx) }

// finishStep notes what is still under way, and follows a step that has made another tab the current one.
func (c *Call) finishStep() error {
	c.Snapshot.Outcome.Pending = c.tab.Pending()
	if c.tab.DropRefused(c.ctx) {
		c.note("Nothing accepted the drop.")
	}
	current, err := c.group.Current(c.ctx)
	if err != nil || current == c.tab {
		return err
	}
	// What the closing tab told its opener is the action's doing too.
	c.tab = current
	return c.sync()
}

// stopAt ends a call that has already changed the page, so that its reply has both the failure and the changes.
func (c *Call) stopAt(failure error) error {
	if c.ctx.Err() != nil || c.group.Lost() != nil {
		return failure
	}
	c.Failure = failure
	return c.sync()
}

func (c *Call) note(format string, args ...any) { c.tell(words.Other(fmt.Sprintf(format, args...))) }

// tell adds a note that has a kind of its own.
func (c *Call) tell(notice *pb.Notice) {
	outcome := c.Snapshot.Outcome
	outcome.Notes, outcome.Noted = append(outcome.Notes, words.MCP.Notice(notice)), append(outcome.Noted, notice)
}

// answer adds to the call's result. In a batch several steps may have one.
func (c *Call) answer(kind pb.ResultKind, text string) {
	if c.Snapshot.Result != "" {
		text = c.Snapshot.Result + "\n" + text
		kind = max(kind, c.Snapshot.Outcome.ResultKind)
	}
	c.Snapshot.Result, c.Snapshot.Outcome.ResultKind = text, kind
}

func (c *Call) done(err error) error {
	if err == nil {
		c.answer(pb.ResultKind_RESULT_KIND_LINES, "Done.")
	}
	return err
}
