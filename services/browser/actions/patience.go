package actions

import (
	"time"

	"github.com/pagesift/pagesift/services/browser/axtree"
)

const (
	// On a page that has been still for stillFor and has nothing due, waiting longer would only delay the error.
	stillFor   = 500 * time.Millisecond
	retryEvery = 100 * time.Millisecond
)

// patience waits for something that a page may yet bring about: while it keeps changing or has a timer or
// an animation pending, up to the action timeout.
type patience struct {
	*Call
	deadline, hopeUntil time.Time
	lines               *axtree.Node
	askedDue            bool // since the last change
}

func (c *Call) newPatience() *patience {
	now := time.Now()
	return &patience{Call: c, deadline: now.Add(c.settings.ActionTimeout), hopeUntil: now.Add(stillFor), lines: c.tab.Mirror.Lines()}
}

func (p *patience) late() bool { return time.Now().After(p.deadline) }

// more waits for the page's next change, and reports whether it is worth looking again.
func (p *patience) more() (bool, error) {
	if now := p.tab.Mirror.Lines(); now != p.lines {
		p.hopeUntil, p.lines, p.askedDue = time.Now().Add(stillFor), now, false
	}
	if !p.askedDue && time.Until(p.hopeUntil) < stillFor-retryEvery {
		p.askedDue = true
		if due := p.tab.DueIn(p.ctx, time.Until(p.deadline)); due > 0 {
			p.hopeUntil = time.Now().Add(due + stillFor)
		}
	}
	if p.late() {
		return false, nil
	}
	if time.Now().After(p.hopeUntil) {
		// What the last action set going may still be under way, or the page too busy to say.
		err := p.tab.Follow(p.ctx, retryEvery)
		return err == nil && (len(p.tab.Pending()) > 0 || p.tab.Mirror.Lines() != p.lines), err
	}
	err := p.tab.Mirror.AwaitMutation(p.ctx, retryEvery)
	return err == nil, err
}

// awaitPage waits, as for a target, until the mirror passes a test. It is no error if it never does.
func (c *Call) awaitPage(test func() bool) error {
	for wait := c.newPatience(); !test(); {
		if more, err := wait.more(); !more {
			return err
		}
		if err := c.sync(); err != nil {
			return err
		}
	}
	return nil
}
