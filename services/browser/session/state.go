package session

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/tab"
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

func (c *call) saveStorageState() error {
	cookies, err := c.cookies(nil)
	if err != nil {
		return err
	}
	state := StorageState{Cookies: cookies, Origins: []originState{}}
	const list = "Object.keys(localStorage).sort().map((name) => ({name, value: localStorage.getItem(name)}))"
	err = c.visit(slices.Sorted(slices.Values(c.group.Origins())), func(string) string { return list }, func(origin string, value gjson.Result) {
		if held := (originState{Origin: origin}); json.Unmarshal([]byte(value.Raw), &held.LocalStorage) == nil && len(held.LocalStorage) > 0 {
			state.Origins = append(state.Origins, held)
		}
	})
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(state, "", "  ")
	c.result.File = &pb.File{Name: "storage-state.json", MimeType: "application/json", Data: data}
	return err
}

func (c *call) setStorageState(file *pb.File) error {
	state, err := ParseStorageState(file.GetName(), file.GetData())
	if err != nil {
		return err
	}
	// Only the browser can tell whether it takes the cookies, so they are tried while the old ones still stand.
	if err := c.addCookies(state.Cookies); err != nil {
		return err
	}
	if err := c.clearCookies(); err != nil {
		return err
	}
	if err := c.visit(c.group.Origins(), func(string) string { return "localStorage.clear()" }, nil); err != nil {
		return err
	}
	return c.done(c.addStorageState(state))
}

func (c *call) addStorageState(state *StorageState) error {
	if err := c.addCookies(state.Cookies); err != nil {
		return err
	}
	var origins []string
	items := map[string][]item{}
	for _, held := range state.Origins {
		origins, items[held.Origin] = append(origins, held.Origin), append([]item{}, held.LocalStorage...)
		c.group.AddOrigin(held.Origin)
	}
	return c.visit(origins, func(origin string) string {
		list, _ := json.Marshal(items[origin]) // strings always encode
		return fmt.Sprintf("for (const {name, value} of %s) localStorage.setItem(name, value)", list)
	}, nil)
}

// visit runs a script at each origin, in a page of its own that is answered without the network.
func (c *call) visit(origins []string, script func(origin string) string, result func(origin string, value gjson.Result)) error {
	if len(origins) == 0 {
		return nil
	}
	browserContext, err := c.browserContext()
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
	defer root.Send(proto.TargetCloseTarget{TargetID: proto.TargetTargetID(target.ID)})
	var page *devtools.Session
	page = root.Attach(target.SessionID, func(method string, params gjson.Result) {
		if method == "Fetch.requestPaused" {
			page.Send(proto.FetchFulfillRequest{RequestID: proto.FetchRequestID(params.Get("requestId").Str), ResponseCode: http.StatusOK, Body: []byte("<html>")})
		}
	})
	page.Send(proto.FetchEnable{}, proto.NetworkEnable{}, proto.NetworkSetBypassServiceWorker{Bypass: true}, proto.RuntimeRunIfWaitingForDebugger{})
	for _, origin := range origins {
		if _, err := page.Do(ctx, proto.PageNavigate{URL: origin}); err != nil {
			return err
		}
		reply, err := page.Do(ctx, proto.RuntimeEvaluate{Expression: script(origin), ReturnByValue: true})
		if details := reply.Get("exceptionDetails"); details.Exists() {
			err = fmt.Errorf("the local storage of %s refused: %s", origin, tab.Thrown(details))
		}
		if err != nil {
			return err
		}
		if result != nil {
			result(origin, reply.Get("result.value"))
		}
	}
	return nil
}
