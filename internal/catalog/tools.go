package catalog

const configureAbout = `Set the session's reply options, also accepted in any tool's filter. "", [] or 0 clears one. jq's input: ` +
	`{url,title,changes:[{type:"added|removed|modified|moved|transient",changed:[field],parent,before,` +
	`element:{ref,role,text,attributes:{tag,class,href,disabled,…}}}],console_activity:[{level,message,timestamp}],` +
	`network_activity:[{method,url,status,failed}]}; browser_snapshot adds elements:[element]. Example: ` +
	`.elements[]|select(.role=="link")|{text,href:.attributes.href}`

const batchAbout = `The fastest way to work: run many steps, even across pages, in one call. Stops at the first failure; returns one diff. script:
open example.com/login
type textbox "Email" ann@example.test --submit
click button "Delete" in row "Ann" --expect deleted
find "Last login"`

// Parameters that several tools share.

func targetNamed(name, alias string) Param {
	return Text(name, "").or(alias).means(Target).help(`a ref, role "name", text=… or a CSS selector; in ROLE "TEXT" narrows it`)
}

func target() Param   { return targetNamed("target", "ref") }
func element() Param  { return Text("element", "").ignored() } // Playwright MCP's label for a target, which needs none
func filename() Param { return Text("filename", "Save to this file").means(Output) }
func paths() Param    { return list("paths", "", Text("", "")).means(Input) }
func page() Param     { return count("page", "").help("which page of an over-budget reply, from 1") }
func button() Param   { return choice("button", "", "left", "right", "middle") }

func media(name string, choices ...string) Param {
	return Param{Name: name, Kind: String, Choices: append(choices, "reset"), Resets: true}
}

func actionTools() []Tool {
	return []Tool{
		{Name: "navigate", Verb: "open", Traits: Acts | UnderDialog | OpensPage, Example: "open localhost:3000",
			About:  "Open a URL and return the page. Every other action returns what it changed, so no snapshot is needed after it",
			Params: []Param{Text("url", "").needed()}},
		{Name: "navigate_back", Verb: "back", Traits: Acts, About: "Go back in history"},
		{Name: "navigate_forward", Verb: "forward", Traits: Acts, About: "Go forward in history"},
		{Name: "reload", Traits: Acts, About: "Reload the page"},
		{Name: "click", Traits: Acts, Example: `click button "Delete" in row "Ann" --expect deleted`,
			About: `Click an element. Any target is a ref, role "name", text=… or CSS, optionally followed by in row "text"`,
			Params: []Param{
				element(), target().needed(), boolean("doubleClick", ""), button(),
				list("modifiers", "", choice("", "", "Alt", "Control", "ControlOrMeta", "Meta", "Shift").needed()).separated(),
				Text("selectText", "Select this text in it instead"),
			}},
		{Name: "type", Verb: "fill", Traits: Acts, About: "Replace a field's text", Example: "type textbox Search lamp --submit",
			Params: []Param{
				element(), target().needed(), Text("text", "").needed(), boolean("submit", "Then press Enter"),
				boolean("slowly", "Key by key, at the caret"), boolean("paste", "At the caret"),
			}},
		{Name: "press_key", Verb: "press", Traits: Acts, About: "Press a key, such as a, ArrowLeft or Control+A", Example: "press Escape",
			Params: []Param{Text("key", "").needed()}},
		{Name: "hover", Traits: Acts, About: "Hover over an element", Example: "hover link Products",
			Params: []Param{element(), target().needed()}},
		{Name: "select_option", Verb: "select", Traits: Acts, About: "Choose dropdown options by label or value", Example: "select combobox Size Large",
			Params: []Param{element(), target().needed(), list("values", "", Text("", "")).needed()}},
		{Name: "fill_form", Traits: Acts, About: "Fill several fields",
			Example: `fill_form '{"target": "e4", "value": "York"}' '{"target": "e6", "value": "true"}'`,
			Params: []Param{
				list("fields", "", object("", "",
					element(), target().needed(), Text("name", ""),
					choice("type", "", "textbox", "checkbox", "radio", "combobox", "slider"),
					Text("value", "Text, option label, or true/false").needed(),
				)).needed(),
			}},
		{Name: "drag", Traits: Acts, About: "Drag one element onto another", Example: "drag listitem Paint list Done",
			Params: []Param{
				Text("startElement", "").ignored(), targetNamed("startTarget", "startRef").needed(),
				Text("endElement", "").ignored(), targetNamed("endTarget", "endRef").needed(),
				choice("position", "", "before", "after"), number("offsetX", "").help("pixels to the right of where it would end"),
				number("offsetY", "").help("pixels below where it would end"),
			}},
		{Name: "drop", Traits: Acts, About: "Drop outside files or data onto an element", Example: "drop e7 photo.png",
			Params: []Param{element(), target().needed(), paths().obvious(), dictionary("data", "MIME type to text", new(Text("", "")))}},
		{Name: "scroll", Traits: Acts, About: "Scroll the page, or the scroller around target", Example: "scroll bottom",
			Params: []Param{
				element().hidden(), target().obvious(), choice("direction", "", "down", "up", "left", "right", "top", "bottom").obvious(),
				number("pixels", "Default one screen").obvious(),
			}},
		{Name: "file_upload", Verb: "upload", Traits: Acts, About: "Answer the open file chooser; no paths cancels it", Example: "upload photo.png",
			Params: []Param{paths().obvious()}},
		{Name: "handle_dialog", Traits: Acts | UnderDialog, About: "Answer the open dialog", Example: "handle_dialog true",
			Params: []Param{boolean("accept", "").needed(), Text("promptText", "").obvious()}},
		{Name: "evaluate", Verb: "eval", Traits: Acts, About: "Run JavaScript in the page", Example: "eval '() => document.title'",
			Params: []Param{
				Text("function", "() => …, or (el) => … with target").needed(), element(), target().obvious(),
				choice("format", "", "default", "json", "string"), filename(),
			}},
		{Name: "wait_for", Verb: "wait", Traits: Acts, About: "Wait for text to appear or go, a time, or a hot reload", Example: `wait "Export ready"`,
			Params: []Param{
				Text("text", "").obvious(), Text("textGone", ""), number("time", "Seconds, at most 30; with a text, the time limit").obvious(),
				boolean("reload", "After saving a file").help("wait for the development server's hot reload, or its error"),
			}},
		{Name: "tabs", Traits: SetsUp | Acts | UnderDialog, About: "List, open, close or select tabs", Example: "tabs select 1",
			Params: []Param{
				choice("action", "", "list", "new", "close", "select").needed(), count("index", "Default the current tab").obvious(),
				Text("url", "").obvious(), Text("isolatedContext", "Name of a separate cookie and storage context"),
			}},
		{Name: "resize", Traits: SetsUp | Acts, About: "Resize the viewport", Example: "resize 390 844",
			Params: []Param{count("width", "").needed(), count("height", "").needed()}},
		{Name: "emulate_media", Traits: SetsUp | Acts, About: "Emulate CSS media features", Example: "emulate_media --color-scheme dark",
			Params: []Param{
				media("colorScheme", "light", "dark"), media("reducedMotion", "reduce", "no-preference"),
				media("forcedColors", "active", "none"), media("contrast", "more", "no-preference"), media("media", "screen", "print"),
			}},
		{Name: "batch", Traits: Acts | UnderDialog, About: batchAbout, Help: "Run many steps, even across pages, with one diff",
			Params: []Param{
				Text("script", "").help("steps, one to a line"),
				list("steps", "Instead of script", object("", "", Text("tool", "").needed(), dictionary("args", "", nil))),
			}},
	}
}

func viewTools() []Tool {
	return []Tool{
		{Name: "snapshot", Traits: Looks | UnderDialog, About: "The page's accessibility tree, with refs", Example: "snapshot navigation",
			Params: []Param{target().obvious(), count("depth", ""), boolean("boxes", "Add bounding boxes"), filterParam(), page(), filename()}},
		{Name: "changes", Traits: Looks | UnderDialog, About: "The last diff again, or the diff since a checkpoint",
			Example: "changes --pattern Total", Params: []Param{
				Text("since", "").help("a checkpoint's name"), boolean("layout", "Also moves, sizes, colours").help("with since, also what moved, resized or was restyled"),
				filterParam(), page(), count("step", "").help("with page, the step of the last script whose diff to go on with"),
			}},
		{Name: "checkpoint", Traits: Looks, About: "Name the page's state, to compare after an edit", Example: "checkpoint before",
			Params: []Param{Text("name", "").needed()}},
		{Name: "inspect", Traits: Looks, About: "An element's box, why hidden, CSS rules, listeners and component, with file:line", Example: "inspect button Save",
			Params: []Param{
				element().hidden(), target().needed(),
				Text("property", "").hidden().help("only this CSS property, with its overridden declarations"), page().hidden(),
			}},
		{Name: "find", Traits: Looks | UnderDialog, About: "Find text on the page, with refs and ancestors", Example: `find "Last login"`,
			Params: []Param{
				Text("text", "Ignores case").obvious(), Text("regex", "Instead of text; /x/i ignores case"), count("maxResults", ""), page(), filename(),
			}},
		{Name: "read", Traits: Looks | UnderDialog, About: "The page or target as Markdown", Example: "read --pattern Install",
			Params: []Param{target().obvious(), boolean("outline", "Headings only"), Text("pattern", "Only sections matching this regex"), page()}},
		{Name: "console_messages", Verb: "console", Traits: Looks | UnderDialog, About: "List console messages", Example: "console error",
			Params: []Param{
				choice("level", "Least severe level, default info", "error", "warning", "info", "debug").obvious(),
				boolean("all", "Also before the last navigation"), filterParam(), page(), filename(),
			}},
		{Name: "network_requests", Verb: "requests", Traits: Looks | UnderDialog, About: "List requests, numbered", Example: "requests /api/",
			Params: []Param{
				boolean("static", "Also images, scripts and fonts that loaded"), Text("filter", "URL regex").obvious(),
				Text("jqExpression", "").flag("jq", ""), boolean("all", "Also before the last navigation"), page(), filename(),
			}},
		{Name: "network_request", Traits: Looks, About: "One request's headers and bodies", Example: "network_request 4 response-body",
			Params: []Param{
				count("index", "From browser_network_requests").needed().help("its number in the list of requests"),
				choice("part", "", "request-headers", "request-body", "response-headers", "response-body").obvious(), page(), filename(),
			}},
		{Name: "take_screenshot", Verb: "screenshot", Traits: Looks | MakesFile, Example: "screenshot --filename page.png",
			About: "An image of the page or target. To act, use the snapshot's refs",
			Params: []Param{
				element(), target().obvious(), choice("type", "", "png", "jpeg", "webp"), boolean("fullPage", ""),
				choice("scale", "", "css", "device"), boolean("omitBackground", ""), boolean("labels", "Draw refs"), filename(),
				count("maxSide", "").hidden().help("the longest side in pixels: by default 2000, or 8000 for a file"),
			}},
		{Name: "configure_snapshots", Traits: SetsUp, About: configureAbout, Help: "Set the filter options of the session's replies",
			Example: "configure_snapshots --max-snapshot-tokens 2000", Params: Options()},
		{Name: "close", About: "Close all tabs"},
	}
}

// MaxImageSide is the longest side of a screenshot, in pixels.
const MaxImageSide = 8000
