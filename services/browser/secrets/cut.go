package secrets

import (
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
)

// shortestCut is the least text that stands before a cut. An earlier ellipsis is the page's own, as in "Search…".
const shortestCut = 40

// ends finds secrets by their first and last bytes. Labels and messages are cut before they are masked, and the
// browser itself cuts the middle out of a long string in a logged object.
type ends struct {
	masks        map[string]string
	heads, tails map[string][]string
}

func endsOf(masks map[string]string) ends {
	e := ends{masks, map[string][]string{}, map[string][]string{}}
	for form := range masks {
		if len(form) >= shortest {
			head, tail := form[:shortest], form[len(form)-shortest:]
			e.heads[head], e.tails[tail] = append(e.heads[head], form), append(e.tails[tail], form)
		}
	}
	return e
}

// mask hides the start of a secret before each cut, and the end of one after it.
func (e ends) mask(text string) string {
	parts := strings.Split(text, snapshot.Ellipsis)
	afterCut := false
	for i, part := range parts {
		if afterCut {
			parts[i] = e.maskStart(part)
		}
		if afterCut = i < len(parts)-1 && len(part) >= shortestCut; afterCut {
			parts[i] = e.maskEnd(parts[i])
		}
	}
	return strings.Join(parts, snapshot.Ellipsis)
}

func (e ends) maskEnd(text string) string {
	for i := max(len(text)-longest, 0); i+shortest <= len(text); i++ {
		for _, form := range e.heads[text[i:i+shortest]] {
			if strings.HasPrefix(form, text[i:]) {
				return text[:i] + e.masks[form]
			}
		}
	}
	return text
}

func (e ends) maskStart(text string) string {
	for i := min(len(text), longest); i >= shortest; i-- {
		for _, form := range e.tails[text[i-shortest:i]] {
			if strings.HasSuffix(form, text[:i]) {
				return e.masks[form] + text[i:]
			}
		}
	}
	return text
}
