// Package skills holds the guide that teaches an agent the command line.
package skills

import _ "embed"

// Pagesift is pagesift/SKILL.md.
//
//go:embed pagesift/SKILL.md
var Pagesift string
