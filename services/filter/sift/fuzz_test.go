package sift

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pagesift/pagesift/services/filter/document"
)

func FuzzEveryStringOfAValueIsSearched(f *testing.F) {
	f.Add(`{"a": ["x\"}", {"b:": null, "": -1.5e3}, [], true], "c": "\n"}`)
	f.Add(`"alone"`)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := (&Plan{}).ParseJSON(text)
		if err != nil || !utf8.ValidString(text) || strings.Contains(strings.ToLower(text), `\ud`) {
			t.Skip()
		}
		searched, _ := (&searcher{fields: fields{all: true}}).text(&document.Record{JSON: value})
		decoder := json.NewDecoder(bytes.NewReader(value))
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			isKey := bytes.HasPrefix(value[decoder.InputOffset():], []byte(":"))
			if leaf, ok := token.(string); ok && !isKey && !strings.Contains(searched, leaf) {
				t.Errorf("%q is missing from %q", leaf, searched)
			}
		}
	})
}
