package actions

import (
	"cmp"
	"errors"
	"fmt"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/page"
)

const mostMisses = 4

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
	var aim *pb.Aim
	err := c.withElement((&revealer{Call: c, text: target}).findOrReveal, !isRef(target), func(a *page.Act, n *dom.Node) error {
		aim = aimOf(c.tab, n)
		return act(a, n)
	})
	if err == nil {
		c.noteAim(aim)
	}
	return err
}

// withElement is withTarget for any way to find an element. With fresh, the mirror is brought up to date first.
func (c *Call) withElement(find func() (*dom.Node, error), fresh bool, act func(*page.Act, *dom.Node) error) error {
	attempt, misses := page.Attempt{Fresh: fresh}, 0
	for wait := c.newPatience(); ; attempt.Fresh = true {
		if attempt.Fresh {
			if err := errors.Join(c.sync(), c.tab.Dialogs.Blocked()); err != nil {
				return err
			}
			if c.tab.Closed() {
				return errors.New("the tab closed before the target could be reached")
			}
		}
		n, err := find()
		if err == nil {
			if err = c.do(func(a *page.Act) error {
				a.Attempt = attempt
				return act(a, n)
			}); err == nil {
				return nil
			}
		}

		var obstacle *page.Obstacle
		switch {
		case errors.Is(err, page.ErrHovered):
			attempt.Resumed = true
			attempt.Hovers++
		case errors.Is(err, page.ErrScrolled) || errors.Is(err, page.ErrMissed):
			if misses++; misses > mostMisses {
				return err
			}
			attempt.Resumed, attempt.Centre = true, misses > 1 || errors.Is(err, page.ErrMissed)
		case errors.Is(err, page.ErrBehind) || errors.Is(err, page.ErrInterrupted):
			if wait.late() {
				return err
			}
		case errors.As(err, &obstacle) || errors.As(err, &errMissing{}):
			if !attempt.Fresh {
				continue
			}
			if more, stopped := wait.more(); !more {
				return cmp.Or(stopped, c.explain(err, obstacle))
			}
		case n != nil || attempt.Fresh:
			return err
		}
	}
}

// await finds a target in a mirror that is up to date, and waits for it if it is missing. It sends no input.
func (c *Call) await(target string) (found *dom.Node, err error) {
	err = c.withElement(func() (*dom.Node, error) { return c.find(target) }, true, func(_ *page.Act, n *dom.Node) error {
		found = n
		return nil
	})
	if err == nil {
		c.noteAim(aimOf(c.tab, found))
	}
	return found, err
}

// explain names what is in the way, or what is most like a missing target, by what the agent can see or act on.
func (c *Call) explain(err error, obstacle *page.Obstacle) error {
	if missing, ok := errors.AsType[errMissing](err); ok {
		return missing.withNearest(c)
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
	return fmt.Errorf("%s is covered by %s", page.Name(obstacle.Element), c.identifyCover(by, obstacle.Element))
}

// identifyCover gives a ref to the whole layer that a cover is part of, such as a banner with the button that closes it.
func (c *Call) identifyCover(by, covered *dom.Node) string {
	tree, _ := c.tab.Mirror.Tree()
	holdsCovered := func(n *dom.Node) bool {
		return closest(covered, func(around *dom.Node) bool { return around == n }) != nil
	}
	isButton := func(n *dom.Node) bool { return axtree.OwnRole(n) == "button" }
	for layer := by; layer != nil && !holdsCovered(layer) && axtree.Name(by) == ""; layer = layer.Parent {
		if len(descendants(layer, isButton)) > 0 {
			by = layer
			break
		}
	}
	if lines := tree.Scoped(by).Children; len(lines) == 1 && lines[0].Element.GetRef() != "" {
		return fmt.Sprintf("%s [ref=%s]", page.Name(by), lines[0].Element.GetRef())
	}
	return c.identify(by)
}

func enabled(n *dom.Node) error {
	if axtree.Disabled(n) {
		return &page.Obstacle{Element: n, Reason: "is disabled"}
	}
	return nil
}
