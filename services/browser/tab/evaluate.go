package tab

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

// Evaluate runs a function or an expression in the page's own world, with the element if there is one.
// The format is "json", "string", or anything else for JSON that describes what JSON cannot hold.
// The result does not exist if the value is undefined.
func (t *Tab) Evaluate(ctx context.Context, source string, n *dom.Node, format string) (gjson.Result, error) {
	t.Arm()
	t.views()
	v, args := t.main.view, []*proto.RuntimeCallArgument(nil)
	if n != nil {
		element, owner, err := t.pageObject(ctx, n)
		if err != nil {
			return gjson.Result{}, err
		}
		v, args = owner, []*proto.RuntimeCallArgument{{ObjectID: element}}
		defer v.session.Send(proto.RuntimeReleaseObjectGroup{ObjectGroup: objectGroup})
	}
	convert := fmt.Sprintf("%s(value, %t)", sensor.Plain(), format == "json")
	if format == "string" {
		convert = "`${value}`"
	}
	// The source is the agent's own code. It stands outside our functions so that their names hide none of the page's.
	declaration := fmt.Sprintf("async function () { return ((value) => %s)(await ((given) => typeof given === 'function' ? given(arguments[0]) : given)((\n%s\n))); }",
		convert, strings.TrimRight(source, "; \t\r\n"))
	call := v.session.Start(proto.RuntimeCallFunctionOn{
		FunctionDeclaration: declaration, ExecutionContextID: proto.RuntimeExecutionContextID(v.pageWorld), Arguments: args,
		AwaitPromise: true, ReturnByValue: true, UserGesture: true, Silent: true,
	})
	reply, err := t.wait(ctx, call, t.group.settings.NavigationTimeout)
	t.Follow(settleLimit)
	if errors.Is(err, ErrInterrupted) && t.Blocked() == nil { // a script that starts a navigation still returns its value
		grace, cancel := context.WithTimeout(ctx, answerGrace)
		defer cancel()
		if late, lateErr := call.Wait(grace); lateErr == nil {
			reply, err = late, nil
		}
	}
	switch details := reply.Get("exceptionDetails"); {
	case errors.Is(err, ErrBusy):
		t.Interrupt(ctx)
		return reply, fmt.Errorf("the script did not finish within %v", t.group.settings.NavigationTimeout)
	case err != nil && ctx.Err() != nil: // a script that nobody waits for must not hold up the next call
		t.Interrupt(context.WithoutCancel(ctx))
		return reply, err
	case isGone(err):
		return reply, ErrInterrupted
	case err != nil:
		return reply, err
	case details.Exists():
		return reply, fault.Invalid("the script threw %s", snapshot.Message(Thrown(details)))
	}
	return reply.Get("result.value"), nil
}

// Interrupt ends the script that is running, if the page does not answer because of one.
func (t *Tab) Interrupt(ctx context.Context) {
	if _, err := t.wait(ctx, t.main.view.call("viewport"), answerGrace); errors.Is(err, ErrBusy) {
		t.terminate()
	}
}

// pageObject returns an element as the page's own world has it.
func (t *Tab) pageObject(ctx context.Context, n *dom.Node) (proto.RuntimeRemoteObjectID, *view, error) {
	v, err := t.viewOf(n)
	if err != nil {
		return "", nil, err
	}
	ours, err := t.ask(ctx, v.evaluate("element", []any{n.ID}, false))
	if err != nil {
		return "", nil, err
	}
	described, err := t.wait(ctx, v.session.Start(proto.DOMDescribeNode{ObjectID: proto.RuntimeRemoteObjectID(ours.Str)}), settleLimit)
	if err != nil {
		return "", nil, err
	}
	theirs, err := t.wait(ctx, v.session.Start(proto.DOMResolveNode{
		BackendNodeID:      proto.DOMBackendNodeID(described.Get("node.backendNodeId").Int()),
		ExecutionContextID: proto.RuntimeExecutionContextID(v.pageWorld), ObjectGroup: objectGroup,
	}), settleLimit)
	return proto.RuntimeRemoteObjectID(theirs.Get("object.objectId").Str), v, err
}

// Storage calls a method of the page's localStorage or sessionStorage, where "entries" lists the items.
func (t *Tab) Storage(ctx context.Context, area, method string, args ...string) (gjson.Result, error) {
	t.views()
	reply, err := t.ask(ctx, t.main.view.call("storage", area, method, append([]string{}, args...)))
	if problem := reply.Get("problem"); problem.Exists() {
		return reply, fmt.Errorf("the page's %s refused: %s", area, snapshot.Message(problem.Str))
	}
	return reply.Get("value"), err
}

// Call sends a request to the tab's own session and waits as long as a navigation may take.
func (t *Tab) Call(ctx context.Context, request proto.Request) (gjson.Result, error) {
	return t.wait(ctx, t.session.Start(request), t.group.settings.NavigationTimeout)
}
