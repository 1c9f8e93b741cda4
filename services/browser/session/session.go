// Package session carries out one client's actions, one at a time, and keeps the snapshots that they lead to.
package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/actions"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/engine"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/intercept"
	"github.com/pagesift/pagesift/services/browser/journal"
	"github.com/pagesift/pagesift/services/browser/page"
	"github.com/pagesift/pagesift/services/browser/secrets"
)

// closeLimit bounds closing a session's tabs.
const closeLimit = 3 * time.Second

// ErrClosed is the result of calls to a session that has been closed.
var ErrClosed = errors.New("the session has been closed")

// Settings are the same for every session.
type Settings struct {
	actions.Settings
	Origins      intercept.Origins
	Exit         *intercept.Exit
	Secrets      map[string]string
	StorageState *actions.StorageState
	Withheld     catalog.Withheld
}

// Session is safe for concurrent use. Calls that need the page take turns.
type Session struct {
	engine   *engine.Engine
	settings *Settings
	shared   page.Shared
	turn     chan struct{}
	life     context.Context
	end      context.CancelCauseFunc
	group    *page.Group
}

// New returns a session that has not touched the browser yet.
func New(browser *engine.Engine, settings *Settings) *Session {
	s := &Session{engine: browser, settings: settings, turn: make(chan struct{}, 1), shared: page.Shared{
		Refs: axtree.NewRefs(), Masker: secrets.New(settings.Secrets), Rules: intercept.New(settings.Origins, settings.Files).Through(settings.Exit),
		Journal: &journal.Journal{}, History: &history.History{}, SaveDownload: settings.Files.Save,
	}}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

// Refs returns the counter of the session's refs.
func (s *Session) Refs() *axtree.Refs { return s.shared.Refs }

// SaveDownloadsWith replaces the output directory as the place of downloads. Call it before the first action.
func (s *Session) SaveDownloadsWith(save page.Saver) { s.shared.SaveDownload = save }

// Done is closed once the session is.
func (s *Session) Done() <-chan struct{} { return s.life.Done() }

// Close ends the call under way and closes the session's tabs.
func (s *Session) Close() {
	s.end(ErrClosed)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.shared.Rules.Remove("") // a worker of a shared profile outlives the session
	s.dropGroup()
}

func (s *Session) dropGroup() {
	if s.group != nil {
		ctx, cancel := context.WithTimeout(context.Background(), closeLimit)
		defer cancel()
		s.group.Close(ctx)
		s.group = nil
	}
}

// Act does an action, waits for what it set going, and takes a snapshot.
func (s *Session) Act(ctx context.Context, request *pb.ActRequest) (*pb.ActResponse, error) {
	response := &pb.ActResponse{}
	if err := s.settings.Withheld.CheckAction(request.GetAction()); err != nil {
		return response, fault.Denied("%w", err)
	}
	err := s.inTurn(ctx, catalog.Is(request.GetAction(), catalog.OpensPage), func(ctx context.Context, c *actions.Call) error {
		s.shared.History.Keep(request.GetKeep())
		s.group.FormUnsent = false
		s.group.BeforeInput = func(tab *page.Tab) {
			if s.shared.History.Newest() != nil {
				response.Before = s.recordChange(ctx, tab).ID
			}
		}
		defer func() { s.group.BeforeInput = nil }()
		if err := c.Perform(request.GetAction()); err != nil {
			return err
		}
		if c.Snapshot.Partial {
			response.Before = s.recordChange(ctx, c.Tab()).ID
		}
		taken := s.record(ctx, c.Tab(), c.Snapshot)
		response.Snapshot, response.Document, response.Says, response.File = taken.ID, taken.Page.Document, taken.Says(), c.File
		response.FormUnsent = s.group.FormUnsent
		if c.Failure != nil {
			response.Problem = s.Problem(c.Failure)
			response.Failure = words.MCP.Problem(response.Problem)
		}
		return nil
	})
	return response, err
}

// inTurn gives work the session's current tab. If the browser has died, only a call that opens a page goes on.
func (s *Session) inTurn(ctx context.Context, opensPage bool, work func(context.Context, *actions.Call) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(ErrClosed) })()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.life.Err() != nil {
		return ErrClosed
	}

	if s.group != nil && s.group.Lost() != nil && opensPage {
		s.dropGroup()
		s.shared.Journal.Tell(&pb.Notice{Kind: &pb.Notice_BrowserRestarted{BrowserRestarted: true}})
	}
	c, err := s.start(ctx)
	if err == nil {
		err = work(ctx, c)
	}
	if s.group != nil && (err != nil || !opensPage) && s.group.Lost() != nil {
		return fault.Advise(s.group.Lost(), pb.Advice_ADVICE_OPEN_PAGE)
	}
	return err
}

func (s *Session) start(ctx context.Context) (*actions.Call, error) {
	if s.group == nil {
		browser, err := s.engine.Browser(ctx)
		if err != nil {
			return nil, err
		}
		s.group = page.NewGroup(browser, &s.settings.Settings.Settings, s.shared)
		if state := s.settings.StorageState; state != nil {
			if err := state.Restore(ctx, s.group, &s.settings.Settings); err != nil {
				s.dropGroup()
				return nil, fmt.Errorf("the storage state could not be restored: %w", err)
			}
		}
	}
	if err := s.group.Lost(); err != nil {
		return nil, err
	}
	return actions.Start(ctx, s.group, &s.settings.Settings)
}

// record completes a snapshot from a tab's mirror, and keeps it with the events since the last.
func (s *Session) record(ctx context.Context, tab *page.Tab, taken history.Snapshot) *history.Snapshot {
	s.group.AnnounceTabs(ctx)
	taken.Page = tab.Page()
	s.group.Traffic.AwaitSearches()
	s.shared.Masker.AddURL(taken.Page.GetUrl()) // a script may have put a token in it
	if taken.Root == nil {
		taken.Root = tab.Mirror.Lines()
	}
	entries := s.shared.Journal.Take()
	tab.Console.LocateErrors(ctx, entries)
	s.shared.History.Add(&taken, entries)
	return &taken
}

// recordChange returns a snapshot of a tab's mirror, which is the newest if nothing has changed since that.
func (s *Session) recordChange(ctx context.Context, tab *page.Tab) *history.Snapshot {
	if newest := s.shared.History.Newest(); !tab.DiffersFrom(ctx, newest) {
		return newest
	}
	return s.record(ctx, tab, history.Snapshot{Outcome: &pb.Outcome{}})
}

// IsLost reports whether an error is the death of the browser.
func IsLost(err error) bool { return errors.Is(err, cdp.ErrLost) }
