package gateway

import (
	"net"
	"slices"
	"strings"
)

// allowsHost reports whether a request's Host is listed, with its port or without.
func (g *Gateway) allowsHost(host string) bool {
	name, _, err := net.SplitHostPort(host)
	if err != nil {
		name = strings.Trim(host, "[]")
	}
	return len(g.AllowedHosts) == 0 || slices.ContainsFunc(g.AllowedHosts, func(allowed string) bool {
		return allowed == "*" || strings.EqualFold(allowed, host) || strings.EqualFold(strings.Trim(allowed, "[]"), name)
	})
}
