package page

import (
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
)

// longestCopyShown is in characters.
const longestCopyShown = 4000

// clip is what a session last copied, by MIME type. The system's clipboard is its user's and other sessions' too.
type clip map[string]string

// noteCopied keeps and tells what a sensor has seen copied.
func (g *Group) noteCopied(copied gjson.Result) {
	if !copied.IsObject() {
		return
	}
	g.clip = clip{}
	for kind, text := range copied.Map() {
		g.clip[kind] = text.Str
	}
	text := g.Masker.Text(g.clip["text/plain"])
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		g.Journal.Notice("Copied to the clipboard: something that is not text.")
	case length > longestCopyShown:
		g.Journal.Notice(fmt.Sprintf("Copied to the clipboard, %d characters: %s", length, snapshot.AppendText(nil, snapshot.Cut(text, longestCopyShown))))
	default:
		g.Journal.Notice(fmt.Sprintf("Copied to the clipboard: %s", snapshot.AppendText(nil, text)))
	}
}

// pasteBy presses a key that pastes, so that it pastes what this session copied or nothing.
func (k Keyboard) pasteBy(c Chord) error {
	inEachFrame := func(method string, args ...any) bool {
		var calls []*cdp.Call
		for _, v := range k.tab.Mirror.views() {
			calls = append(calls, v.call(method, args...))
		}
		return k.awaitAll(calls)
	}
	k.Begin()
	inEachFrame("expectPaste", k.tab.group.clip)
	err := k.stroke(c)
	if inEachFrame("endPaste") {
		k.tab.group.Journal.Notice("Nothing was pasted, since nothing has been copied in this session.")
	}
	return err
}
