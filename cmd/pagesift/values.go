package main

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// durationValue takes a number of milliseconds, as Playwright MCP's flags do, or a duration with its unit.
type durationValue struct {
	*time.Duration
	// zero is what 0 stands for.
	zero time.Duration
}

// never is a timeout that no process lives to see.
const never = 100 * 365 * 24 * time.Hour

func milliseconds(into *time.Duration, initial time.Duration) durationValue {
	*into = initial
	return durationValue{Duration: into}
}

func (d durationValue) orNever() durationValue {
	d.zero = never
	return d
}

func (d durationValue) Type() string   { return "ms" }
func (d durationValue) String() string { return strconv.FormatInt(d.Milliseconds(), 10) }

func (d durationValue) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "ms"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return errors.New("give milliseconds, such as 5000, or a duration, such as 5s")
	}
	*d.Duration = cmp.Or(duration, d.zero)
	return nil
}

// listValue takes items separated by semicolons, commas or spaces, and may be repeated.
type listValue struct{ items *[]string }

func (l listValue) Type() string   { return "list" }
func (l listValue) String() string { return strings.Join(*l.items, ",") }

func (l listValue) Set(text string) error {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == ',' || r == ' ' })
	*l.items = append(*l.items, items...)
	return nil
}

// choiceValue takes one of a few words.
type choiceValue struct {
	into    *string
	choices []string
}

func choice(into *string, choices ...string) choiceValue { return choiceValue{into, choices} }

func (c choiceValue) Type() string   { return "word" }
func (c choiceValue) String() string { return *c.into }

func (c choiceValue) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.choices, text) {
		return errors.New("give one of " + strings.Join(c.choices, ", "))
	}
	*c.into = text
	return nil
}
