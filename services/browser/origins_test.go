package browser

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
)

// Each of these reaches THERE in a way of its own.
var ways = map[string]string{
	"fetch":          `fetch('THERE/fetch', {mode: 'no-cors'})`,
	"redirect":       `fetch('/redirect?THERE/redirected', {mode: 'no-cors'})`,
	"socket":         `new WebSocket('THERE/socket')`,
	"worker":         `new Worker(URL.createObjectURL(new Blob(["new WebSocket('THERE/worker')"])))`,
	"shared-worker":  `new SharedWorker('/script?fetch("THERE/shared-worker")')`,
	"service-worker": `navigator.serviceWorker.register('/script?fetch("THERE/service-worker")')`,
	"prefetch":       `document.head.append(Object.assign(document.createElement('script'), {type: 'speculationrules', text: '{"prefetch": [{"urls": ["THERE/prefetch"]}]}'}))`,
	"beacon":         `addEventListener('pagehide', () => navigator.sendBeacon('THERE/beacon'))`,
	"stun":           `{ const c = window.peer = new RTCPeerConnection({iceServers: [{urls: 'stun:UDP'}]}); c.createDataChannel(''); c.setLocalDescription(); }`,
}

// A site notes what reaches it, over TCP and UDP.
type site struct {
	*httptest.Server
	udp net.PacketConn

	mu      sync.Mutex
	reached []string
}

func newSite(t *testing.T, start func(*httptest.Server)) *site {
	t.Helper()
	s := &site{}
	s.Server = httptest.NewUnstartedServer(s)
	s.Config.ConnState = func(net.Conn, http.ConnState) { s.note("connection") }
	start(s.Server)
	var err error
	if s.udp, err = new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	go func() {
		if _, _, err := s.udp.ReadFrom(make([]byte, 2000)); err == nil {
			s.note("stun")
		}
	}()
	t.Cleanup(func() { _ = s.udp.Close(); s.CloseClientConnections(); s.Close() })
	return s
}

func (s *site) note(way string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.reached, way) {
		s.reached = append(s.reached, way)
	}
}

func (s *site) seen() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.reached)
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.note(strings.TrimSuffix(r.URL.Path[1:], "ed"))
	switch user, password, _ := r.BasicAuth(); {
	case r.Header.Get("Upgrade") != "":
		if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte("hello over a socket"))
			_ = conn.Close(websocket.StatusNormalClosure, "")
		}
	case r.URL.Path == "/redirect":
		http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
	case r.URL.Path == "/script":
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, strings.ReplaceAll(r.URL.RawQuery, "%22", `"`))
	case strings.HasPrefix(r.URL.Path, "/private") && (user != "ann" || password != "p@ss/w0rd%"):
		w.Header().Set("WWW-Authenticate", `Basic realm="`+r.URL.Path+`"`)
		w.WriteHeader(http.StatusUnauthorized)
	default:
		size, _ := io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/html")
		_, _ = fmt.Fprintf(w, "<p>served %s with %d bytes%s", r.URL.Path, size, r.Header.Get("Proxy-Authorization"))
	}
}

func (s *site) script() (script string) {
	for _, way := range ways {
		script += strings.NewReplacer("THERE", s.URL, "UDP", s.udp.LocalAddr().String()).Replace(way) + ";\n"
	}
	return script
}

// awaitAll fails unless every way but some has reached the site.
func (s *site) awaitAll(t *testing.T, but ...string) {
	t.Helper()
	if !eventually(func() bool {
		for way := range ways {
			if !slices.Contains(append(s.seen(), but...), way) {
				return false
			}
		}
		return true
	}) {
		t.Errorf("only these reached a site that is allowed: %v", s.seen())
	}
}

func TestNoKindOfRequestGetsPastTheOrigins(t *testing.T) {
	for _, list := range []string{"none", "allowed", "blocked"} {
		t.Run(list, func(t *testing.T) {
			start := (*httptest.Server).Start
			home, friend, stranger := newSite(t, start), newSite(t, start), newSite(t, start)
			u := newUser(t, map[string]Config{
				"allowed": {AllowedOrigins: []string{home.URL, friend.URL}}, "blocked": {BlockedOrigins: []string{stranger.URL}},
			}[list])
			// The friend is asked last, so what was meant for the stranger has had its time.
			for _, there := range []*site{stranger, friend} {
				u.do(`{"tabs": {"action": "new", "isolatedContext": "` + there.URL + `", "url": "` + home.URL + `"}}`)
				u.do(evaluate("() => {" + there.script() + "}"))
			}
			friend.awaitAll(t, "beacon", "stun")
			if list == "none" {
				stranger.awaitAll(t, "beacon")
			}
			u.do(`{"tabs": {"action": "close", "index": 1}}`)
			u.do(`{"tabs": {"action": "close", "index": 1}}`)
			friend.awaitAll(t, "stun")
			if list == "none" {
				stranger.awaitAll(t)
			} else if seen := stranger.seen(); len(seen) > 0 {
				t.Errorf("these got through: %v", seen)
			}
		})
	}
}

const askSocket = `() => new Promise((done) => Object.assign(new WebSocket('%s'), {onmessage: (e) => done(e.data), onerror: () => done('no socket')}))`

func TestAllowedOriginsWorkAsWithoutTheGate(t *testing.T) {
	plain, secure, gone := newSite(t, (*httptest.Server).Start), newSite(t, (*httptest.Server).StartTLS), newSite(t, (*httptest.Server).Start)
	gone.Close()
	otherScheme := strings.Replace(secure.URL, "127.0.0.1", "localhost", 1)
	u := newUser(t, Config{IgnoreHTTPSErrors: true, AllowedOrigins: []string{
		plain.URL, secure.URL, gone.Listener.Addr().String(), "*.localhost", strings.Replace(otherScheme, "https", "http", 1),
	}})
	for _, url := range []string{secure.URL, strings.Replace(plain.URL, "127.0.0.1", "app.localhost", 1), plain.URL} {
		u.do(navigate(url+"/page"), "served /page")
		u.do(evaluate(`() => fetch('/up', {method: 'POST', body: 'x'.repeat(3e6)}).then((r) => r.text())`), "with 3000000 bytes")
		u.do(evaluate(fmt.Sprintf(askSocket, url)), "hello over a socket")
	}
	u.do(evaluate(fmt.Sprintf(askSocket, otherScheme)), "no socket")
	u.fails(navigate(gone.URL), "nothing is listening there")
	u.fails(navigate("https://"+gone.Listener.Addr().String()), "nothing is listening there")
}

// newProxy starts a proxy that wants a login, and takes any host name for 127.0.0.1.
func newProxy(t *testing.T, login string) (address string) {
	t.Helper()
	local := func(host string) string { _, port, _ := net.SplitHostPort(host); return "127.0.0.1:" + port }
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Host = local(r.In.Host) }}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(login)) {
			w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
			http.Error(w, "who are you?", http.StatusProxyAuthRequired)
			return
		}
		if r.Method != http.MethodConnect {
			forward.ServeHTTP(w, r)
			return
		}
		server, dialErr := new(net.Dialer).DialContext(r.Context(), "tcp", local(r.Host))
		browser, _, err := http.NewResponseController(w).Hijack()
		if cmp.Or(dialErr, err) != nil {
			return
		}
		_, _ = io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, browser); _ = server.Close() }()
		_, _ = io.Copy(browser, server)
		_ = browser.Close()
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func TestProxyWithALogin(t *testing.T) {
	plain, secure := newSite(t, (*httptest.Server).Start), newSite(t, (*httptest.Server).StartTLS)
	proxy := newProxy(t, "bob:se/cr@t#1")
	named := strings.NewReplacer("127.0.0.1", "site.test").Replace // only the proxy knows the name
	for name, blocked := range map[string][]string{"direct": nil, "gated": {"blocked.test"}} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, Config{ProxyServer: "http://bob:se/cr@t#1@" + proxy, IgnoreHTTPSErrors: true, BlockedOrigins: blocked})
			for _, url := range []string{named(secure.URL), named(plain.URL), plain.URL} {
				u.do(`{"tabs": {"action": "new", "isolatedContext": "`+url+`", "url": "`+url+`/page"}}`, `served /page with 0 bytes"`)
				u.do(evaluate(fmt.Sprintf(askSocket, url)), "hello over a socket")
			}
			u.do(navigate(strings.Replace(named(plain.URL), "//", "//ann:p@ss%2Fw0rd%25@", 1)+"/private"), "served /private")

			u = newUser(t, Config{ProxyServer: "bob:wrong@" + proxy, IgnoreHTTPSErrors: true, BlockedOrigins: blocked})
			u.do(navigate(named(secure.URL)), "status:407")
		})
	}
	if _, err := New(Config{ProxyServer: "socks5://bob:hunter2@" + proxy}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a SOCKS login gave %v", err)
	}
}

func TestLoginInAURL(t *testing.T) {
	home, other := newSite(t, (*httptest.Server).Start), newSite(t, (*httptest.Server).Start)
	u := newUser(t, Config{})
	as := func(login string) string {
		return navigate(strings.Replace(home.URL, "//", "//"+login+"@", 1) + "/private")
	}
	u.do(navigate(home.URL))
	u.fails(navigate(home.URL+"/private"), "asks for a login")
	u.fails(as("ann:wrong"), "asks for a login")
	if frame := u.do(as("ann:p@ss%2Fw0rd%25"), "served /private"); strings.Contains(frame, "w0rd") {
		t.Error(frame)
	}
	u.do(evaluate(`() => fetch('private/data').then((r) => r.text())`), "served /private/data")
	u.fails(navigate(other.URL+"/private"), "asks for a login")
}
