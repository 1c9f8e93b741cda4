package markdown

import (
	"fmt"
	"strings"
)

// Pages returns the plain text of a document's pages, each under a heading with its number.
func Pages(pages []string, mask func(string) string) string {
	var w writer
	for i, page := range pages {
		w.lines(fmt.Sprintf("## Page %d of %d", i+1, len(pages)))
		if strings.TrimSpace(page) == "" {
			w.lines("*No text: the page is blank or a picture.*")
		}
		for line := range strings.Lines(mask(page)) {
			w.words(line)
			w.lineBreak()
		}
		w.endBlock()
	}
	return strings.TrimSuffix(w.out.String(), "\n")
}
