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

// patience waits for something that a page may yet bring about: while it keeps changing, up to the action timeout.
type patience struct {
	*Call
	deadline, hopeUntil time.Time
	lines               *axtree.Node
}

func (c *Call) newPatience() *patience {
	now := time.Now()
	return &patience{Call: c, deadline: now.Add(c.settings.ActionTimeout), hopeUntil: now.Add(stillFor), lines: c.tab.Mirror.Lines()}
}

func (p *patience) late() bool { return time.Now().After(p.deadline) }

// more waits for the page's next change, and reports whether it is worth looking again.
func (p *patience) more() (bool, error) {
	if now := p.tab.Mirror.Lines(); now != p.lines {
		p.hopeUntil, p.lines = time.Now().Add(stillFor), now
	}
	if p.late() || time.Now().After(p.hopeUntil) {
		return false, nil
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
