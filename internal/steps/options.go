package steps

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pagesift/pagesift/internal/catalog"
)

// Option is a parameter as a step names it.
type Option struct {
	catalog.Param
	// InFilter means that it is a field of the argument `filter`.
	InFilter bool
}

// Options lists what a step of the tool can give by name. A tool's own parameter hides a filter option of its name.
func Options(tool *catalog.Tool) (options []Option) {
	var filter []catalog.Param
	for _, p := range tool.Input().Fields {
		if p.Name == "filter" && p.Kind == catalog.Object {
			filter = p.Fields
		}
		if !p.Ignored {
			options = append(options, Option{Param: p})
		}
	}
	for _, p := range filter {
		if !slices.ContainsFunc(options, func(own Option) bool { return own.FlagName() == p.FlagName() }) {
			options = append(options, Option{p, true})
		}
	}
	return options
}

// IsOption reports whether a word has the form of an option. A negative number or "- item" has not.
func IsOption(word string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "=")
	return strings.HasPrefix(word, "-") && name != "" && unicode.IsLetter(rune(name[0])) && !strings.ContainsAny(name, " \n")
}

// Takes reports whether a word is one of the tool's options, and whether the next word is its value.
func Takes(tool *catalog.Tool, word string) (known, value bool) {
	take := takeShort
	if strings.HasPrefix(word, "--") {
		take = takeLong
	}
	rest, err := take(Options(tool), word, []string{""}, catalog.Args{})
	_, unknown := errors.AsType[unknownError](err)
	return !unknown, !unknown && len(rest) == 0
}

// CutPlain parts the words that are no options from those that are.
func CutPlain(tool *catalog.Tool, words []string) (plain, options []string) {
	for i := 0; i < len(words); i++ {
		if words[i] == "--" {
			return append(plain, words[i+1:]...), options
		} else if !IsOption(words[i]) {
			plain = append(plain, words[i])
			continue
		}
		options = append(options, words[i])
		if _, value := Takes(tool, words[i]); value && i+1 < len(words) {
			i++
			options = append(options, words[i])
		}
	}
	return plain, options
}

// takeOptions moves the options into args, and returns the other words.
func takeOptions(tool *catalog.Tool, words []string, args catalog.Args) (plain []string, err error) {
	options := Options(tool)
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		switch {
		case word == "--":
			return append(plain, words...), nil
		case !IsOption(word):
			plain = append(plain, word)
		case strings.HasPrefix(word, "--"):
			words, err = takeLong(options, word, words, args)
		default:
			words, err = takeShort(options, word, words, args)
		}
		if err != nil {
			return nil, err
		}
	}
	return plain, nil
}

func takeLong(options []Option, word string, rest []string, args catalog.Args) ([]string, error) {
	name, value, attached := strings.Cut(word[2:], "=")
	at := slices.IndexFunc(options, func(o Option) bool { return o.FlagName() == name })
	if at < 0 {
		// The name that the tool list gives will do too.
		at = slices.IndexFunc(options, func(o Option) bool {
			return !o.Negated && strings.EqualFold(o.Name, strings.ReplaceAll(name, "-", ""))
		})
	}
	if at < 0 {
		return nil, unknownOption(options, "--"+name)
	}
	if attached {
		return rest, options[at].set(args, value)
	}
	return options[at].take(args, rest)
}

func takeShort(options []Option, word string, rest []string, args catalog.Args) (_ []string, err error) {
	for i := 1; i < len(word) && err == nil; i++ {
		at := slices.IndexFunc(options, func(o Option) bool { return o.Short == word[i:i+1] })
		if at < 0 {
			return nil, unknownOption(options, word)
		}
		if options[at].Kind != catalog.Boolean && i+1 < len(word) {
			return rest, options[at].set(args, strings.TrimPrefix(word[i+1:], "="))
		}
		rest, err = options[at].take(args, rest)
	}
	return rest, err
}

type unknownError struct{ error }

func unknownOption(options []Option, word string) error {
	var names []string
	for _, o := range options {
		if !o.Required && (!o.InFilter || !o.Unlisted) && (o.Name != "filter" || o.Kind != catalog.Object) {
			names = append(names, "--"+o.FlagName())
		}
	}
	return unknownError{fmt.Errorf("there is no option %s (put -- before text that starts with a dash); the options are: %s",
		catalog.Preview(word), cmp.Or(strings.Join(names, " "), "none"))}
}

// take sets the option from the next word, or from none if it is a switch.
func (o Option) take(args catalog.Args, words []string) (rest []string, err error) {
	if o.Kind == catalog.Boolean {
		return words, o.set(args, "true")
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("--%s needs a value", o.FlagName())
	}
	return words[1:], o.set(args, words[0])
}

func (o Option) set(args catalog.Args, word string) error {
	if o.InFilter {
		if args["filter"] == nil {
			args["filter"] = catalog.Args{}
		}
		args = args["filter"].(catalog.Args)
	}
	return Set(args, o.Param, word)
}

// Set gives a parameter the value that a word stands for. A list or an object grows by it.
func Set(args catalog.Args, p catalog.Param, word string) error {
	if p.Kind == catalog.Array {
		return grow(args, p, word)
	}
	value, err := valueOf(p, word)
	if err != nil {
		return fmt.Errorf("%s must be %s, not %s", p.FlagName(), p.Kind.Wanted(), catalog.Preview(word))
	}
	if earlier, ok := args[p.Name].(catalog.Args); ok {
		maps.Copy(earlier, value.(catalog.Args))
	} else {
		args[p.Name] = value
	}
	return nil
}

func grow(args catalog.Args, p catalog.Param, word string) error {
	items, words := append([]any{}, catalog.Get[[]any](args, p.Name)...), []string{word}
	if p.Separated {
		words = strings.FieldsFunc(word, func(r rune) bool { return r == ',' || r == ';' || r == ' ' })
	}
	for _, word := range words {
		item, err := valueOf(*p.Items, word)
		if err != nil {
			return fmt.Errorf("each of %s must be %s, not %s", p.FlagName(), p.Items.Kind.Wanted(), catalog.Preview(word))
		}
		items = append(items, item)
	}
	args[p.Name] = items
	return nil
}

func valueOf(p catalog.Param, word string) (any, error) {
	switch p.Kind {
	case catalog.Boolean:
		on, err := strconv.ParseBool(word)
		return on != p.Negated, err
	case catalog.Number, catalog.Integer:
		number, err := strconv.ParseFloat(word, 64)
		if math.IsNaN(number) || math.IsInf(number, 0) {
			err = strconv.ErrRange
		}
		return number, err
	case catalog.Object:
		object := catalog.Args{}
		if !strings.HasPrefix(strings.TrimSpace(word), "{") {
			return nil, strconv.ErrSyntax
		}
		return object, json.Unmarshal([]byte(word), &object)
	}
	return word, nil
}
