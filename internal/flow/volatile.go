package flow

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type volatileForms struct{ dated, worded, present, coded, masked *regexp.Regexp }

var volatile = sync.OnceValue(func() volatileForms {
	const (
		month   = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b`
		weekday = `(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?`
		day     = `\d\d?(?:st|nd|rd|th|\.)?`
		zone    = `(?:Z| ?(?:UTC|GMT)(?:[+-]\d\d?:?\d*)?| ?[+-]\d\d:?\d\d)?`
		clock   = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[\s\pZ]?[ap]m\b)?` + zone
		ago     = ` (?:sec|second|min|minute|hr|hour|day|week|month|year)s? ago\b`
	)
	return volatileForms{
		dated: regexp.MustCompile(`(?i)\b(?:` + strings.Join([]string{
			`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`,
			`\d{4}[-/.]\d\d?[-/.]\d\d?(?:T` + clock + `|\b)`,
			weekday + `(?:\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)\b`,
			weekday + `(?:` + day + ` ` + month + `(?:,? \d{4})?|` + month + `\.? (?:\d{4}|` + day + `(?:,? \d{4})?))\b`,
			clock, `\d+` + ago, `\d+[smhd] ago\b`, `\d+(?:\.\d+)? ?(?:ms|µs)\b`, `\d+\.\d+ ?(?:s|seconds)\b`,
		}, "|") + `)`),
		worded: regexp.MustCompile(`(?i)\b(?:just now\b|moments ago\b|(?:less than an?|an?|a few)` + ago + `)`),
		// "Now" is a time where it stands alone or dates what was done, and not in "Pay now" or "is now active".
		present: regexp.MustCompile(`(^|\wed (?:[^.!?]*? )??)now($|[^\w ]| (?:by |\P{Ll}))`),
		coded:   regexp.MustCompile(`[0-9A-Za-z]{7,}`),
		masked:  regexp.MustCompile(`\[(?:masked(?:, new)?|secret [^\]]+)\]`),
	}
})

const digits = "0123456789"

// A steadier puts wildcards for the parts of a text that another run will not repeat.
type steadier struct {
	// host is the site's, which --base-url changes.
	host string
	// typed is what the steps have entered. A date among it is the test's own, and stays.
	typed []string
}

func (s steadier) steady(text string) string {
	original := text
	unlessTyped := func(found string) string {
		if slices.ContainsFunc(s.typed, func(typed string) bool { return strings.Contains(typed, found) }) {
			return found
		}
		return Wild
	}
	text = unmasked(text)
	if strings.ContainsAny(s.host, ".:") {
		text = strings.ReplaceAll(text, s.host, Wild)
	}
	if strings.Contains(text, " ago") || strings.Contains(text, "now") {
		text = volatile().present.ReplaceAllString(volatile().worded.ReplaceAllString(text, Wild), "${1}"+Wild+"${2}")
	}
	if strings.ContainsAny(text, digits) {
		text = volatile().dated.ReplaceAllStringFunc(text, unlessTyped)
		text = volatile().coded.ReplaceAllStringFunc(text, func(word string) string {
			if isGenerated(word) {
				return unlessTyped(word)
			}
			return word
		})
	}
	if text == original {
		return text
	}
	return joinWilds(text)
}

// unmasked puts a wildcard for each hidden secret.
func unmasked(text string) string {
	if !strings.Contains(text, "[") {
		return text
	}
	return volatile().masked.ReplaceAllString(text, Wild)
}

// isGenerated reports whether a word of seven characters or more is a hash, a timestamp or a random token.
func isGenerated(word string) bool {
	const timestamp, token = 10, 16
	switch {
	case strings.Trim(word, digits) == "":
		return len(word) >= timestamp
	case strings.Trim(word, digits+"abcdef") == "":
		return strings.ContainsAny(word, digits)
	}
	return len(word) >= token && strings.ContainsAny(strings.Trim(word, digits), digits)
}
