package actions

import (
	"errors"
	"fmt"
	"time"

	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/page"
)

const (
	// A target that is missing or blocked is waited for while the page keeps changing, up to the action timeout.
	// On a page that has been still for stillFor, waiting longer would only delay the error.
	stillFor   = 500 * time.Millisecond
	retryEvery = 100 * time.Millisecond
	mostMisses = 4
)

// look brings the mirror up to date and finds a target, without waiting for it.
func (c *Call) look(target string) (*dom.Node, error) {
	if err := c.sync(); err != nil {
		return nil, err
	}
	n, err := c.find(target)
	return n, c.explain(err, nil)
}

// withTarget finds a target and acts on it, again and again while something that may pass is in the way.
// A ref is first tried against the mirror as it stands, which saves a round trip when the page has not changed.
func (c *Call) withTarget(target string, act func(*page.Act, *dom.Node) error) error {
	attempt := page.Attempt{Fresh: !isRef(target)}
	began := time.Now()
	changedAt, lines, misses := began, c.tab.Mirror.Lines(), 0
	for {
		if attempt.Fresh {
			if err := errors.Join(c.sync(), c.tab.Dialogs.Blocked()); err != nil {
				return err
			}
			if c.tab.Closed() {
				return errors.New("the tab closed before the target could be reached")
			}
		}
		n, err := c.find(target)
		if err == nil {
			aim := aimOf(c.tab, n)
			if err = c.do(func(a *page.Act) error {
				a.Attempt = attempt
				return act(a, n)
			}); err == nil {
				c.noteAim(aim)
				return nil
			}
		}

		var obstacle *page.Obstacle
		late := time.Since(began) > c.settings.ActionTimeout
		switch {
		case errors.Is(err, page.ErrScrolled) || errors.Is(err, page.ErrMissed):
			if misses++; misses > mostMisses {
				return err
			}
			attempt.Resumed, attempt.Centre = true, misses > 1 || errors.Is(err, page.ErrMissed)
		case errors.Is(err, page.ErrBehind) || errors.Is(err, page.ErrInterrupted):
			if late {
				return err
			}
		case errors.As(err, &obstacle) || errors.As(err, &errMissing{}):
			if now := c.tab.Mirror.Lines(); now != lines {
				changedAt, lines = time.Now(), now
			}
			if attempt.Fresh && (late || time.Since(changedAt) > stillFor) {
				return c.explain(err, obstacle)
			}
			if attempt.Fresh {
				if err := c.tab.Mirror.AwaitMutation(c.ctx, retryEvery); err != nil {
					return err
				}
			}
		case n != nil || attempt.Fresh:
			return err
		}
		attempt.Fresh = true
	}
}

// await finds a target in a mirror that is up to date, and waits for it if it is missing.
func (c *Call) await(target string) (found *dom.Node, err error) {
	err = c.withTarget(target, func(a *page.Act, n *dom.Node) error {
		if found = n; !a.Attempt.Fresh {
			return page.ErrBehind
		}
		return nil
	})
	return found, err
}

// explain names what is in the way, or what is most like a missing target, by what the agent can see or act on.
func (c *Call) explain(err error, obstacle *page.Obstacle) error {
	if missing, ok := errors.AsType[errMissing](err); ok {
		return missing.withNearest(c.tab.Mirror.Lines())
	}
	if obstacle == nil || obstacle.By == nil || obstacle.By.Parent == nil {
		return err
	}
	by := obstacle.By
	isDialog := func(n *dom.Node) bool {
		role := axtree.Role(n)
		return (role == "dialog" || role == "alertdialog") && !n.Is(dom.Invisible)
	}
	for around := by; around != nil; around = around.Parent {
		if isDialog(around) {
			by = around
			break
		}
	}
	// A backdrop stands beside its dialog, or around it.
	if dialogs := descendants(by.Parent, isDialog); len(dialogs) == 1 && axtree.Describe(by).Name == "" {
		by = dialogs[0]
	}
	return fmt.Errorf("%s is covered by %s", page.Name(obstacle.Element), c.identify(by))
}

func enabled(n *dom.Node) error {
	if axtree.Disabled(n) {
		return &page.Obstacle{Element: n, Reason: "is disabled"}
	}
	return nil
}
