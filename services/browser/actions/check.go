package actions

import (
	"math"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/fault"
)

func finite(numbers ...float64) error {
	const farthest = 1e8
	if slices.ContainsFunc(numbers, func(number float64) bool { return !(math.Abs(number) < farthest) }) {
		return fault.Invalid("a number is out of range")
	}
	return nil
}

// oneOf checks a choice, whose default is the first.
func oneOf(name, value string, choices ...string) (string, error) {
	if value == "" {
		return choices[0], nil
	}
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
		return choices[i], nil
	}
	return "", fault.Invalid("%s is %s, but must be one of %s", name, snapshot.Quote(value), strings.Join(choices, ", "))
}
