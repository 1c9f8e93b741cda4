package chromium

import (
	"fmt"
	"strings"
)

const (
	// OldestUsable is the first version with Page.frameStartedNavigating, without which a reply does not wait for a navigation.
	OldestUsable = 134
	// OldestTested is the oldest that the tests have been run on.
	OldestTested = 150
)

// Major returns the first number of a version like "Chrome/150.0.7871.100", or 0.
func Major(version string) (major int) {
	_, number, _ := strings.Cut(version, "/")
	_, _ = fmt.Sscanf(number, "%d.", &major)
	return major
}
