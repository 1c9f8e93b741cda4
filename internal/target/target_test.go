package target

import (
	"reflect"
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	bob := []Scope{{"row", "Bob"}}
	for text, want := range map[string]Target{
		`e7`:                             {Ref: "e7"},
		` @e7 `:                          {Ref: "e7"},
		`- button "Pay" [ref=e7]`:        {Ref: "e7"},
		`button "Pay \"now\""`:           {Role: "button", Name: new(`Pay "now"`)},
		`button ""`:                      {Role: "button", Name: new("")},
		`button "Pay" in row "Bob"`:      {Role: "button", Name: new("Pay"), In: bob},
		`button "Pay" in row Bob`:        {Role: "button", Name: new("Pay"), In: bob},
		`link "Shown in list view"`:      {Role: "link", Name: new("Shown in list view")},
		`link "a in row \"Bob\""`:        {Role: "link", Name: new(`a in row "Bob"`)},
		`text=Shown in list view`:        {Role: "text", Name: new("Shown in list view")},
		`text=Pay in row "Bob"`:          {Role: "text", Name: new("Pay"), In: bob},
		`role=checkbox in row "Bob"`:     {Role: "checkbox", In: bob},
		`link "A" in row "Bob" match=2`:  {Role: "link", Name: new("A"), In: bob, Match: 2},
		`link "A match=2"`:               {Role: "link", Name: new("A match=2")},
		`table`:                          {CSS: "table", Role: "table"},
		`css=table`:                      {CSS: "table"},
		`[title="Shown in list view"]`:   {CSS: `[title="Shown in list view"]`},
		`a.go in row "Bob" in form "To"`: {CSS: "a.go", In: []Scope{{"row", "Bob"}, {"form", "To"}}},
		`//a[@id="x"]`:                   {XPath: `//a[@id="x"]`},
		`(//a)[2]`:                       {XPath: `(//a)[2]`},
		`xpath=id("x")`:                  {XPath: `id("x")`},
	} {
		got, err := Parse(text)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%s) = %#v, %v; want %#v", text, got, err, want)
		}
		if again, _ := Parse(want.String()); !reflect.DeepEqual(again, want) {
			t.Errorf("%s is written as %s, which reads as %#v", text, want, again)
		}
	}
}

func TestRolesAreSorted(t *testing.T) {
	if !slices.IsSorted(roles) {
		t.Error("IsRole searches the roles by halves, so they must be in order")
	}
}
