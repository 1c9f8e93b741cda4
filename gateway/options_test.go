package gateway

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/client/clienttest"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
)

func overStdio(t *testing.T, g *Gateway, caller *mcp.Client) clienttest.Agent {
	t.Helper()
	serverIn, requests := io.Pipe()
	responses, serverOut := io.Pipe()
	served := make(chan error)
	go func() {
		defer func() { _ = serverOut.Close() }()
		served <- g.ServeStdio(t.Context(), serverIn, serverOut)
	}()
	session, err := caller.Connect(t.Context(), &mcp.IOTransport{Reader: responses, Writer: requests}, &mcp.ClientSessionOptions{ProtocolVersion: sessionRevision})
	must(t, err)
	t.Cleanup(func() { must(t, <-served) })
	return clienttest.Agent{T: t, Call: func(ctx context.Context, name string, arguments catalog.Args) client.Result {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			return client.Failure(err)
		}
		answer := client.Result{Failed: result.IsError}
		for _, content := range result.Content {
			if text, ok := content.(*mcp.TextContent); ok {
				answer.Text += "<text>" + text.Text
			} else {
				answer.Text += "<image>"
			}
		}
		return answer
	}}
}

func newCaller() *mcp.Client { return mcp.NewClient(&mcp.Implementation{Name: "test"}, nil) }

//nolint:staticcheck // Roots are deprecated from 2026-07-28.
func TestRootsStandInForTheWorkingDirectory(t *testing.T) {
	project, second, other := filepath.Join(t.TempDir(), "my project"), t.TempDir(), t.TempDir()
	must(t, os.Mkdir(project, 0o700))
	uri := func(path string) string {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	}
	g := &Gateway{}
	g.Client = clienttest.New(t, func(config *client.Config) {
		t.Chdir("/")
		guard, err := files.New(t.TempDir(), false)
		must(t, err)
		config.Files, g.Roots = guard, guard
	})
	caller := newCaller()
	caller.AddRoots(&mcp.Root{URI: "file:///"}, &mcp.Root{URI: "https://example.test/"}, &mcp.Root{URI: uri(project)})
	a := overStdio(t, g, caller)
	a.Open()
	saveIn := func(dir string) string {
		return `{"filename": "` + filepath.ToSlash(filepath.Join(dir, "page.md")) + `"}`
	}
	a.OK("snapshot", saveIn(""), "my project")
	_, err := os.Stat(filepath.Join(project, "page.md"))
	must(t, err)
	a.Fails("snapshot", saveIn(second), "denied")
	caller.AddRoots(&mcp.Root{URI: uri(second)})
	a.OK("snapshot", saveIn(second))
	a.Fails("snapshot", saveIn(other), "denied")
}

func TestImageResponses(t *testing.T) {
	saving := overStdio(t, &Gateway{Client: clienttest.New(t, func(config *client.Config) { config.SaveImages = true })}, newCaller())
	saving.Open()
	saving.OK("take_screenshot", "", "Saved to", "!<image>")

	only := overStdio(t, &Gateway{Client: clienttest.New(t), ImagesAlone: true}, newCaller())
	only.Open()
	only.OK("take_screenshot", "", "<image>", "!<text>")
	only.OK("batch", `{"script": "eval '() => say(\"kept\")'\nscreenshot"}`, "<image>", "kept")
}

func TestWithheldPowers(t *testing.T) {
	a, _ := clienttest.OnPage(t, func(config *client.Config) { config.Withheld = catalog.Withheld{"evaluate", "uploads"} })
	must(t, os.WriteFile("a.txt", []byte("a"), 0o600))
	a.Fails("evaluate", `{"function": "() => 1"}`, "--withhold evaluate")
	a.Fails("batch", `{"script": "reload\neval '() => 1'"}`, "--withhold evaluate")
	a.Fails("navigate", `{"url": " DATA:text/html,<p>mine"}`, "--withhold evaluate")
	a.Fails("file_upload", `{"paths": ["a.txt"]}`, "--withhold uploads")
	a.Fails("drop", `{"target": "h1", "paths": ["a.txt"]}`, "--withhold uploads")
	a.Fails("route", `{"pattern": "**", "bodyFile": "a.txt"}`, "--withhold uploads")
	a.OK("snapshot", "", "Standing heading")
}

func TestAllowedHosts(t *testing.T) {
	for _, c := range []struct {
		allowed, host string
		served        bool
	}{
		{"", "localhost:1", true},
		{"", "host.docker.internal:1", false},
		{"host.docker.internal", "Host.Docker.Internal:1", true},
		{"host.docker.internal:1", "host.docker.internal:1", true},
		{"host.docker.internal:1", "host.docker.internal:2", false},
		{"host.docker.internal", "localhost:1", false},
		{"[::1]", "[::1]:1", true},
		{"*", "example.test", true},
	} {
		handler := (&Gateway{Client: clienttest.New(t), AllowedHosts: strings.Fields(c.allowed)}).NewHTTPHandler(0)
		server := httptest.NewServer(handler)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader("{}"))
		must(t, err)
		request.Host = c.host
		response, err := server.Client().Do(request)
		must(t, err)
		must(t, response.Body.Close())
		if served := response.StatusCode != http.StatusForbidden; served != c.served {
			t.Errorf("%+v: %s", c, response.Status)
		}
		handler.Close()
		server.Close()
	}
}
