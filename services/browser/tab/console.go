package tab

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

const (
	longestMessage   = 10_000
	mostConsoleBytes = 4 << 20
	mostStackFrames  = 10
)

type logged struct {
	event      *pb.Event
	navigation int
	size       int
}

// handleConsole reports whether the event was a console message or an uncaught error.
func (t *Tab) handleConsole(method string, params gjson.Result) bool {
	message := &pb.ConsoleMessage{}
	switch method {
	case "Runtime.consoleAPICalled":
		kind := params.Get("type").Str
		if kind == "endGroup" || kind == "clear" {
			return true
		}
		message.Level, message.Message = levelOf(kind), formatArguments(params.Get("args").Array())
		if message.Level == "error" || message.Level == "warning" || kind == "trace" {
			message.Stack = stackOf(params.Get("stackTrace"))
		}
	case "Runtime.exceptionThrown":
		details := params.Get("exceptionDetails")
		message.Level, message.Message, message.Stack = "error", "Uncaught "+Thrown(details), stackOf(details.Get("stackTrace"))
	case "Log.entryAdded":
		// Failed requests are reported as requests, and a worker's messages come from the worker.
		params = params.Get("entry")
		if source := params.Get("source").Str; source == "worker" || (source == "network" && params.Get("networkRequestId").Exists()) {
			return true
		}
		message.Level, message.Message = levelOf(params.Get("level").Str), params.Get("text").Str
		if message.Level == "debug" { // the browser's advice to developers
			return true
		}
		if strings.HasPrefix(message.Message, "Blocked script execution in ") { // the sensor's own listeners, in a sandboxed frame
			return true
		}
	default:
		return false
	}
	message.Message, message.Timestamp = clean(message.Message, longestMessage), params.Get("timestamp").Num
	t.log(message)
	return true
}

func (t *Tab) log(message *pb.ConsoleMessage) {
	entry := logged{&pb.Event{Kind: &pb.Event_Console{Console: message}}, t.navigations, len(message.Message) + len(message.Stack) + entryOverhead}
	t.console, t.consoleSize = append(t.console, entry), t.consoleSize+entry.size
	for t.consoleSize > mostConsoleBytes {
		t.consoleSize -= t.console[0].size
		t.console[0] = logged{}
		t.console = t.console[1:]
	}
	if t.group.current == t {
		t.group.Journal.add(history.Entry{Event: entry.event}, entry.size, message.Level == "error")
	}
}

// Console returns the messages since the last navigation, or all that are held.
func (t *Tab) Console(all bool) []*pb.Event {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	var events []*pb.Event
	for _, entry := range t.console {
		if all || entry.navigation == t.navigations {
			events = append(events, entry.event)
		}
	}
	return events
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

// Thrown returns what CDP's exception details say was thrown, without its stack.
func Thrown(details gjson.Result) string {
	if exception := details.Get("exception"); exception.Exists() {
		return describeValue(exception)
	}
	return strings.TrimPrefix(details.Get("text").Str, "Uncaught ")
}

func stackOf(trace gjson.Result) string {
	var lines []string
	trace.Get("callFrames").ForEach(func(_, call gjson.Result) bool {
		if url := call.Get("url").Str; url != sensor.HooksURL {
			name := cmp.Or(call.Get("functionName").Str, "<anonymous>")
			lines = append(lines, fmt.Sprintf("at %s (%s:%d:%d)", name, snapshot.Cut(url, 500), call.Get("lineNumber").Int()+1, call.Get("columnNumber").Int()+1))
		}
		return len(lines) < mostStackFrames
	})
	return clean(strings.Join(lines, "\n"), longestMessage)
}

var placeholder = regexp.MustCompile(`%[sdifoOc]`)

// formatArguments joins a console call's arguments as the console does, filling in a format string.
func formatArguments(args []gjson.Result) string {
	var parts []string
	if len(args) > 1 && args[0].Get("type").Str == "string" {
		format := args[0].Get("value").Str
		args = args[1:]
		parts = append(parts, placeholder.ReplaceAllStringFunc(format, func(verb string) string {
			if len(args) == 0 {
				return verb
			}
			arg := args[0]
			args = args[1:]
			if verb == "%c" {
				return ""
			}
			return describeValue(arg)
		}))
	}
	for _, arg := range args {
		parts = append(parts, describeValue(arg))
	}
	return strings.Join(parts, " ")
}

func describeValue(object gjson.Result) string {
	description, preview := object.Get("description").Str, object.Get("preview")
	switch subtype := object.Get("subtype").Str; {
	case subtype == "error":
		text, _, _ := strings.Cut(description, "\n    at ")
		return text
	case preview.Exists() && (subtype == "" || subtype == "array"):
		return describePreview(preview, subtype == "array")
	case description != "":
		return description
	case subtype == "null":
		return subtype
	case object.Get("value").Exists():
		return object.Get("value").String()
	}
	return object.Get("type").Str
}

func describePreview(preview gjson.Result, isArray bool) string {
	var fields []string
	for _, property := range preview.Get("properties").Array() {
		value := property.Get("value").Str
		if property.Get("type").Str == "string" {
			value = `"` + value + `"`
		}
		if !isArray {
			value = property.Get("name").Str + ": " + value
		}
		fields = append(fields, value)
	}
	if preview.Get("overflow").Bool() {
		fields = append(fields, "…")
	}
	if isArray {
		return "[" + strings.Join(fields, ", ") + "]"
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
