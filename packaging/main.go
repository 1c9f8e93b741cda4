// Command packaging turns GoReleaser's binaries into npm packages, an entry for the MCP registry and a Claude Code
// plugin. It runs in the repository's root, writes into GoReleaser's folder, and publishes nothing. With -notices it
// writes only the third-party notices, for the archives and the images.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

type object = map[string]any

// A release is what GoReleaser built, with the project's description.
type release struct {
	dist     string
	Version  string
	binaries []binary

	Description, Repository, License string
	Keywords                         []string
}

type binary struct{ Type, Path, Goos, Goarch string }

const pluginManifest = ".claude-plugin/plugin.json"

func main() {
	dist := flag.String("dist", "dist", "GoReleaser's output `folder`")
	only := flag.String("notices", "", "write the third-party notices to this `file`, and nothing else")
	flag.Parse()
	log.SetFlags(0)
	if *only != "" {
		if err := writeNotices(*only, "linux", "darwin", "windows"); err != nil {
			log.Fatal(err)
		}
		return
	}
	r, err := readRelease(*dist)
	if err == nil {
		err = errors.Join(r.writeNPM(), r.writeRegistryEntry(), r.writePlugin())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func readRelease(dist string) (*release, error) {
	r := &release{dist: dist}
	var artifacts []binary
	err := errors.Join(readJSON(pluginManifest, r), readJSON(filepath.Join(dist, "metadata.json"), r),
		readJSON(filepath.Join(dist, "artifacts.json"), &artifacts))
	for _, artifact := range artifacts {
		if artifact.Type == "Binary" {
			r.binaries = append(r.binaries, artifact)
		}
	}
	if err == nil && (r.Version == "" || len(r.binaries) == 0) {
		err = fmt.Errorf("%s names no version or no binary; run goreleaser first", dist)
	}
	return r, err
}

// registryName must also be the npm package's mcpName, by which the registry checks who owns it.
const registryName = "io.github.pagesift/pagesift"

func (r *release) writeRegistryEntry() error {
	return writeJSON(filepath.Join(r.dist, "server.json"), object{
		"$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
		"name":    registryName, "title": "pagesift", "description": r.Description, "version": r.Version,
		"repository": object{"url": r.Repository, "source": "github"},
		"packages": []object{{
			"registryType": "npm", "identifier": "pagesift", "version": r.Version, "transport": object{"type": "stdio"},
		}},
	})
}

// writePlugin copies the repository's plugin, which needs pagesift in PATH, as one that gets this version from npm.
func (r *release) writePlugin() error {
	dir := filepath.Join(r.dist, "claude-plugin")
	var manifest object
	if err := errors.Join(readJSON(pluginManifest, &manifest), os.RemoveAll(dir)); err != nil {
		return err
	}
	manifest["version"] = r.Version
	manifest["mcpServers"] = object{"pagesift": object{"command": "npx", "args": []string{"-y", "pagesift@" + r.Version}}}
	skill, err := filepath.Glob("skills/*/*.md")
	return errors.Join(err, writeJSON(filepath.Join(dir, pluginManifest), manifest), copyInto(dir, append(skill, "LICENSE")...))
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value object) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return write(path, append(data, '\n'), 0o644)
}

// copyInto copies files of the repository to the same paths under dir.
func copyInto(dir string, paths ...string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, copyFile(path, filepath.Join(dir, path), 0o644))
	}
	return err
}

func copyFile(from, to string, mode os.FileMode) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return write(to, data, mode)
}

func write(path string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, data, mode)
}
