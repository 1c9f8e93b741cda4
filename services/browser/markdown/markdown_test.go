package markdown

import (
	"strings"
	"testing"

	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

const base = "https://garden.test/fruit/apples.html"

func TestRender(t *testing.T) {
	domtest.RunCases(t, "testdata/cases.txt", func() func(*domtest.Page) string {
		return func(page *domtest.Page) string { return Render(page.Root, base, strings.Clone) }
	})
}

func TestPartOfAPage(t *testing.T) {
	page := domtest.New(t, `<h1>Title</h1><table><tr id=row><td id=cell>a<td>b<tr><td>c</table><ol><li id=item>d</ol>`)
	for id, want := range map[string]string{"row": "| a | b |\n|---|---|", "cell": "a", "item": "- d"} {
		if got := Render(page.ByID(id), base, strings.Clone); got != want {
			t.Errorf("#%s gives %q, want %q", id, got, want)
		}
	}
}

func TestMaskSeesTextBeforeItIsEscaped(t *testing.T) {
	const secret = "k*3_[x]"
	page := domtest.New(t, strings.ReplaceAll(`<p style="text-transform:uppercase">S</p><a href="/?S">S</a><code>S</code><input value="S"><img alt="S">`, "S", secret))
	got := Render(page.Root, base, func(text string) string { return strings.ReplaceAll(text, secret, "hidden") })
	if strings.Contains(got, "3") || strings.Count(strings.ToLower(got), "hidden") != 6 {
		t.Errorf("got %q", got)
	}
}
