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
	// ExecutablePath is the browser to start. Empty finds Chrome, Chromium or Edge.
	ExecutablePath string
	// CDPEndpoint names a running browser to use instead, which is left running.
	CDPEndpoint string
	// UserDataDir is a profile to keep. Empty makes a temporary one.
	UserDataDir string
	// Isolated gives each session a context of its own even with UserDataDir or CDPEndpoint.
	Isolated  bool
	NoSandbox bool

	// StorageState, Secrets and InitScripts are paths, read once at the start.
	StorageState string
	Secrets      string
	InitScripts  []string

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
