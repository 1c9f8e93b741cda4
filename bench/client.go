package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// revision is the newest one of MCP that every product speaks.
const revision = "2025-11-25"

// client is a connection to an MCP server.
type client struct {
	session *mcp.ClientSession
	verbose bool
	pid     int32 // on stdio
	// sent are the arguments of the calls since it was last emptied.
	sent []args
}

func (b *bench) connect(ctx context.Context, transport mcp.Transport) (*client, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).
		Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	return &client{session: session, verbose: b.verbose}, err
}

func (b *bench) stdio(ctx context.Context, command []string) (*client, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = b.scratch
	c, err := b.connect(ctx, &mcp.CommandTransport{Command: cmd})
	if err == nil {
		c.pid = int32(cmd.Process.Pid)
	}
	return c, err
}

// call returns the text of a tool's reply. A tool error is an error.
func (c *client) call(ctx context.Context, tool string, arguments args) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if arguments == nil {
		arguments = args{}
	}
	c.sent = append(c.sent, arguments)
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "", fmt.Errorf("%s: %w", tool, err)
	}
	var parts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		}
	}
	reply := strings.Join(parts, "\n")
	if c.verbose {
		fmt.Fprintf(os.Stderr, "> %s %v\n%.1200s\n", tool, arguments, reply)
	}
	if result.IsError {
		return "", fmt.Errorf("%s: %.200q", tool, reply)
	}
	return reply, nil
}

// listen starts pagesift as a server, and returns the address that it logs.
func (b *bench) listen(ctx context.Context, arguments ...string) (address string, stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, b.pagesift, slices.Concat(arguments, b.browserFlags(), []string{"--log-json"})...)
	cmd.Dir, cmd.WaitDelay = b.scratch, patience
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	stop = func() {
		cancel()
		_ = cmd.Wait()
	}
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return "", nil, err
	}
	var line string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		line = lines.Text()
		if address = cmp.Or(gjson.Get(line, "address").Str, gjson.Get(line, "url").Str); address != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }() // until Wait closes the pipe
			return address, stop, nil
		}
	}
	stop()
	return "", nil, fmt.Errorf("pagesift %s ended: %s", strings.Join(arguments, " "), line)
}

// overHTTP starts pagesift with streamable HTTP.
func (b *bench) overHTTP(ctx context.Context) (a *agent, stop func(), err error) {
	url, stopServer, err := b.listen(ctx, "--port", "0")
	if err != nil {
		return nil, nil, err
	}
	c, err := b.connect(ctx, &mcp.StreamableClientTransport{Endpoint: url})
	if err != nil {
		stopServer()
		return nil, nil, err
	}
	a = &agent{client: c, product: b.ours(), site: b.site}
	return a, func() {
		a.stop()
		stopServer()
	}, nil
}
