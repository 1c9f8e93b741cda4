package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// objectGroup holds the page objects that one call needs.
const objectGroup = "pagesift"

// A view is the sensor of one document and the mirror that it feeds.
type view struct {
	frame            *frame
	parent           *frame
	session          *cdp.Session
	world, pageWorld int64
	url, loader      string
	documents        int

	doc       *dom.Document // nil until the first patch
	focus     int
	patches   []*cdp.Call // asked for and not yet applied, oldest first
	late      bool        // it did not answer in time, and is not waited for until it has
	owner     *dom.Node   // its frame element
	ownerID   cdp.DOMBackendNodeID
	headStart *headStart
	search    *cdp.Call // for closed shadow roots in its source
}

// call runs one of the sensor's methods. Its arguments are written as JSON, so page and user text stays text.
func (v *view) call(method string, args ...any) *cdp.Call {
	return v.evaluate(method, args, true)
}

func (v *view) evaluate(method string, args []any, byValue bool) *cdp.Call {
	list, _ := json.Marshal(append([]any{}, args...)) // only plain, finite values are passed
	request := cdp.RuntimeEvaluate{
		Expression: fmt.Sprintf("sensor.%s(...%s)", method, list), ContextID: cdp.RuntimeExecutionContextID(v.world),
		ReturnByValue: byValue, AwaitPromise: true, Silent: true,
	}
	if !byValue {
		request.ObjectGroup = objectGroup
	}
	return v.session.Start(request)
}

// ask returns the value of a call to the sensor. A document that has gone is only a view that is behind.
func (t *Tab) ask(ctx context.Context, call *cdp.Call) (gjson.Result, error) {
	value, err := valueOf(t.wait(ctx, call, settleLimit))
	if isGone(err) {
		return value, ErrBehind
	}
	return value, err
}

func isGone(err error) bool {
	var refusal *cdp.Refusal
	return errors.As(err, &refusal) || errors.Is(err, cdp.ErrDetached)
}

// valueOf returns what the sensor answered: a value, or the ID of an object.
func valueOf(reply cdp.Reply, err error) (gjson.Result, error) {
	evaluation, err := cdp.As[cdp.Evaluation](reply, err)
	switch {
	case evaluation.Exception != nil:
		return gjson.Result{}, fmt.Errorf("the page's sensor failed: %s", Thrown(evaluation.Exception))
	case evaluation.Result.ID != "":
		return gjson.Result{Type: gjson.String, Str: string(evaluation.Result.ID)}, nil
	}
	return gjson.ParseBytes(evaluation.Result.Value), err
}

// wait returns a call's reply, unless the page cannot give one.
func (t *Tab) wait(ctx context.Context, call *cdp.Call, limit time.Duration) (cdp.Reply, error) {
	deadline := time.Now().Add(limit)
	var err error
	for interrupted := false; err == nil && !interrupted && !call.Finished(); {
		t.Dialogs.Try(ctx)
		err = t.group.await(ctx, deadline, call.Done(), func() bool {
			interrupted = t.interrupted()
			return interrupted || (t.Dialogs.untried() != nil && ctx.Err() == nil)
		})
	}
	switch {
	case call.Finished():
		return call.Wait(ctx)
	case errors.Is(err, errTimeUp):
		return nil, ErrBusy
	case err == nil:
		return nil, ErrInterrupted
	}
	return nil, err
}

// Call sends a request to the tab's own session and waits as long as a navigation may take.
func (t *Tab) Call(ctx context.Context, request cdp.Request) (cdp.Reply, error) {
	return t.wait(ctx, t.session.Start(request), t.group.settings.NavigationTimeout)
}
