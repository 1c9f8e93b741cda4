package actions

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

// StorageState is cookies and local storage in Playwright's format.
type StorageState struct {
	Cookies []cookie      `json:"cookies"`
	Origins []originState `json:"origins"`
}

// A cookie has the same fields in a storage state and in CDP.
type cookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	URL      string  `json:"url,omitempty"`
	Domain   string  `json:"domain,omitempty"`
	Path     string  `json:"path,omitempty"`
	Expires  float64 `json:"expires,omitempty"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
}

type originState struct {
	Origin       string `json:"origin"`
	LocalStorage []item `json:"localStorage"`
}

type item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// ParseStorageState reads and checks a storage state file, so that a bad one is refused before anything is cleared.
func ParseStorageState(name string, data []byte) (*StorageState, error) {
	state := &StorageState{}
	if err := files.DecodeJSON(name, data, state); err != nil {
		return nil, fault.Invalid("%w", err)
	}
	if state.Cookies == nil && state.Origins == nil {
		return nil, fault.Invalid(`%s: a storage state has "cookies" or "origins", and this has neither`, name)
	}
	for i := range state.Cookies {
		cookie := &state.Cookies[i]
		var err error
		if cookie.SameSite, err = oneOf("sameSite", cookie.SameSite, "Lax", "Strict", "None"); err != nil {
			return nil, fault.Invalid("%s: cookie %d: %w", name, i+1, err)
		}
		if cookie.Domain == "" && cookie.URL == "" {
			return nil, fault.Invalid("%s: cookie %d has no domain", name, i+1)
		}
	}
	for i, origin := range state.Origins {
		if address, err := url.Parse(origin.Origin); err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
			return nil, fault.Invalid("%s: origin %d is not like https://example.com", name, i+1)
		}
	}
	return state, nil
}

func saveStorageState(c *Call) error {
	cookies, err := findCookies(c, nil)
	if err != nil {
		return err
	}
	state := StorageState{Cookies: cookies, Origins: []originState{}}
	const list = "Object.keys(localStorage).sort().map((name) => ({name, value: localStorage.getItem(name)}))"
	err = visit(c, slices.Sorted(slices.Values(c.group.Origins())), func(string) string { return list }, func(origin string, value []byte) {
		if held := (originState{Origin: origin}); json.Unmarshal(value, &held.LocalStorage) == nil && len(held.LocalStorage) > 0 {
			state.Origins = append(state.Origins, held)
		}
	})
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(state, "", "  ")
	c.File = &pb.File{Name: "storage-state.json", MimeType: "application/json", Data: data}
	return err
}

func setStorageState(c *Call, args *pb.SetStorageState) error {
	file := args.GetFile()
	state, err := ParseStorageState(file.GetName(), file.GetData())
	if err != nil {
		return err
	}
	if err := spareLogins(c); err != nil {
		return err
	}
	// Only the browser can tell whether it takes the cookies, so they are tried while the old ones still stand.
	if err := addCookies(c, state.Cookies); err != nil {
		return err
	}
	if err := clearCookies(c); err != nil {
		return err
	}
	if err := visit(c, c.group.Origins(), func(string) string { return "localStorage.clear()" }, nil); err != nil {
		return err
	}
	return c.done(addStorageState(c, state))
}

// Restore gives a new group the state's cookies and local storage.
func (state *StorageState) Restore(ctx context.Context, group *page.Group, settings *Settings) error {
	return addStorageState(&Call{ctx: ctx, settings: settings, group: group}, state)
}

func addStorageState(c *Call, state *StorageState) error {
	if err := addCookies(c, state.Cookies); err != nil {
		return err
	}
	var origins []string
	items := map[string][]item{}
	for _, held := range state.Origins {
		origins, items[held.Origin] = append(origins, held.Origin), append([]item{}, held.LocalStorage...)
		c.group.AddOrigin(held.Origin)
	}
	return visit(c, origins, func(origin string) string {
		list, _ := json.Marshal(items[origin]) // strings always encode
		return fmt.Sprintf("for (const {name, value} of %s) localStorage.setItem(name, value)", list)
	}, nil)
}

// visit runs a script at each origin, in a page of its own that is answered without the network.
func visit(c *Call, origins []string, script func(origin string) string, result func(origin string, value []byte)) error {
	if len(origins) == 0 {
		return nil
	}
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
	for _, origin := range origins {
		if _, err := blank.Do(ctx, cdp.PageNavigate{URL: origin}); err != nil {
			return err
		}
		reply, err := cdp.As[cdp.Evaluation](blank.Do(ctx, cdp.RuntimeEvaluate{Expression: script(origin), ReturnByValue: true}))
		if reply.Exception != nil {
			err = fmt.Errorf("the local storage of %s refused: %s", origin, page.Thrown(reply.Exception))
		}
		if err != nil {
			return err
		}
		if result != nil {
			result(origin, reply.Result.Value)
		}
	}
	return nil
}
