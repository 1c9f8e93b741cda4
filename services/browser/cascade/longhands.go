package cascade

import (
	"maps"
	"slices"
	"strings"
)

// Longhands has, for each property, those that it sets.
type Longhands map[string][]string

// Properties returns the names that the rules use, apart from variables.
func (m Matched) Properties() []string {
	names := map[string]bool{}
	for _, element := range append([]Matched{m}, m.Ancestors...) {
		for _, rule := range element.rules(nil) {
			for _, d := range rule.Declarations {
				if !strings.HasPrefix(d.Name, "--") {
					names[d.Name] = true
				}
			}
		}
	}
	return slices.Collect(maps.Keys(names))
}

// MakePhysical gives one name to the longhands that set the same thing in horizontal text.
func (l Longhands) MakePhysical(rightToLeft bool) {
	start, end := "left", "right"
	if rightToLeft {
		start, end = end, start
	}
	pairs := []string{"inline-size", "width", "block-size", "height"}
	for logical, side := range map[string]string{"inline-start": start, "inline-end": end, "block-start": "top", "block-end": "bottom"} {
		pairs = append(pairs, "inset-"+logical, side, logical, side)
	}
	physical := strings.NewReplacer(pairs...)
	for _, names := range l {
		for i, name := range names {
			names[i] = physical.Replace(name)
		}
	}
}

// Of returns a property's longhands. One that the browser does not know stands for itself.
func (l Longhands) Of(property string) []string {
	if property == "all" {
		return slices.Concat(slices.Collect(maps.Values(l))...)
	}
	if len(l[property]) == 0 {
		return []string{property}
	}
	return slices.Clone(l[property])
}
