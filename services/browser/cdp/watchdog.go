package cdp

import (
	"fmt"
	"time"
)

// A browser that has a call to answer, and is silent, is asked for its version, which no page can keep it from giving.
// The seconds are counted one by one, so that time in which this process was suspended is not held against it.
const (
	secondsToPing   = 2
	secondsToFrozen = 15
)

var errFrozen = fmt.Errorf("%w: it stopped answering for %d s", ErrLost, secondsToFrozen)

// expectAnswer has the watchdog listen until answered is called.
func (c *Conn) expectAnswer() (answered func()) {
	c.unanswered.Add(1)
	select {
	case c.asked <- struct{}{}:
	default:
	}
	return func() { c.unanswered.Add(-1) }
}

// watch ends the connection to a browser that has frozen, so that it is replaced like one that has died.
func (c *Conn) watch() {
	for silent := 0; silent < secondsToFrozen; {
		var wake <-chan struct{}
		var second <-chan time.Time
		if c.unanswered.Load() == 0 {
			wake, silent = c.asked, 0
		} else {
			second = time.After(time.Second)
		}
		select {
		case <-c.Root.life.Done():
			return
		case <-wake:
		case <-second:
			if silent++; c.heard.Swap(false) {
				silent = 0
			} else if silent == secondsToPing {
				c.Root.Go(func() { c.Root.Send(BrowserGetVersion{}) })
			}
		}
	}
	c.Root.end(errFrozen)
}
