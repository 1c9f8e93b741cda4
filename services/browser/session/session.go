// Package session carries out one client's actions, one at a time, and keeps the snapshots that they lead to.
package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/engine"
	"github.com/pagesift/pagesift/services/browser/history"
	"github.com/pagesift/pagesift/services/browser/intercept"
	"github.com/pagesift/pagesift/services/browser/secrets"
	"github.com/pagesift/pagesift/services/browser/tab"
)

// closeLimit bounds closing a session's tabs.
const closeLimit = 3 * time.Second

// ErrClosed is the result of calls to a session that has been closed.
var ErrClosed = errors.New("the session has been closed")

// Settings are the same for every session.
type Settings struct {
	tab.Settings
	Origins       intercept.Origins
	Secrets       map[string]string
	StorageState  *StorageState
	ActionTimeout time.Duration
}

// Session is safe for concurrent use. Calls that need the page take turns.
type Session struct {
	engine   *engine.Engine
	settings *Settings
	shared   tab.Shared
	turn     chan struct{}
	life     context.Context
	end      context.CancelCauseFunc
	group    *tab.Group
}

// New returns a session that has not touched the browser yet.
func New(browser *engine.Engine, settings *Settings) *Session {
	s := &Session{engine: browser, settings: settings, turn: make(chan struct{}, 1), shared: tab.Shared{
		Refs: axtree.NewRefs(), Masker: secrets.New(settings.Secrets), Rules: intercept.New(settings.Origins, settings.Files),
		Journal: &tab.Journal{}, History: &history.History{},
	}}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

// Refs returns the counter of the session's refs.
func (s *Session) Refs() *axtree.Refs { return s.shared.Refs }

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

// Result is what an action leaves beside its snapshot.
type Result struct {
	Snapshot uint64
	File     *pb.File
	Failure  string
}

// call is one action, or one batch of them, and what it has to say so far.
type call struct {
	*Session
	ctx      context.Context
	tab      *tab.Tab
	snapshot history.Snapshot
	result   Result
}

// Act does an action, waits for what it set going, and takes a snapshot.
func (s *Session) Act(ctx context.Context, action *pb.Action) (Result, error) {
	var result Result
	err := s.inTurn(ctx, action.OpensPage(), func(c *call) error {
		if err := c.perform(action); err != nil {
			return err
		}
		c.publish()
		result = c.result
		return nil
	})
	return result, err
}

// inTurn gives work the session's current tab. If the browser has died, only a call that opens a page goes on.
func (s *Session) inTurn(ctx context.Context, opensPage bool, work func(*call) error) error {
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
		s.shared.Journal.Notice("The browser had stopped and was started again; the earlier tabs are lost.")
	}
	c := &call{Session: s, ctx: ctx, snapshot: history.Snapshot{Outcome: &pb.Outcome{}}}
	err := c.start()
	if err == nil {
		err = work(c)
	}
	if s.group != nil && (err != nil || !opensPage) && s.group.Lost() != nil {
		return fmt.Errorf("%w; its tabs are lost, and browser_navigate starts it again", s.group.Lost())
	}
	return err
}

func (c *call) start() (err error) {
	if c.group == nil {
		browser, err := c.engine.Browser(c.ctx)
		if err != nil {
			return err
		}
		c.group = tab.NewGroup(browser, &c.settings.Settings, c.shared)
		if state := c.settings.StorageState; state != nil {
			if err := c.addStorageState(state); err != nil {
				c.dropGroup()
				return fmt.Errorf("the storage state could not be restored: %w", err)
			}
		}
	}
	if err := c.group.Lost(); err != nil {
		return err
	}
	c.tab, err = c.group.Current(c.ctx)
	return err
}

// settle waits for the action, and follows it if it has made another tab the current one.
func (c *call) settle() error {
	if err := c.tab.Settle(c.ctx); err != nil {
		return err
	}
	c.snapshot.Outcome.Pending = c.tab.Pending()
	current, err := c.group.Current(c.ctx)
	if err != nil || current == c.tab {
		return err
	}
	// What the closing tab told its opener is the action's doing too.
	c.tab = current
	return c.tab.Sync(c.ctx)
}

func (c *call) publish() {
	c.group.AnnounceTabs(c.ctx)
	c.snapshot.Page = c.tab.Page()
	if c.snapshot.Root == nil {
		c.snapshot.Root = c.tab.Lines()
	}
	snapshot := c.snapshot
	c.shared.History.Add(&snapshot, c.shared.Journal.Take())
	c.result.Snapshot = snapshot.ID
}

func (c *call) note(format string, args ...any) {
	c.snapshot.Outcome.Notes = append(c.snapshot.Outcome.Notes, fmt.Sprintf(format, args...))
}

// answer adds to the call's result. In a batch several steps may have one.
func (c *call) answer(kind pb.ResultKind, text string) {
	if c.snapshot.Result != "" {
		text = c.snapshot.Result + "\n" + text
		kind = max(kind, c.snapshot.Outcome.ResultKind)
	}
	c.snapshot.Result, c.snapshot.Outcome.ResultKind = text, kind
}

// IsLost reports whether an error is the death of the browser.
func IsLost(err error) bool { return errors.Is(err, devtools.ErrLost) }
