// Package intercept decides what becomes of a session's requests: origins that are allowed or blocked, and routes.
package intercept

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// Origins is the operator's policy. The zero value allows everything.
type Origins struct{ allowed, blocked []origin }

// An empty scheme matches any. The host may begin with "*.", and the port may be "*".
type origin struct{ scheme, host, port string }

// ParseOrigins reads entries such as "https://example.com", "example.com", "*.example.com" and "http://localhost:*".
func ParseOrigins(allowed, blocked []string) (policy Origins, err error) {
	if policy.allowed, err = parseList(allowed); err == nil {
		policy.blocked, err = parseList(blocked)
	}
	return policy, err
}

func parseList(entries []string) (origins []origin, err error) {
	for _, entry := range entries {
		text := strings.ToLower(strings.TrimRight(strings.TrimSpace(entry), "/"))
		if text == "" {
			continue
		}
		text, anyPort := strings.CutSuffix(text, ":*")
		if !strings.Contains(text, "://") {
			text = "//" + text
		}
		address, err := url.Parse(text)
		if err != nil || address.Host == "" || address.Path != "" {
			return nil, fmt.Errorf("%q is not an origin such as https://example.com", entry)
		}
		host, err := idna.ToASCII(strings.TrimSuffix(address.Hostname(), ".")) // as the browser writes it
		if err != nil {
			return nil, fmt.Errorf("%q is not an origin: %w", entry, err)
		}
		parsed := origin{address.Scheme, host, portOf(address)}
		if anyPort || (address.Scheme == "" && parsed.port == "") {
			parsed.port = "*"
		}
		origins = append(origins, parsed)
	}
	return origins, nil
}

func portOf(address *url.URL) string {
	if port := address.Port(); port != "" {
		return port
	}
	return map[string]string{"http": "80", "https": "443"}[address.Scheme]
}

func (o Origins) restricts() bool { return len(o.allowed)+len(o.blocked) > 0 }

// Allow reports whether a request may go to the URL.
func (o Origins) Allow(rawURL string) bool {
	if !o.restricts() {
		return true
	}
	// Only the origin is parsed, since browsers send paths that Go would refuse.
	scheme, rest, _ := strings.Cut(rawURL, "://")
	host, _, _ := strings.Cut(rest, "/")
	address, err := url.Parse(scheme + "://" + host)
	if err != nil {
		return false
	}
	name := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	matches := func(entry origin) bool {
		suffix, wild := strings.CutPrefix(entry.host, "*")
		return (entry.scheme == "" || entry.scheme == address.Scheme) && (entry.port == "*" || entry.port == portOf(address)) &&
			(entry.host == name || (wild && strings.HasSuffix(name, suffix)))
	}
	return !slices.ContainsFunc(o.blocked, matches) && (len(o.allowed) == 0 || slices.ContainsFunc(o.allowed, matches))
}
