package browser

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/services/browser/actions"
	"github.com/pagesift/pagesift/services/browser/intercept"
	"github.com/pagesift/pagesift/services/browser/page"
	"github.com/pagesift/pagesift/services/browser/secrets"
	"github.com/pagesift/pagesift/services/browser/session"
)

// settings checks the flags and reads the files that they name.
func (c Config) settings() (settings *session.Settings, err error) {
	settings = &session.Settings{Settings: actions.Settings{
		ActionTimeout: cmp.Or(c.ActionTimeout, 5*time.Second),
		Settings: page.Settings{
			Files: c.Files, AllowFileURLs: c.AllowFileURLs, IgnoreHTTPSErrors: c.IgnoreHTTPSErrors,
			ShareProfile:      c.SharedContext || !c.Isolated && (c.UserDataDir != "" || c.CDPEndpoint != ""),
			NavigationTimeout: cmp.Or(c.NavigationTimeout, 30*time.Second),
		},
	}}
	if settings.Origins, err = intercept.ParseOrigins(c.AllowedOrigins, c.BlockedOrigins); err != nil {
		return nil, err
	}
	if settings.Options, err = c.pageOptions(); err != nil {
		return nil, err
	}
	settings.AllowsOrigin, settings.Withheld = settings.Origins.Allow, c.Withheld
	if err := settings.Withheld.Validate(); err != nil {
		return nil, err
	}
	if settings.Device, err = c.device(); err != nil {
		return nil, err
	}
	for _, path := range c.InitScripts {
		script, err := readText(path)
		if err != nil {
			return nil, err
		}
		settings.InitScripts = append(settings.InitScripts, string(script))
	}
	if c.Secrets != "" {
		text, err := readText(c.Secrets)
		if err != nil {
			return nil, err
		}
		if settings.Secrets, err = secrets.Parse(string(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Secrets, err)
		}
	}
	for _, entry := range c.SecretValues {
		if settings.Secrets == nil {
			settings.Secrets = map[string]string{}
		}
		if name, value, _ := strings.Cut(entry, "="); settings.Secrets[name] == "" {
			settings.Secrets[name] = value
		}
	}
	if c.StorageState != "" {
		data, err := os.ReadFile(c.StorageState)
		if err != nil {
			return nil, err
		}
		if settings.StorageState, err = actions.ParseStorageState(c.StorageState, data); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

func (c Config) device() (device page.Device, err error) {
	if c.Device != "" {
		if device, err = page.DeviceNamed(c.Device); err != nil {
			return device, err
		}
	}
	device.UserAgent = cmp.Or(c.UserAgent, device.UserAgent)
	device.Scale, device.Mobile, device.Touch = cmp.Or(c.Scale, device.Scale), c.Mobile || device.Mobile, c.Touch || device.Touch
	if c.ViewportSize != "" {
		size := regexp.MustCompile(`^\s*([1-9]\d{0,3})\s*[xX×,]\s*([1-9]\d{0,3})\s*$`).FindStringSubmatch(c.ViewportSize)
		if size == nil {
			return device, fmt.Errorf("the viewport size %q is not like 1280x720", c.ViewportSize)
		}
		device.Width, _ = strconv.Atoi(size[1])
		device.Height, _ = strconv.Atoi(size[2])
	}
	return device, nil
}

func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := files.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}
