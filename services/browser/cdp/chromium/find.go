package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Find returns the path of an installed Chrome, Chromium or Edge, in that order of preference.
func Find() (path string, err error) {
	return findAmong(candidates(runtime.GOOS))
}

func findAmong(candidates []string) (string, error) {
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no Chrome, Chromium or Edge was found: install one (%s) or name it with --executable-path", installHint(runtime.GOOS))
}

// candidates lists names to look up in PATH, and the places where installers put a browser.
func candidates(goos string) []string {
	var list []string
	switch goos {
	case "darwin":
		home, _ := os.UserHomeDir()
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			inside := filepath.Join("Applications", app+".app", "Contents", "MacOS", app)
			list = append(list, filepath.Join("/", inside), filepath.Join("/", home, inside))
		}
		return append(list, "google-chrome", "chromium")
	case "windows":
		for _, inside := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, variable := range []string{"LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"} {
				if dir := os.Getenv(variable); dir != "" {
					list = append(list, filepath.Join(dir, inside))
				}
			}
		}
		return append(list, "chrome", "chromium", "msedge")
	default:
		return []string{
			"google-chrome-stable", "google-chrome", "/opt/google/chrome/chrome",
			"chromium", "/usr/bin/chromium", "/snap/bin/chromium", "chromium-browser", "/usr/bin/chromium-browser", "chrome",
			"microsoft-edge-stable", "microsoft-edge", "/opt/microsoft/msedge/msedge",
		}
	}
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
