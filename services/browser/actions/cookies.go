package actions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// browserCookie is a cookie as CDP has it.
type browserCookie struct {
	cookie
	Partition *partition `json:"partitionKey,omitempty"`
}

type partition struct {
	Site      string `json:"topLevelSite"`
	CrossSite bool   `json:"hasCrossSiteAncestor"`
}

func (k cookie) partition() *partition {
	if k.PartitionKey == "" {
		return nil
	}
	return &partition{k.PartitionKey, k.CrossSite == nil || *k.CrossSite}
}

// contextOf returns the browser context of the current tab, or before there is one the session's default.
func contextOf(c *Call) (cdp.BrowserBrowserContextID, error) {
	name := ""
	if c.tab != nil {
		name = c.tab.ContextName()
	}
	id, err := c.group.Context(c.ctx, name)
	return cdp.BrowserBrowserContextID(id), err
}

func findCookies(c *Call, query *pb.CookieQuery) ([]cookie, error) {
	browserContext, err := contextOf(c)
	if err != nil {
		return nil, err
	}
	reply, err := cdp.As[struct {
		Cookies json.RawMessage `json:"cookies"`
	}](c.group.Browser.Root.Do(c.ctx, cdp.StorageGetCookies{BrowserContextID: browserContext}))
	var held []browserCookie
	if err == nil {
		err = json.Unmarshal(reply.Cookies, &held)
	}
	cookies := []cookie{}
	for _, one := range held {
		found := one.cookie
		if one.Partition != nil {
			found.PartitionKey, found.CrossSite = one.Partition.Site, &one.Partition.CrossSite
		}
		found.SameSite = cmp.Or(found.SameSite, "Lax")
		domain := "." + strings.TrimPrefix(strings.ToLower(query.GetDomain()), ".")
		if (query.GetName() == "" || query.GetName() == found.Name) && strings.HasPrefix(found.Path, query.GetPath()) &&
			(query.GetDomain() == "" || strings.HasSuffix("."+found.Domain, domain)) {
			cookies = append(cookies, found)
		}
	}
	slices.SortFunc(cookies, func(a, b cookie) int { return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name)) })
	return cookies, err
}

func listCookies(c *Call, query *pb.CookieQuery) error {
	cookies, err := findCookies(c, query)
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
		if found.PartitionKey != "" {
			line += "; Partitioned=" + found.PartitionKey
		}
		lines = append(lines, line)
	}
	disclose(c, lines, "No cookies.")
	return err
}

func setCookie(c *Call, args *pb.Cookie) error {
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
	return c.done(addCookies(c, []cookie{set}))
}

func addCookies(c *Call, cookies []cookie) error {
	browserContext, err := contextOf(c)
	if err != nil || len(cookies) == 0 {
		return err
	}
	list := make([]browserCookie, len(cookies))
	params := map[string]any{"cookies": list}
	for i, added := range cookies {
		c.group.Masker.AddCookie(added.Name + "=" + added.Value)
		list[i] = browserCookie{added, added.partition()}
		list[i].Expires, list[i].CrossSite = max(added.Expires, 0), nil // a session cookie has -1
	}
	if browserContext != "" {
		params["browserContextId"] = browserContext
	}
	_, err = c.group.Browser.Root.Do(c.ctx, cdp.Raw{Method: "Storage.setCookies", Params: params})
	var refusal *cdp.Refusal
	if errors.As(err, &refusal) {
		return fault.Invalid("a cookie's name, value, domain or path is not valid (%s)", refusal.Message)
	}
	return err
}

func deleteCookies(c *Call, query *pb.CookieQuery) error {
	cookies, err := findCookies(c, query)
	cookies = slices.DeleteFunc(cookies, func(found cookie) bool { return query.GetPath() != "" && query.GetPath() != found.Path })
	if err == nil && (len(cookies) == 0 || query.GetName() == "") {
		return fault.Invalid("there is no cookie %s", snapshot.Quote(query.GetName()))
	}
	for _, found := range cookies {
		if err == nil {
			params := map[string]any{"name": found.Name, "domain": found.Domain, "path": found.Path}
			if found.PartitionKey != "" {
				params["partitionKey"] = found.partition()
			}
			_, err = c.tab.Call(c.ctx, cdp.Raw{Method: "Network.deleteCookies", Params: params})
		}
	}
	return c.done(err)
}

// spareLogins refuses to empty the profile of a person's own browser.
func spareLogins(c *Call) error {
	if c.group.Browser.Personal() && c.settings.ShareProfile && c.tab.ContextName() == "" {
		return fault.Denied("that would log the browser's user out of every site; delete single cookies, or use a tab in an isolated context")
	}
	return nil
}

func clearCookies(c *Call) error {
	if err := spareLogins(c); err != nil {
		return err
	}
	browserContext, err := contextOf(c)
	if err == nil {
		_, err = c.group.Browser.Root.Do(c.ctx, cdp.StorageClearCookies{BrowserContextID: browserContext})
	}
	return err
}
