package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

const (
	// FirstGuestIndex numbers a person's tabs apart from the session's, so that a number never comes to mean another.
	FirstGuestIndex = 100
	// adoptLimit is how long a tab gets to wake up.
	adoptLimit = 10 * time.Second
)

func (g *Group) sharesPersonsProfile() bool { return g.Browser.Borrowed && g.settings.ShareProfile }

// Guests lists a person's own tabs that the session could adopt. It asks only the browser, so no tab is woken.
func (g *Group) Guests(ctx context.Context) (guests []*pb.Tab, err error) {
	if !g.sharesPersonsProfile() {
		return nil, nil
	}
	pages, err := g.Browser.FreePages(ctx)
	for _, page := range pages {
		allows := g.settings.AllowsOrigin
		if page.URL == "" || page.URL == blankURL || g.settings.CheckURL(page.URL) != nil || allows != nil && !allows(page.URL) {
			continue
		}
		if !slices.Contains(g.guests, page.ID) {
			g.guests = append(g.guests, page.ID)
		}
		g.Masker.AddURL(page.URL)
		guests = append(guests, &pb.Tab{
			Index: int32(FirstGuestIndex + slices.Index(g.guests, page.ID)), Title: clean(page.Title, longestURL), Url: clean(page.URL, longestURL),
		})
	}
	slices.SortFunc(guests, func(a, b *pb.Tab) int { return int(a.Index - b.Index) })
	return guests, err
}

// Adopt makes a guest one of the session's tabs, with the document that it has.
func (g *Group) Adopt(ctx context.Context, index int32) (*Tab, error) {
	// Only a number that a list has shown means anything, and its tab may have gone elsewhere since.
	listed := int(index)-FirstGuestIndex < len(g.guests)
	guests, err := g.Guests(ctx)
	if err != nil {
		return nil, err
	}
	if !listed || !slices.ContainsFunc(guests, func(guest *pb.Tab) bool { return guest.Index == index }) {
		return nil, fault.Invalid("there is no tab %d; list the tabs to see those that are open", index)
	}
	if len(g.Tabs()) >= mostTabs {
		return nil, fmt.Errorf("the session has %d tabs, which is the limit", mostTabs)
	}
	target, err := g.Browser.Borrow(ctx, g.guests[index-FirstGuestIndex])
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	t := g.add(target, nil)
	t.announced, t.url = true, target.URL
	g.mu.Unlock()
	g.Browser.Lent(target.ID)

	ctx, cancel := context.WithTimeoutCause(ctx, adoptLimit, errAsleep)
	defer cancel()
	if err := t.learnFrames(ctx); err != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		t.dismiss()
		return nil, err
	}
	t.learnCookies(ctx)
	return t, nil
}

// learnCookies tells the masker of the login, which no request has shown yet.
func (t *Tab) learnCookies(ctx context.Context) {
	reply, _ := cdp.As[struct {
		Cookies []struct {
			Name  string `json:"name"`
			Value string `json:"value"`
		} `json:"cookies"`
	}](t.session.Do(ctx, cdp.Raw{Method: "Network.getCookies"}))
	for _, cookie := range reply.Cookies {
		t.group.Masker.AddCookie(cookie.Name + "=" + cookie.Value)
	}
}

var errAsleep = errors.New("the tab does not answer: it is asleep, busy or showing a dialog; have its user look at it, and try again")

// learnFrames takes in the documents that arrived before the tab was attached to, of which no event tells.
func (t *Tab) learnFrames(ctx context.Context) error {
	g := t.group
	if _, err := t.ready.Wait(ctx); err != nil {
		return err
	}
	// Cross-site frames are attached while their parents are asked.
	for asked := map[*cdp.Session]bool{}; ; {
		g.mu.Lock()
		sessions := slices.DeleteFunc(slices.Clone(t.sessions), func(session *cdp.Session) bool { return asked[session] })
		g.mu.Unlock()
		if len(sessions) == 0 {
			return nil
		}
		for _, session := range sessions {
			asked[session] = true
			reply, err := cdp.As[struct {
				Tree frameBranch `json:"frameTree"`
			}](session.Do(ctx, cdp.Raw{Method: "Page.getFrameTree"}))
			if err != nil && session == t.session {
				return err
			} else if err == nil {
				g.mu.Lock()
				t.frames.learn(reply.Tree)
				g.mu.Unlock()
			}
		}
	}
}

type frameBranch struct {
	Frame    cdp.Frame     `json:"frame"`
	Children []frameBranch `json:"childFrames"`
}

func (ft *frameTree) learn(branch frameBranch) {
	about := branch.Frame
	if f := ft.get(about.ID); f.documents == 0 {
		f.url, f.loader, f.documents = about.URL, about.Loader, 1
		if about.Parent != "" {
			f.parent = ft.get(about.Parent)
		}
		if origin := originOf(f.url); origin != "" {
			ft.tab.group.origins[origin] = true
		}
	}
	for _, child := range branch.Children {
		ft.learn(child)
	}
}

// farewell returns the request that closes the tab or, if it may be a person's, lets go of it.
func (t *Tab) farewell() cdp.Request {
	if t.staysOpen {
		return cdp.TargetDetachFromTarget{SessionID: cdp.TargetSessionID(t.sessionID)}
	}
	return cdp.TargetCloseTarget{TargetID: cdp.TargetTargetID(t.id)}
}

// dismiss takes the tab out of the session, under the group's mu.
func (t *Tab) dismiss() {
	t.group.Browser.Root.Send(t.farewell())
	t.released = t.staysOpen
	t.group.remove(t, false)
}

// Holds implements engine.Owner.
func (g *Group) Holds(id string) bool {
	return slices.ContainsFunc(g.Tabs(), func(t *Tab) bool { return t.id == id })
}

// expel dismisses a tab that has gone to an address that no session may see.
func (t *Tab) expel(cause error) {
	how := "closed"
	if t.staysOpen {
		how = "let go of"
	}
	t.notice(words.Other("A tab was " + how + ": " + cause.Error() + "."))
	t.dismiss()
}
