package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	noticesName = "THIRD_PARTY_NOTICES.txt"
	// pdfiumFolder has the licences of what is compiled into PDFium's WebAssembly, which its Go module leaves out.
	pdfiumFolder = "packaging/pdfium"
	preamble     = `pagesift includes the following software of others, under the terms below. The source of a Go module is at its path
and version, from which "go mod download" gets it.

This software is based in part on the work of the Independent JPEG Group, and in part on the work of the FreeType Team.
`
)

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([-._].*)?$`)

// notices returns the licences of all that the binary holds on any of the systems. A text that several share is given once.
func notices(systems ...string) ([]byte, error) {
	parts, err := partsOf(systems)
	if err != nil {
		return nil, err
	}
	var texts []string
	holders := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if len(parts[name]) == 0 {
			return nil, fmt.Errorf("%s has no licence file, so it cannot be released", name)
		}
		for _, path := range slices.Compact(slices.Sorted(slices.Values(parts[name]))) {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			text := strings.Trim(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
			if holders[text] == nil {
				texts = append(texts, text)
			}
			holders[text] = append(holders[text], name)
		}
	}
	all, rule := []byte(preamble), strings.Repeat("=", 80)
	for _, text := range texts {
		all = fmt.Appendf(all, "\n%s\n%s\n%s\n\n%s\n", rule, strings.Join(slices.Compact(holders[text]), "\n"), rule, text)
	}
	return all, nil
}

// partsOf returns the licence files of each module that is linked, of Go itself, and of PDFium's parts.
func partsOf(systems []string) (map[string][]string, error) {
	parts := map[string][]string{}
	files, err := os.ReadDir(pdfiumFolder)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		parts["PDFium: "+strings.TrimSuffix(file.Name(), ".txt")] = []string{filepath.Join(pdfiumFolder, file.Name())}
	}
	for _, system := range systems {
		list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,Root,Module", "./cmd/pagesift") //nolint:noctx // It ends by itself.
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0", "GOWORK=off"), os.Stderr
		listed, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		for packages := json.NewDecoder(bytes.NewReader(listed)); packages.More(); {
			var p struct {
				ImportPath, Dir, Root string
				Module                *struct {
					Path, Version, Dir string
					Main               bool
				}
			}
			if err := packages.Decode(&p); err != nil {
				return nil, err
			}
			switch {
			case p.ImportPath == "runtime":
				parts["Go"] = licencesOver(p.Dir, p.Root)
			case p.Module != nil && !p.Module.Main:
				name := p.Module.Path + " " + p.Module.Version
				parts[name] = append(parts[name], licencesOver(p.Dir, p.Module.Dir)...)
			}
		}
	}
	return parts, nil
}

// licencesOver looks in every folder from a package's up to the top, since a package may have terms of its own.
func licencesOver(folder, top string) (paths []string) {
	for ; len(folder) >= len(top); folder = filepath.Dir(folder) {
		files, _ := os.ReadDir(folder) // A part without any licence is refused.
		for _, file := range files {
			if !file.IsDir() && licenceName.MatchString(file.Name()) && filepath.Ext(file.Name()) != ".go" {
				paths = append(paths, filepath.Join(folder, file.Name()))
			}
		}
	}
	return paths
}

func writeNotices(path string, systems ...string) error {
	text, err := notices(systems...)
	if err != nil {
		return err
	}
	return write(path, text, 0o644)
}
