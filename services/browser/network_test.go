package browser

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

// echo answers with the type, body, status and header that the query asks for.
func echo(t testing.TB) string {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		w.Header().Set("Content-Type", query.Get("type"))
		switch r.URL.Path {
		case "/":
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, `<button onclick="fetch('/rotate').then((r) => r.text()).then(() => this.textContent++)">0</button>`)
		case "/rotate":
			w.Header().Set("Set-Cookie", fmt.Sprintf("sid=%016x%016x; HttpOnly", rand.Uint64(), rand.Uint64()))
		case "/relay.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, `onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(fetch(e.request).then(async (r) => new Response(await r.arrayBuffer(), r)))`)
		case "/moved":
			http.Redirect(w, r, "/body?body=arrived", http.StatusFound)
		case "/fail":
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = io.WriteString(w, query.Get("body"))
	}))
	t.Cleanup(site.Close)
	return site.URL
}

// lastRequest returns the number of the last request that a frame tells of.
func lastRequest(frame string) string {
	all := regexp.MustCompile(`index:\s*(\d+)`).FindAllStringSubmatch("index:0"+frame, -1)
	return all[len(all)-1][1]
}

func TestBodiesAreShownAsTextAndSavedAsBytes(t *testing.T) {
	u := newUser(t, Config{})
	u.do(navigate(echo(t)))
	part := func(frame, part string, asFile bool) string {
		return fmt.Sprintf(`{"networkRequest": {"index": %s, "part": %q, "asFile": %v}}`, lastRequest(frame), part, asFile)
	}
	frame := u.do(evaluate(`() => fetch('/moved', {method: 'POST', body: new Uint8Array([0, 255])}).then((r) => r.text())`))
	u.fails(`{"networkRequest": {"index": 2, "part": "response-body", "asFile": true}}`, "redirect")
	u.do(part(frame, "response-body", false), "arrived")
	u.fails(part(frame, "request-body", true), "has no body")
	frame = u.do(evaluate(`() => fetch('/body', {method: 'POST', body: new Uint8Array([0, 255])}).then((r) => r.text())`))
	if u.do(part(frame, "request-body", true)); string(u.last.GetFile().GetData()) != "\x00\xff" {
		t.Errorf("the request's body was saved as %q", u.last.GetFile().GetData())
	}
	frame = u.do(evaluate(`() => fetch('/body?type=application/pdf&body=%00%FF').then((r) => r.blob())`))
	if u.do(part(frame, "response-body", true)); string(u.last.GetFile().GetData()) != "\x00\xff" {
		t.Errorf("a blob was saved as %q", u.last.GetFile().GetData())
	}

	for _, source := range []string{"the network", "a service worker"} {
		for _, c := range []struct{ kind, bytes, text string }{
			{"text/plain", "é晴れ\u0081", "é晴れ"}, {"text/csv", "\uFEFFé,晴", `"é,晴`}, {"text/plain; charset=iso-8859-1", "caf\xe9", "café"},
			{"text/html; charset=shift_jis", "\x90\xb0", "晴"}, {"text/plain", "\xff\xfeA\x00\xe9\x00b\x00", "Aéb"},
			{"application/json", `{"token":"Zk41Qm9xT7vb"}`, "[masked]"}, {"image/png", "\x89PNG\x00", "5 bytes that are not text"},
		} {
			address := "/body?" + url.Values{"type": {c.kind}, "body": {c.bytes}}.Encode()
			u.do(evaluate(`() => fetch('` + address + `').then((r) => r.arrayBuffer())`))
			list := u.do(`{"networkRequests": {}}`)
			if source != "the network" { // the worker's own request follows the page's
				list = list[:strings.LastIndex(list, "index:")]
			}
			u.do(part(list, "response-body", false), c.text)
			if u.do(part(list, "response-body", true)); string(u.last.GetFile().GetData()) != c.bytes {
				t.Errorf("%q as %s from %s was saved as %q", c.bytes, c.kind, source, u.last.GetFile().GetData())
			}
		}
		u.do(evaluate(`() => navigator.serviceWorker.controller || new Promise((done) => { navigator.serviceWorker.oncontrollerchange = () => done(); navigator.serviceWorker.register('/relay.js') })`))
	}
	u.do(evaluate(`() => fetch('/fail?type=text/plain&body=%E6%99%B4').then((r) => r.status)`), `detail:"晴"`)
}

func TestFailuresOutlastWhatIsRoutine(t *testing.T) {
	u := newUser(t, Config{})
	u.do(navigate(echo(t)))
	u.do(evaluate(`async () => {
		console.error('first error');
		await fetch('/fail');
		const blob = URL.createObjectURL(new Blob());
		for (const length of [1100, 98]) await Promise.all(Array.from({length}, () => fetch(blob).then((r) => r.text())));
		for (let i = 0; i < 300; i++) console.log(i + 'x'.repeat(9000));
	}`))
	frame := u.do(`{"networkRequests": {}}`, "/fail", "older requests are no longer held, 0 of them failed")
	var dropped int
	if _, err := fmt.Sscan(regexp.MustCompile(`\d+ older`).FindString(frame), &dropped); err != nil || dropped+strings.Count(frame, "index:") != 1200 {
		t.Errorf("%d dropped and %d listed are not all requests", dropped, strings.Count(frame, "index:"))
	}
	u.do(`{"consoleMessages": {}}`, "first error", "73 older messages are no longer held, 0 of them errors")
}

func TestHARIsMasked(t *testing.T) {
	u := newUser(t, Config{})
	u.do(navigate(echo(t)))
	u.do(evaluate(`async () => {
		await fetch('/rotate');
		await fetch('/body?type=application/json&city=York&body=' + encodeURIComponent('{"access_token":"Zk41Qm9xT7vb2LpA"}'), {
			method: 'POST', headers: {'X-Api-Key': 'demo_ZZ99YY88XX77'}, body: 'user=ann&password=hunter2',
		}).then((r) => r.text());
		await fetch('/body?type=image/png&body=%00').then((r) => r.text());
	}`))
	u.do(`{"harSave": {}}`, "4 requests", "1 bodies are left out")
	data := u.last.GetFile().GetData()
	type pair struct{ Name, Value string }
	var har struct {
		Log struct {
			Entries []struct {
				StartedDateTime string
				Request         struct {
					QueryString []pair
					PostData    struct{ Text string }
				}
				Response struct {
					Status  int
					Content struct{ Text string }
				}
			}
		}
	}
	if err := json.Unmarshal(data, &har); err != nil || len(har.Log.Entries) != 4 {
		t.Fatalf("%v: %s", err, data)
	}
	post := har.Log.Entries[2]
	if post.Request.PostData.Text != "user=ann&password=[masked]" || post.Response.Content.Text != `{"access_token":"[masked]"}` ||
		post.Response.Status != http.StatusOK || post.Request.QueryString[1] != (pair{"city", "York"}) || post.StartedDateTime < "2025" {
		t.Errorf("%+v", post)
	}
	if leak := regexp.MustCompile(`Zk41|ZZ99|hunter2|sid=`).Find(data); leak != nil || !strings.Contains(string(data), `"cookie","value":"[masked]"`) {
		t.Errorf("%q is in %s", leak, data)
	}
}

// BenchmarkClickAfterRotation clicks a button whose response rotates a session cookie, and reads the masked change.
func BenchmarkClickAfterRotation(b *testing.B) {
	for _, rotated := range []int{0, 5000} {
		b.Run(fmt.Sprint("rotated=", rotated), func(b *testing.B) {
			u := newUser(b, Config{})
			u.do(navigate(echo(b)))
			for range rotated / 500 {
				u.do(evaluate(`() => Promise.all(Array.from({length: 500}, () => fetch('/rotate', {cache: 'no-store'}).then((r) => r.text()))).then(() => 0)`))
			}
			b.ReportAllocs()
			for b.Loop() {
				u.do(`{"click": {"target": "button"}}`)
			}
		})
	}
}
