package client_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/client/clienttest"
	"github.com/pagesift/pagesift/internal/files"
)

func TestDownloadsReachTheCallersFolder(t *testing.T) {
	content, finish := bytes.Repeat([]byte("\x00\xff7 bytes"), 300_000), make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment")
		if r.URL.Path == "/huge.bin" {
			w.Header().Set("Content-Length", "5000000000")
		}
		if r.URL.Path != "/empty.bin" {
			_, _ = w.Write(content)
		}
		switch r.URL.Path {
		case "/huge.bin":
			<-r.Context().Done()
		case "/late.bin":
			<-finish
			_, _ = io.WriteString(w, "end")
		}
	}))
	defer site.Close()
	session := clienttest.New(t).NewSession()
	defer session.Close()
	folder := t.TempDir()
	guard, err := files.New(folder, false)
	must(t, err)
	fetch := func(name, until string) {
		t.Helper()
		result := session.Do(t.Context(), client.Request{Tool: "navigate", Args: map[string]any{"url": site.URL + "/" + name, "expect": until}, Files: guard})
		if result.Failed {
			t.Fatal(result.Text)
		}
	}
	holds := func(name string, wanted []byte) bool {
		saved, err := os.ReadFile(filepath.Join(folder, name))
		return err == nil && bytes.Equal(saved, wanted)
	}

	fetch("a.bin", "Downloaded .*"+filepath.Base(folder)+".a.bin")
	fetch("empty.bin", "Downloaded")
	fetch("huge.bin", "larger than the limit of 4 GB")
	fetch("late.bin", "Downloading")
	close(finish)
	for deadline := time.Now().Add(20 * time.Second); !holds("late.bin", append(content, "end"...)); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a download that ends between calls is not saved")
		}
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 3 || !holds("a.bin", content) || !holds("empty.bin", nil) {
		t.Errorf("the folder has %v, or their content is wrong", entries)
	}

	must(t, os.RemoveAll(folder))
	must(t, os.WriteFile(folder, nil, 0o600))
	fetch("a.bin", "could not be saved: cannot make the output directory")
	must(t, os.Remove(folder))
	fetch("b.bin", "Downloaded .*b.bin")
}

func TestABodyIsSavedAsItIs(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("evaluate", `{"function": "() => fetch('', {method: 'POST', body: new Uint8Array([0, 255])}).then(() => 0)"}`)
	a.OK("network_request", `{"index": 2, "part": "request-body", "filename": "sent.bin"}`, "Saved to")
	if sent, _ := os.ReadFile("sent.bin"); string(sent) != "\x00\xff" {
		t.Errorf("the file holds %q", sent)
	}
}
