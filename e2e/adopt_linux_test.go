package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

// A person has a browser of their own, in the profile where Chromium keeps it.
type person struct {
	t    *testing.T
	root *cdp.Session
}

func newPerson(t *testing.T) person {
	config := t.TempDir()
	t.Setenv("CHROME_CONFIG_HOME", config)
	profile := filepath.Join(config, "chromium")
	browser, err := chromium.Launch(t.Context(), chromium.Options{Headless: true, UserDataDir: profile, Args: []string{"--remote-debugging-port=0"}})
	must(t, err)
	t.Cleanup(func() { _ = browser.Close() })
	eventually(t, "the port is noted", func() bool {
		noted, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		return len(noted) > 0
	})
	return person{t, cdp.Open(browser, func(cdp.Event) {}).Root}
}

func (p person) do(session *cdp.Session, method string, params args) args {
	p.t.Helper()
	reply, err := cdp.As[args](session.Do(p.t.Context(), cdp.Raw{Method: method, Params: params}))
	must(p.t, err)
	return reply
}

func (p person) evaluate(tab *cdp.Session, expression string) string {
	return fmt.Sprint(p.do(tab, "Runtime.evaluate", args{"expression": expression, "returnByValue": true})["result"].(args)["value"])
}

func (p person) open(url string) *cdp.Session {
	id := p.do(p.root, "Target.createTarget", args{"url": url})["targetId"]
	tab := p.root.Attach(p.do(p.root, "Target.attachToTarget", args{"targetId": id, "flatten": true})["sessionId"].(string), func(cdp.Event) {})
	eventually(p.t, url+" loads", func() bool {
		return p.evaluate(tab, "document.URL != 'about:blank' && document.readyState") == "complete"
	})
	return tab
}

func (p person) tabs() string { return fmt.Sprint(p.do(p.root, "Target.getTargets", nil)) }

func TestAdoptingAPersonsTab(t *testing.T) {
	var loads atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch _, err := r.Cookie("login"); {
		case r.URL.Path == "/login":
			http.SetCookie(w, &http.Cookie{Name: "login", Value: "3f9a1c77d2e04b5a8c61", HttpOnly: true})
			http.Redirect(w, r, "/inbox", http.StatusFound)
		case r.URL.Path == "/frame":
			_, _ = io.WriteString(w, `<button onclick="this.textContent = 'Framed and pressed'">Framed at `+r.URL.RawQuery+`</button>`)
		case err != nil:
			_, _ = io.WriteString(w, "Log in first")
		case r.URL.Path == "/inbox":
			loads.Add(1)
			_, _ = fmt.Fprintf(w, `<title>Inbox</title><input aria-label="Draft"><input type="password" aria-label="Key"><p id="said"></p>
				<button id="send" onclick="fetch('/whoami').then((r) => r.text()).then((t) => said.textContent += t)">Send</button>
				<a href="/popup" target="_blank">More</a><iframe src="/frame?home"></iframe><iframe src="//%s/frame?away"></iframe>`,
				strings.Replace(r.Host, "127.0.0.1", "localhost", 1))
		default:
			_, _ = io.WriteString(w, `Ann is in<script>document.onresume = () => document.title = 'woken'</script>`)
		}
	}))
	defer site.Close()
	ann := newPerson(t)
	inbox := ann.open(site.URL + "/login")
	ann.evaluate(inbox, `document.querySelector('input').value = 'unsent words'; document.querySelector('[type=password]').value = 'Tr0ub4dor-and-3'`)
	ann.evaluate(inbox, `said.textContent = 'Session 3f9a1c77d2e04b5a8c61. '`)
	ann.do(ann.open(site.URL+"/frozen"), "Page.setWebLifecycleState", args{"state": "frozen"})
	ann.open("chrome://version")
	ann.open(strings.Replace(site.URL, "127.0.0.1", "blocked.localhost", 1))

	server := start(t, "--cdp-endpoint", "chromium", "--blocked-origins", "blocked.localhost", "--partial-origins", "--caps", "storage")
	a := server.overStdio()
	if _, err := a.call("tabs", args{"action": "select", "index": 100}); err == nil {
		t.Error("a tab was adopted by a number that no list had shown")
	}
	a.expect("navigate", args{"url": site.URL + "/ours"}, "Ann is in")
	if _, err := a.call("cookie_clear", nil); !strings.Contains(fmt.Sprint(err), "every site") {
		t.Errorf("clearing the person's cookies: %v", err)
	}
	adopt := func() string {
		list := a.expect("tabs", args{"action": "list"}, "/frozen")
		index := regexp.MustCompile(`- (1\d\d): "Inbox"`).FindStringSubmatch(list)
		if index == nil || strings.Contains(list, "chrome:") || strings.Contains(list, "blocked") || strings.Count(list, "- ") != 3 {
			t.Fatalf("the list is:\n%s", list)
		}
		return a.expect("tabs", args{"action": "select", "index": json.Number(index[1])}, "unsent words")
	}
	if page := adopt(); !strings.Contains(page, "Framed at home") || !strings.Contains(page, "Framed at away") ||
		strings.Contains(page, "Tr0ub4dor") || strings.Contains(page, "3f9a1c77") {
		t.Errorf("the adopted page is:\n%s", page)
	}
	a.expect("click", args{"target": `button "Framed at away"`}, "Framed and pressed")
	a.expect("click", args{"target": "#send"}, "Ann is in")
	a.expect("tabs", args{"action": "close"}, "left open")
	adopt()
	a.expect("click", args{"target": `button "Framed at home"`}, "Framed and pressed")
	a.expect("click", args{"target": "a"}, "/popup")

	server.end(syscall.SIGTERM)
	eventually(t, "pagesift's own tab closes", func() bool { return !strings.Contains(ann.tabs(), "/ours") })
	if tabs := ann.tabs(); !strings.Contains(tabs, "/inbox") || !strings.Contains(tabs, "/popup") || strings.Contains(tabs, "woken") || loads.Load() != 1 {
		t.Errorf("the inbox was loaded %d times, and the tabs are %s", loads.Load(), tabs)
	}
	// The tab still takes the person's input.
	ann.evaluate(inbox, `said.textContent = ''; send.focus()`)
	ann.do(inbox, "Input.dispatchKeyEvent", args{"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13})
	eventually(t, "the person can send", func() bool { return strings.Contains(ann.evaluate(inbox, "said.textContent"), "Ann is in") })
}
