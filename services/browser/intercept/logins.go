package intercept

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

const mostLogins, mostChallenges = 100, 1000

// TakeLogin returns a URL without its user:password@, which from then on answers that origin's challenges. A page that
// is opened with a login in its address cannot fetch a relative URL. reveal turns a secret's name into its value.
func (r *Rules) TakeLogin(rawURL string, reveal func(string) string) (bare string, login *url.Userinfo) {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	at := strings.LastIndexByte(rest[:authorityEnd(rest)], '@')
	bare = scheme + "://" + rest[at+1:]
	target, _, ok := originOf(bare)
	if at < 0 || !ok || (target.Scheme != "http" && target.Scheme != "https") {
		return rawURL, nil
	}
	login = loginOf(rest[:at])
	password, _ := login.Password()
	login = url.UserPassword(reveal(login.Username()), reveal(password))

	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.logins) >= mostLogins || r.logins == nil {
		r.logins = map[string]*url.Userinfo{}
	}
	r.logins[serialized(target)] = login
	if target.Port() == "" { // a site may move the visitor to HTTPS first
		r.logins[serialized(&url.URL{Scheme: "https", Host: target.Host})] = login
	}
	return bare, login
}

// loginPatterns match the requests that a login may be asked for.
func (r *Rules) loginPatterns() (patterns []*cdp.FetchRequestPattern) {
	for _, origin := range slices.Sorted(maps.Keys(r.logins)) {
		patterns = append(patterns, &cdp.FetchRequestPattern{URLPattern: origin + "/*"})
	}
	return patterns
}

// answer gives a challenge its login once. A second one for the same request means that the login is wrong.
func (r *Rules) answer(id cdp.FetchRequestID, paused *cdp.RequestPaused) cdp.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	challenger, _, _ := originOf(paused.Challenge.Origin)
	login := r.logins[serialized(challenger)]
	if paused.Challenge.Source == "Proxy" {
		login = r.exit.proxyLogin()
	}
	challenge := string(id) + " " + serialized(challenger)
	response := &cdp.FetchAuthChallengeResponse{Response: cdp.FetchAuthChallengeResponseResponseCancelAuth}
	if login != nil && !r.answered[challenge] {
		if len(r.answered) >= mostChallenges || r.answered == nil {
			r.answered = map[string]bool{}
		}
		r.answered[challenge] = true
		response.Response, response.Username = cdp.FetchAuthChallengeResponseResponseProvideCredentials, login.Username()
		response.Password, _ = login.Password()
	}
	return cdp.FetchContinueWithAuth{RequestID: id, AuthChallengeResponse: response}
}
