// Package sensor holds the scripts that run in pages. They report facts and wait; Go does the thinking.
package sensor

import (
	"embed"
	"regexp"
	"strings"
	"sync"
)

// World names the isolated world in which Script runs.
const World = "pagesift"

//go:embed js/*.js
var sources embed.FS

// Script is the sensor.
var Script = sync.OnceValue(func() string {
	return bundle("natives", "channel", "flags", "rules", "facts", "implied", "colour", "windowed", "sight", "transients", "attention", "tags", "announcers", "mirror", "loops", "settle", "pointer", "fields", "cookies", "prompts", "main")
})

// Hooks runs in the page's own world.
var Hooks = sync.OnceValue(func() string { return bundle("wrap", "causes", "timers", "work", "logged", "hooks") })

// Plain is an expression for a function that turns any value of the page's into data that CDP can return.
var Plain = sync.OnceValue(func() string { return "(() => {" + bare("plain") + "return plain;})()" })

// HooksURL names Hooks in stack traces.
const HooksURL = "pagesift-hooks"

// bundle joins modules, given in the order of their dependencies, in one scope, so that no bundler is needed.
func bundle(modules ...string) string {
	var script strings.Builder
	script.WriteString("(() => {'use strict';\n")
	for _, module := range modules {
		script.WriteString(bare(module))
	}
	return script.String() + "})();\n//# sourceURL=pagesift-" + modules[len(modules)-1]
}

func bare(module string) string {
	source, err := sources.ReadFile("js/" + module + ".js")
	if err != nil {
		panic(err) // the files are compiled in
	}
	return moduleSyntax().ReplaceAllString(string(source), "")
}

var moduleSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^import [^;]*;|^export (\{\};)?`)
})
