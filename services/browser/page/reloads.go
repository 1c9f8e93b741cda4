package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/services/browser/cdp"
)

const (
	// greeting is how long after a connection's first message the others still describe the build that the page has.
	greeting = 50 * time.Millisecond
	// reaction is how soon after a server's message a request for code counts as its effect.
	reaction = time.Second
	// reloadRest is how long nothing must have been loaded before a reload counts as complete.
	reloadRest      = 200 * time.Millisecond
	mostLoading     = 1000
	mostConnections = 100
	longestPush     = 1 << 20
	longestFailure  = 1500
)

// Reloads follows what a development server does to a tab, under the group's mu. A reload is known by what the page
// does: it loads a new document by itself, or loads code because a server has sent it a message.
type Reloads struct {
	tab     *Tab
	greeted map[string]time.Time // by connection
	pushed  time.Time
	// came is set by a reload or a failed build, and cleared by the action that reports it.
	came bool
	// building lasts from a server's word that a file has changed to its word on the build.
	building bool
	failure  string
	loading  map[string]bool // the requests since the reload began that have not ended
	stirred  time.Time
}

// handle reports whether the event was a server's message, which concerns nothing else.
func (r *Reloads) handle(event cdp.Event) bool {
	switch event := event.(type) {
	case *cdp.Pushed:
		r.message(event.Connection, event.Frame.Data+event.Event)
		return true
	case *cdp.Navigated:
		if event.Frame.ID != r.tab.id {
			break
		}
		*r = Reloads{tab: r.tab, came: true, stirred: time.Now()}
	case *cdp.RequestSent:
		isCode := event.Type == "Script" || event.Type == "Stylesheet"
		if isCode && time.Since(r.pushed) < reaction {
			r.came, r.failure = true, ""
		}
		if !r.came || !isCode && event.Type != "Fetch" && event.Type != "XHR" || len(r.loading) >= mostLoading {
			break
		}
		if r.loading == nil {
			r.loading = map[string]bool{}
		}
		r.loading[event.ID], r.stirred = true, time.Now()
	case *cdp.LoadingFinished:
		r.loaded(event.ID)
	case *cdp.LoadingFailed:
		r.loaded(event.ID)
	}
	return false
}

func (r *Reloads) loaded(id string) {
	if r.loading[id] {
		delete(r.loading, id)
		r.stirred = time.Now()
	}
}

func (r *Reloads) message(connection, data string) {
	if r.greeted == nil || len(r.greeted) > mostConnections {
		r.greeted = map[string]time.Time{}
	}
	if r.greeted[connection].IsZero() {
		r.greeted[connection] = time.Now()
	}
	var message gjson.Result
	if strings.HasPrefix(data, "{") && len(data) <= longestPush {
		message = gjson.Parse(data)
	}
	switch kind, failure := message.Get("type").Str, buildFailure(message); {
	case failure != "":
		r.came, r.failure, r.building, r.pushed, r.stirred = true, failure, false, time.Time{}, time.Now()
	case kind == "invalid": // these three kinds are webpack's
		r.building = true
	case time.Since(r.greeted[connection]) > greeting:
		r.pushed = time.Now()
		r.building = r.building && kind != "ok" && kind != "still-ok" && kind != "warnings"
	}
}

var terminalColours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// buildFailure returns the error in a message of Vite's or webpack's development server.
func buildFailure(message gjson.Result) string {
	var file, text string
	switch message.Get("type").Str {
	case "error":
		about := message.Get("err")
		if file, text = cmp.Or(about.Get("loc.file").Str, about.Get("id").Str), about.Get("message").Str; text == "" {
			return ""
		}
		if line := about.Get("loc.line"); line.Exists() {
			file += ":" + line.String()
		}
		text += "\n" + about.Get("frame").Str
	case "errors":
		file, text = message.Get("data.0.moduleName").Str, message.Get("data.0.message").Str
		if more := message.Get("data.#").Int() - 1; more > 0 && text != "" {
			file = fmt.Sprintf("%s, and %d more", file, more)
		}
	}
	if text == "" {
		return ""
	}
	return clean(strings.TrimSpace(terminalColours().ReplaceAllString(file+"\n"+text, "")), longestFailure)
}

// Claim counts what has been reloaded so far as reported.
func (r *Reloads) Claim() {
	r.tab.group.mu.Lock()
	defer r.tab.group.mu.Unlock()
	r.came, r.loading = false, nil
}

// Await waits for a reload that has not been claimed, and then for the page to come to rest. failure is the server's
// error, if its last build failed.
func (r *Reloads) Await(ctx context.Context, limit time.Duration) (came bool, failure string, err error) {
	t, began := r.tab, time.Now()
	ticker := time.NewTicker(reloadRest / 10)
	defer ticker.Stop()
	var cameAt time.Time
	for done := false; !done; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return false, "", context.Cause(ctx)
		}
		t.group.mu.Lock()
		if came, failure = r.came, r.failure; cameAt.IsZero() || !came || r.building {
			cameAt = time.Now()
		}
		switch {
		case t.closed || t.Dialogs.open != nil:
			done = true
		case r.building:
			done = time.Since(began) > catalog.MaxWait
		case came: // the rest starts anew with the call, for a file that was saved just before it
			done = len(r.loading) == 0 && min(time.Since(r.stirred), time.Since(began)) > reloadRest || time.Since(cameAt) > settleLimit
		default:
			done = time.Since(began) > limit
		}
		t.group.mu.Unlock()
	}
	return came, failure, errors.Join(t.group.Lost(), t.Sync(ctx))
}
