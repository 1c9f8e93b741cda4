package chromium

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/coder/websocket"
)

// activePort is the content of a profile's DevToolsActivePort: a port on loopback, and the path of the browser's socket.
var activePort = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{1,5})\s+(/devtools/browser\S*)\s*$`) })

// personal reads an endpoint that names a person's own browser: its channel, or as Playwright writes that,
// remote-debugging://CHANNEL?userDataDir=PATH.
func personal(endpoint string) (name, profile string, ok bool) {
	if address, err := url.Parse(endpoint); err == nil && address.Scheme == "remote-debugging" {
		return address.Host, address.Query().Get("userDataDir"), true
	}
	return endpoint, "", slices.Contains(Channels(), strings.ToLower(endpoint))
}

// dialPersonal opens the socket that a running browser has noted in its profile. It makes no other request: the
// browser asks the person about each connection, and holds the handshake until they answer.
func dialPersonal(ctx context.Context, name, profile string) (*websocket.Conn, error) {
	c, err := channelNamed(name)
	if err != nil {
		return nil, err
	}
	profiles := c.profiles(runtime.GOOS)
	if profile != "" {
		profiles = []string{profile}
	}
	scheme := "chrome"
	if strings.HasPrefix(c.name, "msedge") {
		scheme = "edge"
	}
	advice := fmt.Sprintf("start it, and allow remote debugging at %s://inspect/#remote-debugging (version 144 or later)", scheme)
	failure := fmt.Errorf("cannot connect to %s, whose profile %s names no debugging port: %s", c.name, profiles[0], advice)
	for _, dir := range profiles {
		noted, _ := os.ReadFile(filepath.Join(dir, "DevToolsActivePort"))
		parts := activePort().FindStringSubmatch(string(noted))
		if parts == nil {
			continue
		}
		conn, response, err := websocket.Dial(ctx, "ws://127.0.0.1:"+parts[1]+parts[2], nil) //nolint:bodyclose // Dial owns the body.
		switch {
		case err == nil:
			return conn, nil
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return nil, fmt.Errorf("%s asks whether to allow remote debugging, and nobody answered: try again, and have its user choose Allow", c.name)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case response != nil && response.StatusCode == http.StatusForbidden:
			return nil, fmt.Errorf("the user of %s did not allow remote debugging", c.name)
		}
		// The file outlives the browser.
		failure = fmt.Errorf("cannot connect to %s, which no longer listens on port %s: %s", c.name, parts[1], advice)
	}
	return nil, failure
}

// Personal reports whether Connect reached a person's own browser.
func (b *Browser) Personal() bool {
	_, connected := b.link.(*socket)
	return connected && slices.Contains(Channels(), strings.ToLower(b.name))
}
