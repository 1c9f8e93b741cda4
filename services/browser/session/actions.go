package session

import (
	"errors"
	"fmt"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
)

const mostSteps = 100

// perform does one action and settles.
func (c *call) perform(action *pb.Action) error {
	handler := c.besidePage(action)
	if handler == nil {
		if c.tab.Arriving() && action.GetNavigateBack() == nil && action.GetWaitFor() == nil {
			if err := c.sync(); err != nil {
				return err
			}
		}
		if err := c.tab.Blocked(); err != nil {
			return err
		}
		handler = c.onPage(action)
	}
	if err := handler(); err != nil {
		return err
	}
	return c.settle()
}

// besidePage returns the handler of an action that works while a dialog is open, or nil.
func (c *call) besidePage(action *pb.Action) func() error {
	switch a := action.GetKind().(type) {
	case nil:
		return c.sync
	case *pb.Action_Snapshot:
		return bind(c.takeSnapshot, a.Snapshot)
	case *pb.Action_Read:
		return bind(c.read, a.Read)
	case *pb.Action_Navigate:
		return bind(c.navigate, a.Navigate.GetUrl())
	case *pb.Action_HandleDialog:
		return func() error { return c.tab.AnswerDialog(c.ctx, a.HandleDialog.GetAccept(), a.HandleDialog.PromptText) }
	case *pb.Action_Tabs:
		return bind(c.tabs, a.Tabs)
	case *pb.Action_Batch:
		return bind(c.batch, a.Batch.GetSteps())
	case *pb.Action_AwaitChange:
		return bind(c.awaitChange, a.AwaitChange)
	case *pb.Action_ConsoleMessages:
		return bind(c.consoleMessages, a.ConsoleMessages)
	case *pb.Action_NetworkRequests:
		return bind(c.networkRequests, a.NetworkRequests)
	case *pb.Action_RouteList:
		return c.listRoutes
	}
	return nil
}

func (c *call) onPage(action *pb.Action) func() error {
	switch a := action.GetKind().(type) {
	case *pb.Action_NavigateBack:
		return bind(c.tab.Back, c.ctx)
	case *pb.Action_Click:
		return bind(c.click, a.Click)
	case *pb.Action_Hover:
		return bind(c.hover, a.Hover.GetTarget())
	case *pb.Action_Drag:
		return bind(c.drag, a.Drag)
	case *pb.Action_Drop:
		return bind(c.drop, a.Drop)
	case *pb.Action_Scroll:
		return bind(c.scroll, a.Scroll)
	case *pb.Action_Type:
		return bind(c.typeText, a.Type)
	case *pb.Action_PressKey:
		return bind(c.pressKey, a.PressKey.GetKey())
	case *pb.Action_SelectOption:
		return bind(c.selectOption, a.SelectOption)
	case *pb.Action_FillForm:
		return bind(c.fillForm, a.FillForm.GetFields())
	case *pb.Action_FileUpload:
		return func() error { return c.tab.Upload(c.ctx, a.FileUpload.GetFiles()) }
	case *pb.Action_Evaluate:
		return bind(c.evaluate, a.Evaluate)
	case *pb.Action_WaitFor:
		return bind(c.waitFor, a.WaitFor)
	case *pb.Action_Resize:
		return bind(c.resize, a.Resize)
	case *pb.Action_EmulateMedia:
		return bind(c.emulateMedia, a.EmulateMedia)
	case *pb.Action_NetworkRequest:
		return bind(c.networkRequest, a.NetworkRequest)
	case *pb.Action_TakeScreenshot:
		return bind(c.screenshot, a.TakeScreenshot)
	case *pb.Action_PdfSave:
		return c.pdf

	case *pb.Action_MouseMoveXy:
		return bind(c.mouseMove, a.MouseMoveXy)
	case *pb.Action_MouseClickXy:
		return bind(c.mouseClick, a.MouseClickXy)
	case *pb.Action_MouseDragXy:
		return bind(c.mouseDrag, a.MouseDragXy)
	case *pb.Action_MouseDown:
		return func() error { return c.mouseButton(a.MouseDown, c.tab.Press) }
	case *pb.Action_MouseUp:
		return func() error { return c.mouseButton(a.MouseUp, c.tab.Release) }
	case *pb.Action_MouseWheel:
		return bind(c.mouseWheel, a.MouseWheel)

	case *pb.Action_Route:
		return bind(c.route, a.Route)
	case *pb.Action_Unroute:
		return bind(c.unroute, a.Unroute.GetPattern())
	case *pb.Action_NetworkStateSet:
		return bind(c.setNetworkState, a.NetworkStateSet.GetState())
	}
	return c.onStorage(action)
}

func bind[A any](handler func(A) error, arg A) func() error {
	return func() error { return handler(arg) }
}

func (c *call) sync() error { return c.tab.Sync(c.ctx) }

// batch keeps what the steps before a failure did, so a failure is part of its result.
func (c *call) batch(steps []*pb.Action) error {
	if len(steps) == 0 || len(steps) > mostSteps {
		return fault.Invalid("a batch takes 1 to %d steps, not %d", mostSteps, len(steps))
	}
	for i, step := range steps {
		if step.GetKind() == nil || step.GetBatch() != nil || isView(step) {
			return fault.Invalid("step %d is not an action that a batch can hold", i+1)
		}
	}
	for i, step := range steps {
		err := c.perform(step)
		if err == nil && c.result.Failure != "" {
			err = errors.New(c.result.Failure)
		}
		if err != nil {
			return c.stopAt(fmt.Errorf("step %d of %d (browser_%s) failed: %w", i+1, len(steps), nameOf(step), err))
		}
	}
	return nil
}

// stopAt ends a call that has already changed the page, so that its reply has both the failure and the changes.
func (c *call) stopAt(failure error) error {
	if c.ctx.Err() != nil || c.group.Lost() != nil {
		return failure
	}
	c.result.Failure = failure.Error()
	if err := c.settle(); err != nil {
		return err
	}
	return c.sync()
}

func isView(action *pb.Action) bool {
	switch action.GetKind().(type) {
	case *pb.Action_Snapshot, *pb.Action_Read, *pb.Action_ConsoleMessages, *pb.Action_NetworkRequests, *pb.Action_TakeScreenshot,
		*pb.Action_PdfSave, *pb.Action_StorageState, *pb.Action_AwaitChange:
		return true
	case *pb.Action_CookieList, *pb.Action_CookieGet, *pb.Action_LocalstorageList, *pb.Action_LocalstorageGet,
		*pb.Action_SessionstorageList, *pb.Action_SessionstorageGet:
		return true // their results are not masked, and the other steps' would go out with them
	}
	return false
}

func nameOf(action *pb.Action) string {
	message := action.ProtoReflect()
	return string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Name())
}
