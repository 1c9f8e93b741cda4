package steps

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CutLine splits a script's first line into words as a POSIX shell does, but expands nothing. The line goes on past a
// line break after a backslash, or inside quotes that opened a word: two stray apostrophes cannot swallow a step.
func CutLine(script string) (words []string, rest string, err error) {
	for {
		script = strings.TrimLeft(script, " \t\r")
		switch {
		case script == "" || script[0] == '\n':
			return words, strings.TrimPrefix(script, "\n"), nil
		case strings.HasPrefix(script, "\\\n"):
			script = script[2:]
			continue
		}
		var word string
		if word, script, err = cutWord(script); err != nil {
			return nil, "", err
		}
		words = append(words, word)
	}
}

func cutWord(text string) (word, rest string, err error) {
	var built strings.Builder
	for first := true; text != "" && !strings.Contains(" \t\r\n", text[:1]); first = false {
		part, before := text[:1], text
		switch {
		case strings.HasPrefix(text, "$'"):
			part, text, err = cutEscaped(text[2:])
		case text[0] == '\'':
			var closed bool
			if part, text, closed = strings.Cut(text[1:], "'"); !closed {
				err = unclosed('\'')
			}
		case text[0] == '"':
			part, text, err = cutDoubleQuoted(text[1:])
		case text[0] == '\\' && len(text) > 1:
			built.WriteString(strings.TrimPrefix(text[1:2], "\n"))
			text = text[2:]
			continue
		default:
			text = text[1:]
		}
		if err == nil && !first && strings.Contains(before[:len(before)-len(text)], "\n") {
			err = unclosed(strings.TrimPrefix(before, "$")[0])
		}
		if err != nil {
			return "", "", err
		}
		built.WriteString(part)
	}
	return built.String(), text, nil
}

func unclosed(quote byte) error {
	if quote == '\'' {
		return errors.New(`a ' is not closed; put text that has an apostrophe in "double quotes"`)
	}
	return errors.New(`a " is not closed`)
}

func cutDoubleQuoted(text string) (part, rest string, err error) {
	var built strings.Builder
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			return built.String(), text[i+1:], nil
		case text[i] == '\\' && i+1 < len(text) && strings.Contains("$`\"\\\n", text[i+1:i+2]):
			i++
			built.WriteString(strings.TrimPrefix(text[i:i+1], "\n"))
		default:
			built.WriteByte(text[i])
		}
	}
	return "", "", unclosed('"')
}

// cutEscaped reads the inside of $'…', where \n and the like stand for characters.
func cutEscaped(text string) (part, rest string, err error) {
	var built strings.Builder
	for text != "" {
		if text[0] == '\'' {
			return built.String(), text[1:], nil
		}
		if strings.HasPrefix(text, `\"`) {
			text = text[1:]
		}
		r, _, tail, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			return "", "", fmt.Errorf("$'…' has no escape %.2s", text)
		}
		text = tail
		built.WriteRune(r)
	}
	return "", "", unclosed('\'')
}

// Quote writes a word so that CutLine gives it back, on one line.
func Quote(word string) string {
	isPlain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.,:/@#=+%", r)
	}
	if word != "" && strings.IndexFunc(word, func(r rune) bool { return !isPlain(r) }) < 0 {
		return word
	}
	return quoted(word)
}

func quoted(word string) string {
	switch {
	case strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsGraphic(r) }) && utf8.ValidString(word):
		inside := strconv.QuoteToGraphic(word)
		return "$'" + strings.ReplaceAll(inside[1:len(inside)-1], "'", `\'`) + "'"
	case strings.ContainsAny(word, "$`\"\\") && !strings.Contains(word, "'"):
		return "'" + word + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(word) + `"`
}
