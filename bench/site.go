package main

import (
	"bytes"
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2/formatters/html"
	"github.com/yuin/goldmark"
	highlighting "github.com/yuin/goldmark-highlighting/v2"
	"github.com/yuin/goldmark/extension"
)

const serverDelay = 25 * time.Millisecond

// serveSite serves the pages, their libraries, an endpoint that answers after a delay, and a manual of any size.
func serveSite(home string) (*httptest.Server, error) {
	layout, err := template.ParseFiles(filepath.Join(home, "pages", "manual.html"))
	if err != nil {
		return nil, err
	}
	chapters, err := renderChapters(filepath.Join(home, "node_modules", "fastify", "docs"))
	if err != nil {
		return nil, err
	}
	// Printings take turns between two volumes with no chapter in common, so that no diff gains from the page before.
	volumes := [][]chapter{chapters[:len(chapters)/2], chapters[len(chapters)/2:]}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(filepath.Join(home, "pages"))))
	mux.Handle("/lib/", http.StripPrefix("/lib", http.FileServer(http.Dir(filepath.Join(home, "node_modules")))))
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(serverDelay)
		w.Header().Set("Content-Type", "text/plain")
		_, _ = w.Write([]byte(r.FormValue("text")))
	})
	mux.HandleFunc("/manual", func(w http.ResponseWriter, r *http.Request) {
		var body strings.Builder
		left, _ := strconv.Atoi(r.FormValue("elements"))
		printing, _ := strconv.Atoi(r.FormValue("printing"))
		volume := volumes[printing%len(volumes)]
		for i := 0; left > 0; i++ {
			c := volume[i%len(volume)]
			body.WriteString(c.html)
			left -= c.elements
		}
		_ = layout.Execute(w, map[string]any{
			"Body": template.HTML(body.String()), "Printing": r.FormValue("printing"), "Controls": r.Form.Has("controls"),
		})
	})
	return httptest.NewServer(mux), nil
}

// manual is the path of a document of about that many elements. A volume repeats itself where it is too short.
func manual(elements int) string { return fmt.Sprint("/manual?elements=", elements) }

type chapter struct {
	html     string
	elements int
}

// renderChapters turns a package's Markdown into highlighted HTML, cut at its headings. The reference comes first.
func renderChapters(docs string) ([]chapter, error) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM,
		highlighting.NewHighlighting(highlighting.WithFormatOptions(html.WithClasses(true)))))
	reference, _ := filepath.Glob(filepath.Join(docs, "Reference", "*.md"))
	guides, _ := filepath.Glob(filepath.Join(docs, "Guides", "*.md"))
	var rendered bytes.Buffer
	for _, file := range slices.Concat(reference, guides) {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if err := markdown.Convert(source, &rendered); err != nil {
			return nil, err
		}
	}
	// Pictures are on other hosts.
	text := regexp.MustCompile(`<img [^>]*>`).ReplaceAllString(rendered.String(), "")
	startTag := regexp.MustCompile(`<[a-z]`)
	var chapters []chapter
	start := 0
	for _, heading := range regexp.MustCompile(`(?m)^<h[2-4]>`).FindAllStringIndex(text, -1) {
		part := text[start:heading[0]]
		chapters = append(chapters, chapter{part, len(startTag.FindAllStringIndex(part, -1))})
		start = heading[0]
	}
	if len(chapters) == 0 {
		return nil, fmt.Errorf("there are no documents in %s", docs)
	}
	return chapters, nil
}
