package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const progressInterval = time.Second

// A dispatcher runs a call in the session that it belongs to.
type dispatcher func(ctx context.Context, request *mcp.CallToolRequest, given args) Result

// newServer offers the tools, each with the extra parameters, which are the dispatcher's to take out.
func (g *Gateway) newServer(dispatch dispatcher, extra ...param) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "pagesift", Version: g.config.Version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	handle := func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var given args
		if raw := request.Params.Arguments; len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
			return failure(errors.New("the arguments must be a JSON object")).message(), nil
		}
		defer reportProgress(ctx, request)()
		return dispatch(ctx, request, given).message(), nil
	}
	for i := range g.tools {
		t := &g.tools[i]
		if !g.offers(t) {
			continue
		}
		listed := &mcp.Tool{Name: toolPrefix + t.name, Description: t.about, InputSchema: t.input(extra...).schema()}
		if t.kind == view {
			listed.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		}
		server.AddTool(listed, handle)
	}
	return server
}

func (r Result) message() *mcp.CallToolResult {
	message := &mcp.CallToolResult{IsError: r.Failed}
	if r.Text != "" || r.Image == nil {
		message.Content = append(message.Content, &mcp.TextContent{Text: r.Text})
	}
	if r.Image != nil {
		message.Content = append(message.Content, &mcp.ImageContent{Data: r.Image.GetData(), MIMEType: r.Image.GetMimeType()})
	}
	return message
}

// reportProgress tells a client that asked for it how many seconds a call has taken, until stop is called.
// Clients restart their own timeouts on it.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticks := time.Tick(progressInterval)
		for seconds := 1.0; ; seconds++ {
			select {
			case <-done:
				return
			case <-ticks:
				_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
					ProgressToken: token, Progress: seconds, Message: "Waiting for the page",
				})
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}
