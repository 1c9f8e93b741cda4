package intercept

import (
	"strings"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func TestOrigins(t *testing.T) {
	for _, c := range []struct {
		allowed, blocked, url string
		want                  bool
	}{
		{"", "", "https://a.test/", true},
		{"https://a.test", "", "https://a.test:443/%zz", true},
		{"https://a.test", "", "http://a.test/", false},
		{"https://a.test", "", "https://a.test:8443/", false},
		{"A.test/", "", "http://a.test:81/", true},
		{"a.test", "", "https://a.test@b.test/", false},
		{"*.a.test", "", "https://x.y.a.test/", true},
		{"*.a.test", "", "https://nota.test/", false},
		{"http://localhost:*", "", "http://localhost:3000/", true},
		{"*.a.test", "ads.a.test", "https://ads.a.test./", false},
		{"", "[::1]", "http://[::1]:80/", false},
		{"", "bücher.test", "https://xn--bcher-kva.test/", false},
	} {
		origins, err := ParseOrigins([]string{c.allowed}, []string{c.blocked})
		if err != nil || origins.Allow(c.url) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if _, err := ParseOrigins([]string{"https://a.test/path"}, nil); err == nil {
		t.Error("an entry with a path was taken")
	}
}

func TestRoutePatterns(t *testing.T) {
	for pattern, want := range map[string]bool{
		"**/api/*": true, "**/{api,v2}/**": true, "**/a?b=[1]": true, "*/api/*": false, "**/api": false, "**/?pi/*": false,
	} {
		rules := New(Origins{}, nil)
		if err := rules.Add(&pb.Route{Pattern: pattern}); err != nil || (rules.match("https://a.test/api/a?b=[1]", "XHR") != nil) != want {
			t.Errorf("%s: want %v (%v)", pattern, want, err)
		}
	}
}

func TestBadRoutes(t *testing.T) {
	origins, _ := ParseOrigins(nil, []string{"b.test"})
	rules := New(origins, nil)
	for want, route := range map[string]*pb.Route{
		"not a URL pattern": {},
		"must be one of":    {Pattern: "**", Abort: "never"},
		"on one line":       {Pattern: "**", Headers: []string{"A: b\r\nC: d"}},
		"from 200 to 599":   {Pattern: "**", Status: 99},
		"forbid":            {Pattern: "**", Upstream: "https://b.test/"},
	} {
		if err := rules.Add(route); err == nil || !strings.Contains(err.Error(), want) || len(rules.List()) > 0 {
			t.Errorf("%v gave %v, want %q", route, err, want)
		}
	}
}
