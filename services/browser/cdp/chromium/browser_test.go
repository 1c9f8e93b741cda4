package chromium

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// client is the least DevTools client: one call at a time, and events are dropped.
type client struct {
	*Browser
	t       testing.TB
	id      int
	session string
}

type object = map[string]any

func launch(t testing.TB, o Options) *client {
	t.Helper()
	o.Headless = true
	o.Args = append(o.Args, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	b, err := Launch(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return &client{Browser: b, t: t}
}

func (c *client) try(method string, params object) (object, error) {
	c.id++
	request, _ := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
	}{c.id, c.session, method, params})
	if err := c.Send(request); err != nil {
		return nil, err
	}
	for {
		message, err := c.Read()
		if err != nil {
			return nil, err
		}
		var reply struct {
			ID            int
			Result, Error object
		}
		if err := json.Unmarshal(message, &reply); err != nil {
			return nil, err
		}
		if reply.ID == c.id && reply.Error != nil {
			return nil, fmt.Errorf("%s: %v", method, reply.Error)
		} else if reply.ID == c.id {
			return reply.Result, nil
		}
	}
}

func (c *client) call(method string, params object) object {
	c.t.Helper()
	result, err := c.try(method, params)
	if err != nil {
		c.t.Fatal(err)
	}
	return result
}

// open shows a page in a new tab, to which later calls go.
func (c *client) open(url string) {
	c.t.Helper()
	c.session = ""
	target := c.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	c.session = c.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	c.call("Page.navigate", object{"url": url})
}

func (c *client) evaluate(expression string) any {
	c.t.Helper()
	return c.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true, "awaitPromise": true})["result"].(object)["value"]
}

func servePage(t testing.TB) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><title>Page</title><button>Go</button>")
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// ownTempDir gives the test a temporary directory with a name short enough for Chromium's socket.
func ownTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "t")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	return dir
}

func names(dir string) []string {
	var list []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		list = append(list, entry.Name())
	}
	return list
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

func TestLaunchAndClose(t *testing.T) {
	temp := ownTempDir(t)
	c := launch(t, Options{})
	if targets := c.call("Target.getTargets", nil)["targetInfos"].([]any); len(targets) != 0 {
		t.Errorf("the browser started with %v", targets)
	}
	c.open(servePage(t))
	if c.evaluate(`matchMedia("(hover: hover) and (pointer: fine)").matches`) != true {
		t.Error("pages are told that there is no mouse")
	}
	long := strings.Repeat("é", 3*pipeBuffer)
	if c.evaluate(`"`+long+`"`) != long {
		t.Error("a long message was changed")
	}
	wantError(t, c.Send(make([]byte, maxSendBytes+1)), "more than the browser accepts")
	if err := os.WriteFile(filepath.Join(c.ScratchDir(), "upload"), nil, 0o600); err != nil {
		t.Error(err)
	}

	if err := c.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := c.try("Browser.getVersion", nil); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
	if left := names(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestKeptProfile(t *testing.T) {
	page, o := servePage(t), Options{UserDataDir: filepath.Join(t.TempDir(), "new profile")}
	first := launch(t, o)
	first.open(page)
	first.evaluate(`document.cookie = "login=yes; max-age=3600"; localStorage.theme = "dark"`)

	_, err := launch(t, o).try("Browser.getVersion", nil)
	wantError(t, err, "is in use by another browser")

	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	second := launch(t, o)
	second.open(page)
	if got := second.evaluate(`document.cookie + " " + localStorage.theme`); got != "login=yes dark" {
		t.Errorf("the profile kept %q", got)
	}
}

func TestOnlyPagesUseTheNetwork(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "shop.test" {
			t.Errorf("the browser called %s", r.Host)
		}
		_, _ = fmt.Fprint(w, `<!doctype html><form><input name="email"><input type="password"></form>`)
	}))
	t.Cleanup(proxy.Close)
	c := launch(t, Options{ProxyServer: proxy.URL})
	c.open("http://shop.test/")
	// The browser's own calls come within a moment of its start.
	if got := c.evaluate(`new Promise((done) => setTimeout(() => done(document.forms.length), 1000))`); got != 1.0 {
		t.Errorf("the page did not come through the proxy: %v", got)
	}
}

func TestConnectLeavesTheBrowserRunning(t *testing.T) {
	owner := launch(t, Options{Args: []string{"--remote-debugging-port=0"}})
	var port []string
	eventually(t, "the port is open", func() bool {
		data, _ := os.ReadFile(filepath.Join(owner.dir.profile(), "DevToolsActivePort"))
		port = strings.Fields(string(data))
		return len(port) == 2
	})
	host := "127.0.0.1:" + port[0]
	for _, endpoint := range []string{"http://" + host, host + "/", "ws://" + host + port[1]} {
		b, err := Connect(t.Context(), endpoint, Options{})
		if err != nil {
			t.Fatal(err)
		}
		guest := &client{Browser: b, t: t}
		guest.open("about:blank")
		if got := guest.evaluate(`"x".repeat(1e6)`).(string); len(got) != 1e6 {
			t.Errorf("got %d characters", len(got))
		}
		if err := b.Close(); err != nil {
			t.Error(err)
		}
		owner.call("Browser.getVersion", nil)
	}
}

func TestConnectErrors(t *testing.T) {
	page := servePage(t)
	for endpoint, want := range map[string]string{
		page + "/?key=hunter2":                               "no DevTools address",
		"ws" + strings.TrimPrefix(page, "http") + "/hunter2": "cannot connect to a browser at ws://127.0.0.1",
		"ftp" + strings.TrimPrefix(page, "http"):             "the scheme must be",
		"http://":                                            "not a URL",
	} {
		_, err := Connect(t.Context(), endpoint, Options{})
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the key is shown: %v", err)
		}
	}
}

func TestMissingBrowser(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "chrome")
	_, err := findChannel("msedge-canary")
	wantError(t, err, "--executable-path")
	_, err = Launch(t.Context(), Options{ExecutablePath: missing})
	wantError(t, err, "cannot run the browser")
}

func TestFlags(t *testing.T) {
	flags := Options{ProxyServer: "http://proxy:1", Args: []string{"--disable-features=Extra", "--lang=de"}}.flags()
	if last := flags[len(flags)-1]; !strings.Contains(last, "PaintHolding") || !strings.HasSuffix(last, ",Extra") {
		t.Errorf("the disabled features are not joined: %s", last)
	}
	if !slices.Contains(flags, "--lang=de") || !slices.Contains(flags, "--proxy-server=http://proxy:1") {
		t.Errorf("an option is missing from %v", flags)
	}
	if slices.Contains(flags, "--no-sandbox") != (os.Geteuid() == 0) {
		t.Error("the sandbox must be off as root, and only then")
	}
}

func TestSweepTakesOnlyAbandonedFolders(t *testing.T) {
	parent := t.TempDir()
	live, err := newRunDir(parent)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = live.remove() }()
	live.sweeping.Wait()
	for _, dir := range []string{runDirPrefix + "1/scratch", runDirPrefix + "2", runDirPrefix + "notes/scratch", "other/scratch"} {
		if err := os.MkdirAll(filepath.Join(parent, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	want := slices.DeleteFunc(names(parent), func(name string) bool { return name == runDirPrefix+"1" })
	if sweep(parent); !slices.Equal(names(parent), want) {
		t.Errorf("got %v, want %v", names(parent), want)
	}
}

func BenchmarkFirstPage(b *testing.B) {
	page := servePage(b)
	for b.Loop() {
		c := launch(b, Options{})
		c.open(page)
		c.evaluate("document.title")
		b.StopTimer()
		_ = c.Close()
		b.StartTimer()
	}
}
