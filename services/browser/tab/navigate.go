package tab

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/fault"
)

var networkErrors = map[string]string{
	"net::ERR_CONNECTION_REFUSED":       "nothing is listening there",
	"net::ERR_NAME_NOT_RESOLVED":        "the host name is not known",
	"net::ERR_INTERNET_DISCONNECTED":    "the browser is offline",
	"net::ERR_BLOCKED_BY_CLIENT":        "the allowed or blocked origins, or a route, forbid it",
	"net::ERR_UNSAFE_PORT":              "browsers refuse that port",
	"net::ERR_SSL_PROTOCOL_ERROR":       "the server does not speak HTTPS",
	"net::ERR_PROXY_CONNECTION_FAILED":  "the proxy cannot be reached",
	"net::ERR_INVALID_AUTH_CREDENTIALS": "it asks for a login, which goes in the URL as user:password@host",
}

// Navigate loads a URL, and returns once the response has come or a dialog has opened.
func (t *Tab) Navigate(ctx context.Context, url string) error {
	g := t.group
	g.Masker.AddURL(url)
	if err := g.settings.CheckURL(url); err != nil {
		return fault.Denied("%w", err)
	}
	t.unblock()
	t.arm(nil, false)
	g.mu.Lock()
	open := t.dialog // the navigation dismisses it
	g.mu.Unlock()

	call := t.session.Start(proto.PageNavigate{URL: url})
	err := g.await(ctx, time.Now().Add(g.settings.NavigationTimeout), call.Done(), func() bool { return t.dialog != nil && t.dialog != open })
	if !call.Finished() {
		if err == nil {
			return nil
		}
		t.session.Send(proto.PageStopLoading{})
		if errors.Is(err, errTimeUp) {
			err = fmt.Errorf("cannot open %s: there was no response within %v", snapshot.Message(url), g.settings.NavigationTimeout)
		}
		return err
	}

	reply, err := call.Wait(ctx)
	var refusal *devtools.Refusal
	failure := strings.TrimSuffix(reply.Get("errorText").Str, ".Inspector")
	switch {
	case errors.As(err, &refusal):
		return fault.Invalid("cannot open %s: %s", snapshot.Message(url), strings.ToLower(refusal.Message))
	case err != nil:
		return err
	case failure == "net::ERR_ABORTED":
		g.mu.Lock()
		defer g.mu.Unlock()
		if !reply.Get("isDownload").Bool() {
			t.notice("The navigation ended without a new page.")
		} else if g.downloadsBegun == 0 {
			g.expect(expectDownload, "a download", briefly)
		}
	case failure != "" && failure != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		// The error page is on its way. Left before it has come, a login prompt would open over the next page and block it.
		_ = g.await(ctx, time.Now().Add(answerGrace), nil, func() bool { return !t.navigating && !t.parsing })
		if meaning := networkErrors[failure]; meaning != "" {
			failure = fmt.Sprintf("%s (%s)", meaning, failure)
		} else if strings.HasPrefix(failure, "net::ERR_CERT") {
			failure = fmt.Sprintf("its certificate is not trusted (%s); --ignore-https-errors allows it", failure)
		}
		return fmt.Errorf("cannot open %s: %s", snapshot.Message(url), failure)
	}
	return nil
}

// unblock ends a script that keeps the page from answering, which would keep it from being left too.
func (t *Tab) unblock() {
	if v := t.main.view; v != nil && v.late && len(v.patches) > 0 && !v.patches[len(v.patches)-1].Finished() {
		t.terminate()
	}
}

// terminate ends the running script. If there is none the browser ends the next, which must not be a new sensor.
func (t *Tab) terminate() {
	t.session.Send(proto.RuntimeTerminateExecution{}, proto.RuntimeEvaluate{Expression: "0", Silent: true})
}

// Back goes to the previous entry of the tab's history.
func (t *Tab) Back(ctx context.Context) error {
	reply, err := t.session.Do(ctx, proto.PageGetNavigationHistory{})
	if err != nil {
		return err
	}
	index := reply.Get("currentIndex").Int() - 1
	entry := reply.Get(fmt.Sprint("entries.", index))
	if index < 0 || (index == 0 && entry.Get("url").Str == blankURL) {
		return errors.New("this tab has no earlier page")
	}
	t.unblock()
	t.Arm()
	t.group.mu.Lock()
	t.group.expect(expectFrame+t.id, "a navigation", briefly)
	t.group.mu.Unlock()
	_, err = t.act(ctx, t.session.Start(proto.PageNavigateToHistoryEntry{EntryID: int(entry.Get("id").Int())}))
	return err
}
