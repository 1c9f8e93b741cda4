package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/fault"
)

const localArea, sessionArea = "localStorage", "sessionStorage"

func (c *call) onStorage(action *pb.Action) func() error {
	items := func(area, method string, args ...string) func() error {
		return func() error { return c.storage(area, method, args...) }
	}
	switch a := action.GetKind().(type) {
	case *pb.Action_CookieList:
		return bind(c.listCookies, a.CookieList)
	case *pb.Action_CookieGet:
		return bind(c.listCookies, a.CookieGet)
	case *pb.Action_CookieSet:
		return bind(c.setCookie, a.CookieSet)
	case *pb.Action_CookieDelete:
		return bind(c.deleteCookies, a.CookieDelete)
	case *pb.Action_CookieClear:
		return func() error { return c.done(c.clearCookies()) }
	case *pb.Action_LocalstorageList:
		return items(localArea, "entries")
	case *pb.Action_LocalstorageGet:
		return items(localArea, "getItem", a.LocalstorageGet.GetKey())
	case *pb.Action_LocalstorageSet:
		return items(localArea, "setItem", a.LocalstorageSet.GetKey(), a.LocalstorageSet.GetValue())
	case *pb.Action_LocalstorageDelete:
		return items(localArea, "removeItem", a.LocalstorageDelete.GetKey())
	case *pb.Action_LocalstorageClear:
		return items(localArea, "clear")
	case *pb.Action_SessionstorageList:
		return items(sessionArea, "entries")
	case *pb.Action_SessionstorageGet:
		return items(sessionArea, "getItem", a.SessionstorageGet.GetKey())
	case *pb.Action_SessionstorageSet:
		return items(sessionArea, "setItem", a.SessionstorageSet.GetKey(), a.SessionstorageSet.GetValue())
	case *pb.Action_SessionstorageDelete:
		return items(sessionArea, "removeItem", a.SessionstorageDelete.GetKey())
	case *pb.Action_SessionstorageClear:
		return items(sessionArea, "clear")
	case *pb.Action_StorageState:
		return c.saveStorageState
	case *pb.Action_SetStorageState:
		return bind(c.setStorageState, a.SetStorageState.GetFile())
	}
	return func() error { return fault.Invalid("this version does not know the action") }
}

func (c *call) done(err error) error {
	if err == nil {
		c.answer(pb.ResultKind_RESULT_KIND_LINES, "Done.")
	}
	return err
}

// disclose answers with stored values, which are what the storage tools are for.
func (c *call) disclose(lines []string, none string) {
	if len(lines) == 0 {
		c.answer(pb.ResultKind_RESULT_KIND_LINES, none)
		return
	}
	c.snapshot.Unmasked = true
	c.answer(pb.ResultKind_RESULT_KIND_VALUE, strings.Join(lines, "\n"))
}

func (c *call) storage(area, method string, args ...string) error {
	value, err := c.tab.Storage(c.ctx, area, method, args...)
	if err != nil {
		return err
	}
	var lines []string
	switch method {
	case "entries":
		for _, entry := range value.Array() {
			lines = append(lines, entry.Get("0").Str+"="+entry.Get("1").Str)
		}
		c.disclose(lines, area+" is empty.")
	case "getItem":
		for _, item := range value.Array() {
			lines = append(lines, item.Str)
		}
		c.disclose(lines, area+" has no such key.")
	default:
		return c.done(nil)
	}
	return nil
}

// browserContext is that of the current tab, or before there is one the session's default.
func (c *call) browserContext() (proto.BrowserBrowserContextID, error) {
	name := ""
	if c.tab != nil {
		name = c.tab.ContextName()
	}
	id, err := c.group.Context(c.ctx, name)
	return proto.BrowserBrowserContextID(id), err
}

func (c *call) cookies(query *pb.CookieQuery) ([]cookie, error) {
	browserContext, err := c.browserContext()
	if err != nil {
		return nil, err
	}
	reply, err := c.group.Browser.Root.Do(c.ctx, proto.StorageGetCookies{BrowserContextID: browserContext})
	cookies := []cookie{}
	for _, held := range reply.Get("cookies").Array() {
		found := cookie{
			Name: held.Get("name").Str, Value: held.Get("value").Str, Domain: held.Get("domain").Str, Path: held.Get("path").Str,
			Expires: held.Get("expires").Num, HTTPOnly: held.Get("httpOnly").Bool(), Secure: held.Get("secure").Bool(),
			SameSite: cmp.Or(held.Get("sameSite").Str, "Lax"),
		}
		domain := "." + strings.TrimPrefix(strings.ToLower(query.GetDomain()), ".")
		if (query.GetName() == "" || query.GetName() == found.Name) && strings.HasPrefix(found.Path, query.GetPath()) &&
			(query.GetDomain() == "" || strings.HasSuffix("."+found.Domain, domain)) {
			cookies = append(cookies, found)
		}
	}
	slices.SortFunc(cookies, func(a, b cookie) int { return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name)) })
	return cookies, err
}

func (c *call) listCookies(query *pb.CookieQuery) error {
	cookies, err := c.cookies(query)
	var lines []string
	for _, found := range cookies {
		line := fmt.Sprintf("%s=%s; Domain=%s; Path=%s; SameSite=%s", found.Name, found.Value, found.Domain, found.Path, found.SameSite)
		if found.Expires > 0 {
			line += fmt.Sprintf("; Expires=%.0f", found.Expires)
		}
		if found.HTTPOnly {
			line += "; HttpOnly"
		}
		if found.Secure {
			line += "; Secure"
		}
		lines = append(lines, line)
	}
	c.disclose(lines, "No cookies.")
	return err
}

func (c *call) setCookie(args *pb.Cookie) error {
	sameSite, err := oneOf("sameSite", args.GetSameSite(), "Lax", "Strict", "None")
	if err := cmp.Or(err, finite(args.GetExpires()/1e4)); err != nil {
		return err
	}
	set := cookie{
		Name: args.GetName(), Value: args.GetValue(), Domain: args.GetDomain(), Path: cmp.Or(args.GetPath(), "/"),
		Expires: args.GetExpires(), HTTPOnly: args.GetHttpOnly(), Secure: args.GetSecure(), SameSite: sameSite,
	}
	if set.Domain == "" {
		if set.URL = c.tab.URL(); !strings.HasPrefix(set.URL, "http") {
			return fault.Invalid("give a domain, or open a page first")
		}
	}
	if set.SameSite == "None" && !set.Secure {
		return fault.Invalid("a cookie with sameSite None must be secure")
	}
	return c.done(c.addCookies([]cookie{set}))
}

func (c *call) addCookies(cookies []cookie) error {
	browserContext, err := c.browserContext()
	if err != nil || len(cookies) == 0 {
		return err
	}
	params := map[string]any{"cookies": slices.Clone(cookies)}
	for i, added := range cookies {
		c.shared.Masker.AddCookie(added.Name + "=" + added.Value)
		params["cookies"].([]cookie)[i].Expires = max(added.Expires, 0) // a session cookie has -1
	}
	if browserContext != "" {
		params["browserContextId"] = browserContext
	}
	_, err = c.group.Browser.Root.Do(c.ctx, devtools.Request{Method: "Storage.setCookies", Params: params})
	var refusal *devtools.Refusal
	if errors.As(err, &refusal) {
		return fault.Invalid("a cookie's name, value, domain or path is not valid (%s)", refusal.Message)
	}
	return err
}

func (c *call) deleteCookies(query *pb.CookieQuery) error {
	cookies, err := c.cookies(query)
	if err == nil && (len(cookies) == 0 || query.GetName() == "") {
		return fault.Invalid("there is no cookie %s", snapshot.Quote(query.GetName()))
	}
	for _, found := range cookies {
		if err == nil && (query.GetPath() == "" || query.GetPath() == found.Path) {
			_, err = c.tab.Call(c.ctx, proto.NetworkDeleteCookies{Name: found.Name, Domain: found.Domain, Path: found.Path})
		}
	}
	return c.done(err)
}

func (c *call) clearCookies() error {
	browserContext, err := c.browserContext()
	if err == nil {
		_, err = c.group.Browser.Root.Do(c.ctx, proto.StorageClearCookies{BrowserContextID: browserContext})
	}
	return err
}
