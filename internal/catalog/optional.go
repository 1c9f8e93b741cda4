package catalog

import "slices"

// optionalTools are offered only with their value of --caps.
func optionalTools() []Tool {
	return slices.Concat(
		capability("vision", visionTools()),
		capability("pdf", []Tool{
			{Name: "pdf_save", Traits: Looks | MakesFile, About: "Save the page as a PDF", Params: []Param{filename().obvious()}},
		}),
		capability("storage", slices.Concat(cookieTools(), storageTools("localstorage", "localStorage"), storageTools("sessionstorage", "sessionStorage"))),
		capability("network", networkTools()),
		capability(Testing, testingTools()),
		environmentTools(),
	)
}

func capability(name string, tools []Tool) []Tool {
	for i := range tools {
		tools[i].Capability = name
	}
	return tools
}

func visionTools() []Tool {
	pixel := func(name string) Param { return number(name, "").needed() }
	return []Tool{
		{Name: "mouse_move_xy", Traits: Acts, About: "Move the mouse to a point, in CSS pixels of the viewport", Params: []Param{
			element().hidden(), pixel("x"), pixel("y"),
		}},
		{Name: "mouse_click_xy", Traits: Acts, About: "Click at a point", Params: []Param{
			element().hidden(), pixel("x"), pixel("y"), button(), count("clickCount", ""), number("delay", "Milliseconds held down"),
		}},
		{Name: "mouse_drag_xy", Traits: Acts, About: "Drag from one point to another", Params: []Param{
			element().hidden(), pixel("startX"), pixel("startY"), pixel("endX"), pixel("endY"),
		}},
		{Name: "mouse_down", Traits: Acts, About: "Press a mouse button", Params: []Param{button()}},
		{Name: "mouse_up", Traits: Acts, About: "Release a mouse button", Params: []Param{button()}},
		{Name: "mouse_wheel", Traits: Acts, About: "Turn the mouse wheel", Params: []Param{number("deltaX", ""), number("deltaY", "")}},
	}
}

func cookieTools() []Tool {
	name, domain, path := Text("name", "").needed(), Text("domain", ""), Text("path", "")
	return []Tool{
		{Name: "cookie_list", Traits: Looks | Discloses, About: "List cookies", Params: []Param{domain, path, page()}},
		{Name: "cookie_get", Traits: Looks | Discloses, About: "Get a cookie", Params: []Param{name}},
		{Name: "cookie_set", Traits: Acts, About: "Set a cookie, by default for the current page", Params: []Param{
			name, Text("value", "").needed(), domain, path, number("expires", "Unix time in seconds"),
			boolean("httpOnly", ""), boolean("secure", ""), choice("sameSite", "", "Strict", "Lax", "None"),
		}},
		{Name: "cookie_delete", Traits: Acts, About: "Delete a cookie", Params: []Param{name, domain, path}},
		{Name: "cookie_clear", Traits: Acts, About: "Delete all cookies"},
		{Name: "storage_state", Traits: Looks | MakesFile, About: "Save cookies, local storage and IndexedDB, in Playwright's format", Params: []Param{filename().obvious()}},
		{Name: "set_storage_state", Traits: Acts, About: "Replace cookies and stored data from a saved file", Params: []Param{
			Text("filename", "").needed().means(Input),
		}},
	}
}

func storageTools(prefix, store string) []Tool {
	key := Text("key", "").needed()
	return []Tool{
		{Name: prefix + "_list", Traits: Looks | Discloses, About: "List " + store, Params: []Param{page()}},
		{Name: prefix + "_get", Traits: Looks | Discloses, About: "Get a " + store + " item", Params: []Param{key, page()}},
		{Name: prefix + "_set", Traits: Acts, About: "Set a " + store + " item", Params: []Param{key, Text("value", "").needed()}},
		{Name: prefix + "_delete", Traits: Acts, About: "Delete a " + store + " item", Params: []Param{key}},
		{Name: prefix + "_clear", Traits: Acts, About: "Empty " + store},
	}
}

func networkTools() []Tool {
	return []Tool{
		{Name: "route", Traits: Acts, About: "Mock, abort or change the requests that match a URL glob", Params: []Param{
			Text("pattern", "Such as **/api/*").needed(),
			choice("resourceType", "", "document", "stylesheet", "image", "media", "font", "script", "texttrack", "xhr", "fetch",
				"eventsource", "manifest", "beacon", "ping", "cspreport", "other"),
			choice("abort", "Fail with this error", "failed", "aborted", "accessdenied", "addressunreachable", "blockedbyclient",
				"blockedbyresponse", "connectionaborted", "connectionclosed", "connectionfailed", "connectionrefused",
				"connectionreset", "internetdisconnected", "namenotresolved", "timedout"),
			count("status", "Default 200"), Text("body", ""), Text("bodyFile", "Read again for each request"), Text("contentType", ""),
			list("headers", `"Name: Value", added to a mocked response, or else to the request`, Text("", "")),
			Text("removeHeaders", "Request headers, separated by commas"),
			Text("allowOrigin", "The response's Access-Control-Allow-Origin"), Text("upstream", "A URL to fetch instead"),
		}},
		{Name: "route_list", Traits: Looks | UnderDialog, About: "List routes", Params: []Param{page()}},
		{Name: "unroute", Traits: Acts, About: "Remove a pattern's routes, or all", Params: []Param{Text("pattern", "").obvious()}},
		{Name: "har_save", Traits: Looks | MakesFile, About: "Save the session's requests as a HAR file, with secrets masked", Params: []Param{filename().obvious()}},
		{Name: "network_state_set", Traits: Acts, About: "Go offline or online", Params: []Param{choice("state", "", "online", "offline").needed()}},
	}
}
