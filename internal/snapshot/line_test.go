package snapshot_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func TestLine(t *testing.T) {
	states := []*pb.Attribute{{Name: "level", Value: "1"}, {Name: "disabled"}}
	for want, e := range map[string]*pb.Element{
		`heading "Pay" [level=1] [disabled] [ref=e1]: now`: {Ref: "e1", Role: "heading", Name: "Pay", States: states, Text: "now"},
		`textbox [ref=e2]: "a" <b> c:\d`:                   {Ref: "e2", Role: "textbox", Value: `"a" <b> c:\d`},
	} {
		if got := snapshot.Line(e); got != want || snapshot.Size(e) != len(want) {
			t.Errorf("got %s of size %d, want %s", got, snapshot.Size(e), want)
		}
	}
	long := strings.Repeat("é", 501)
	for _, test := range [][2]string{
		{snapshot.Line(&pb.Element{Role: "link", Name: long, Text: long}), `link "` + long[2:] + `…": ` + long},
		{snapshot.Line(&pb.Element{Role: "textbox", Value: "a "}), `textbox: "a "`},
		{snapshot.Line(&pb.Element{Role: "textbox", States: []*pb.Attribute{{Name: "invalid", Value: "a] [b"}}}), `textbox [invalid="a] [b"]`},
		{snapshot.Label(&pb.Element{Role: "row", Text: long}), `row "` + long[:120] + `…"`},
	} {
		if test[0] != test[1] {
			t.Errorf("got %s, want %s", test[0], test[1])
		}
	}
}

func FuzzPageTextStaysText(f *testing.F) {
	for _, seed := range []string{"a\n- b", "\r\u0085\u2028\u2029\x1b\x00", `"\`, "\xff\xc3", "[ref=e9]", "[ref[ref=="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := snapshot.Line(&pb.Element{Ref: "e1", Role: "text", Name: text, Text: text, States: []*pb.Attribute{{Name: "sort", Value: text}}})
		if !utf8.ValidString(line) || strings.ContainsFunc(line, snapshot.IsControl) || strings.Count(line, "[ref=") != 1 {
			t.Errorf("unsafe line %q", line)
		}
		var name string
		if err := json.Unmarshal([]byte(snapshot.Quote(text)), &name); err != nil || name != string([]rune(snapshot.Cut(text, snapshot.MaxChars))) {
			t.Errorf("%s reads as %q: %v", snapshot.Quote(text), name, err)
		}
	})
}
