package axtree

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

// manual returns a page of documentation with about so many elements, and a search field that is the first of them.
func manual(elements int) string {
	const entry = `<section id=s%d><h2>Topic %[1]d<a href=#s%[1]d style="visibility:hidden">¶</a></h2><dl class=method><dt><span class=name>call%[1]d</span>(<em>a</em>)</dt>
		<dd><p>Returns a <a class=reference href=/b#%[1]d><code><span>value</span></code></a> when <em>a</em> is set,
		and <code><span>None</span></code> if not.</p><div class=example><pre>call(1)</pre></div></dd></dl></section>`
	return "<input aria-label=Search><main>" + repeat(entry, elements/17) + "</main>"
}

func repeat(format string, count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func tickets(count int) string {
	return "<ul>" + repeat(`<li><input type=checkbox aria-label="Done: %d"><a href=#>Ticket %[1]d</a><button>Delete</button>`, count) + "</ul>"
}

// nest puts an element in itself, deeper than a parser would.
func nest(b *testing.B, markup string, depth int) *html.Node {
	document := domtest.Parse(b, markup)
	outer := document.FirstChild.LastChild.FirstChild
	pattern := redrawn(outer)
	for range depth {
		inner := redrawn(pattern)
		outer.AppendChild(inner)
		outer = inner
	}
	return document
}

func benchmarkBuild(b *testing.B, document *html.Node) {
	patch := domtest.Empty(b).Patch(document)
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		page := domtest.Empty(b)
		page.Apply(patch)
		b.StartTimer()
		New(NewRefs()).Update(page.Root)
	}
}

func BenchmarkFirstBuild(b *testing.B) {
	for _, elements := range []int{17_000, 170_000} {
		b.Run(fmt.Sprint(elements), func(b *testing.B) { benchmarkBuild(b, domtest.Parse(b, manual(elements))) })
	}
}

// BenchmarkNextDocument is BenchmarkFirstBuild with a page before it, whose refs cross.
func BenchmarkNextDocument(b *testing.B) {
	for _, elements := range []int{17_000, 170_000} {
		b.Run(fmt.Sprint(elements), func(b *testing.B) {
			patch := domtest.Empty(b).Patch(domtest.Parse(b, "<html x-url=https://a.test/>"+manual(elements)))
			tree := New(NewRefs())
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				page := domtest.Empty(b)
				page.Apply(patch)
				b.StartTimer()
				tree = tree.Next()
				tree.Update(page.Root)
			}
		})
	}
}

func BenchmarkRepeatedID(b *testing.B) {
	benchmarkBuild(b, domtest.Parse(b, repeat(`<p><label for=same>Row %d</label><input id=same></p>`, 5000)))
}

func BenchmarkNesting(b *testing.B) {
	for _, markup := range []string{"<div>a</div>", "<span x-listens>a</span>", "<div role=button>a</div>", "<label>a<input></label>", "<li>a</li>"} {
		for _, depth := range []int{500, 5_000} {
			b.Run(fmt.Sprint(markup, depth), func(b *testing.B) { benchmarkBuild(b, nest(b, markup, depth)) })
		}
	}
}

// benchmarkChange times the updates that follow a change to the mirror, which is given as a patch.
func benchmarkChange(b *testing.B, markup string, patch func(body *dom.Node, round int) string) {
	page, tree := domtest.New(b, markup), New(NewRefs())
	tree.Update(page.Root)
	b.ReportAllocs()
	for round := 0; b.Loop(); round++ {
		b.StopTimer()
		page.Apply(patch(page.Root.Children[0].Children[0], round))
		b.StartTimer()
		tree.Update(page.Root)
	}
}

func BenchmarkKeystroke(b *testing.B) {
	benchmarkChange(b, manual(17_000), func(body *dom.Node, round int) string {
		return fmt.Sprintf(`[1,%d,"input",0,%d,1,"aria-label","Search",4,"","","text %d",""]`, body.Children[0].ID, dom.InlineBox, round)
	})
}

func BenchmarkRowAdded(b *testing.B) {
	benchmarkChange(b, tickets(2000), func(body *dom.Node, round int) string {
		list, id := body.Children[0], 1_000_000+2*round
		var rows strings.Builder
		for _, row := range list.Children[len(list.Children)-2000:] {
			fmt.Fprint(&rows, ",", row.ID)
		}
		return fmt.Sprintf(`[0,%d,"New %[1]d",1,%d,"li",0,%d,0,0,2,%[2]d,1,%[1]d,2,%[4]d,2001,%[2]d%[5]s]`, id, id+1, dom.Block, list.ID, &rows)
	})
}

func BenchmarkRedraw(b *testing.B) {
	markup := tickets(2000)
	page, tree := domtest.New(b, markup), New(NewRefs())
	tree.Update(page.Root)
	for b.Loop() {
		b.StopTimer()
		page.Show(markup)
		b.StartTimer()
		tree.Update(page.Root)
	}
}

func BenchmarkApply(b *testing.B) {
	patch := domtest.Empty(b).Patch(domtest.Parse(b, manual(17_000)))
	b.ReportAllocs()
	for b.Loop() {
		domtest.Empty(b).Apply(patch)
	}
}
