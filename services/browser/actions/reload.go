package actions

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pagesift/pagesift/internal/snapshot"
)

// awaitReload ends when the page has taken a saved file, which may be before the call.
func awaitReload(c *Call, limit time.Duration) error {
	came, failure, err := c.tab.Reloads.Await(c.ctx, limit)
	switch {
	case err != nil:
		return err
	case failure != "":
		said := "The development server reports an error:"
		if !came {
			said = fmt.Sprintf("No hot reload came within %v, and the development server's error stands:", limit)
		}
		for line := range strings.Lines(failure) {
			if line = strings.TrimRight(line, " \r\n"); line != "" {
				said += "\n  " + snapshot.Message(line)
			}
		}
		return c.stopAt(errors.New(said))
	case !came && c.tab.Dialogs.Blocked() == nil:
		said := fmt.Sprintf("No hot reload has come since the last action, nor within %v. The page may not use that file, or may need reloading.", limit)
		return c.stopAt(errors.New(said))
	}
	return nil
}
