// Package catalog declares every tool and filter option, once. MCP schemas, argument checks, the step grammar,
// command-line flags, the reference and the browser stage's treatment of an action all derive from it.
package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Prefix turns a tool's name into its name in MCP.
const Prefix = "browser_"

// Limits that more than one part of the program enforces.
const (
	// MaxSteps bounds the steps of a batch and the fields of a form.
	MaxSteps = 200
	// MaxWait bounds one wait in the browser stage.
	MaxWait = 30 * time.Second
	// MaxTimeout bounds the wait for until or expect, which may be for a person.
	MaxTimeout = 10 * time.Minute
)

// Trait is a set of facts about a tool.
type Trait uint16

// A tool that neither Acts nor Looks controls the session.
const (
	// Acts: it may change the page, takes the ActionParams, and answers with the diff.
	Acts Trait = 1 << iota
	// Looks: it answers with its result and leaves the baseline alone.
	Looks
	// UnderDialog: it works while a dialog holds the page.
	UnderDialog
	// OpensPage: it starts by opening a page, so it can go ahead when the earlier ones are lost.
	OpensPage
	// SetsUp: it makes sense before any page is open.
	SetsUp
	// Discloses: its result is not masked.
	Discloses
	// MakesFile: its result is a file.
	MakesFile
)

// Tool is one row of the catalog. Where pb.Action has a field of its name, the parameters fill that.
type Tool struct {
	Name  string
	About string
	// Help takes the place of About on the command line.
	Help string
	// Verb is its short name in a step, if it has one.
	Verb string
	// Example is a step that uses it.
	Example string
	// Capability is the value of --caps that offers it. Empty means always.
	Capability string
	Traits     Trait
	// Params are its own, without the ActionParams.
	Params []Param
}

// Has reports whether the tool has any of the traits.
func (t *Tool) Has(traits Trait) bool { return t.Traits&traits != 0 }

// Word returns the shorter of its name and its verb, which is how a step is written.
func (t *Tool) Word() string {
	if t.Verb != "" && len(t.Verb) < len(t.Name) {
		return t.Verb
	}
	return t.Name
}

// Explanation describes the tool to someone at a shell.
func (t *Tool) Explanation() string { return cmp.Or(t.Help, t.About) }

// Input describes the object of all its arguments, with any extra ones.
func (t *Tool) Input(extra ...Param) Param {
	fields := append([]Param{}, t.Params...)
	if t.Has(Acts) {
		fields = append(fields, ActionParams()...)
	}
	return object("", "", append(fields, extra...)...)
}

// Tools lists every tool, in the order of the reference. The list must not be changed.
var Tools = sync.OnceValue(func() []Tool { return slices.Concat(actionTools(), viewTools(), optionalTools()) })

// Find returns the tool with a name, an MCP name or a verb, or nil. A hyphen may stand for an underscore.
func Find(name string) *Tool {
	name = strings.ReplaceAll(strings.TrimPrefix(name, Prefix), "-", "_")
	tools := Tools()
	for i := range tools {
		if tools[i].Name == name || tools[i].Verb == name && name != "" {
			return &tools[i]
		}
	}
	return nil
}

// Capabilities lists the groups of optional tools.
func Capabilities() (names []string) {
	for _, tool := range Tools() {
		if tool.Capability != "" && !slices.Contains(names, tool.Capability) {
			names = append(names, tool.Capability)
		}
	}
	return names
}

// NameOf returns the name of an action's tool, which is empty for no action.
func NameOf(action *pb.Action) string {
	message := action.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
		return string(field.Name())
	}
	return ""
}

// TraitsOf returns the traits of an action, where they depend on its arguments too. An action that is no tool,
// such as none at all or await_change, only looks.
func TraitsOf(action *pb.Action) Trait {
	tool := Find(NameOf(action))
	switch steps := action.GetBatch().GetSteps(); {
	case tool == nil || action.GetTabs().GetAction() == "list":
		return Looks | UnderDialog
	case action.GetTabs().GetAction() == "new":
		return tool.Traits | OpensPage
	case len(steps) > 0:
		return tool.Traits | TraitsOf(steps[0])&OpensPage
	}
	return tool.Traits
}

// Is reports whether an action has any of the traits.
func Is(action *pb.Action, traits Trait) bool { return TraitsOf(action)&traits != 0 }
