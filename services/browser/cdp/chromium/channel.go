package chromium

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A channel is one edition of a browser, with the places where its installers put it.
type channel struct {
	name string
	// commands are Linux's: names in PATH, and paths.
	commands string
	// macApp is the name of its bundle.
	macApp string
	// The folders of its profile on each system. On Windows the program is beside the profile.
	linuxDir, macDir, windowsDir string
}

// The first three are the stable ones, in order of preference.
var channels = []channel{
	{"chrome", "google-chrome-stable google-chrome /opt/google/chrome/chrome", "Google Chrome", "google-chrome", "Google/Chrome", "Google/Chrome"},
	{"chromium", "chromium /usr/bin/chromium /snap/bin/chromium chromium-browser /usr/bin/chromium-browser chrome", "Chromium", "chromium", "Chromium", "Chromium"},
	{"msedge", "microsoft-edge-stable microsoft-edge /opt/microsoft/msedge/msedge", "Microsoft Edge", "microsoft-edge", "Microsoft Edge", "Microsoft/Edge"},
	{"chrome-beta", "google-chrome-beta", "Google Chrome Beta", "google-chrome-beta", "Google/Chrome Beta", "Google/Chrome Beta"},
	{"chrome-dev", "google-chrome-unstable", "Google Chrome Dev", "google-chrome-unstable", "Google/Chrome Dev", "Google/Chrome Dev"},
	{"chrome-canary", "google-chrome-canary", "Google Chrome Canary", "google-chrome-canary", "Google/Chrome Canary", "Google/Chrome SxS"},
	{"msedge-beta", "microsoft-edge-beta", "Microsoft Edge Beta", "microsoft-edge-beta", "Microsoft Edge Beta", "Microsoft/Edge Beta"},
	{"msedge-dev", "microsoft-edge-dev", "Microsoft Edge Dev", "microsoft-edge-dev", "Microsoft Edge Dev", "Microsoft/Edge Dev"},
	{"msedge-canary", "microsoft-edge-canary", "Microsoft Edge Canary", "microsoft-edge-canary", "Microsoft Edge Canary", "Microsoft/Edge SxS"},
}

// Channels lists the names of the browsers that can be asked for.
func Channels() (names []string) {
	for _, c := range channels {
		names = append(names, c.name)
	}
	return names
}

func channelNamed(name string) (channel, error) {
	if i := slices.Index(Channels(), strings.ToLower(name)); i >= 0 {
		return channels[i], nil
	}
	return channel{}, fmt.Errorf("the browser %q is not one of %s", name, strings.Join(Channels(), ", "))
}

// executables lists names to look up in PATH, and paths.
func (c channel) executables(goos string) (list []string) {
	switch goos {
	case "darwin":
		home, _ := os.UserHomeDir()
		inside := filepath.Join("Applications", c.macApp+".app", "Contents", "MacOS", c.macApp)
		return append([]string{filepath.Join("/", inside), filepath.Join("/", home, inside)}, strings.Fields(c.commands)[0])
	case "windows":
		program := "chrome.exe"
		if strings.HasPrefix(c.name, "msedge") {
			program = "msedge.exe"
		}
		// MCP clients pass on few variables, and ProgramFiles(x86), where Edge is, is not among them.
		drive := cmp.Or(os.Getenv("SystemDrive"), "C:")
		for _, dir := range []string{
			os.Getenv("LOCALAPPDATA"), cmp.Or(os.Getenv("ProgramFiles"), drive+`\Program Files`),
			cmp.Or(os.Getenv("ProgramFiles(x86)"), drive+`\Program Files (x86)`),
		} {
			if dir != "" {
				list = append(list, filepath.Join(dir, c.windowsDir, "Application", program))
			}
		}
		return append(list, c.name)
	default:
		return strings.Fields(c.commands)
	}
}

// profiles lists the places of the profile that the browser uses when a person starts it.
func (c channel) profiles(goos string) []string {
	home, _ := os.UserHomeDir()
	switch goos {
	case "darwin":
		return []string{filepath.Join(home, "Library", "Application Support", c.macDir)}
	case "windows":
		return []string{filepath.Join(cmp.Or(os.Getenv("LOCALAPPDATA"), filepath.Join(home, "AppData", "Local")), c.windowsDir, "User Data")}
	default:
		config := cmp.Or(os.Getenv("CHROME_CONFIG_HOME"), os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		return []string{filepath.Join(config, c.linuxDir), filepath.Join(home, "snap", c.name, "common", c.linuxDir)}
	}
}
