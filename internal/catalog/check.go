package catalog

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Check returns the tool's arguments with aliases resolved and nulls dropped, or says what is wrong with them.
// Errors call the tool by the given name.
func (t *Tool) Check(called string, given Args) (Args, error) {
	return t.Input().checkFields(called, given)
}

// check is Check for one value, whose path in errors is place.
func (p Param) check(place string, value any) (any, error) {
	switch value := value.(type) {
	case string:
		if p.Kind == String {
			return p.checkChoice(place, value)
		}
	case bool:
		if p.Kind == Boolean {
			return value, nil
		}
	case float64:
		if p.Kind == Number || p.Kind == Integer && value == math.Trunc(value) && value >= 0 && value <= math.MaxInt32 {
			return value, nil
		}
	case []any:
		if p.Kind == Array {
			return p.checkItems(place, value)
		}
	case Args:
		if p.Kind == Object {
			return p.checkFields(place, value)
		}
	}
	return nil, fmt.Errorf("%s must be %s, not %s", place, p.Kind.Wanted(), Preview(value))
}

// Wanted says, for an error, what a value of the kind is.
func (k Kind) Wanted() string {
	return map[Kind]string{
		String: "a string", Boolean: "true or false", Number: "a number",
		Integer: "a whole number from 0", Array: "an array", Object: "an object",
	}[k]
}

func (p Param) checkChoice(place, value string) (string, error) {
	if p.Resets && strings.EqualFold(value, "reset") {
		value = ""
	}
	if p.Choices == nil || value == "" && !p.Required {
		return value, nil
	}
	if choice, known := p.Choose(value); known {
		return choice, nil
	}
	return "", fmt.Errorf("%s must be one of %s, not %s", place, strings.Join(p.Choices, ", "), Preview(value))
}

// Choose returns the choice that a value stands for, whatever its letter case and separators.
func (p Param) Choose(value string) (choice string, known bool) {
	bare := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '_' || r == '-' || r == ' ' }), "")
	}
	at := slices.IndexFunc(p.Choices, func(choice string) bool { return strings.EqualFold(bare(choice), bare(value)) })
	if at < 0 {
		return "", false
	}
	return p.Choices[at], true
}

func (p Param) checkItems(place string, items []any) (checked []any, err error) {
	checked = make([]any, len(items))
	for i, item := range items {
		if checked[i], err = p.Items.check(fmt.Sprintf("%s[%d]", place, i), item); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

func (p Param) checkFields(place string, given Args) (checked Args, err error) {
	if p.Fields == nil {
		return given, p.checkValues(place, given)
	}
	checked = make(Args, len(given))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(p.Fields, func(field Param) bool { return field.Name == name || field.Alias == name && name != "" })
		if at < 0 {
			return nil, fmt.Errorf("%s has no parameter %s; it takes %s", place, Preview(name), p.fieldNames())
		}
		field, value := p.Fields[at], given[name]
		if value == nil && field.Resets {
			value = ""
		}
		if value == nil {
			continue
		}
		earlier, both := checked[field.Name]
		if checked[field.Name], err = field.check(place+"."+name, value); err != nil {
			return nil, err
		}
		if both && earlier != checked[field.Name] {
			return nil, fmt.Errorf("%s takes %s or %s, not both", place, field.Name, field.Alias)
		}
	}
	for _, field := range p.Fields {
		if field.Required && checked[field.Name] == nil {
			return nil, fmt.Errorf("%s needs the parameter %q", place, field.Name)
		}
	}
	return checked, nil
}

// checkValues checks an open object, if it says what its values are.
func (p Param) checkValues(place string, given Args) error {
	if p.Items == nil {
		return nil
	}
	for key, value := range given {
		if _, err := p.Items.check(fmt.Sprintf("%s[%s]", place, Preview(key)), value); err != nil {
			return err
		}
	}
	return nil
}

func (p Param) fieldNames() string {
	if len(p.Fields) == 0 {
		return "none"
	}
	names := make([]string, len(p.Fields))
	for i, field := range p.Fields {
		names[i] = field.Name
	}
	return strings.Join(names, ", ")
}

// Preview quotes the start of a value for an error.
func Preview(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case []any:
		return "an array"
	case Args:
		return "an object"
	case string:
		if short := fmt.Sprintf("%.80s", value); short != value {
			return fmt.Sprintf("%q", short+"…")
		}
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprint(value)
}
