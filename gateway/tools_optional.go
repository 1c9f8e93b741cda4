package gateway

import "slices"

// optionalTools are offered only with their value of --caps.
func optionalTools() []tool {
	return slices.Concat(
		capability("vision", visionTools()),
		capability("pdf", []tool{
			{name: "pdf_save", kind: view, run: (*call).saveFile, about: "Save the page as a PDF", params: []param{filename()}},
		}),
		capability("storage", slices.Concat(cookieTools(), storageTools("localstorage", "localStorage"), storageTools("sessionstorage", "sessionStorage"))),
		capability("network", networkTools()),
	)
}

func capability(name string, tools []tool) []tool {
	for i := range tools {
		tools[i].capability = name
	}
	return tools
}

func visionTools() []tool {
	pixel := func(name string) param { return number(name, "").needed() }
	return []tool{
		{name: "mouse_move_xy", about: "Move the mouse to a point, in CSS pixels of the viewport", params: []param{
			element().hidden(), pixel("x"), pixel("y"),
		}},
		{name: "mouse_click_xy", about: "Click at a point", params: []param{
			element().hidden(), pixel("x"), pixel("y"), button(), count("clickCount", ""), number("delay", "Milliseconds held down"),
		}},
		{name: "mouse_drag_xy", about: "Drag from one point to another", params: []param{
			element().hidden(), pixel("startX"), pixel("startY"), pixel("endX"), pixel("endY"),
		}},
		{name: "mouse_down", about: "Press a mouse button", params: []param{button()}},
		{name: "mouse_up", about: "Release a mouse button", params: []param{button()}},
		{name: "mouse_wheel", about: "Turn the mouse wheel", params: []param{number("deltaX", ""), number("deltaY", "")}},
	}
}

func cookieTools() []tool {
	name, domain, path := text("name", "").needed(), text("domain", ""), text("path", "")
	return []tool{
		{name: "cookie_list", kind: view, about: "List cookies", params: []param{domain, path, page()}},
		{name: "cookie_get", kind: view, about: "Get a cookie", params: []param{name}},
		{name: "cookie_set", about: "Set a cookie, by default for the current page", params: []param{
			name, text("value", "").needed(), domain, path, number("expires", "Unix time in seconds"),
			boolean("httpOnly", ""), boolean("secure", ""), choice("sameSite", "", "Strict", "Lax", "None"),
		}},
		{name: "cookie_delete", about: "Delete a cookie", params: []param{name, domain, path}},
		{name: "cookie_clear", about: "Delete all cookies"},
		{name: "storage_state", kind: view, run: (*call).saveFile, about: "Save cookies and local storage, in Playwright's format", params: []param{filename()}},
		{name: "set_storage_state", about: "Replace cookies and local storage from a saved file", prepare: attachStorageState, params: []param{
			text("filename", "").needed(),
		}},
	}
}

func storageTools(prefix, store string) []tool {
	key := text("key", "").needed()
	return []tool{
		{name: prefix + "_list", kind: view, about: "List " + store, params: []param{page()}},
		{name: prefix + "_get", kind: view, about: "Get a " + store + " item", params: []param{key, page()}},
		{name: prefix + "_set", about: "Set a " + store + " item", params: []param{key, text("value", "").needed()}},
		{name: prefix + "_delete", about: "Delete a " + store + " item", params: []param{key}},
		{name: prefix + "_clear", about: "Empty " + store},
	}
}

func networkTools() []tool {
	return []tool{
		{name: "route", about: "Mock, abort or change the requests that match a URL glob", params: []param{
			text("pattern", "Such as **/api/*").needed(),
			choice("resourceType", "", "document", "stylesheet", "image", "media", "font", "script", "texttrack", "xhr", "fetch",
				"eventsource", "manifest", "beacon", "ping", "cspreport", "other"),
			choice("abort", "Fail with this error", "failed", "aborted", "accessdenied", "addressunreachable", "blockedbyclient",
				"blockedbyresponse", "connectionaborted", "connectionclosed", "connectionfailed", "connectionrefused",
				"connectionreset", "internetdisconnected", "namenotresolved", "timedout"),
			count("status", "Default 200"), text("body", ""), text("bodyFile", "Read again for each request"), text("contentType", ""),
			list("headers", `"Name: Value", added to a mocked response, or else to the request`, text("", "")),
			text("removeHeaders", "Request headers, separated by commas"),
			text("allowOrigin", "The response's Access-Control-Allow-Origin"), text("upstream", "A URL to fetch instead"),
		}},
		{name: "route_list", kind: view, about: "List routes", params: []param{page()}},
		{name: "unroute", about: "Remove a pattern's routes, or all", params: []param{text("pattern", "")}},
		{name: "network_state_set", about: "Go offline or online", params: []param{choice("state", "", "online", "offline").needed()}},
	}
}
