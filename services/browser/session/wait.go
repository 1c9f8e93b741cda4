package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/history"
)

const (
	longestWait = 30 * time.Second
	// lookEvery is how soon a wait notices what no mutation announces, such as a value that a script set.
	lookEvery = 100 * time.Millisecond
	// restBetweenLooks keeps a wait from taking over the main thread of a page that never stops changing.
	restBetweenLooks = 10 * time.Millisecond
)

// waitUntil looks at the page whenever it may have changed, and reports whether done held in time.
func (c *call) waitUntil(limit time.Duration, done func() bool) (bool, error) {
	deadline := time.Now().Add(limit)
	for {
		if err := cmp.Or(c.sync(), c.settle()); err != nil {
			return false, err
		}
		if done() {
			// What the change sets going in turn belongs in the same reply.
			c.tab.Follow(time.Until(deadline))
			return true, nil
		}
		left := time.Until(deadline)
		if left <= 0 {
			return false, nil
		}
		rested := time.After(min(left, restBetweenLooks))
		if err := c.tab.AwaitMutation(c.ctx, min(left, lookEvery)); err != nil {
			return false, err
		}
		<-rested
	}
}

func (c *call) waitFor(args *pb.WaitFor) error {
	seconds, text, gone := args.GetTime(), fold(args.GetText()), fold(args.GetTextGone())
	if !(seconds >= 0 && seconds <= longestWait.Seconds()) {
		return fault.Invalid("time must be from 0 to %v seconds", longestWait.Seconds())
	}
	if seconds == 0 && text == "" && gone == "" {
		return fault.Invalid("give time, text or textGone")
	}
	limit := cmp.Or(time.Duration(seconds*float64(time.Second)), c.settings.ActionTimeout)
	var lookedAt *axtree.Node
	came, err := c.waitUntil(limit, func() bool {
		lines := c.tab.Lines()
		if c.tab.Blocked() != nil || (text != "" && c.shared.Journal.Announced(func(said string) bool { return strings.Contains(fold(said), text) })) {
			return true
		}
		changed := lines != lookedAt
		lookedAt = lines
		return changed && ((text != "" && shows(lines, text)) || (gone != "" && !shows(lines, gone)))
	})
	switch {
	case err != nil || came || (text == "" && gone == ""):
		return err
	case text != "":
		return c.stopAt(fmt.Errorf("%s did not appear within %v", snapshot.Quote(args.GetText()), limit))
	}
	return c.stopAt(fmt.Errorf("%s was still there after %v", snapshot.Quote(args.GetTextGone()), limit))
}

func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// shows reads the page as one text, so that words split over several elements are found.
func shows(root *axtree.Node, text string) bool {
	var page strings.Builder
	var visit func(*axtree.Node)
	visit = func(n *axtree.Node) {
		for _, part := range []string{n.Element.GetName(), n.Element.GetText(), n.Element.GetValue()} {
			page.WriteString(part + " ")
		}
		for _, child := range n.Children {
			visit(child)
		}
	}
	visit(root)
	return strings.Contains(fold(page.String()), text)
}

// awaitChange continues the call before it, and so keeps what that had to say.
func (c *call) awaitChange(args *pb.AwaitChange) error {
	last := c.shared.History.Newest()
	_, err := c.waitUntil(min(time.Duration(args.GetTimeoutMs())*time.Millisecond, longestWait), func() bool { return c.differsFrom(last) })
	if last != nil {
		c.snapshot.Result, c.snapshot.Unmasked = last.Result, last.Unmasked
		c.snapshot.Outcome = &pb.Outcome{ResultKind: last.Outcome.ResultKind, Targets: last.Outcome.Targets, Notes: slices.Clone(last.Outcome.Notes)}
	}
	return err
}

func (c *call) differsFrom(last *history.Snapshot) bool {
	c.group.AnnounceTabs(c.ctx)
	page := c.tab.Page()
	if last == nil {
		return true
	}
	page.Focus = last.Page.Focus
	return c.tab.Lines() != last.Root || !c.shared.Journal.Empty() || !proto.Equal(page, last.Page)
}
