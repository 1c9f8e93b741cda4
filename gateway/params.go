package gateway

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// args are a call's arguments, as encoding/json decodes them.
type args = map[string]any

// A param describes one argument. The schema, the reference and the checks all come from it.
type param struct {
	name     string
	kind     string // a JSON Schema type
	about    string
	required bool
	choices  []string
	alias    string  // a further name that is accepted but not listed
	unlisted bool    // accepted, but left out of the schema to keep the tool list short
	resets   bool    // null or "reset" stands for ""
	items    *param  // of an array, or the values of an open object
	fields   []param // nil leaves an object open
}

func text(name, about string) param    { return param{name: name, kind: "string", about: about} }
func boolean(name, about string) param { return param{name: name, kind: "boolean", about: about} }
func number(name, about string) param  { return param{name: name, kind: "number", about: about} }
func count(name, about string) param   { return param{name: name, kind: "integer", about: about} }

func choice(name, about string, choices ...string) param {
	return param{name: name, kind: "string", about: about, choices: choices}
}

func list(name, about string, items param) param {
	return param{name: name, kind: "array", about: about, items: &items}
}

func object(name, about string, fields ...param) param {
	return param{name: name, kind: "object", about: about, fields: fields}
}

func dictionary(name, about string, values param) param {
	return param{name: name, kind: "object", about: about, items: &values}
}

func (p param) needed() param {
	p.required = true
	return p
}

func (p param) hidden() param {
	p.unlisted = true
	return p
}

func (p param) or(alias string) param {
	p.alias = alias
	return p
}

// schema keeps to the keywords that every model provider accepts.
func (p param) schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: p.kind, Description: p.about}
	for _, choice := range p.choices {
		schema.Enum = append(schema.Enum, choice)
	}
	if p.kind == "array" {
		schema.Items = p.items.schema()
	}
	if p.kind == "object" {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for _, field := range p.fields {
		if field.unlisted {
			continue
		}
		schema.Properties[field.name] = field.schema()
		schema.PropertyOrder = append(schema.PropertyOrder, field.name)
		if field.required {
			schema.Required = append(schema.Required, field.name)
		}
	}
	return schema
}

// check returns the value with aliases resolved and nulls dropped, or says what is wrong with it.
// place is the value's path, for errors.
func (p param) check(place string, value any) (any, error) {
	switch value := value.(type) {
	case string:
		if p.kind == "string" {
			return p.checkChoice(place, value)
		}
	case bool:
		if p.kind == "boolean" {
			return value, nil
		}
	case float64:
		if p.kind == "number" || p.kind == "integer" && value == math.Trunc(value) && value >= 0 && value <= math.MaxInt32 {
			return value, nil
		}
	case []any:
		if p.kind == "array" {
			return p.checkItems(place, value)
		}
	case args:
		if p.kind == "object" {
			return p.checkFields(place, value)
		}
	}
	wanted := map[string]string{
		"string": "a string", "boolean": "true or false", "number": "a number",
		"integer": "a whole number from 0", "array": "an array", "object": "an object",
	}
	return nil, fmt.Errorf("%s must be %s, not %s", place, wanted[p.kind], preview(value))
}

func (p param) checkChoice(place, value string) (string, error) {
	if p.resets && strings.EqualFold(value, "reset") {
		value = ""
	}
	if p.choices == nil || value == "" && !p.required {
		return value, nil
	}
	for _, choice := range p.choices {
		if strings.EqualFold(choice, value) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%s must be one of %s, not %s", place, strings.Join(p.choices, ", "), preview(value))
}

func (p param) checkItems(place string, items []any) (checked []any, err error) {
	checked = make([]any, len(items))
	for i, item := range items {
		if checked[i], err = p.items.check(fmt.Sprintf("%s[%d]", place, i), item); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

func (p param) checkFields(place string, given args) (checked args, err error) {
	if p.fields == nil {
		return given, p.checkValues(place, given)
	}
	checked = make(args, len(given))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(p.fields, func(field param) bool { return field.name == name || field.alias == name && name != "" })
		if at < 0 {
			return nil, fmt.Errorf("%s has no parameter %s; it takes %s", place, preview(name), p.fieldNames())
		}
		field, value := p.fields[at], given[name]
		if value == nil && field.resets {
			value = ""
		}
		if value == nil {
			continue
		}
		earlier, both := checked[field.name]
		if checked[field.name], err = field.check(place+"."+name, value); err != nil {
			return nil, err
		}
		if both && earlier != checked[field.name] {
			return nil, fmt.Errorf("%s takes %s or %s, not both", place, field.name, field.alias)
		}
	}
	for _, field := range p.fields {
		if field.required && checked[field.name] == nil {
			return nil, fmt.Errorf("%s needs the parameter %q", place, field.name)
		}
	}
	return checked, nil
}

// checkValues checks an open object, if it says what its values are.
func (p param) checkValues(place string, given args) error {
	if p.items == nil {
		return nil
	}
	for key, value := range given {
		if _, err := p.items.check(fmt.Sprintf("%s[%s]", place, preview(key)), value); err != nil {
			return err
		}
	}
	return nil
}

func (p param) fieldNames() string {
	if len(p.fields) == 0 {
		return "none"
	}
	names := make([]string, len(p.fields))
	for i, field := range p.fields {
		names[i] = field.name
	}
	return strings.Join(names, ", ")
}

// preview quotes the start of a value for an error.
func preview(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case []any:
		return "an array"
	case args:
		return "an object"
	case string:
		if short := fmt.Sprintf("%.80s", value); short != value {
			return fmt.Sprintf("%q", short+"…")
		}
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprint(value)
}

// get returns a checked argument, or the zero value if it was omitted.
func get[T any](from args, name string) T {
	value, _ := from[name].(T)
	return value
}
