//go:build ci

package devserver

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/client/clienttest"
)

func TestMain(m *testing.M) { clienttest.Main(m) }

// serve runs Vite on a copy of the application, and returns its folder and address.
func serve(t *testing.T) (folder, address string) {
	folder = t.TempDir()
	for _, name := range []string{"package.json", "package-lock.json", "vite.config.js", "index.html"} {
		data, err := os.ReadFile(filepath.Join("app", name))
		clienttest.Must(t, err)
		clienttest.Must(t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
	clienttest.Must(t, os.CopyFS(filepath.Join(folder, "src"), os.DirFS("app/src")))
	install := exec.CommandContext(t.Context(), "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	install.Dir = folder
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("npm ci: %v\n%s", err, output)
	}

	vite := exec.CommandContext(t.Context(), "node", "node_modules/vite/bin/vite.js", "--host", "127.0.0.1", "--port", "0")
	vite.Dir, vite.Env = folder, append(os.Environ(), "NO_COLOR=1")
	output, err := vite.StdoutPipe()
	clienttest.Must(t, err)
	clienttest.Must(t, vite.Start())
	t.Cleanup(func() { _ = vite.Wait() })
	for lines := bufio.NewScanner(output); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(lines.Text())
	}
	if address == "" {
		t.Fatal("Vite ended without giving its address")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return folder, address
}

func TestEditingUnderVite(t *testing.T) {
	folder, address := serve(t)
	edit := func(name, before, after string) {
		t.Helper()
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil || !strings.Contains(string(data), before) {
			t.Fatalf("%s lacks %q: %v", name, before, err)
		}
		clienttest.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(strings.Replace(string(data), before, after, 1)), 0o600))
	}
	a, _ := clienttest.OnPage(t)
	ok := func(tool, arguments string, wants ...string) {
		t.Helper()
		t.Logf("> %s %s\n%s", tool, arguments, a.OK(tool, arguments, wants...))
	}
	const reload = `{"reload": true, "time": 20}`

	ok("navigate", `{"url": "`+address+`", "expect": "Deliver"}`)
	ok("click", `{"target": "button \"Add one\""}`, "1 × Rye")
	ok("checkpoint", `{"name": "start"}`)
	ok("click", `{"target": "button \"Deliver\""}`, "TypeError", "at deliver (/src/Order.jsx:8:")
	ok("inspect", `{"target": "button \"Add one\""}`,
		"React: Order (/src/Order.jsx:14) in Shop (/src/Shop.jsx:7)", "- click (Order.jsx:14)", "src/shop.css:5", "width: 120px", "!react-dom")
	ok("inspect", `{"target": "button \"Hours\""}`, "Vue: Hours (", "src/Hours.vue)", "- click (/src/Hours.vue:5)")

	// The count outlasts the reload, so it is no change.
	edit("src/Order.jsx", "Add one", "Add a loaf")
	ok("wait_for", reload, `"Add a loaf"`, `"Add one"`, "!Rye", "!Bakery")

	edit("src/Order.jsx", "  function deliver", "  // One line,\n  // and another.\n  function deliver")
	ok("wait_for", reload, "!Deliver")
	ok("click", `{"target": "button \"Deliver\""}`, "/src/Order.jsx:10:")

	// The reload has come before the call that asks for it.
	edit("src/Shop.jsx", "Bakery", "Bakehouse")
	for !strings.Contains(a.OK("read", "").Text, "Bakehouse") && t.Context().Err() == nil {
	}
	ok("wait_for", reload, "Bakehouse")
	a.Fails("wait_for", `{"reload": true, "time": 0.3}`, "No hot reload")

	edit("src/shop.css", "navy", "#c00")
	ok("wait_for", reload)
	ok("changes", `{"since": "start", "layout": true}`, "color #000080 → #cc0000", "Bakehouse", "Add a loaf", "!Rye")

	edit("src/Shop.jsx", "</h1>", "</h2>")
	t.Log(a.Fails("wait_for", `{"reload": true, "time": 20, "until": "Bakehouse"}`, "development server reports an error", "src/Shop.jsx:6"))
	edit("src/Shop.jsx", "Bakehouse</h2>", "Mended</h1>")
	ok("wait_for", reload, "Mended")

	// An edit that builds, but throws when it is drawn.
	edit("src/Shop.jsx", "Mended", "{window.sign.text}")
	ok("wait_for", reload, "TypeError", "at Shop (/src/Shop.jsx:6:")
	edit("src/Shop.jsx", "{window.sign.text}", "Mended")
	ok("wait_for", reload, "Mended")

	// A change to the document loads it anew.
	edit("index.html", `<div id="hours">`, `<p>Closed on Sundays</p><div id="hours">`)
	ok("wait_for", reload, "Page: /", "Closed on Sundays")
}
