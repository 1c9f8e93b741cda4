// Package client holds a user's session with the stages: its options, its baseline, what it has been sent, and its
// waits. It reads and writes the files that tools name, and knows nothing of pages, MCP or a terminal.
package client

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

type args = catalog.Args

// Config connects a Client to the stages. Browser, Filter and Files are required.
type Config struct {
	Browser pb.BrowserServiceClient
	Filter  pb.FilterServiceClient
	Files   *files.Guard
	// Capabilities name the groups of optional tools to offer.
	Capabilities []string
	Withheld     catalog.Withheld
	// SaveImages saves each screenshot to a file, for a user who cannot take pictures.
	SaveImages bool
	// ActionTimeout bounds the wait for `until` and `expect`, unless a call does. Zero means 5 s.
	ActionTimeout time.Duration
	// Voice is the interface in whose words advice is given.
	Voice words.Voice
}

// Client turns tool calls into RPCs. It is safe for concurrent use.
type Client struct{ config Config }

// New returns a client. It makes no call until a tool does.
func New(config Config) (*Client, error) {
	for _, name := range config.Capabilities {
		if !slices.Contains(catalog.Capabilities(), name) {
			return nil, fmt.Errorf("--caps has no value %q; choose from %s", name, strings.Join(catalog.Capabilities(), ", "))
		}
	}
	config.ActionTimeout = cmp.Or(config.ActionTimeout, 5*time.Second)
	return &Client{config}, config.Withheld.Validate()
}

// Offers reports whether a tool may be called.
func (c *Client) Offers(tool *catalog.Tool) bool {
	isBuiltIn := tool.Capability == "" || tool.Capability == catalog.Testing && c.config.Voice == words.Shell
	return (isBuiltIn || slices.Contains(c.config.Capabilities, tool.Capability)) && c.config.Withheld.CheckTool(tool.Name) == nil
}

// Check reports whether a call names an offered tool and gives it arguments of the right shape.
func (c *Client) Check(name string, arguments args) error {
	tool, checked, err := c.resolve(name, arguments)
	if err == nil && tool.Name == "batch" {
		_, err = c.stepsOf(checked)
	}
	return err
}

// resolve finds a tool and checks its arguments.
func (c *Client) resolve(name string, given args) (*catalog.Tool, args, error) {
	tool := catalog.Find(name)
	if tool == nil {
		return nil, nil, badUsage{fmt.Errorf("there is no tool %s", catalog.Preview(name))}
	}
	if err := c.admit(tool); err != nil {
		return nil, nil, err
	}
	checked, err := tool.Check(c.config.Voice.Tool(tool.Name), given)
	if err != nil {
		return nil, nil, badUsage{err}
	}
	return tool, checked, nil
}

// admit says why a tool may not be called.
func (c *Client) admit(tool *catalog.Tool) error {
	if err := c.config.Withheld.CheckTool(tool.Name); err != nil {
		return err
	}
	if !c.Offers(tool) {
		return badUsage{fmt.Errorf("%s needs --caps %s", c.config.Voice.Tool(tool.Name), tool.Capability)}
	}
	return nil
}
