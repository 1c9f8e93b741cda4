package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func put(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
}

func content(path string) string { return string(must(os.ReadFile(path))) }

// setUp enters base/work, beside base/work-other, which holds a secret and is linked to from inside.
func setUp(t *testing.T) (base string) {
	base = must(filepath.EvalSymlinks(t.TempDir()))
	put(filepath.Join(base, "work", "docs", "Note.PDF"), "note")
	put(filepath.Join(base, "work-other", "secret"), "secret")
	t.Chdir(filepath.Join(base, "work"))
	t.Setenv("TMPDIR", base)
	t.Setenv("TMP", base)
	for link, target := range map[string]string{
		"to-dir": "../work-other", "to-file": "../work-other/secret", "to-nothing": "../work-other/new",
		"to-docs": filepath.Join(base, "work", "docs"), "loop": "loop",
	} {
		check(os.Symlink(target, link))
	}
	return base
}

func TestRead(t *testing.T) {
	base := setUp(t)
	g := must(New("", false))
	for _, path := range []string{"docs/Note.PDF", "to-docs/Note.PDF", "../work/docs/Note.PDF", filepath.Join(base, "work/docs/Note.PDF")} {
		if file, err := g.Read(path); err != nil || file.Name != "Note.PDF" || file.MimeType != "application/pdf" || string(file.Data) != "note" {
			t.Errorf("%s: got %v, %v", path, file, err)
		}
	}
	put("large", "")
	check(os.Truncate("large", MaxReadBytes+1))
	for path, want := range map[string]string{
		"": "is empty", "docs": "is a directory", "missing": `cannot read "missing"`, "loop": "cannot read", "a\x00b": "cannot read",
		"to-nothing": "cannot read", "large": "limit of 50 MB", strings.Repeat("a/", 9000): "longer than",
	} {
		if _, err := g.Read(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20q: got %v, want %q", path, err, want)
		}
	}
}

func TestPathsThatLeadOutsideAreDenied(t *testing.T) {
	base := setUp(t)
	g := must(New("", false))
	for _, path := range []string{"../work-other/secret", "../work-other/missing", "to-file", "to-dir/secret", "to-dir/a/b", "docs/../../x", filepath.Join(base, "x")} {
		if _, err := g.Read(path); !errors.Is(err, ErrDenied) {
			t.Errorf("Read(%s): %v", path, err)
		}
		if _, err := g.Write(path, nil); !errors.Is(err, ErrDenied) {
			t.Errorf("Write(%s): %v", path, err)
		}
	}
	for _, path := range []string{"to-nothing", "to-nothing/a"} {
		if _, err := g.Write(path, nil); err == nil {
			t.Errorf("%s was written", path)
		}
	}
	if entries := must(os.ReadDir("../work-other")); len(entries) != 1 || content("to-file") != "secret" {
		t.Errorf("the other folder was changed: %v", entries)
	}
}

func TestReadAllFollowsNoLinkInAFolder(t *testing.T) {
	setUp(t)
	g := must(New("", false))
	check(os.Mkdir("empty", 0o700))
	for path, want := range map[string]string{".": "work/docs/Note.PDF", "to-docs/": "docs/Note.PDF", "docs/Note.PDF": "Note.PDF", "to-dir": "", "empty": ""} {
		found, err := g.ReadAll(path)
		if (err != nil) != (want == "") || err == nil && (len(found) != 1 || found[0].Name != want || string(found[0].Data) != "note") {
			t.Errorf("ReadAll(%s) is %v, %v; want %q", path, found, err, want)
		}
	}
}

func TestUnrestricted(t *testing.T) {
	setUp(t)
	g := must(New("", true))
	if file := must(g.Read("to-file")); string(file.Data) != "secret" || content(must(g.Write("../elsewhere/new", []byte("new")))) != "new" {
		t.Error("the wrong file was used")
	}
	if _, err := g.Write("to-file", nil); !errors.Is(err, ErrDenied) {
		t.Errorf("someone else's file: %v", err)
	}
}

func TestRootAndHomeGrantNothing(t *testing.T) {
	base := setUp(t)
	home := filepath.Join(base, "work")
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, dir := range []string{home, filepath.VolumeName(home) + string(filepath.Separator)} {
		t.Chdir(dir)
		g := must(New(filepath.Join(home, "out"), false))
		_, readErr := g.Read(filepath.Join(home, "docs/Note.PDF"))
		_, writeErr := g.Write(filepath.Join(home, "new"), nil)
		if !errors.Is(readErr, ErrDenied) || !errors.Is(writeErr, ErrDenied) {
			t.Errorf("in %s: %v, %v", dir, readErr, writeErr)
		}
		if _, err := g.Read(must(g.Save("a.txt", strings.NewReader("a")))); err != nil {
			t.Errorf("the output directory: %v", err)
		}
	}
}

func TestWriteReplacesOnlyOurOwnFiles(t *testing.T) {
	base := setUp(t)
	g := must(New("", false))
	for _, text := range []string{"one", "two", "three"} {
		if path := must(g.Write("new/shot.png", []byte(text))); path != filepath.Join(base, "work/new/shot.png") || content(path) != text {
			t.Errorf("%s holds %q", path, content(path))
		}
	}
	put("new/shot.png", "edited by the user")
	for _, path := range []string{"new/shot.png", "docs/Note.PDF", "to-docs/Note.PDF"} {
		before := content(path)
		if _, err := g.Write(path, nil); !errors.Is(err, ErrDenied) || content(path) != before {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, path := range []string{".", "docs", "folder/", "docs/Note.PDF/a"} {
		if _, err := g.Write(path, nil); err == nil {
			t.Errorf("%s was written", path)
		}
	}
}

func TestSave(t *testing.T) {
	setUp(t)
	g := must(New("", false))
	var group sync.WaitGroup
	for i := range maxNumbered + 20 {
		group.Go(func() {
			want := fmt.Sprint(i)
			if path := must(g.Save("a.csv", strings.NewReader(want))); content(path) != want || filepath.Ext(path) != ".csv" {
				t.Errorf("%s holds %s, want %s", path, content(path), want)
			}
		})
	}
	group.Wait()
	if _, err := g.Save("broken", iotest.ErrReader(io.ErrUnexpectedEOF)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a broken download: %v", err)
	}
	if count := len(must(os.ReadDir(g.outputDir))); count != maxNumbered+20 {
		t.Errorf("%d files were saved", count)
	}
	if mode := must(os.Stat(g.outputDir)).Mode(); mode != fs.ModeDir|0o700 && runtime.GOOS != "windows" {
		t.Errorf("the output directory is %v", mode)
	}
	check(os.RemoveAll(g.outputDir))
	if _, err := g.Save("a", strings.NewReader("")); err != nil {
		t.Errorf("after the directory was cleaned away: %v", err)
	}
}

var safeNames = map[string]string{
	"Résumé (1).pdf": "Résumé (1).pdf", "a.tar.gz": "a.tar.gz", "../../.bashrc": "bashrc", `C:\x\a.txt:stream`: "a.txt_stream",
	"": "file", "..": "file", "-rf": "rf", "a\n$(b)`c`.sh": "a__(b)_c_.sh", "a\u202egpj.exe": "a_gpj.exe", "\xff.txt": "_.txt",
	"nul.txt": "_nul.txt", "COM1": "_COM1", "contact. ": "contact", strings.Repeat("é", 500) + ".png": strings.Repeat("é", 75) + ".png",
}

func TestSafeName(t *testing.T) {
	for suggested, want := range safeNames {
		if stem, ext := safeName(suggested); stem+ext != want {
			t.Errorf("%.30q: got %q, want %q", suggested, stem+ext, want)
		}
	}
}

func FuzzSafeName(f *testing.F) {
	for suggested := range safeNames {
		f.Add(suggested)
	}
	f.Fuzz(func(t *testing.T, suggested string) {
		stem, ext := safeName(suggested)
		if name := stem + ext; !filepath.IsLocal(name) || strings.ContainsAny(name, "/\\:\n\x00") || name[0] == '.' || len(name) > 200 || !utf8.ValidString(name) {
			t.Fatalf("%q is not safe", name)
		}
	})
}

func TestDecodeJSON(t *testing.T) {
	for data, want := range map[string]string{
		`[{"tool": "é"}]`:                  "[{é}]",
		"\ufeff[{\"Tool\":\r\n\"é\"}]\r\n": "[{é}]",
		"\xff\xfe[\x00{\x00}\x00]\x00":     "[{}]",
		"\xfe\xff\x00[\x00]":               "[]",
		"\ufeff \r\n":                      "f.json: the file is empty, where JSON was expected",
		"[\"\xe9\"]":                       "f.json: the file is not UTF-8 or UTF-16 text; save it as UTF-8",
		"[\r\n{\"é\": 1,}]":                "f.json: line 2, column 9: invalid character '}' looking for beginning of object key string",
		"[\n{\"tool\": 5}]":                `f.json: line 2, column 10: "tool" must be a string, but is a JSON number`,
		"{}":                               "f.json: line 1, column 1: the value must be a list, but is a JSON object",
	} {
		var steps []struct {
			Tool string `json:"tool"`
		}
		err := DecodeJSON("f.json", []byte(data), &steps)
		got := fmt.Sprint(steps)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q\n got %s\nwant %s", data, got, want)
		}
	}
}

func TestACommandsDownloadsGoUnderItsDirectory(t *testing.T) {
	project, linked, elsewhere, chosen := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	folderOf := func(g *Guard) string { return filepath.Dir(must(g.SaveDownload("a.txt", strings.NewReader("a")))) }
	t.Setenv("TMPDIR", t.TempDir())
	g := must(New("", false))
	for range 2 {
		if got := folderOf(g.In(project)); got != filepath.Join(project, ".pagesift") || content(filepath.Join(got, ".gitignore")) != "*\n" {
			t.Errorf("a command's download is in %s", got)
		}
	}
	if got := folderOf(must(New(chosen, false)).In(project)); got != chosen {
		t.Errorf("with an output directory it is in %s", got)
	}
	if os.Symlink(elsewhere, filepath.Join(linked, ".pagesift")) == nil && folderOf(g.In(linked)) != folderOf(g) {
		t.Error("a link led a download elsewhere")
	}
}
