package page

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

// LongestValue bounds a script's value, in bytes. The page measures it roughly before any of it is sent.
const LongestValue = 32 << 20

// Evaluate runs a function or an expression in the page's own world, with the element if there is one.
// The format is "json", "string", or anything else for JSON that describes what JSON cannot hold.
// The result does not exist if the value is undefined.
func (a *Act) Evaluate(source string, n *dom.Node, format string) (gjson.Result, error) {
	t := a.tab
	a.Begin()
	t.Mirror.views()
	v, args := t.main.view, []*cdp.RuntimeCallArgument(nil)
	if n != nil {
		element, owner, err := t.pageObject(a.ctx, n)
		if err != nil {
			return gjson.Result{}, err
		}
		v, args = owner, []*cdp.RuntimeCallArgument{{ObjectID: element}}
		defer v.session.Send(cdp.RuntimeReleaseObjectGroup{ObjectGroup: objectGroup})
	}
	convert := fmt.Sprintf("%s(value, %q, %d)", sensor.Plain(), format, LongestValue)
	// The source is the agent's own code. It stands outside our functions so that their names hide none of the page's.
	declaration := fmt.Sprintf("async function () { return ((value) => %s)(await ((given) => typeof given === 'function' ? given(arguments[0]) : given)((\n%s\n))); }",
		convert, strings.TrimRight(source, "; \t\r\n"))
	call := v.session.Start(cdp.RuntimeCallFunctionOn{
		FunctionDeclaration: declaration, ExecutionContextID: cdp.RuntimeExecutionContextID(v.pageWorld), Arguments: args,
		AwaitPromise: true, ReturnByValue: true, UserGesture: true, Silent: true,
	})
	reply, err := cdp.As[cdp.Evaluation](t.wait(a.ctx, call, t.group.settings.NavigationTimeout))
	a.extend()
	if errors.Is(err, ErrInterrupted) && t.Dialogs.Blocked() == nil { // a script that starts a navigation still returns its value
		grace, cancel := context.WithTimeout(a.ctx, answerGrace)
		defer cancel()
		if late, lateErr := cdp.As[cdp.Evaluation](call.Wait(grace)); lateErr == nil {
			reply, err = late, nil
		}
	}
	switch {
	case errors.Is(err, ErrBusy):
		t.interrupt(a.ctx)
		return gjson.Result{}, fmt.Errorf("the script did not finish within %v", t.group.settings.NavigationTimeout)
	case err != nil && a.ctx.Err() != nil: // a script that nobody waits for must not hold up the next call
		t.interrupt(context.WithoutCancel(a.ctx))
		return gjson.Result{}, err
	case isGone(err):
		return gjson.Result{}, ErrInterrupted
	case err != nil:
		return gjson.Result{}, err
	case len(reply.Result.Value) > LongestValue || gjson.GetBytes(reply.Result.Value, "tooLarge").Bool():
		return gjson.Result{}, fault.Invalid("the script's value is over %d MB; return less", LongestValue>>20)
	case reply.Exception != nil:
		return gjson.Result{}, fault.Invalid("the script threw %s", snapshot.Message(Thrown(reply.Exception)))
	}
	return gjson.GetBytes(reply.Result.Value, "value"), nil
}

// interrupt ends the script that is running, if the page does not answer because of one.
func (t *Tab) interrupt(ctx context.Context) {
	if _, err := t.wait(ctx, t.main.view.call("viewport"), answerGrace); errors.Is(err, ErrBusy) {
		t.terminate()
	}
}

// pageObject returns an element as the page's own world has it.
func (t *Tab) pageObject(ctx context.Context, n *dom.Node) (cdp.RuntimeRemoteObjectID, *view, error) {
	v, err := t.Mirror.viewOf(n)
	if err != nil {
		return "", nil, err
	}
	ours, err := t.ask(ctx, v.evaluate("element", []any{n.ID}, false))
	if err != nil {
		return "", nil, err
	}
	describe := v.session.Start(cdp.DOMDescribeNode{ObjectID: cdp.RuntimeRemoteObjectID(ours.Str)})
	described, err := cdp.As[cdp.DOMDescribeNodeResult](t.wait(ctx, describe, settleLimit))
	if err != nil {
		return "", nil, err
	}
	theirs, err := cdp.As[cdp.Resolved](t.wait(ctx, v.session.Start(cdp.DOMResolveNode{
		BackendNodeID:      described.Node.BackendNodeID,
		ExecutionContextID: cdp.RuntimeExecutionContextID(v.pageWorld), ObjectGroup: objectGroup,
	}), settleLimit))
	return theirs.Object.ID, v, err
}

// terminate ends the running script. If there is none the browser ends the next, which must not be a new sensor.
func (t *Tab) terminate() {
	t.session.Send(cdp.RuntimeTerminateExecution{}, cdp.RuntimeEvaluate{Expression: "0", Silent: true})
}
