package page

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestBuildFailure(t *testing.T) {
	for message, want := range map[string]string{
		`{"type":"error","err":{"message":"\u001b[31mUnexpected\u001b[0m","frame":"> 3 | x(","loc":{"file":"/a.js","line":3}}}`: "/a.js:3\nUnexpected\n> 3 | x(",
		`{"type":"errors","data":[{"moduleName":"./a.js","message":"Unexpected"},{"message":"Another"}]}`:                       "./a.js, and 1 more\nUnexpected",
		`{"type":"error","message":"an application's own"}`:                                                                     "",
		`{"type":"errors","data":[]}`: "",
	} {
		if got := buildFailure(gjson.Parse(message)); got != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}
