package sourcemap

import (
	"fmt"
	"testing"
)

// Built line 0 has source 0:0 at column 2 and 4:2 ("total") at column 10. Line 1 has nothing, and line 2 has 5:2 at column 4.
const plain = `{"version":3,"sources":["../src/cart.ts"],"names":["total"],"mappings":"EAAA,QAIEA;;IACA,EAAE"}`

func TestFind(t *testing.T) {
	sectioned := `{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":{"mappings":""}},{"offset":{"line":3,"column":100},"map":` + plain + `}]}`
	for _, c := range []struct {
		name, text   string
		line, column int
		want         string
	}{
		{"on a mapping", plain, 0, 10, "http://app.test/src/cart.ts 4:2 total"},
		{"after a mapping", plain, 0, 7, "http://app.test/src/cart.ts 0:0 "},
		{"before the first mapping", plain, 0, 1, ""},
		{"a line without mappings", plain, 1, 5, ""},
		{"before a later line's first mapping", plain, 2, 1, ""},
		{"past the end", plain, 9, 0, ""},
		{"a byte order mark and a guard line", "\uFEFF)]}'\r\n" + plain, 2, 4, "http://app.test/src/cart.ts 5:2 "},
		{"a section's first line is shifted", sectioned, 3, 110, "http://app.test/src/cart.ts 4:2 total"},
		{"its later lines are not", sectioned, 5, 4, "http://app.test/src/cart.ts 5:2 "},
		{"an empty section", sectioned, 3, 50, ""},
		{"a bundler's scheme", `{"sources":["webpack://shop/./src/a b.js?f078"],"mappings":"AAAA"}`, 0, 0, "src/a b.js 0:0 "},
		{"a source root", `{"sourceRoot":"/lib","sources":["é.js"],"mappings":"AAAA"}`, 0, 0, "http://app.test/lib/é.js 0:0 "},
		{"a source that is not listed", `{"sources":[],"mappings":"AEAA"}`, 0, 0, ""},
		{"no map at all", `<!doctype html>`, 0, 0, ""},
	} {
		m, _ := Parse("http://app.test/dist/app.js.map", []byte(c.text))
		got := ""
		if p, ok := m.Find(c.line, c.column); ok {
			got = fmt.Sprintf("%s %d:%d %s", p.URL, p.Line, p.Column, p.Name)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRewrite(t *testing.T) {
	m, err := Parse("http://app.test/dist/app.js.map", []byte(plain))
	if err != nil {
		t.Fatal(err)
	}
	frames := ParseStack(`Error: at sea (a:1:2)
    at check (http://app.test/node_modules/check.js:7:1)
    at e (http://app.test/dist/app.js:3:5)
    at async http://app.test/dist/app.js:1:11
    at Array.map (<anonymous>)
    at new Page (webpack-internal:///(app)/page.js:2:2)`)
	got := Rewrite(frames, func(p Position) Position {
		if found, ok := m.Find(p.Line, p.Column); ok {
			return found
		}
		return p
	})
	want := `at total (http://app.test/src/cart.ts:6:3)
at <anonymous> (http://app.test/src/cart.ts:5:3)
at new Page (webpack-internal:///(app)/page.js:2:2)
and 1 in libraries`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
