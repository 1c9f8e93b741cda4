package main

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
)

// nodeNames are Node's names of systems and processors, where they differ from Go's.
var nodeNames = map[string]string{"windows": "win32", "amd64": "x64"}

// writeNPM writes a package for each binary, and the launcher that depends on them. npm installs only the one
// whose os and cpu fit, so no install script is needed.
func (r *release) writeNPM() (err error) {
	platforms := object{}
	for _, b := range r.binaries {
		system, cpu := cmp.Or(nodeNames[b.Goos], b.Goos), cmp.Or(nodeNames[b.Goarch], b.Goarch)
		platform := system + "-" + cpu
		name, dir := "@pagesift/"+platform, filepath.Join(r.dist, "npm", platform)
		platforms[name] = r.Version
		err = errors.Join(err, writeNotices(filepath.Join(dir, noticesName), b.Goos))
		err = errors.Join(err, copyFile(b.Path, filepath.Join(dir, filepath.Base(b.Path)), 0o755), r.writePackage(dir, object{
			"name": name, "description": "The pagesift binary for " + platform + ".",
			"os": []string{system}, "cpu": []string{cpu},
			"preferUnplugged": true, // Yarn cannot run a file inside a zip.
		}))
	}
	dir := filepath.Join(r.dist, "npm", "pagesift")
	return errors.Join(err, copyFile("packaging/npm/pagesift.js", filepath.Join(dir, "pagesift.js"), 0o755),
		copyInto(dir, "README.md"), r.writePackage(dir, object{
			"name": "pagesift", "description": r.Description, "keywords": r.Keywords, "mcpName": registryName,
			"bin": object{"pagesift": "pagesift.js"}, "engines": object{"node": ">=18"}, "optionalDependencies": platforms,
		}))
}

func (r *release) writePackage(dir string, own object) error {
	manifest := object{
		"version": r.Version, "license": r.License, "publishConfig": object{"access": "public"},
		"repository": object{"type": "git", "url": "git+" + r.Repository + ".git"},
	}
	maps.Copy(manifest, own)
	return errors.Join(writeJSON(filepath.Join(dir, "package.json"), manifest), copyInto(dir, "LICENSE"))
}
