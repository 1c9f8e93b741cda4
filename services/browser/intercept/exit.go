package intercept

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Exit is the way from a browser that we start to the network: the operator's proxy, and before it the gate if
// origins are restricted. A nil Exit is the browser's own way.
type Exit struct {
	// Server, Bypass and Switches are for the browser's command line. They hold no login.
	Server, Bypass string
	Switches       []string

	login *url.Userinfo
	gate  *gate
}

// NewExit takes a proxy like "http://user:password@proxy:3128", or none, and the domains that go round it.
func NewExit(origins Origins, server, bypass string) (*Exit, error) {
	exit := &Exit{Server: server, Bypass: bypass}
	if server != "" && (strings.Contains(server, "@") || origins.Restricts()) {
		address, err := parseProxy(server)
		if err != nil {
			return nil, err
		}
		exit.Server, exit.login = address.Scheme+"://"+address.Host, address.User
	}
	if !origins.Restricts() {
		return exit, nil
	}
	onward := httpproxy.FromEnvironment()
	if server != "" {
		onward = &httpproxy.Config{HTTPProxy: exit.Server, HTTPSProxy: exit.Server, NoProxy: strings.ReplaceAll(bypass, ";", ",")}
	}
	choose := onward.ProxyFunc()
	var err error
	exit.gate, err = openGate(origins, func(target *url.URL) (*url.URL, error) {
		if strings.Contains(bypass, withLoopback) && isLoopback(target.Hostname()) {
			target = &url.URL{Scheme: target.Scheme, Host: "loopback.invalid"} // which the library would not send round the proxy
		}
		return choose(target)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot enforce the allowed and blocked origins: %w", err)
	}
	exit.Server, exit.Bypass = "http://"+exit.gate.listener.Addr().String(), withLoopback
	// WebRTC would send UDP past any proxy. Chrome reads the first switch, and its headless shell the second.
	exit.Switches = []string{"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"}
	return exit, nil
}

// withLoopback is Chromium's bypass rule that sends even loopback addresses to the proxy.
const withLoopback = "<-loopback>"

// parseProxy takes the login as it is written too, since a password often has signs that a URL would need escaped.
// Its errors do not quote the text.
func parseProxy(text string) (*url.URL, error) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(text), "://")
	if !found {
		scheme, rest = "http", scheme
	}
	at := strings.LastIndexByte(rest, '@')
	address, err := url.Parse(scheme + "://" + strings.TrimSuffix(rest[at+1:], "/"))
	if err != nil || address.Hostname() == "" || address.Path != "" || !slices.Contains([]string{"http", "https", "socks5"}, address.Scheme) {
		return nil, errors.New("with a login or with allowed or blocked origins, the proxy must be one server like http://user:password@proxy:3128, https://proxy or socks5://proxy:1080")
	}
	if at >= 0 {
		if address.Scheme == "socks5" {
			return nil, errors.New("the browser cannot log in to a SOCKS proxy; use the proxy's HTTP port")
		}
		address.User = loginOf(rest[:at])
	}
	return address, nil
}

func loginOf(text string) *url.Userinfo {
	decoded := func(part string) string {
		if plain, err := url.PathUnescape(part); err == nil {
			return plain
		}
		return part
	}
	user, password, _ := strings.Cut(text, ":")
	return url.UserPassword(decoded(user), decoded(password))
}

func (e *Exit) proxyLogin() *url.Userinfo {
	if e == nil {
		return nil
	}
	return e.login
}

// Close stops the gate.
func (e *Exit) Close() {
	if e != nil && e.gate != nil {
		e.gate.close()
	}
}
