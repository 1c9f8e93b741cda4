// Package origin tells which site an address belongs to.
package origin

import "strings"

// Of returns an address up to its path, such as "https://shop.test:8443", or "" if it has no such part.
// It takes addresses as the browser writes them, also where masking has left one that does not parse.
func Of(address string) string {
	scheme, rest, found := strings.Cut(address, "://")
	if !found || strings.ContainsAny(scheme, ":/?#") {
		return ""
	}
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		return address[:len(address)-len(rest)+end]
	}
	return address
}
