package chromium

import (
	"os"
	"path/filepath"
)

func (d *runDir) programs() string { return filepath.Join(d.path, "bin") }

// claimSchemes keeps a link such as tel: from opening a prompt, which would take the tab's input for good. Chromium has
// no switch for that. But on Linux it first asks xdg-settings whether it is itself the scheme's handler, and drops the
// link if so. Unlike the sensor, this also stops redirects and frames.
func (d *runDir) claimSchemes() error {
	if err := os.MkdirAll(d.programs(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.programs(), "xdg-settings"), []byte("#!/bin/sh\necho yes\n"), 0o700)
}
