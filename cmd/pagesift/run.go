package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/transport"
)

const maxStepsBytes = 16 << 20

type step struct {
	tool string
	args map[string]any
	note string
}

func (c *cli) runCommand() *cobra.Command {
	flags := newGroup("Run flags")
	site := flags.String("site", "", "serve this `folder` on loopback; a step's url that starts with / is a file in it")
	keepGoing := flags.Bool("keep-going", false, "go on after a step fails")
	c.jsonFlag(flags)
	return c.withFlags(&cobra.Command{
		Use:   "run FILE",
		Short: "Play a JSON list of tool calls and print each reply",
		Long: `Play the steps in FILE, or on stdin for "-", and print each reply. FILE is a JSON list such as

  [{"tool": "browser_navigate", "args": {"url": "example.com"}},
   {"tool": "browser_click", "args": {"target": "a"}, "note": "Printed before the step."}]`,
		Example: `  pagesift run examples/demo.json --site examples
  pagesift run steps.json --json`,
		Args: one("a file of steps"),
		RunE: func(command *cobra.Command, arguments []string) error {
			return c.withClient(command, func(ctx context.Context, tools *client.Client) error {
				steps, err := c.readSteps(arguments[0], tools)
				if err != nil {
					return usage(err)
				}
				if *site != "" {
					base, stop, err := serveFolder(ctx, *site)
					if err != nil {
						return usage(err)
					}
					defer stop()
					for _, s := range steps {
						rebase(s.args, base)
					}
				}
				return c.play(ctx, tools, steps, *keepGoing)
			})
		},
	}, flags)
}

// readSteps checks every step, so that a mistake late in the file is found before anything is done.
func (c *cli) readSteps(name string, tools *client.Client) ([]step, error) {
	source := c.in
	if name == "-" {
		name = "stdin"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, maxStepsBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot %w", err)
	}
	if len(data) > maxStepsBytes {
		return nil, fmt.Errorf("the steps in %s take more than %d MiB", name, maxStepsBytes>>20)
	}
	var content any
	if err := files.DecodeJSON(name, data, &content); err != nil {
		return nil, err
	}
	items, _ := content.([]any)
	if len(items) == 0 {
		return nil, fmt.Errorf(`no steps in %s: it must be a list such as [{"tool": "browser_navigate", "args": {"url": "example.com"}}]`, name)
	}
	steps := make([]step, len(items))
	for i, item := range items {
		if steps[i], err = parseStep(item); err == nil {
			err = tools.Check(steps[i].tool, steps[i].args)
		}
		if err != nil {
			return nil, fmt.Errorf("step %d of %s: %w", i+1, name, err)
		}
	}
	return steps, nil
}

func parseStep(item any) (s step, err error) {
	fields, _ := item.(map[string]any)
	for name, value := range fields {
		var ok bool
		switch strings.ToLower(name) {
		case "tool":
			s.tool, ok = value.(string)
		case "args":
			s.args, ok = value.(map[string]any)
		case "note":
			s.note, ok = value.(string)
		default:
			return s, fmt.Errorf(`%.80q is not one of "tool", "args" and "note"`, name)
		}
		if !ok && value != nil {
			return s, errors.New(`"tool" and "note" must be strings, and "args" an object`)
		}
	}
	if s.tool == "" {
		return s, errors.New(`it must be an object with a "tool"`)
	}
	return s, nil
}

func (c *cli) play(ctx context.Context, tools *client.Client, steps []step, keepGoing bool) (failed error) {
	session := tools.NewSession()
	defer session.Close()
	for i, s := range steps {
		result := session.Call(ctx, s.tool, s.args)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		result.Text = result.String()
		for _, image := range result.Images {
			path, err := c.stages.Browser.Files.Save(image.GetName(), bytes.NewReader(image.GetData()))
			if err != nil {
				return err
			}
			result.Text = "Saved to " + path + "\n" + result.Text
		}
		if err := c.printStep(i+1, s, result); err != nil {
			return err
		}
		if result.Failed && failed == nil {
			failed = fmt.Errorf("step %d (%s) failed", i+1, s.tool)
		}
		if failed != nil && !keepGoing {
			break
		}
	}
	return failed
}

// printStep leaves out what is typed, which may be a password.
func (c *cli) printStep(number int, s step, result client.Result) error {
	if c.json {
		return c.printJSON(struct {
			Step  int    `json:"step"`
			Tool  string `json:"tool"`
			Error bool   `json:"error"`
			Text  string `json:"text"`
		}{number, s.tool, result.Failed, result.Text})
	}
	heading := "> " + s.tool
	for _, name := range []string{"target", "ref", "filter"} {
		if value, ok := s.args[name].(string); ok {
			heading += " " + value
		} else if value := s.args[name]; value != nil {
			heading += " " + jsonText(value)
		}
	}
	if s.note != "" {
		heading = "# " + s.note + "\n" + heading
	}
	if number > 1 {
		heading = "\n" + heading
	}
	if err := c.print(heading, bold); err != nil {
		return err
	}
	if result.Failed {
		return c.print(result.Text, red)
	}
	return c.printReply(result.Text)
}

// serveFolder offers a folder to the browser over loopback, since file: URLs are refused.
func serveFolder(ctx context.Context, folder string) (base string, stop func(), err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", nil, fmt.Errorf("--site: %w", err)
	}
	server, err := transport.Security{}.ListenHTTP(ctx, ":0", "/", http.FileServerFS(root.FS()))
	if err != nil {
		return "", nil, errors.Join(err, root.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- server.Serve(ctx, 0) }()
	return strings.TrimSuffix(server.URL, "/"), func() {
		cancel()
		<-stopped
		_ = root.Close()
	}, nil
}

// rebase points every url that starts with a slash at the site, in the steps of a batch too.
func rebase(value any, base string) {
	switch value := value.(type) {
	case map[string]any:
		if url, ok := value["url"].(string); ok && strings.HasPrefix(url, "/") {
			value["url"] = base + url
		}
		rebase(value["steps"], base)
		rebase(value["args"], base)
	case []any:
		for _, item := range value {
			rebase(item, base)
		}
	}
}

func jsonText(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only plain values reach it
	return strings.TrimSuffix(text.String(), "\n")
}
