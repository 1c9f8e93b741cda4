package page

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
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
	"net::ERR_INVALID_AUTH_CREDENTIALS": "it or the proxy asks for a login, which is missing or wrong; it goes in the URL as user:password@host",
}

// Navigator takes a tab from page to page.
type Navigator struct{ *Act }

// Open loads a URL, and returns once the response has come or a dialog has opened.
func (n Navigator) Open(url string) error {
	t, g := n.tab, n.tab.group
	url, err := g.Traffic.takeLogin(n.ctx, url)
	if err != nil {
		return err
	}
	if err := g.settings.CheckURL(url); err != nil {
		return fault.Denied("%w", err)
	}
	if err := n.leave(); err != nil {
		return err
	}
	g.mu.Lock()
	open := t.Dialogs.open // the navigation dismisses it
	g.mu.Unlock()

	call := t.session.Start(cdp.PageNavigate{URL: url})
	err = g.await(n.ctx, time.Now().Add(g.settings.NavigationTimeout), call.Done(), func() bool { return t.Dialogs.open != nil && t.Dialogs.open != open })
	if !call.Finished() {
		if err == nil {
			return nil
		}
		t.session.Send(cdp.PageStopLoading{})
		if errors.Is(err, errTimeUp) {
			err = fmt.Errorf("cannot open %s: there was no response within %v", snapshot.Message(url), g.settings.NavigationTimeout)
		}
		return err
	}

	reply, err := cdp.As[cdp.Navigation](call.Wait(n.ctx))
	var refusal *cdp.Refusal
	failure := g.Rules.Cause(url, strings.TrimSuffix(reply.Error, ".Inspector"))
	switch {
	case errors.As(err, &refusal):
		return fault.Invalid("cannot open %s: %s", snapshot.Message(url), strings.ToLower(refusal.Message))
	case err != nil:
		return err
	case failure == "net::ERR_ABORTED":
		g.mu.Lock()
		defer g.mu.Unlock()
		if !reply.IsDownload {
			t.notice(&pb.Notice{Kind: &pb.Notice_NoNewPage{NoNewPage: true}})
		} else if g.downloads.begun == 0 {
			g.expected.add(expectDownload, "a download", briefly)
		}
	case failure != "" && failure != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		// The error page is on its way. Left before it has come, a login prompt would open over the next page and block it.
		_ = g.await(n.ctx, time.Now().Add(answerGrace), nil, func() bool { return !t.navigating && !t.parsing })
		if meaning := networkErrors[failure]; meaning != "" {
			failure = fmt.Sprintf("%s (%s)", meaning, failure)
		} else if strings.HasPrefix(failure, "net::ERR_CERT") {
			failure = fmt.Sprintf("its certificate is not trusted (%s); --ignore-https-errors allows it", failure)
		}
		return fmt.Errorf("cannot open %s: %s", snapshot.Message(url), failure)
	}
	return nil
}

// leave arms without waiting for the page, and ends a script that would keep it from being left.
func (n Navigator) leave() error {
	// The browser holds a navigation back for as long as the page's question about an earlier one is open.
	n.tab.group.mu.Lock()
	asking := n.tab.Dialogs.open.GetType() == "beforeunload"
	n.tab.group.mu.Unlock()
	if asking {
		if err := n.AnswerDialog(false, nil); err != nil {
			return err
		}
	}
	if v := n.tab.main.view; v != nil && v.late && len(v.patches) > 0 && !v.patches[len(v.patches)-1].Finished() {
		n.tab.terminate()
	}
	n.beforeInput()
	n.arm(nil, false)
	return nil
}

// Back goes to the previous entry of the tab's history.
func (n Navigator) Back() error { return n.traverse(-1, "earlier") }

// Forward goes to the next entry of the tab's history.
func (n Navigator) Forward() error { return n.traverse(1, "later") }

func (n Navigator) traverse(step int, which string) error {
	visited, err := cdp.As[cdp.PageGetNavigationHistoryResult](n.tab.session.Do(n.ctx, cdp.PageGetNavigationHistory{}))
	if err != nil {
		return err
	}
	index := visited.CurrentIndex + step
	if index < 0 || index >= len(visited.Entries) || (index == 0 && visited.Entries[0].URL == blankURL) {
		return fmt.Errorf("this tab has no %s page", which)
	}
	return n.start(cdp.PageNavigateToHistoryEntry{EntryID: visited.Entries[index].ID})
}

// Reload loads the tab's page again.
func (n Navigator) Reload() error { return n.start(cdp.PageReload{}) }

func (n Navigator) start(navigation cdp.Request) error {
	t := n.tab
	if err := n.leave(); err != nil {
		return err
	}
	t.group.mu.Lock()
	t.group.expected.add(expectFrame+t.id, "a navigation", briefly)
	t.group.mu.Unlock()
	return n.deliver(n.send(navigation))
}
