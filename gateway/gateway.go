// Package gateway offers the browser and filter services as MCP tools. It holds each client's options and
// baseline, reads and writes the files that tools name, and knows nothing about pages.
package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	toolPrefix = "browser_"
	maxSteps   = 200
)

// Config connects a Gateway to the stages. Browser, Filter and Files are required.
type Config struct {
	Browser pb.BrowserServiceClient
	Filter  pb.FilterServiceClient
	Files   *files.Guard
	// Capabilities name the groups of optional tools to offer.
	Capabilities []string
	// ActionTimeout bounds the wait for `until`. Zero means 5 s.
	ActionTimeout time.Duration
	// Version is reported to clients.
	Version string
}

// Gateway turns tool calls into RPCs. It is safe for concurrent use.
type Gateway struct {
	config Config
	tools  []tool
}

// Capabilities lists the groups of optional tools.
func Capabilities() []string { return []string{"vision", "pdf", "storage", "network"} }

// New returns a gateway. It makes no call until a tool does.
func New(config Config) (*Gateway, error) {
	for _, name := range config.Capabilities {
		if !slices.Contains(Capabilities(), name) {
			return nil, fmt.Errorf("--caps has no value %q; choose from %s", name, strings.Join(Capabilities(), ", "))
		}
	}
	config.ActionTimeout = cmp.Or(config.ActionTimeout, 5*time.Second)
	return &Gateway{config: config, tools: allTools()}, nil
}

// Check reports whether a call names an offered tool and gives it arguments of the right shape.
func (g *Gateway) Check(name string, arguments map[string]any) error {
	_, _, err := g.resolve(name, arguments)
	return err
}

func (g *Gateway) offers(t *tool) bool {
	return t.capability == "" || slices.Contains(g.config.Capabilities, t.capability)
}

// resolve finds a tool and checks its arguments.
func (g *Gateway) resolve(name string, given args) (*tool, args, error) {
	at := slices.IndexFunc(g.tools, func(t tool) bool { return t.name == strings.TrimPrefix(name, toolPrefix) })
	if at < 0 {
		return nil, nil, fmt.Errorf("there is no tool %s", preview(name))
	}
	t := &g.tools[at]
	if !g.offers(t) {
		return nil, nil, fmt.Errorf("%s needs --caps %s", name, t.capability)
	}
	checked, err := t.input().checkFields(toolPrefix+t.name, given)
	return t, checked, err
}

// input describes the object of a tool's arguments, with any extra ones.
func (t *tool) input(extra ...param) param {
	if t.params == nil && extra == nil {
		return param{kind: "object", fields: []param{}}
	}
	return object("", "", append(slices.Clip(t.params), extra...)...)
}

// action builds the tool's pb.Action. It is nil for a tool that has none and only needs the page as it is.
func (g *Gateway) action(t *tool, checked args) (*pb.Action, error) {
	action := &pb.Action{}
	message := action.ProtoReflect()
	field := message.Descriptor().Fields().ByName(protoreflect.Name(t.name))
	if field == nil {
		return nil, nil
	}
	if err := fill(message.Mutable(field).Message().Interface(), checked); err != nil {
		return nil, fmt.Errorf("%s%s has a bad argument: %w", toolPrefix, t.name, err)
	}
	if t.prepare != nil {
		return action, t.prepare(g, checked, action)
	}
	return action, nil
}

// addSteps makes each step of a batch the action that its tool would make alone.
func addSteps(g *Gateway, checked args, batch *pb.Action) error {
	steps := get[[]any](checked, "steps")
	if len(steps) == 0 || len(steps) > maxSteps {
		return fmt.Errorf("a batch takes from 1 to %d steps, not %d", maxSteps, len(steps))
	}
	batch.GetBatch().Steps = nil
	for i, step := range steps {
		action, err := g.step(step.(args))
		if err != nil {
			return fmt.Errorf("nothing was done, because of step %d: %w", i+1, err)
		}
		batch.GetBatch().Steps = append(batch.GetBatch().Steps, action)
		if err := checkSize(batch); err != nil {
			return err
		}
	}
	return nil
}

func (g *Gateway) step(step args) (*pb.Action, error) {
	t, checked, err := g.resolve(get[string](step, "tool"), get[args](step, "args"))
	if err != nil {
		return nil, err
	}
	if t.kind != action || t.name == "batch" {
		return nil, fmt.Errorf("%s%s cannot be a step; call it by itself", toolPrefix, t.name)
	}
	for _, name := range []string{"filter", "until"} {
		if checked[name] != nil {
			return nil, fmt.Errorf("%s belongs on the batch, not on a step (a browser_wait_for step can wait for a text)", name)
		}
	}
	if t.name == "evaluate" && checked["filename"] != nil {
		return nil, fmt.Errorf("a step cannot save to a file; call %s%s by itself", toolPrefix, t.name)
	}
	return g.action(t, checked)
}
