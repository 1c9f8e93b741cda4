package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/journal"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

const (
	longestMessage = 10_000
	// consoleRoom is how many bytes of messages a tab holds in each tier.
	consoleRoom     = 2 << 20
	mostStackFrames = 10
)

type logged struct {
	// located is the event with its stack through the source maps, once that is known.
	event, located *pb.Event
	navigation     int
	size           int
	order          int
}

// Console holds a tab's console messages and uncaught errors, under the group's mu.
type Console struct {
	tab     *Tab
	entries [tiers][]logged
	size    [tiers]int
	count   int
	dropped dropCount
}

// handle reports whether the event was a console message or an uncaught error.
func (c *Console) handle(event cdp.Event) bool {
	message := &pb.ConsoleMessage{}
	switch event := event.(type) {
	case *cdp.ConsoleCalled:
		if event.Type == "endGroup" || event.Type == "clear" {
			return true
		}
		message.Level, message.Message, message.Timestamp = levelOf(event.Type), formatArguments(event.Args), event.Timestamp
		if message.Level == "error" || message.Level == "warning" || event.Type == "trace" {
			message.Stack = cmp.Or(stackOfLogged(event.Args), stackOf(event.Stack))
		}
	case *cdp.ExceptionThrown:
		message.Level, message.Message, message.Timestamp = "error", "Uncaught "+Thrown(&event.Details), event.Timestamp
		message.Stack = stackOf(event.Details.Stack)
	case *cdp.Logged:
		// Failed requests are reported as requests, and a worker's messages come from the worker.
		entry := event.Entry
		if entry.Source == "worker" || (entry.Source == "network" && entry.RequestID != "") {
			return true
		}
		message.Level, message.Message, message.Timestamp = levelOf(entry.Level), entry.Text, entry.Timestamp
		if message.Level == "debug" { // the browser's advice to developers
			return true
		}
		if strings.HasPrefix(message.Message, "Blocked script execution in ") { // the sensor's own listeners, in a sandboxed frame
			return true
		}
	default:
		return false
	}
	message.Message = clean(message.Message, longestMessage)
	c.log(message)
	return true
}

func (c *Console) log(message *pb.ConsoleMessage) {
	t := c.tab
	c.count++
	entry := logged{&pb.Event{Kind: &pb.Event_Console{Console: message}}, nil, t.navigations, len(message.Message) + len(message.Stack) + journal.EntryOverhead, c.count}
	kind := routine
	switch message.Level {
	case "error":
		kind = failing
	case "warning":
		kind = notable
	}
	c.entries[kind], c.size[kind] = append(c.entries[kind], entry), c.size[kind]+entry.size
	for c.size[kind] > consoleRoom {
		oldest := &c.entries[kind][0]
		c.dropped.add(t, oldest.navigation, kind)
		c.size[kind], c.entries[kind], *oldest = c.size[kind]-oldest.size, c.entries[kind][1:], logged{}
	}
	if t.group.current == t && t.group.settings.reportsConsole(message.Level) {
		t.group.Journal.Add(history.Entry{Event: entry.event}, entry.size, message.Level == "error")
	}
}

// Messages returns the messages since the last navigation, or all that are held, and counts the rest.
func (c *Console) Messages(all bool) ([]*pb.Event, Dropped) {
	c.tab.group.mu.Lock()
	defer c.tab.group.mu.Unlock()
	var events []*pb.Event
	entries := slices.Concat(c.entries[:]...)
	slices.SortFunc(entries, func(a, b logged) int { return cmp.Compare(a.order, b.order) })
	for _, entry := range entries {
		if all || entry.navigation == c.tab.navigations {
			events = append(events, entry.event)
		}
	}
	return events, c.dropped.get(c.tab, all)
}

// clean makes text from an event fit for a proto, and frees the event's buffer.
func clean(text string, limit int) string {
	return strings.Clone(snapshot.Cut(strings.ToValidUTF8(text, "\uFFFD"), limit))
}

func levelOf(kind string) string {
	switch kind {
	case "error", "assert":
		return "error"
	case "warning", "info", "debug":
		return kind
	case "verbose":
		return "debug"
	}
	return "log"
}

func stackOf(stack cdp.Stack) string {
	var lines []string
	for _, call := range stack.Frames {
		if call.URL != sensor.HooksURL && len(lines) < mostStackFrames {
			lines = append(lines, fmt.Sprintf("at %s (%s:%d:%d)", cmp.Or(call.Function, "<anonymous>"), snapshot.Cut(call.URL, 500), call.Line+1, call.Column+1))
		}
	}
	return clean(strings.Join(lines, "\n"), longestMessage)
}
