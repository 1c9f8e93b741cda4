package steps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/target"
)

// Positions lists the parameters that a step gives without their names: the required ones, then the obvious ones.
func Positions(tool *catalog.Tool) []catalog.Param {
	var required, obvious []catalog.Param
	for _, p := range tool.Params {
		if p.Required {
			required = append(required, p)
		} else if p.Obvious {
			obvious = append(obvious, p)
		}
	}
	return append(required, obvious...)
}

// takePositions gives the words to the parameters that no option has set.
func takePositions(tool *catalog.Tool, words []string, args catalog.Args) (err error) {
	open := slices.DeleteFunc(Positions(tool), func(p catalog.Param) bool { return args[p.Name] != nil })
	for len(words) > 0 && err == nil {
		at := taker(open, words[0])
		if at < 0 {
			return fmt.Errorf("%s is a word too many (quote text that has spaces)", catalog.Preview(words[0]))
		}
		p := open[at]
		open = slices.Delete(open, at, at+1)
		switch {
		case p.Means == catalog.Target:
			args[p.Name], words, err = cutTarget(words, open)
		case p.Kind == catalog.Array:
			return takeList(p, words, args)
		default:
			words, err = words[1:], Set(args, p, words[0])
		}
	}
	if err == nil && len(open) > 0 && open[0].Required {
		return fmt.Errorf("%s is missing", strings.ToUpper(open[0].FlagName()))
	}
	return err
}

func takeList(p catalog.Param, words []string, args catalog.Args) error {
	for _, word := range words {
		if err := Set(args, p, word); err != nil {
			return err
		}
	}
	return nil
}

// taker picks the parameter for a word: the next required one, or else the optional one that it fits most narrowly.
func taker(open []catalog.Param, word string) int {
	if len(open) > 0 && open[0].Required {
		return 0
	}
	if at := slices.IndexFunc(open, func(p catalog.Param) bool { return fitsNarrowly(p, word) }); at >= 0 {
		return at
	}
	if at := slices.IndexFunc(open, func(p catalog.Param) bool {
		return p.Choices == nil && (p.Kind == catalog.String || p.Kind == catalog.Array)
	}); at >= 0 || len(open) == 0 {
		return at
	}
	return 0 // Its check will say what it takes.
}

func fitsNarrowly(p catalog.Param, word string) bool {
	if p.Kind == catalog.Number || p.Kind == catalog.Integer {
		_, err := valueOf(p, word)
		return err == nil
	}
	_, chosen := p.Choose(word)
	return chosen
}

// cutTarget takes a target's words, and leaves enough for the required parameters after it.
func cutTarget(words []string, later []catalog.Param) (text string, rest []string, err error) {
	needed := 0
	for _, p := range later {
		if p.Required {
			needed++
		}
	}
	scopeFollows := func() bool { return len(rest) >= 2+needed && rest[0] == "in" && target.IsRole(rest[1]) }
	matchFollows := func() bool { return len(rest) > needed && target.MatchIn(rest[0]) > 0 }
	text, rest = words[0], words[1:]
	var aim target.Target
	switch {
	case target.IsRole(text):
		aim.Role = text
		isDirection := len(rest) == 1 && slices.ContainsFunc(later, func(p catalog.Param) bool { return p.Choices != nil && fitsNarrowly(p, rest[0]) })
		if len(rest) > needed && !scopeFollows() && !matchFollows() && !isDirection {
			aim.Name, rest = &rest[0], rest[1:]
		}
	default:
		if aim, err = target.Parse(text); err != nil || !scopeFollows() && !matchFollows() {
			return text, rest, err
		}
	}
	for scopeFollows() {
		scope := target.Scope{Role: rest[1]}
		if rest = rest[2:]; len(rest) > needed && !scopeFollows() {
			scope.Text, rest = rest[0], rest[1:]
		}
		aim.In = append(aim.In, scope)
	}
	if matchFollows() {
		aim.Match, rest = target.MatchIn(rest[0]), rest[1:]
	}
	return aim.String(), rest, nil
}
