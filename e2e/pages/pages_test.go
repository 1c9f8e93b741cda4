// Package pages_test plays scripts on pages that trip browser tools, through the client and all three stages.
//
// Each file in testdata is a txtar archive. Its comment is the script, and its files are the site, which opens at
// index.html. A file named config.json is a browser.Config, and files under local/ are put in the working directory.
//
//	# a remark
//	click {"target": "#go"}       a tool, without "browser_", that must succeed
//	!click {"target": "#go"}      one that must fail
//	  some text                   the reply holds this
//	  !other text                 the reply does not
//	ref go button "Go"            names the ref of the first line with this text in the last reply
//	meanwhile say("Late")         the page, which has loaded /remote.js, runs this by itself
//
// $go is then that ref, $site is the site's address, and $other the same site under another name.
package pages_test

import (
	"encoding/json"
	"flag"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/cmd/pagesift/pipeline"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/services/browser"
	"github.com/pagesift/pagesift/services/filter/jq"
)

var show = flag.Bool("show", false, "log every reply")

func TestMain(m *testing.M) {
	jq.RunWorkerIfAsked()
	m.Run()
}

func TestPages(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) { play(t, archive) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type variables map[string]string

func (v variables) expand(text string) string {
	return regexp.MustCompile(`\$[a-z]+`).ReplaceAllStringFunc(text, func(name string) string {
		if value, ok := v[name[1:]]; ok {
			return value
		}
		return name
	})
}

func play(t *testing.T, archive *txtar.Archive) {
	vars, site, remote := variables{}, map[string]string{}, newRemote()
	server := httptest.NewServer(remote.beside(serve(site)))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	vars["site"], vars["other"] = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	t.Chdir(t.TempDir())
	for _, file := range archive.Files {
		site["/"+file.Name] = vars.expand(string(file.Data))
		if name, local := strings.CutPrefix(file.Name, "local/"); local {
			must(t, os.MkdirAll(filepath.Dir(name), 0o700))
			must(t, os.WriteFile(name, []byte(site["/"+file.Name]), 0o600))
		}
	}
	session := open(t, site["/config.json"])

	var step string
	var reply client.Result
	for line := range strings.Lines(`navigate {"url": "$site/index.html"}` + "\n" + string(archive.Comment)) {
		line = vars.expand(strings.TrimRight(line, "\r\n"))
		word, rest, _ := strings.Cut(line, " ")
		switch {
		case line == "" || word == "#":
		case word == "":
			if text, unwanted := strings.CutPrefix(strings.TrimSpace(rest), "!"); strings.Contains(reply.Text, text) == unwanted {
				t.Errorf("%s\nwant %s, got:\n%s", step, strings.TrimSpace(rest), reply.Text)
			}
		case word == "meanwhile":
			remote.run(t, rest)
		case word == "ref":
			name, text, _ := strings.Cut(rest, " ")
			match := regexp.MustCompile(`(?m)` + regexp.QuoteMeta(text) + `.*?\[ref=(e\d+)\]|\[ref=(e\d+)\].*` + regexp.QuoteMeta(text)).FindStringSubmatch(reply.Text)
			if match == nil {
				t.Fatalf("%s\nno ref beside %s in:\n%s", step, text, reply.Text)
			}
			vars[name] = match[1] + match[2]
		default:
			tool, fails := strings.CutPrefix(word, "!")
			arguments := map[string]any{}
			if rest != "" {
				must(t, json.Unmarshal([]byte(rest), &arguments))
			}
			began := time.Now()
			step, reply = line, session.Call(t.Context(), "browser_"+tool, arguments)
			reply.Text = reply.String()
			if *show {
				t.Logf("> %s (%d ms)\n%s", step, time.Since(began).Milliseconds(), reply.Text)
			}
			if reply.Failed != fails {
				t.Fatalf("%s\nfailed is %v:\n%s", step, reply.Failed, reply.Text)
			}
		}
	}
}

func open(t *testing.T, configJSON string) *client.Session {
	guard, err := files.New("out", false)
	must(t, err)
	config := browser.Config{Headless: true, Files: guard}
	if configJSON != "" {
		must(t, json.Unmarshal([]byte(configJSON), &config))
	}
	stages, err := pipeline.Open(pipeline.Config{Browser: config})
	must(t, err)
	t.Cleanup(stages.Close)
	g, err := client.New(client.Config{
		Browser: stages.Browser, Filter: stages.Filter, Files: guard, Capabilities: catalog.Capabilities(), ActionTimeout: 5 * time.Second,
	})
	must(t, err)
	session := g.NewSession()
	t.Cleanup(session.Close)
	return session
}

// serve answers with the site's files. The query may ask for a delay in ms, a status, a body, padding, a header, or no end.
func serve(site map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		delay, _ := strconv.Atoi(query.Get("ms"))
		select {
		case <-time.After(time.Duration(delay) * time.Millisecond):
		case <-r.Context().Done():
		}
		body, found := site[r.URL.Path]
		if kind := mime.TypeByExtension(path.Ext(r.URL.Path)); kind != "" {
			w.Header().Set("Content-Type", kind)
		}
		if name, value, ok := strings.Cut(query.Get("header"), ":"); ok {
			w.Header().Set(name, value)
		}
		if query.Has("echo") {
			body = r.Header.Get(query.Get("echo"))
		}
		if status, err := strconv.Atoi(query.Get("status")); err == nil {
			w.WriteHeader(status)
		} else if !found && r.URL.Path != "/api" {
			w.WriteHeader(http.StatusNotFound)
		}
		pad, _ := strconv.Atoi(query.Get("pad"))
		_, _ = w.Write([]byte(strings.Repeat(" ", pad) + body + query.Get("body")))
		if query.Has("endless") {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}
	}
}
