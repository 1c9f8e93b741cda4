package actions

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pagesift/pagesift/internal/origin"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

var (
	hasScheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^[a-z][a-z\d+.-]*:(?:\D|\d+[^\d/?#]|$)`) })
	// Development servers seldom speak HTTPS.
	plainHost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:(?:[\w.-]+\.)?localhost|[\d.]+|\[[\da-f:]+\]|[\w-]+)(?::\d+)?(?:[/?#]|$)|^[\w.-]+:(?:80|\d{4,5})(?:[/?#]|$)`)
	})
	securePort = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^/?#]*:8?443(?:[/?#]|$)`) })
)

// CompleteURL adds the scheme that a person would leave out.
func CompleteURL(url string) string {
	switch url = strings.TrimSpace(url); {
	case hasScheme().MatchString(url):
		return url
	case plainHost().MatchString(url) && !securePort().MatchString(url):
		return "http://" + url
	}
	return "https://" + url
}

// onSite puts the current page's origin before a path, since replies write its addresses so.
func (c *Call) onSite(url string) string {
	url = strings.TrimSpace(url)
	if site := origin.Of(c.tab.URL()); strings.HasPrefix(url, "/") && !strings.HasPrefix(url, "//") && strings.HasPrefix(site, "http") {
		return site + url
	}
	return url
}

func navigate(c *Call, args *pb.Navigate) error {
	url := c.onSite(args.GetUrl())
	if url == "" || strings.HasPrefix(url, "/") || strings.HasPrefix(url, ".") {
		return fault.Invalid("give a whole URL, such as https://example.com/page")
	}
	return c.do(func(a *page.Act) error { return a.Navigator().Open(CompleteURL(url)) })
}

func moving(move func(page.Navigator) error) handler {
	return plain(func(c *Call) error { return c.do(func(a *page.Act) error { return move(a.Navigator()) }) })
}
