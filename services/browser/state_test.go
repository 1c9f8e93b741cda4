package browser

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"
)

// Playwright 1.67 saved from-playwright.json after the page's fill(), and gave the same list() with for-playwright.json.
func TestStorageStatesAreSharedWithPlaywright(t *testing.T) {
	site := httptest.NewServer(http.FileServer(http.Dir("testdata/state")))
	defer site.Close()
	read := func(name string) string {
		data, err := os.ReadFile("testdata/state/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), "SITE", site.URL)
	}
	load := func(state string) string {
		return `{"setStorageState": {"file": {"name": "s.json", "data": "` + base64.StdEncoding.EncodeToString([]byte(state)) + `"}}}`
	}
	const filled = "dark 3 7 2 86400000 13 255 true true 0 kept chip=choc"
	u := newUser(t, Config{})
	u.do(navigate(site.URL + "/page.html"))
	for _, name := range []string{"from-playwright.json", "for-playwright.json"} {
		u.do(load(`{"cookies": []}`))
		u.do(evaluate("list"), "no database")
		u.do(load(read(name)))
		u.do(evaluate("list"), filled)
		u.do(`{"storageState": {}}`)
		var saved, wanted any
		if json.Unmarshal(u.last.GetFile().GetData(), &saved) != nil || json.Unmarshal([]byte(read("for-playwright.json")), &wanted) != nil || !reflect.DeepEqual(saved, wanted) {
			t.Errorf("%s was saved as %s", name, u.last.GetFile().GetData())
		}
	}

	u.fails(load(strings.Replace(read("from-playwright.json"), `"key": "zero"`, `"key": true`, 1)), "not a valid key")
	u.do(evaluate("list"), filled)

	u.do(evaluate(`async () => done((await done(indexedDB.open('shop'))).transaction('misc', 'readwrite').objectStore('misc').put(new Blob(), 'b'))`))
	u.do(`{"storageState": {}}`, "1 of the records in IndexedDB shop/misc", "Blob")

	u.do(`{"cookieList": {}}`, "Partitioned=http://127.0.0.1")
	u.do(`{"cookieDelete": {"name": "chip"}}`)
	u.do(`{"cookieList": {}}`, "No cookies.")
}
