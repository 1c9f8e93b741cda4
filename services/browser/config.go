package browser

import (
	"time"

	"github.com/pagesift/pagesift/internal/files"
)

// Config holds the browser flags. The zero value works, apart from Files.
type Config struct {
	// Files guards downloads and the files that routes serve.
	Files *files.Guard
	// AllowFileURLs lets tabs open file: and chrome: URLs.
	AllowFileURLs bool

	// Headless hides the window. Without a display it is always hidden.
	Headless bool
	// ExecutablePath is the browser to start. Empty finds that of Channel, or else Chrome, Chromium or Edge.
	ExecutablePath string
	// Channel is like "chrome", "msedge" or "chrome-beta".
	Channel string
	// Args are further switches for the browser.
	Args []string
	// CDPEndpoint names a running browser to use instead, which is left running: a URL or a channel.
	CDPEndpoint string
	// CDPHeaders are like "Name: value".
	CDPHeaders []string
	// CDPTimeout bounds connecting. Zero means 30 s.
	CDPTimeout time.Duration
	// UserDataDir is a profile to keep. Empty makes a temporary one.
	UserDataDir string
	// Isolated gives each session a context of its own even with UserDataDir or CDPEndpoint.
	Isolated bool
	// SharedContext puts all sessions in the profile's own context.
	SharedContext bool
	// Sandbox insists on the sandbox, which is otherwise off for root.
	Sandbox, NoSandbox bool

	// StorageState, Secrets and InitScripts are paths, read once at the start.
	StorageState string
	Secrets      string
	InitScripts  []string
	// SecretValues are further secrets, each like "NAME=value".
	SecretValues []string

	// ViewportSize is like "1280x720", which is the default.
	ViewportSize string
	// Device is like "iPhone 15".
	Device            string
	UserAgent         string
	ProxyServer       string
	ProxyBypass       string
	IgnoreHTTPSErrors bool
	// AllowedOrigins, if any, are the only origins that pages may request. BlockedOrigins wins over it.
	AllowedOrigins []string
	BlockedOrigins []string
	// PartialOrigins accepts that with CDPEndpoint some kinds of connection get past the two lists.
	PartialOrigins bool

	// Permissions are granted to every page, by their names in the Permissions API.
	Permissions []string
	// Geolocation is like "59.91,10.75", with an optional accuracy in metres.
	Locale, TimeZone, Geolocation string
	// ColorScheme and the others are values of CSS media features.
	ColorScheme, ReducedMotion, ForcedColors, Contrast string
	// Scale overrides the device's pixel ratio.
	Scale float64
	// Mobile and Touch add to what the device is.
	Mobile, Touch bool
	// Headers, each like "Name: value", go with every request.
	Headers             []string
	BypassCSP           bool
	BlockServiceWorkers bool
	// WebMCP lets pages declare tools.
	WebMCP bool

	// ConsoleLevel is the least level of the messages that come with changes. Empty means all.
	ConsoleLevel string
	// Withheld are powers that no session has: "evaluate" or "uploads".
	Withheld []string

	// ActionTimeout bounds the wait for a target or a text. Zero means 5 s.
	ActionTimeout time.Duration
	// NavigationTimeout bounds the wait for a document to be parsed. Zero means 30 s.
	NavigationTimeout time.Duration
	// IdleTimeout closes a session that gets no call for this long. Zero means never for a session that is
	// held open, and 30 minutes for any other.
	IdleTimeout time.Duration
	// MaxSessions is the most sessions at once. Zero means 100.
	MaxSessions int
}
