package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

// Find returns the path of an installed Chrome, Chromium or Edge, in that order of preference.
func Find() (path string, err error) {
	if path, found := findAmong(channels[:3]); found {
		return path, nil
	}
	return "", fmt.Errorf("no Chrome, Chromium or Edge was found: install one (%s) or name it with --executable-path", installHint(runtime.GOOS))
}

// findChannel returns the path of one browser. Chrome and Chromium stand in for each other: to Playwright, "chromium"
// is a Chrome of its own.
func findChannel(name string) (string, error) {
	c, err := channelNamed(name)
	if err != nil {
		return "", err
	}
	wanted := []channel{c}
	if c == channels[0] || c == channels[1] {
		wanted = append(wanted, channels[:2]...)
	}
	if path, found := findAmong(wanted); found {
		return path, nil
	}
	return "", fmt.Errorf("%s, which --browser asks for, was not found: install it, or name it with --executable-path", c.name)
}

func findAmong(wanted []channel) (path string, found bool) {
	for _, c := range wanted {
		for _, candidate := range c.executables(runtime.GOOS) {
			if path, err := exec.LookPath(candidate); err == nil {
				return path, true
			}
		}
	}
	return "", false
}

func installHint(goos string) string {
	switch goos {
	case "darwin":
		return "brew install --cask google-chrome"
	case "windows":
		return "winget install Google.Chrome"
	default:
		return "apt install chromium, dnf install chromium or snap install chromium"
	}
}

func hasDisplay() bool {
	switch runtime.GOOS {
	case "windows":
		return true
	case "darwin":
		return os.Getenv("SSH_CONNECTION") == ""
	default:
		return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
	}
}
