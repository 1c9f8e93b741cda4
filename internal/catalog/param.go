package catalog

// Args are a call's arguments, as encoding/json decodes them.
type Args = map[string]any

// Get returns a checked argument, or the zero value if it was omitted.
func Get[T any](from Args, name string) T {
	value, _ := from[name].(T)
	return value
}

// Kind is a JSON Schema type.
type Kind string

// The kinds of parameter.
const (
	String  Kind = "string"
	Boolean Kind = "boolean"
	Number  Kind = "number"
	Integer Kind = "integer"
	Array   Kind = "array"
	Object  Kind = "object"
)

// Meaning says what a parameter's text stands for, where that is more than text.
type Meaning uint8

// The meanings of a parameter.
const (
	// Target is a target, which a step may write as several words.
	Target Meaning = iota + 1
	// Input names files that the client reads into the action's `files`, or its `file`.
	Input
	// Output names the file that the answer is saved to.
	Output
)

// Param describes one argument.
type Param struct {
	Name string
	Kind Kind
	// About is in the tool list, which every conversation pays for. Help, if any, takes its place everywhere else.
	About, Help string
	Required    bool
	// Obvious lets a step give an optional parameter without its name.
	Obvious bool
	Means   Meaning
	Choices []string
	// Alias is a further name that is accepted but not listed.
	Alias string
	// Unlisted parameters are accepted, but left out of the tool list to keep it short.
	Unlisted bool
	// Ignored parameters exist for Playwright MCP's callers, and are no options of a step.
	Ignored bool
	// Resets lets null or "reset" stand for "".
	Resets bool
	// Separated lets one word of a step hold several items of a list.
	Separated bool
	// Items describes those of an array, or the values of an open object.
	Items *Param
	// Fields are those of an object. Nil leaves it open.
	Fields []Param

	// Flag is its name as an option, where that is not Name in kebab case, and Short its letter.
	Flag, Short string
	// Negated means that the flag sets it to false.
	Negated bool
	// Field is its path in the proto, where that is not Name.
	Field string
	// Default is what an omitted option stands for, where that is not the zero value.
	Default any
}

// Text declares a parameter that is a string.
func Text(name, about string) Param { return Param{Name: name, Kind: String, About: about} }

func boolean(name, about string) Param { return Param{Name: name, Kind: Boolean, About: about} }
func number(name, about string) Param  { return Param{Name: name, Kind: Number, About: about} }
func count(name, about string) Param   { return Param{Name: name, Kind: Integer, About: about} }

func choice(name, about string, choices ...string) Param {
	return Param{Name: name, Kind: String, About: about, Choices: choices}
}

func list(name, about string, items Param) Param {
	return Param{Name: name, Kind: Array, About: about, Items: &items}
}

func object(name, about string, fields ...Param) Param {
	if fields == nil {
		fields = []Param{}
	}
	return Param{Name: name, Kind: Object, About: about, Fields: fields}
}

func dictionary(name, about string, values *Param) Param {
	return Param{Name: name, Kind: Object, About: about, Items: values}
}

func (p Param) needed() Param               { p.Required = true; return p }
func (p Param) obvious() Param              { p.Obvious = true; return p }
func (p Param) separated() Param            { p.Separated = true; return p }
func (p Param) hidden() Param               { p.Unlisted = true; return p }
func (p Param) ignored() Param              { p.Ignored = true; return p }
func (p Param) or(alias string) Param       { p.Alias = alias; return p }
func (p Param) means(meaning Meaning) Param { p.Means = meaning; return p }
func (p Param) help(text string) Param      { p.Help = text; return p }
func (p Param) at(field string) Param       { p.Field = field; return p }
func (p Param) byDefault(value any) Param   { p.Default = value; return p }

func (p Param) flag(name, short string) Param { p.Flag, p.Short = name, short; return p }
func (p Param) negated() Param                { p.Negated = true; return p }
