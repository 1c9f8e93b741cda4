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
		// A WebSocket belongs to the origin that serves it.
		address.Scheme = strings.Replace(address.Scheme, "ws", "http", 1)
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

// Restricts reports whether any request is forbidden.
func (o Origins) Restricts() bool { return len(o.allowed)+len(o.blocked) > 0 }

// Allow reports whether a request may go to the URL.
func (o Origins) Allow(rawURL string) bool {
	if !o.Restricts() {
		return true
	}
	address, _, ok := originOf(rawURL)
	if !ok {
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

// originOf parses only the origin of a URL, since browsers send paths that Go would refuse.
func originOf(rawURL string) (address *url.URL, rest string, ok bool) {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	end := authorityEnd(rest)
	address, err := url.Parse(scheme + "://" + rest[:end])
	if err != nil {
		return &url.URL{}, "", false
	}
	return address, rest[end:], true
}

func authorityEnd(afterScheme string) int { return strings.IndexAny(afterScheme+"/", `/\?#`) }

// serialized writes an origin as the browser does.
func serialized(address *url.URL) string {
	host := strings.ToLower(address.Host)
	if ascii, err := idna.ToASCII(host); err == nil {
		host = ascii
	}
	return address.Scheme + "://" + strings.TrimSuffix(host, ":"+portOf(&url.URL{Scheme: address.Scheme}))
}
