package gateway

import (
	"context"
	"slices"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// A tool is one row of the table. Its name is "browser_" and a field of pb.Action, which its parameters fill.
type tool struct {
	name  string
	about string
	// capability is the value of --caps that offers the tool. Empty means always.
	capability string
	kind       kind
	params     []param
	// run replaces the kind's way of answering.
	run func(*call, context.Context) (Result, error)
	// prepare adds to the action what the arguments only name, such as the contents of files.
	prepare func(*Gateway, args, *pb.Action) error
}

type kind int

const (
	// action may change the page. It takes `filter` and `until`, can be a step of a batch, and replies with the diff.
	action kind = iota
	// view only looks. It replies with its result and leaves the baseline alone.
	view
	// control is neither.
	control
)

// What holds for all tools is said once, in these two descriptions.
const navigateAbout = `Open a URL and return the page. Every other action returns only what it changed (+ added, - removed, ~ modified), ` +
	`so no snapshot is needed after it. On any action, filter narrows the reply: see browser_configure_snapshots.`

const configureAbout = `Set the session's reply options, also accepted in any tool's filter. "", [] or 0 clears one. jq's input: ` +
	`{url,title,changes:[{type:"added|removed|modified|moved|transient",changed:[field],parent,before,` +
	`element:{ref,role,text,attributes:{tag,class,href,disabled,…}}}],console_activity:[{level,message,timestamp}],` +
	`network_activity:[{method,url,status,failed}]}; browser_snapshot adds elements:[element]. Examples: ` +
	`.changes[]|select(.type=="added" and .element.role=="button") or .elements[]|select(.role=="link")|{text,href:.attributes.href}`

// Parameters that several tools share.
func target() param   { return text("target", `Ref, CSS selector or role "name"`).or("ref") }
func element() param  { return text("element", "") } // Playwright MCP's label for a target, which needs none
func filename() param { return text("filename", "Save to this file") }
func page() param     { return count("page", "") }
func button() param   { return choice("button", "", "left", "right", "middle") }

func media(name string, choices ...string) param {
	return param{name: name, kind: "string", choices: append(choices, "reset"), resets: true}
}

func actionParams() []param {
	return []param{filterParam(), text("until", "Regex: reply once a change matches")}
}

// allTools lists every tool, in the order of the reference.
func allTools() []tool {
	tools := slices.Concat(actionTools(), viewTools(), optionalTools())
	for i := range tools {
		if tools[i].kind == action {
			tools[i].params = append(tools[i].params, actionParams()...)
		}
	}
	return tools
}

func actionTools() []tool {
	return []tool{
		{name: "navigate", about: navigateAbout, params: []param{text("url", "").needed()}},
		{name: "navigate_back", about: "Go back in history"},
		{name: "click", about: "Click an element", params: []param{
			element(), target().needed(), boolean("doubleClick", ""), button(),
			list("modifiers", "", choice("", "", "Alt", "Control", "ControlOrMeta", "Meta", "Shift").needed()),
		}},
		{name: "type", about: "Replace a field's text", params: []param{
			element(), target().needed(), text("text", "").needed(), boolean("submit", "Then press Enter"), boolean("slowly", "Key by key"),
		}},
		{name: "press_key", about: "Press a key, such as a, ArrowLeft or Control+A", params: []param{text("key", "").needed()}},
		{name: "hover", about: "Hover over an element", params: []param{element(), target().needed()}},
		{name: "select_option", about: "Choose dropdown options by label or value", params: []param{
			element(), target().needed(), list("values", "", text("", "")).needed(),
		}},
		{name: "fill_form", about: "Fill several fields", params: []param{
			list("fields", "", object("", "",
				element(), target().needed(), text("name", ""),
				choice("type", "", "textbox", "checkbox", "radio", "combobox", "slider"),
				text("value", "Text, option label, or true/false").needed(),
			)).needed(),
		}},
		{name: "drag", about: "Drag one element onto another", params: []param{
			text("startElement", ""), text("startTarget", "").or("startRef").needed(),
			text("endElement", ""), text("endTarget", "").or("endRef").needed(),
		}},
		{name: "drop", about: "Drop outside files or data onto an element", prepare: attachFiles, params: []param{
			element(), target().needed(), list("paths", "", text("", "")), dictionary("data", "MIME type to text", text("", "")),
		}},
		{name: "scroll", about: "Scroll the page, or the scroller around target", params: []param{
			element().hidden(), target(), choice("direction", "", "down", "up", "left", "right", "top", "bottom"), number("pixels", "Default one screen"),
		}},
		{name: "file_upload", about: "Answer the open file chooser; no paths cancels it", prepare: attachFiles, params: []param{
			list("paths", "", text("", "")),
		}},
		{name: "handle_dialog", about: "Answer the open dialog", params: []param{boolean("accept", "").needed(), text("promptText", "")}},
		{name: "evaluate", about: "Run JavaScript in the page", run: (*call).evaluate, params: []param{
			text("function", "() => …, or (el) => … with target").needed(), element(), target(),
			choice("format", "", "default", "json", "string"), filename(),
		}},
		{name: "wait_for", about: "Wait for text to appear or go, or for a time", run: (*call).waitFor, params: []param{
			text("text", ""), text("textGone", ""), number("time", "Seconds, at most 30; with a text, the time limit"),
		}},
		{name: "tabs", about: "List, open, close or select tabs", run: (*call).tabs, params: []param{
			choice("action", "", "list", "new", "close", "select").needed(), count("index", "Default the current tab"), text("url", ""),
			text("isolatedContext", "Name of a separate cookie and storage context"),
		}},
		{name: "resize", about: "Resize the viewport", params: []param{count("width", "").needed(), count("height", "").needed()}},
		{name: "emulate_media", about: "Emulate CSS media features", params: []param{
			media("colorScheme", "light", "dark"), media("reducedMotion", "reduce", "no-preference"),
			media("forcedColors", "active", "none"), media("contrast", "more", "no-preference"), media("media", "screen", "print"),
		}},
		{name: "batch", about: "Run actions in order, stopping at the first failure; returns one diff", prepare: addSteps, params: []param{
			list("steps", "", object("", "", text("tool", "Such as browser_click").needed(), object("args", ""))).needed(),
		}},
	}
}

func viewTools() []tool {
	return []tool{
		{name: "snapshot", kind: view, run: (*call).snapshot, about: "The page's accessibility tree, with refs", params: []param{
			target(), count("depth", ""), boolean("boxes", "Add bounding boxes"), filterParam(), page(), filename(),
		}},
		{name: "changes", kind: view, run: (*call).changes, about: "The last action's diff again, with another filter or page", params: []param{
			filterParam(), page(),
		}},
		{name: "find", kind: view, run: (*call).find, about: "Find text on the page, with refs and ancestors", params: []param{
			text("text", "Ignores case"), text("regex", "Instead of text; /x/i ignores case"), count("maxResults", ""), page(), filename(),
		}},
		{name: "read", kind: view, run: (*call).read, about: "The page or target as Markdown", params: []param{
			target(), boolean("outline", "Headings only"), text("pattern", "Only sections matching this regex"), page(),
		}},
		{name: "console_messages", kind: view, about: "List console messages", params: []param{
			choice("level", "Least severe level, default info", "error", "warning", "info", "debug"),
			boolean("all", "Also before the last navigation"), filterParam(), page(), filename(),
		}},
		{name: "network_requests", kind: view, run: (*call).networkRequests, about: "List requests, numbered", params: []param{
			boolean("static", "Also images, scripts and fonts that loaded"), text("filter", "URL regex"), text("jqExpression", ""),
			boolean("all", "Also before the last navigation"), page(), filename(),
		}},
		{name: "network_request", kind: view, about: "One request's headers and bodies", params: []param{
			count("index", "From browser_network_requests").needed(),
			choice("part", "", "request-headers", "request-body", "response-headers", "response-body"), page(), filename(),
		}},
		{name: "take_screenshot", kind: view, run: (*call).screenshot, about: "An image of the page or target. To act, use the snapshot's refs", params: []param{
			element(), target(), choice("type", "", "png", "jpeg", "webp"), boolean("fullPage", ""),
			choice("scale", "", "css", "device"), boolean("omitBackground", ""), filename(),
		}},
		{name: "configure_snapshots", kind: control, run: (*call).configure, about: configureAbout, params: optionParams()},
		{name: "close", kind: control, run: (*call).close, about: "Close all tabs"},
	}
}
