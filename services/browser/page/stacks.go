package page

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/sensor"
	"github.com/pagesift/pagesift/services/browser/sourcemap"
)

const (
	// An action's reply waits less long for a source map than a question about the source does.
	mapWaitInAction = time.Second
	mapWait         = 5 * time.Second
	mostLocated     = 100
)

// LocateErrors puts the stacks of the errors among entries through their source maps.
func (c *Console) LocateErrors(ctx context.Context, entries []history.Entry) {
	var errors []*pb.Event
	for _, entry := range entries {
		if message := entry.Event.GetConsole(); message.GetLevel() == "error" && message.GetStack() != "" {
			errors = append(errors, entry.Event)
		}
	}
	if len(errors) == 0 {
		return
	}
	located := c.locate(ctx, mapWaitInAction, errors)
	for i, entry := range entries {
		if event := located[entry.Event]; event != nil {
			entries[i].Event = event
		}
	}
}

// Locate puts the stacks of a list of messages through their source maps.
func (c *Console) Locate(ctx context.Context, events []*pb.Event) {
	located := c.locate(ctx, mapWait, events)
	for i, event := range events {
		if located[event] != nil {
			events[i] = located[event]
		}
	}
}

// locate returns copies of messages, which earlier snapshots may share. Those of an earlier document stay as they
// were located then.
func (c *Console) locate(ctx context.Context, limit time.Duration, events []*pb.Event) map[*pb.Event]*pb.Event {
	t, located := c.tab, make(map[*pb.Event]*pb.Event, len(events))
	for _, event := range events {
		located[event] = nil
	}
	stacks := map[string]string{}
	var due []*pb.Event
	t.group.mu.Lock()
	for _, entry := range slices.Backward(slices.Concat(c.entries[:]...)) {
		stack := entry.event.GetConsole().GetStack()
		_, again := stacks[stack]
		if _, wanted := located[entry.event]; wanted && entry.located != nil {
			located[entry.event] = entry.located
		} else if wanted && stack != "" && entry.navigation == t.navigations && (again || len(stacks) < mostLocated) {
			stacks[stack], due = stack, append(due, entry.event)
		}
	}
	sessions := slices.Collect(maps.Keys(t.Sources.complainers))
	t.group.mu.Unlock()
	if len(due) == 0 {
		return located
	}

	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	t.Sources.rewrite(ctx, sessions, stacks)
	for _, event := range due {
		if stack := event.GetConsole().Stack; stacks[stack] != stack {
			located[event] = proto.CloneOf(event)
			located[event].GetConsole().Stack = clean(stacks[stack], longestMessage)
		}
	}
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	for _, entries := range c.entries {
		for i, entry := range entries {
			if event := located[entry.event]; event != nil && ctx.Err() == nil { // a map that was late may serve next time
				entries[i].located = event
			}
		}
	}
	return located
}

// rewrite gives each stack, a key, its located form as its value.
func (s *Sources) rewrite(ctx context.Context, sessions []*cdp.Session, stacks map[string]string) {
	frames := map[string][]sourcemap.Frame{}
	var spots []spot
	for stack := range stacks {
		frames[stack] = sourcemap.ParseStack(stack)
		for _, frame := range frames[stack] {
			spots = append(spots, spot{Position: frame.Position})
		}
	}
	sources := map[sourcemap.Position]sourcemap.Position{}
	for i, source := range s.locate(ctx, sessions, spots) {
		sources[spots[i].Position] = source
	}
	for stack := range stacks {
		if len(frames[stack]) > 0 {
			stacks[stack] = sourcemap.Rewrite(frames[stack], func(p sourcemap.Position) sourcemap.Position { return sources[p] })
		}
	}
}

// stackOfLogged returns the stack of the first error among a console call's arguments. It says where the fault is,
// while the call's own says only where it was caught.
func stackOfLogged(args []cdp.Object) string {
	var lines []string
	if i := slices.IndexFunc(args, func(arg cdp.Object) bool { return arg.Subtype == "error" }); i >= 0 {
		for _, frame := range sourcemap.ParseStack(args[i].Description) {
			if frame.URL != sensor.HooksURL && len(lines) < mostStackFrames {
				lines = append(lines, frame.String())
			}
		}
	}
	return clean(strings.Join(lines, "\n"), longestMessage)
}
