package browser

import (
	"slices"
	"strings"
)

// Restrictions lists the flags that keep the browser from doing something, as a command line would give them. Two
// processes have a restriction in common if its text is the same. None holds a login or a secret's value.
func (c Config) Restrictions() (flags []string) {
	add := func(flag string, values ...string) {
		if values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }); len(values) > 0 {
			slices.Sort(values)
			flags = append(flags, flag+" "+strings.Join(values, ";"))
		}
	}
	add("--allowed-origins", c.AllowedOrigins...)
	add("--blocked-origins", c.BlockedOrigins...)
	add("--secrets", c.Secrets)
	add("--proxy-server", c.ProxyServer[strings.LastIndexByte(c.ProxyServer, '@')+1:])
	for flag, set := range map[string]bool{"--isolated": c.Isolated, "--sandbox": c.Sandbox, "--block-service-workers": c.BlockServiceWorkers} {
		if set {
			flags = append(flags, flag)
		}
	}
	slices.Sort(flags)
	return flags
}
