package actions

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/page"
	"github.com/pagesift/pagesift/services/browser/sensor"
)

// A visitor is a page of its own that reaches any origin's stored data, without the network.
type visitor struct {
	ctx     context.Context
	session *cdp.Session
}

func withVisitor(c *Call, work func(visitor) error) error {
	browserContext, err := contextOf(c)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.settings.NavigationTimeout)
	defer cancel()
	root := c.group.Browser.Root
	target, err := c.group.Browser.NewPage(ctx, string(browserContext))
	if err != nil {
		return err
	}
	defer root.Send(cdp.TargetCloseTarget{TargetID: cdp.TargetTargetID(target.ID)})
	var blank *cdp.Session
	blank = root.Attach(target.SessionID, func(event cdp.Event) {
		if paused, ok := event.(*cdp.RequestPaused); ok {
			blank.Send(cdp.FetchFulfillRequest{RequestID: paused.ID, ResponseCode: http.StatusOK, Body: []byte("<html>")})
		}
	})
	blank.Send(cdp.FetchEnable{}, cdp.NetworkEnable{}, cdp.NetworkSetBypassServiceWorker{Bypass: true}, cdp.RuntimeRunIfWaitingForDebugger{})
	return work(visitor{ctx, blank})
}

// call runs a function of stores.js at an origin, and returns the text that it gives.
func (v visitor) call(origin, function string, argument any) (text string, err error) {
	if _, err := v.session.Do(v.ctx, cdp.PageNavigate{URL: origin}); err != nil {
		return "", err
	}
	encoded, _ := json.Marshal(argument) // a string or a number
	expression := fmt.Sprintf("%s.%s(%s)", sensor.Stores(), function, encoded)
	reply, err := cdp.As[cdp.Evaluation](v.session.Do(v.ctx, cdp.RuntimeEvaluate{Expression: expression, ReturnByValue: true, AwaitPromise: true}))
	if reply.Exception != nil {
		return "", fmt.Errorf("the browser's storage refused: %s", snapshot.Message(page.Thrown(reply.Exception)))
	}
	_ = json.Unmarshal(reply.Result.Value, &text) // writing gives none
	return text, err
}

func (v visitor) read(origin string, room int) (held originState, omitted []string, err error) {
	text, err := v.call(origin, "readStores", room)
	if err != nil {
		return held, nil, fmt.Errorf("%s: %w", origin, err)
	}
	var reply struct {
		originState
		Omitted []string `json:"omitted"`
	}
	err = json.Unmarshal([]byte(text), &reply)
	reply.Origin = origin
	return reply.originState, reply.Omitted, err
}

// write stores one origin's data at an origin, which need not be its own.
func (v visitor) write(at string, held originState) error {
	data, _ := json.Marshal(held) // it was read from JSON
	if _, err := v.call(at, "writeStores", string(data)); err != nil {
		return fmt.Errorf("%s: %w", snapshot.Message(held.Origin), err)
	}
	return nil
}

func (v visitor) clear(origin string) error {
	_, err := v.session.Do(v.ctx, cdp.Raw{Method: "Storage.clearDataForOrigin", Params: map[string]any{
		"origin": origin, "storageTypes": "local_storage,indexeddb,file_systems",
	}})
	return err
}
