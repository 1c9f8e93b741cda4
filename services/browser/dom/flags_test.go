package dom

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the sensor's flags.js")

func TestSensorHasTheFlags(t *testing.T) {
	const path = "../sensor/js/flags.js"
	source, err := parser.ParseFile(token.NewFileSet(), "flags.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	want.WriteString("// Code generated from dom/flags.go by go generate. DO NOT EDIT.\n\n")
	wordStart := regexp.MustCompile(`\B[A-Z]`)
	for bit, spec := range source.Decls[1].(*ast.GenDecl).Specs {
		name := wordStart.ReplaceAllString(spec.(*ast.ValueSpec).Names[0].Name, "_$0")
		fmt.Fprintf(&want, "export const %s = %d;\n", strings.ToUpper(name), 1<<bit)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want.String() {
		t.Errorf("%s is not up to date (%v): run go generate ./services/browser/dom", path, err)
	}
}
