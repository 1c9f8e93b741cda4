// Package cascade works out which of the style declarations that match an element win.
package cascade

import (
	"fmt"
	"slices"
	"strings"
)

// Matched is the reply to CSS.getMatchedStylesForNode. Rules come weakest first, and ancestors nearest first.
type Matched struct {
	Inline     *style    `json:"inlineStyle"`
	Attributes *style    `json:"attributesStyle"`
	Rules      []match   `json:"matchedCSSRules"`
	Ancestors  []Matched `json:"inherited"`
}

type (
	match struct {
		Matching []int `json:"matchingSelectors"`
		Rule     struct {
			Sheet     string `json:"styleSheetId"`
			Origin    string `json:"origin"`
			Style     style  `json:"style"`
			Selectors struct {
				List []text `json:"selectors"`
			} `json:"selectorList"`
			Nesting    []string `json:"nestingSelectors"`
			Layers     []text   `json:"layers"`
			Media      []text   `json:"media"`
			Containers []text   `json:"containerQueries"`
		} `json:"rule"`
	}
	text struct {
		Text  string `json:"text"`
		Range *Place `json:"range"`
	}
	style struct {
		Properties []property `json:"cssProperties"`
	}
	property struct {
		Name      string `json:"name"`
		Value     string `json:"value"`
		Important bool   `json:"important"`
		Parsed    *bool  `json:"parsedOk"`
		Comment   bool   `json:"disabled"`
		Range     *Place `json:"range"`
	}
)

// Place is where something starts in its style sheet, counted from 0.
type Place struct {
	Line   int `json:"startLine"`
	Column int `json:"startColumn"`
}

// Rule is a block of declarations that bears on the element.
type Rule struct {
	// Selector is the one that matched, after its conditions. For what is no rule, it says what that is.
	Selector string
	Sheet    string
	Place    *Place
	// Default marks the browser's own rules.
	Default bool
	// Level is 0 for the element's own rules, 1 for those that it inherits from its parent, and so on.
	Level        int
	Declarations []*Declaration
	layer        int
}

// Declaration is a property and its value, as written.
type Declaration struct {
	Name, Value string
	Important   bool
	Invalid     bool
	// Sets are the longhands that it has a value for, and Wins those in which that counts.
	Sets, Wins []string
}

// Resolve returns the rules, strongest first.
func Resolve(m Matched, longhands Longhands) (rules []*Rule) {
	settled, passed := map[string]bool{}, map[string]bool{}
	for level, element := range append([]Matched{m}, m.Ancestors...) {
		own := element.rules(longhands)
		for _, rule := range own {
			rule.Level = level
			rule.Declarations = slices.DeleteFunc(rule.Declarations, func(d *Declaration) bool {
				d.Sets = slices.DeleteFunc(d.Sets, func(name string) bool { return level > 0 && !inherited(name) && !passed[name] })
				return len(d.Sets) == 0
			})
		}
		passed = map[string]bool{}
		for name, d := range winners(own) {
			if !settled[name] {
				d.Wins = append(d.Wins, name)
				passed[name] = d.Value == "inherit" || d.Value == "unset" && inherited(name)
				settled[name] = !passed[name]
			}
		}
		rules = append(rules, own...)
	}
	return rules
}

// winners gives the declaration that wins each longhand among one element's rules.
func winners(rules []*Rule) map[string]*Declaration {
	best, strength := map[string]*Declaration{}, map[string]int{}
	for _, rule := range rules {
		for _, d := range slices.Backward(rule.Declarations) {
			own := 0
			if d.Important { // the order of layers is reversed
				own = 1 + rule.layer
			}
			for _, name := range d.Sets {
				if !d.Invalid && (best[name] == nil || own > strength[name]) {
					best[name], strength[name] = d, own
				}
			}
		}
	}
	return best
}

func (m Matched) rules(longhands Longhands) (rules []*Rule) {
	if m.Inline != nil {
		rules = append(rules, &Rule{Selector: "style attribute", Declarations: m.Inline.declarations(longhands), layer: len(m.Rules)})
	}
	var defaults []*Rule
	layer, layerName := 0, "[]"
	for _, match := range slices.Backward(m.Rules) {
		if name := fmt.Sprint(texts(match.Rule.Layers)); name != layerName {
			layer, layerName = layer+1, name
		}
		rule := match.rule()
		rule.Declarations, rule.layer = match.Rule.Style.declarations(longhands), layer
		if rule.Default {
			rule.layer, defaults = len(m.Rules)+1, append(defaults, rule)
		} else {
			rules = append(rules, rule)
		}
	}
	if m.Attributes != nil {
		rules = append(rules, &Rule{Selector: "HTML attributes", Declarations: m.Attributes.declarations(longhands)})
	}
	return append(rules, defaults...)
}

func texts(list []text) (all []string) {
	for _, item := range list {
		all = append(all, "@"+item.Text)
	}
	return all
}

func (m match) rule() *Rule {
	rule := &Rule{Sheet: m.Rule.Sheet, Default: m.Rule.Origin == "user-agent"}
	var parts []string
	for _, media := range m.Rule.Media {
		if media.Text != "all" && media.Text != "screen" {
			parts = append(parts, "@media "+media.Text)
		}
	}
	for _, query := range m.Rule.Containers {
		parts = append(parts, "@container "+query.Text)
	}
	for _, outer := range slices.Backward(m.Rule.Nesting) {
		parts = append(parts, outer)
	}
	if list := m.Rule.Selectors.List; len(m.Matching) > 0 && m.Matching[0] < len(list) {
		parts, rule.Place = append(parts, list[m.Matching[0]].Text), list[m.Matching[0]].Range
	}
	rule.Selector = strings.Join(parts, " ")
	return rule
}

// declarations returns those that were written. Where the browser has their text, it lists their longhands again after them.
func (s *style) declarations(longhands Longhands) (all []*Declaration) {
	written := slices.ContainsFunc(s.Properties, func(p property) bool { return p.Range != nil })
	for _, p := range s.Properties {
		if p.Comment || written && p.Range == nil {
			continue
		}
		value := strings.Join(strings.Fields(strings.TrimSuffix(p.Value, "!important")), " ")
		d := &Declaration{Name: p.Name, Value: value, Important: p.Important, Invalid: p.Parsed != nil && !*p.Parsed}
		d.Sets = longhands.Of(p.Name)
		all = append(all, d)
	}
	return all
}

// inherited reports the inherited properties that a person is likely to ask about.
func inherited(name string) bool {
	return strings.HasPrefix(name, "--") || slices.Contains([]string{
		"color", "font-family", "font-size", "font-style", "font-weight", "line-height", "letter-spacing", "word-spacing",
		"text-align", "text-indent", "text-transform", "text-shadow", "text-wrap-mode", "white-space-collapse", "word-break",
		"overflow-wrap", "direction", "visibility", "cursor", "pointer-events", "list-style-type", "fill", "stroke",
	}, name)
}

// Concerns reports whether the declaration has a value for any of some longhands.
func (d *Declaration) Concerns(longhands []string) bool { return overlap(d.Sets, longhands) }

// Decides reports whether it wins any of them.
func (d *Declaration) Decides(longhands []string) bool { return overlap(d.Wins, longhands) }

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}
