package actions

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cascade"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/layout"
	"github.com/pagesift/pagesift/services/browser/page"
)

const (
	mostRules        = 20
	longestSelector  = 120
	longestStyle     = 80
	longestVariables = 40
)

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`var\(\s*(--[\w-]+)\s*\)`) })

func (in *inspection) stylesOf(n *dom.Node, property string) (*page.Styles, error) {
	return in.tab.Sources.Styles(in.ctx, n, property, in.values["direction"] == "rtl")
}

// origin names a rule and says where it is.
func (in *inspection) origin(styles *page.Styles, rule *cascade.Rule) string {
	where := styles.Where(in.ctx, rule)
	if rule.Default {
		where = "the browser's default"
	}
	return snapshot.Message(snapshot.Cut(rule.Selector, longestSelector)) + in.brackets(where)
}

// cause returns the declaration that gives an element a hindering value, and its rule.
func (in *inspection) cause(h page.Hindrance) string {
	if h.Element == nil {
		return h.Property
	}
	sight, _ := in.tab.Layout.Sight(in.ctx, h.Element, []string{h.Property}) // the rest of the sentence is still true
	said := h.Property + ": " + snapshot.Message(sight.Values[h.Property])
	styles, err := in.stylesOf(h.Element, h.Property)
	if err != nil {
		return said
	}
	for _, rule := range styles.Rules {
		if rule.Level == 0 && slices.ContainsFunc(rule.Declarations, func(d *cascade.Declaration) bool { return d.Decides(styles.Asked) }) {
			return said + " from " + in.origin(styles, rule)
		}
	}
	return said
}

// winningRules lists the page's own declarations that count. Variables are told where they are used.
func (in *inspection) winningRules() error {
	styles, err := in.stylesOf(in.element, "")
	if err != nil {
		return err
	}
	rules := keep(styles.Rules, func(rule *cascade.Rule, d *cascade.Declaration) bool {
		return !rule.Default && len(d.Wins) > 0 && !strings.HasPrefix(d.Name, "--") && (rule.Level == 0 || d.Value != "inherit")
	})
	if len(rules) == 0 {
		in.say("Styles: the browser's defaults")
		return nil
	}
	in.say("Styles that win:")
	return in.list(styles, rules, func(*cascade.Declaration) string { return "" })
}

// declarationsOf lists all that would set one property, and says which of it counts.
func (in *inspection) declarationsOf(property string) error {
	styles, err := in.stylesOf(in.element, property)
	if err != nil {
		return err
	}
	if value := in.value(property); value != "" {
		in.say("Computed %s: %s", snapshot.Message(property), value)
	}
	rules := keep(styles.Rules, func(_ *cascade.Rule, d *cascade.Declaration) bool { return d.Concerns(styles.Asked) })
	if len(rules) == 0 {
		in.say("No rule sets %s.", snapshot.Quote(property))
	}
	return in.list(styles, rules, func(d *cascade.Declaration) string {
		switch {
		case d.Invalid:
			return " [invalid]"
		case !d.Decides(styles.Asked):
			return " [overridden]"
		}
		return ""
	})
}

// keep returns copies of the rules with only some of their declarations, and without those that have none left.
func keep(rules []*cascade.Rule, wanted func(*cascade.Rule, *cascade.Declaration) bool) (kept []*cascade.Rule) {
	for _, rule := range rules {
		part := *rule
		part.Declarations = slices.DeleteFunc(slices.Clone(rule.Declarations), func(d *cascade.Declaration) bool { return !wanted(rule, d) })
		if len(part.Declarations) > 0 {
			kept = append(kept, &part)
		}
	}
	return kept
}

func (in *inspection) list(styles *page.Styles, rules []*cascade.Rule, remark func(*cascade.Declaration) string) error {
	shown := rules[:min(len(rules), mostRules)]
	var names []string
	for _, rule := range shown {
		for _, d := range rule.Declarations {
			for _, use := range variable().FindAllStringSubmatch(d.Value, -1) {
				names = append(names, use[1])
			}
		}
	}
	sight, err := in.tab.Layout.Sight(in.ctx, in.element, names)
	for _, rule := range shown {
		var parts []string
		for _, d := range rule.Declarations {
			parts = append(parts, written(d, sight.Values)+remark(d))
		}
		lead := "- "
		if rule.Level > 0 {
			lead += "inherited from "
		}
		in.say("%s%s { %s }", lead, in.origin(styles, rule), strings.Join(parts, "; "))
	}
	if len(rules) > len(shown) {
		in.say("- %d weaker rules", len(rules)-len(shown))
	}
	return err
}

func written(d *cascade.Declaration, variables map[string]string) string {
	value := variable().ReplaceAllStringFunc(snapshot.Cut(d.Value, longestStyle), func(use string) string {
		name := variable().FindStringSubmatch(use)[1]
		if held := variables[name]; held != "" {
			return "var(" + name + " = " + snapshot.Cut(layout.Short(held), longestVariables) + ")"
		}
		return "var(" + name + ", not set)"
	})
	if d.Important {
		value += " !important"
	}
	return snapshot.Message(d.Name + ": " + value)
}
