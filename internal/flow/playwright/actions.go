package playwright

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/flow"
	"github.com/pagesift/pagesift/internal/target"
)

// action returns the statements that do a step.
func (w *writer) action(step *flow.Step) (statements []string, err error) {
	for _, write := range []func(string, catalog.Args) []string{w.input, w.navigation, mouse, setUp} {
		for _, expression := range write(step.Tool.Name, step.Args) {
			if !strings.HasPrefix(expression, "page = ") {
				expression = "await " + expression
			}
			statements = append(statements, expression)
		}
	}
	if statements == nil {
		return nil, fmt.Errorf("this %s step has no counterpart in Playwright", step.Tool.Word())
	}
	return statements, nil
}

func (w *writer) input(tool string, args catalog.Args) []string {
	on := locator(args["target"])
	switch tool {
	case "click":
		method := map[bool]string{false: ".click", true: ".dblclick"}[catalog.Get[bool](args, "doubleClick")]
		return []string{call(on+method, object(args, "button", "modifiers"))}
	case "type":
		typed := []string{call(on+".fill", w.typed(args["text"]))}
		if catalog.Get[bool](args, "slowly") {
			typed = []string{on + ".clear()", call(on+".pressSequentially", w.typed(args["text"]))}
		}
		if catalog.Get[bool](args, "submit") {
			typed = append(typed, `page.keyboard.press("Enter")`)
		}
		return typed
	case "fill_form":
		var filled []string
		for _, field := range catalog.Get[[]any](args, "fields") {
			filled = append(filled, call("set", locator(field.(catalog.Args)["target"]), w.typed(field.(catalog.Args)["value"])))
		}
		return filled
	case "press_key":
		return []string{call("page.keyboard.press", literal(args["key"]))}
	case "hover":
		return []string{on + ".hover()"}
	case "select_option":
		return []string{call("choose", on, literal(args["values"]))}
	case "drag":
		return []string{call(locator(args["startTarget"])+".dragTo", locator(args["endTarget"]))}
	case "scroll":
		return scroll(on, args)
	case "evaluate":
		// The code is a string here, as it is in the test, so that it cannot end the call that holds it.
		run := `(%s code) => { const value = (0, eval)(code); return typeof value === "function" ? value(%s) : value; }`
		if on == "" {
			return []string{call("page.evaluate", strings.Replace(fmt.Sprintf(run, "", ""), "( ", "(", 1), literal(args["function"]))}
		}
		return []string{call(on+".evaluate", fmt.Sprintf(run, "element,", "element"), literal(args["function"]))}
	}
	return nil
}

func (w *writer) typed(text any) string {
	if slices.Contains(w.Secrets, text.(string)) {
		return call("secret", literal(text))
	}
	return literal(text)
}

func scroll(on string, args catalog.Args) []string {
	const screen, farthest = 600, 1e7
	pixels, moves := cmp.Or(catalog.Get[float64](args, "pixels"), screen), []string{}
	by := map[string][2]float64{
		"down": {0, pixels}, "up": {0, -pixels}, "left": {-pixels, 0}, "right": {pixels, 0}, "top": {0, -farthest}, "bottom": {0, farthest},
	}[cmp.Or(catalog.Get[string](args, "direction"), "down")]
	if on != "" {
		moves = append(moves, on+".hover()")
	}
	return append(moves, call("page.mouse.wheel", literal(by[0]), literal(by[1])))
}

func (w *writer) navigation(tool string, args catalog.Args) []string {
	switch action, limit := catalog.Get[string](args, "action"), timeout(args); {
	case tool == "navigate":
		return []string{call("page.goto", address(args["url"]))}
	case tool == "navigate_back":
		return []string{"page.goBack()"}
	case tool == "navigate_forward":
		return []string{"page.goForward()"}
	case tool == "reload":
		return []string{"page.reload()"}
	case tool == "wait_for" && args["text"] != nil:
		return []string{call(call("expect", byText("page", args["text"].(string))+".first()")+".toBeVisible", limit)}
	case tool == "wait_for" && args["textGone"] != nil:
		return []string{call(call("expect", byText("page", args["textGone"].(string)))+".toHaveCount", "0", limit)}
	case tool == "wait_for" && args["until"] == nil && args["expect"] == nil:
		return []string{call("page.waitForTimeout", literal(1000*catalog.Get[float64](args, "time")))}
	case tool == "wait_for":
		return []string{"page.waitForLoadState()"} // The checks that follow do the waiting.
	case action == "new" && args["isolatedContext"] == nil && args["url"] != nil:
		return []string{"page = await context.newPage()", call("page.goto", address(args["url"]))}
	case action == "new" && args["isolatedContext"] == nil:
		return []string{"page = await context.newPage()"}
	case action == "select":
		index := literal(catalog.Get[float64](args, "index"))
		return []string{"expect.poll(() => context.pages().length).toBeGreaterThan(" + index + ")", "page = context.pages()[" + index + "]"}
	case action == "close" && args["index"] != nil:
		return []string{"context.pages()[" + literal(args["index"]) + "].close()", "page = page.isClosed() ? context.pages().at(-1) : page"}
	case action == "close":
		return []string{"page.close()", "page = context.pages().at(-1)"}
	}
	return nil
}

func timeout(args catalog.Args) string {
	if ms := cmp.Or(catalog.Get[float64](args, "timeout"), 1000*catalog.Get[float64](args, "time")); ms > 0 {
		return "{ timeout: " + literal(ms) + " }"
	}
	return ""
}

func address(url any) string {
	switch text := url.(string); {
	case strings.HasPrefix(text, "/"):
		return "base + " + literal(text)
	case strings.Contains(text, "://") || strings.HasPrefix(text, "about:") || strings.HasPrefix(text, "data:"):
		return literal(text)
	default:
		return literal("http://" + text)
	}
}

func mouse(tool string, args catalog.Args) []string {
	move := func(x, y string) string { return call("page.mouse.move", literal(args[x]), literal(args[y])) }
	switch tool {
	case "mouse_move_xy":
		return []string{move("x", "y")}
	case "mouse_click_xy":
		return []string{call("page.mouse.click", literal(args["x"]), literal(args["y"]), object(args, "button", "clickCount", "delay"))}
	case "mouse_drag_xy":
		return []string{move("startX", "startY"), "page.mouse.down()", move("endX", "endY"), "page.mouse.up()"}
	case "mouse_down", "mouse_up":
		return []string{call("page.mouse."+strings.TrimPrefix(tool, "mouse_"), object(args, "button"))}
	case "mouse_wheel":
		return []string{call("page.mouse.wheel", literal(catalog.Get[float64](args, "deltaX")), literal(catalog.Get[float64](args, "deltaY")))}
	}
	return nil
}

func setUp(tool string, args catalog.Args) []string {
	store, verb, _ := strings.Cut(tool, "storage_")
	switch {
	case tool == "resize":
		return []string{call("page.setViewportSize", object(args, "width", "height"))}
	case tool == "emulate_media":
		media := object(args, "colorScheme", "reducedMotion", "forcedColors", "contrast", "media")
		return []string{call("page.emulateMedia", strings.NewReplacer(`""`, "null", `"reset"`, "null").Replace(media))}
	case tool == "network_state_set":
		return []string{call("context.setOffline", literal(args["state"] == "offline"))}
	case tool == "cookie_set":
		place := "url: page.url()"
		if args["domain"] != nil {
			place = `path: "/", ...` + object(args, "domain", "path")
		}
		return []string{"context.addCookies([{ " + place + ", ..." + object(args, "name", "value", "expires", "httpOnly", "secure", "sameSite") + " }])"}
	case tool == "cookie_delete" || tool == "cookie_clear":
		return []string{call("context.clearCookies", object(args, "name", "domain", "path"))}
	case store == "local" || store == "session":
		method := map[string]string{"set": "setItem", "delete": "removeItem", "clear": "clear"}[verb]
		return []string{fmt.Sprintf("page.evaluate((item) => %sStorage.%s(...item), [%s])", store, method, strings.Trim(optional(args["key"])+", "+optional(args["value"]), ", "))}
	case tool == "unroute" && args["pattern"] == nil:
		return []string{"context.unrouteAll()"}
	case tool == "unroute":
		return []string{call("context.unroute", literal(args["pattern"]))}
	case tool == "route" && object(args, "resourceType", "headers", "removeHeaders", "allowOrigin", "upstream") == "":
		handle := call("route.fulfill", object(args, "status", "body", "path:bodyFile", "contentType"))
		if args["abort"] != nil {
			handle = call("route.abort", literal(args["abort"]))
		}
		return []string{call("context.route", literal(args["pattern"]), "(route) => "+handle)}
	}
	return nil
}

// Roles that Playwright does not know, and those whose elements go by their text.
var (
	tagRoles    = []string{"iframe", "canvas", "video", "audio", "embed"}
	textRoles   = []string{target.TextRole, "generic", "paragraph"}
	holderRoles = []string{"listitem", "row", "article", "alert", "status", "log", "blockquote", "figure", "term", "definition"}
)

func locator(given any) string {
	text, _ := given.(string)
	t, err := target.Parse(text)
	if err != nil {
		return ""
	}
	found := "page"
	for _, scope := range slices.Backward(t.In) {
		found = holding(found, scope)
	}
	switch {
	case t.XPath != "":
		found = call(found+".locator", literal("xpath="+t.XPath))
	case t.Role == "" || slices.Contains(tagRoles, t.Role):
		found = call(found+".locator", literal(cmp.Or(t.CSS, t.Role)))
	case t.Name == nil:
		found = call(found+".getByRole", literal(t.Role))
	case slices.Contains(textRoles, t.Role):
		found = call("saying", found, literal(*t.Name)) + ".first()"
	case slices.Contains(holderRoles, t.Role):
		found = holding(found, target.Scope{Role: t.Role, Text: *t.Name})
	default:
		found = call("named", found, literal(t.Role), literal(*t.Name))
	}
	if t.Match > 0 {
		found = call(strings.TrimSuffix(found, ".first()")+".nth", literal(t.Match-1))
	}
	return found
}

func holding(within string, scope target.Scope) string {
	return call("holding", within, literal(scope.Role), parts(scope.Text, true))
}

func byText(within, pattern string) string {
	return call(within+".getByText", like(pattern)) + ".filter({ visible: true })"
}
