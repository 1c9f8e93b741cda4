package sensor

// Stores is an expression for an object whose readStores and writeStores work on an origin's stored data.
func Stores() string { return "(() => {" + bundle("stores") + "return {readStores, writeStores};})()" }
