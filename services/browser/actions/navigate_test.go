package actions

import "testing"

func TestCompleteURL(t *testing.T) {
	for scheme, urls := range map[string][]string{
		"":         {"https://a.test", "HTTP://a.test", "about:blank", "data:text/html,1", "file:///a"},
		"http://":  {"localhost", "localhost:3000/a", "app.localhost?q", "127.0.0.1:80", "[::1]:8080", "intranet/a", "a.test:8080"},
		"https://": {"a.test", "a.test/b:c", "a.test:443", "a.test:8443/a", "bücher.test"},
	} {
		for _, url := range urls {
			if got := CompleteURL(" " + url + "\n"); got != scheme+url {
				t.Errorf("%s became %s", url, got)
			}
		}
	}
}
