//go:build ci

package pages_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// TestEditors plays scripts on real editors, which `npm ci && npm run build` in editors/ bundles. A script's site has
// the bundles of the editor that its name starts with, under /editors/.
func TestEditors(t *testing.T) {
	scripts, err := filepath.Glob("editors/testdata/*.txtar")
	must(t, err)
	for _, script := range scripts {
		name := strings.TrimSuffix(filepath.Base(script), ".txtar")
		archive, err := txtar.ParseFile(script)
		must(t, err)
		editor, _, _ := strings.Cut(name, "-")
		bundles, _ := filepath.Glob("editors/dist/" + editor + "*")
		if len(bundles) == 0 {
			t.Fatalf("%s has no bundle: run npm ci && npm run build in e2e/pages/editors", name)
		}
		for _, bundle := range bundles {
			data, err := os.ReadFile(bundle)
			must(t, err)
			archive.Files = append(archive.Files, txtar.File{Name: "editors/" + filepath.Base(bundle), Data: data})
		}
		t.Run(name, func(t *testing.T) { play(t, archive) })
	}
}
