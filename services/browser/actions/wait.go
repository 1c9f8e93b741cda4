package actions

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/fault"
)

const (
	// lookEvery is how soon a wait notices what no mutation announces, such as a value that a script set.
	lookEvery = 100 * time.Millisecond
	// restBetweenLooks keeps a wait from taking over the main thread of a page that never stops changing.
	restBetweenLooks = 10 * time.Millisecond
)

// waitUntil looks at the page whenever it may have changed, and reports whether done held in time.
func waitUntil(c *Call, limit time.Duration, done func() bool) (bool, error) {
	deadline := time.Now().Add(limit)
	for {
		if err := cmp.Or(c.sync(), c.finishStep()); err != nil {
			return false, err
		}
		if done() {
			// What the change sets going in turn belongs in the same reply.
			return true, c.tab.Follow(c.ctx, time.Until(deadline))
		}
		left := time.Until(deadline)
		if left <= 0 {
			return false, nil
		}
		rested := time.After(min(left, restBetweenLooks))
		if err := c.tab.Mirror.AwaitMutation(c.ctx, min(left, lookEvery)); err != nil {
			return false, err
		}
		<-rested
	}
}

func waitFor(c *Call, args *pb.WaitFor) error {
	seconds, text, gone := args.GetTime(), fold(args.GetText()), fold(args.GetTextGone())
	if !(seconds >= 0 && seconds <= catalog.MaxWait.Seconds()) {
		return fault.Invalid("time must be from 0 to %v seconds", catalog.MaxWait.Seconds())
	}
	if seconds == 0 && text == "" && gone == "" && !args.GetReload() {
		return fault.Invalid("give time, text, textGone or reload")
	}
	limit := cmp.Or(time.Duration(seconds*float64(time.Second)), c.settings.ActionTimeout)
	if args.GetReload() {
		if err := awaitReload(c, limit); err != nil || c.Failure != nil || text+gone == "" {
			return err
		}
	}
	var lookedAt *axtree.Node
	came, err := waitUntil(c, limit, func() bool {
		lines := c.tab.Mirror.Lines()
		if c.tab.Dialogs.Blocked() != nil || (text != "" && c.group.Journal.Announced(func(said string) bool { return strings.Contains(fold(said), text) })) {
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
	var whole strings.Builder
	var visit func(*axtree.Node)
	visit = func(n *axtree.Node) {
		for _, part := range []string{n.Element.GetName(), n.Element.GetText(), n.Element.GetValue()} {
			whole.WriteString(part + " ")
		}
		for _, child := range n.Children {
			visit(child)
		}
	}
	visit(root)
	return strings.Contains(fold(whole.String()), text)
}

// awaitChange continues an earlier call, and so keeps what that had to say.
func awaitChange(c *Call, args *pb.AwaitChange) (err error) {
	last := c.group.History.Newest()
	if args.GetSnapshot() != 0 {
		if last, err = c.group.History.Get(args.GetSnapshot()); err != nil {
			return err
		}
	}
	_, err = waitUntil(c, min(time.Duration(args.GetTimeoutMs())*time.Millisecond, catalog.MaxWait), func() bool {
		// A watcher's snapshot may have taken the events since.
		return c.tab.DiffersFrom(c.ctx, last) || c.group.History.HasEventsAfter(last.ID)
	})
	c.tab.Reloads.Claim()
	if last != nil {
		c.Snapshot.Result, c.Snapshot.Unmasked, c.Snapshot.Outcome = last.Result, last.Unmasked, proto.CloneOf(last.Outcome)
	}
	return err
}
