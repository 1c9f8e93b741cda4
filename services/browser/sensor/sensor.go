// Package sensor holds the scripts that run in pages.
package sensor

import "sync"

// World names the isolated world in which Script runs.
const World = "pagesift"

// PartBinding names the function in World to which Script hands the parts of a first patch.
const PartBinding = "sendPart"

// HooksURL names Hooks in stack traces.
const HooksURL = "pagesift-hooks"

// Script is the sensor.
var Script = sync.OnceValue(func() string { return script("main") })

// Hooks runs in the page's own world.
var Hooks = sync.OnceValue(func() string { return script("hooks") })

// Plain is an expression for a function that turns any value of the page's into data that CDP can return.
var Plain = sync.OnceValue(func() string { return "(() => {" + bundle("plain") + "return plain;})()" })

func script(entry string) string {
	return "(() => {'use strict';\n" + bundle(entry) + "})();\n//# sourceURL=pagesift-" + entry
}
