package actions

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

const (
	// mostStoredBytes bounds the databases and files in a saved state, so that it can be loaded again.
	mostStoredBytes = 16 << 20
	// trialOrigin is where a state's data is tried out.
	trialOrigin = "https://trial.pagesift.invalid"
)

// StorageState is cookies and each origin's stored data, in Playwright's format.
type StorageState struct {
	Cookies  []cookie          `json:"cookies"`
	Origins  []originState     `json:"origins"`
	Passkeys []json.RawMessage `json:"credentials,omitempty"`
}

// A cookie has the same fields in a storage state and in CDP, but for its partition.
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
	// PartitionKey is the top-level site under which alone the cookie is sent.
	PartitionKey string `json:"partitionKey,omitempty"`
	CrossSite    *bool  `json:"_crHasCrossSiteAncestor,omitempty"`
}

type originState struct {
	Origin       string            `json:"origin"`
	LocalStorage []item            `json:"localStorage"`
	IndexedDB    []json.RawMessage `json:"indexedDB,omitempty"`
	Files        []json.RawMessage `json:"opfs,omitempty"`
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
	if len(state.Passkeys) > 0 {
		return nil, fault.Invalid(`%s: passkeys cannot be restored; remove "credentials" to load the rest`, name)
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
	err = withVisitor(c, func(v visitor) error {
		room := mostStoredBytes
		for _, origin := range slices.Sorted(slices.Values(c.group.Origins())) {
			held, omitted, err := v.read(origin, room)
			if err != nil {
				return err
			}
			if len(omitted) > 0 {
				c.note("Not saved from %s: %s.", origin, snapshot.Message(strings.Join(omitted, "; ")))
			}
			for _, raw := range slices.Concat(held.IndexedDB, held.Files) {
				room -= len(raw)
			}
			if len(held.LocalStorage)+len(held.IndexedDB)+len(held.Files) > 0 {
				state.Origins = append(state.Origins, held)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(state, "", "  ")
	if len(data) > mostStoredBytes {
		data, err = json.Marshal(state)
	}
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
	// Only the browser can tell whether it takes the state, so that is tried while the old one still stands.
	err = withVisitor(c, func(v visitor) error {
		for _, held := range state.Origins {
			if err := cmp.Or(v.write(trialOrigin, held), v.clear(trialOrigin)); err != nil {
				return fault.Invalid("%s: %w", file.GetName(), err)
			}
		}
		if err := addCookies(c, state.Cookies); err != nil {
			return err
		}
		for _, origin := range slices.Concat(c.group.Origins(), state.origins()) {
			if err := v.clear(origin); err != nil {
				return err
			}
		}
		return clearCookies(c)
	})
	if err != nil {
		return err
	}
	return c.done(addStorageState(c, state))
}

func (state *StorageState) origins() (origins []string) {
	for _, held := range state.Origins {
		origins = append(origins, held.Origin)
	}
	return origins
}

// Restore gives a new group the state's cookies and stored data.
func (state *StorageState) Restore(ctx context.Context, group *page.Group, settings *Settings) error {
	return addStorageState(&Call{ctx: ctx, settings: settings, group: group}, state)
}

func addStorageState(c *Call, state *StorageState) error {
	if err := addCookies(c, state.Cookies); err != nil || len(state.Origins) == 0 {
		return err
	}
	return withVisitor(c, func(v visitor) error {
		for _, held := range state.Origins {
			c.group.AddOrigin(held.Origin)
			if err := v.write(held.Origin, held); err != nil {
				return err
			}
		}
		return nil
	})
}
