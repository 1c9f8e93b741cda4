package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

func TestLinksToOtherApplicationsLeaveTheTabWorking(t *testing.T) {
	app := httptest.NewServer(http.RedirectHandler("myapp://signed-in", http.StatusFound))
	defer app.Close()
	v, _ := open(t, Config{}, `<a href="`+app.URL+`">Redirect</a>
		<button id=frame onclick="document.body.append(Object.assign(document.createElement('iframe'), {src: 'myapp://join'}))">Frame</button>
		<button id=count onclick="this.append('!')">Count</button>`)
	for target, link := range map[string]string{"a": "myapp://signed-in", "#frame": "myapp://join"} {
		clicked := v.act(`action {click {target: "` + target + `"}}`)
		if frame := v.read(clicked.Before, clicked.Snapshot); !strings.Contains(frame.String(), link+" in another application") {
			t.Errorf("%s is not named in %v", link, frame.Events)
		}
		v.act(`action {wait_for {time: 0.3}}`) // a prompt would open a little later
		v.act(`action {click {target: "#count"}}`)
	}
}

func TestAPageFromTheBackForwardCacheHasItsFrames(t *testing.T) {
	inner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<p>Other site") }))
	defer inner.Close()
	// A person's browser has the cache, which our own switches turn off.
	executable, err := chromium.Find()
	must(t, err)
	wrapper := filepath.Join(t.TempDir(), "chromium")
	script := "#!/bin/sh\nfor a; do shift; [ \"$a\" = --disable-back-forward-cache ] || set -- \"$@\" \"$a\"; done\nexec '" + executable + "' \"$@\"\n"
	must(t, os.WriteFile(wrapper, []byte(script), 0o700))
	v, _ := open(t, Config{ExecutablePath: wrapper}, `<iframe srcdoc="Same site"></iframe><iframe src="`+strings.Replace(inner.URL, "127.0.0.1", "localhost", 1)+`"></iframe>
		<p id=out><script>onpageshow = (event) => out.append(event.persisted ? 'Restored' : '')</script>`)
	v.act(`action {navigate {url: "` + inner.URL + `"}}`)
	back := v.act(`action {navigate_back {}}`)
	frame := v.read(0, back.Snapshot)
	for _, text := range []string{"Restored", "Same site", "Other site"} {
		if !v.shows(back.Snapshot, text) || len(frame.Header.Outcome.Pending) > 0 {
			t.Fatalf("want %s and nothing pending in %v", text, frame)
		}
	}
}
