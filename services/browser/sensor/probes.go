package sensor

// Probe returns an expression for the function that a module exports under its own name. Probes are sent with the
// call that needs them, so that no page pays for them otherwise.
func Probe(module string) string { return "(() => {" + bundle(module) + "return " + module + ";})()" }
