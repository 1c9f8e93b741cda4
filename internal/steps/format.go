package steps

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/target"
)

// String writes the step as one line that parses to the same call, less the ignored parameters. It names every
// parameter only where the shorter form would be read otherwise.
func (s Step) String() string {
	named, short := s.line(nil), s.line(Positions(s.Tool))
	words, _, _ := CutLine(short)
	if read, err := Parse(words); err == nil && reflect.DeepEqual(read.canonical(), s.canonical()) {
		return short
	}
	return named
}

// canonical returns the arguments with each target in one spelling.
func (s Step) canonical() catalog.Args {
	args := catalog.Args{}
	for _, p := range s.Tool.Input().Fields {
		if value := s.Args[p.Name]; value != nil && !p.Ignored {
			args[p.Name] = value
		}
		if aim, err := target.Parse(catalog.Get[string](args, p.Name)); p.Means == catalog.Target && err == nil {
			args[p.Name] = aim
		}
	}
	return args
}

func (s Step) line(positions []catalog.Param) string {
	words := []string{s.Tool.Word()}
	for _, p := range positions {
		if value := s.Args[p.Name]; p.Means == catalog.Target && value != nil {
			words = append(words, targetWords(value.(string))...)
		} else if value != nil {
			words = append(words, valueWords(value)...)
		}
	}
	for _, o := range Options(s.Tool) {
		value := s.Args[o.Name]
		if value == nil || o.InFilter || slices.ContainsFunc(positions, func(p catalog.Param) bool { return p.Name == o.Name }) {
			continue
		}
		flag := "--" + o.FlagName()
		if on, isSwitch := value.(bool); isSwitch {
			if on == o.Negated {
				flag += "=false"
			}
			words = append(words, flag)
			continue
		}
		for _, word := range valueWords(value) {
			words = append(words, flag, word)
		}
	}
	return strings.Join(words, " ")
}

func valueWords(value any) (words []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			words = append(words, valueWords(item)...)
		}
		return words
	case catalog.Args:
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // It came from JSON.
		return []string{Quote(strings.TrimSpace(text.String()))}
	case float64:
		return []string{strconv.FormatFloat(value, 'f', -1, 64)}
	}
	return []string{Quote(fmt.Sprint(value))}
}

func targetWords(text string) []string {
	aim, err := target.Parse(text)
	if err != nil {
		return []string{Quote(text)}
	}
	scopes, match := aim.In, aim.Match
	aim.In, aim.Match = nil, 0
	words := []string{Quote(aim.String())}
	if aim.CSS == "" && target.IsRole(aim.Role) {
		if words = []string{aim.Role}; aim.Name != nil {
			words = append(words, quoted(*aim.Name))
		}
	}
	for _, scope := range scopes {
		words = append(words, "in", scope.Role, quoted(scope.Text))
	}
	if match > 0 {
		words = append(words, "match="+strconv.Itoa(match))
	}
	return words
}
