// Package actions has a handler for each tool. A handler checks its arguments, finds its targets, and acts through
// page.Tab.Do.
package actions

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

// A handler is given the message of its tool.
type handler func(*Call, proto.Message) error

// handlers has the name of each of pb.Action's fields.
var handlers map[string]handler

// A batch refers to the map, which therefore cannot be its own initialiser.
func init() {
	handlers = map[string]handler{
		"navigate":         with(navigate),
		"navigate_back":    moving(page.Navigator.Back),
		"navigate_forward": moving(page.Navigator.Forward),
		"reload":           moving(page.Navigator.Reload),
		"tabs":             with(tabs),
		"handle_dialog":    with(handleDialog),
		"resize":           with(resize),
		"emulate_media":    with(emulateMedia),
		"evaluate":         with(evaluate),
		"batch":            with(batch),
		"wait_for":         with(waitFor),
		"await_change":     with(awaitChange),

		"click":  with(click),
		"hover":  with(hover),
		"drag":   with(drag),
		"drop":   with(drop),
		"scroll": with(scroll),

		"type":          with(typeText),
		"press_key":     with(pressKey),
		"select_option": with(selectOption),
		"fill_form":     with(fillForm),
		"file_upload":   with(fileUpload),

		"snapshot":         with(takeSnapshot),
		"read":             with(read),
		"console_messages": with(consoleMessages),
		"network_requests": with(networkRequests),
		"network_request":  with(networkRequest),
		"inspect":          with(inspect),
		"checkpoint":       with(checkpoint),
		"compare_layout":   with(compareLayout),
		"take_screenshot":  with(screenshot),
		"pdf_save":         plain(pdf),

		"mouse_move_xy":  with(mouseMove),
		"mouse_click_xy": with(mouseClick),
		"mouse_drag_xy":  with(mouseDrag),
		"mouse_down":     mouseButton(page.Mouse.Press),
		"mouse_up":       mouseButton(page.Mouse.Release),
		"mouse_wheel":    with(mouseWheel),

		"cookie_list":           with(listCookies),
		"cookie_get":            with(listCookies),
		"cookie_set":            with(setCookie),
		"cookie_delete":         with(deleteCookies),
		"cookie_clear":          plain(func(c *Call) error { return c.done(clearCookies(c)) }),
		"localstorage_list":     onStorage(localArea, "entries"),
		"localstorage_get":      onStorage(localArea, "getItem"),
		"localstorage_set":      onStorage(localArea, "setItem"),
		"localstorage_delete":   onStorage(localArea, "removeItem"),
		"localstorage_clear":    onStorage(localArea, "clear"),
		"sessionstorage_list":   onStorage(sessionArea, "entries"),
		"sessionstorage_get":    onStorage(sessionArea, "getItem"),
		"sessionstorage_set":    onStorage(sessionArea, "setItem"),
		"sessionstorage_delete": onStorage(sessionArea, "removeItem"),
		"sessionstorage_clear":  onStorage(sessionArea, "clear"),
		"storage_state":         plain(saveStorageState),
		"set_storage_state":     with(setStorageState),

		"route":             with(route),
		"har_save":          plain(saveHAR),
		"route_list":        plain(listRoutes),
		"unroute":           with(unroute),
		"network_state_set": with(setNetworkState),

		"emulate":     with(emulate),
		"start_video": with(startVideo),
		"stop_video":  plain(stopVideo),
		"webmcp_list": plain(listPageTools),
		"webmcp_call": with(callPageTool),
	}
}

func with[Args proto.Message](handle func(*Call, Args) error) handler {
	return func(c *Call, args proto.Message) error { return handle(c, args.(Args)) }
}

func plain(handle func(*Call) error) handler {
	return func(c *Call, _ proto.Message) error { return handle(c) }
}

// Perform does one action. No action at all only brings the mirror up to date.
func (c *Call) Perform(action *pb.Action) error {
	if action.GetKind() == nil {
		return cmp.Or(c.sync(), c.finishStep())
	}
	message := action.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().Get(0))
	handle := handlers[string(field.Name())]
	if handle == nil {
		return fault.Invalid("this version does not know the action")
	}
	if err := refuseMasks(c, action); err != nil {
		return err
	}
	if !catalog.Is(action, catalog.UnderDialog) {
		// What is done to a document that is being replaced would be lost. Going back and waiting need no document.
		if c.tab.Arriving() && action.GetNavigateBack() == nil && action.GetWaitFor() == nil {
			if err := c.sync(); err != nil {
				return err
			}
		}
		c.tab.Dialogs.Try(c.ctx)
		if err := c.tab.Dialogs.Blocked(); err != nil {
			return err
		}
	}
	c.tab.ForgetLooks()
	if err := handle(c, message.Get(field).Message().Interface()); err != nil {
		return err
	}
	if catalog.Is(action, catalog.Acts) {
		c.tab.Reloads.Claim()
		c.noteLooks()
	}
	return c.finishStep()
}
