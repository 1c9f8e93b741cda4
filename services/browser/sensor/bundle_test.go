package sensor

import (
	"strings"
	"testing"

	"github.com/tdewolff/parse/v2/js"
)

// In one scope, a second function of a name would silently replace the first, and a name cannot be imported as another.
func TestModulesCanShareAScope(t *testing.T) {
	for _, entry := range []string{"main.js", "hooks.js"} {
		declared := map[string]bool{}
		for _, module := range imported(entry, map[string]bool{}) {
			imports := map[string]bool{}
			for _, statement := range module.List {
				if from, ok := statement.(*js.ImportStmt); ok {
					for _, alias := range from.List {
						if imports[string(alias.Binding)] = true; alias.Name != nil {
							t.Errorf("%s: %s is imported under another name", entry, alias.Name)
						}
					}
				}
			}
			for _, variable := range module.Declared {
				if name := string(variable.Data); !imports[name] && declared[name] {
					t.Errorf("%s: two modules declare %s", entry, name)
				} else if !imports[name] {
					declared[name] = true
				}
			}
		}
	}
}

func BenchmarkBundle(b *testing.B) {
	for b.Loop() {
		bundle("main")
		bundle("hooks")
	}
}

// A module that exports nothing runs only if another imports it.
func TestNoModuleIsForgotten(t *testing.T) {
	reached := map[string]bool{}
	imported("main.js", reached)
	imported("hooks.js", reached)
	files, _ := sources.ReadDir("js")
	for _, file := range files {
		if !reached[file.Name()] && !strings.Contains(source(t, file.Name()), "\nexport ") {
			t.Errorf("nothing imports %s", file.Name())
		}
	}
}

func source(t *testing.T, name string) string {
	text, err := sources.ReadFile("js/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
