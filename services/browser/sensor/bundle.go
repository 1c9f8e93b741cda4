package sensor

import (
	"embed"
	"fmt"
	"path"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

//go:embed js/*.js
var sources embed.FS

// bundle joins a module and all that it imports in one scope, in the order in which a browser would run them. A page's
// first script must be a classic one, and a bundler's output would have to be generated and checked in.
func bundle(entry string) string {
	var joined strings.Builder
	for _, module := range imported(entry+".js", map[string]bool{}) {
		for _, statement := range module.List {
			var node js.INode = statement
			switch statement := statement.(type) {
			case *js.ImportStmt:
				continue
			case *js.ExportStmt:
				if node = statement.Decl; node == nil {
					continue
				}
			}
			node.JS(&joined)
			joined.WriteString(";\n")
		}
	}
	return joined.String()
}

// imported returns a module after those that it imports, without any that have been seen.
func imported(name string, seen map[string]bool) (modules []*js.AST) {
	if seen[name] {
		return nil
	}
	seen[name] = true
	source, err := sources.ReadFile(path.Join("js", name))
	var module *js.AST
	if err == nil {
		module, err = js.Parse(parse.NewInputBytes(source), js.Options{})
	}
	if err != nil {
		panic(fmt.Errorf("%s: %w", name, err)) // the files are compiled in
	}
	for _, statement := range module.List {
		if from, ok := statement.(*js.ImportStmt); ok {
			modules = append(modules, imported(path.Base(strings.Trim(string(from.Module), `'"`)), seen)...)
		}
	}
	return append(modules, module)
}
