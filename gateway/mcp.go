package gateway

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/catalog"
)

const progressInterval = time.Second

// instructions hold the essentials, since some clients load the tools' descriptions late.
//
//go:embed instructions.txt
var instructions string

// A dispatcher runs a call in the session that it belongs to.
type dispatcher func(ctx context.Context, over *mcp.CallToolRequest, request client.Request) client.Result

// newServer offers the tools, each with the extra parameters, which are the dispatcher's to take out.
func (g *Gateway) newServer(dispatch dispatcher, extra ...catalog.Param) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "pagesift", Version: g.Version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}, Instructions: instructions,
	})
	handle := func(ctx context.Context, over *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		request := client.Request{Tool: over.Params.Name}
		if raw := over.Params.Arguments; len(raw) > 0 && json.Unmarshal(raw, &request.Args) != nil {
			return message(client.Failure(errors.New("the arguments must be a JSON object"))), nil
		}
		result := dispatch(ctx, over, request)
		// The text beside a batch's picture holds changes, which must not be lost.
		if g.ImagesAlone && result.Images != nil && request.Tool == catalog.Prefix+"take_screenshot" {
			result.Text = ""
		}
		return message(result), nil
	}
	for _, tool := range catalog.Tools() {
		if !g.Client.Offers(&tool) {
			continue
		}
		listed := &mcp.Tool{Name: catalog.Prefix + tool.Name, Description: tool.About, InputSchema: schemaOf(tool.Input(extra...))}
		if tool.Has(catalog.Looks) {
			listed.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		}
		server.AddTool(listed, handle)
	}
	return server
}

// run does a call, which also ends when the server stops.
func run(ctx, server context.Context, session *client.Session, over *mcp.CallToolRequest, request client.Request) client.Result {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(server, cancel)()
	defer reportProgress(ctx, over)()
	return session.Do(ctx, request)
}

func message(r client.Result) *mcp.CallToolResult {
	message := &mcp.CallToolResult{IsError: r.Failed}
	if text := r.String(); text != "" || r.Images == nil {
		message.Content = append(message.Content, &mcp.TextContent{Text: text})
	}
	for _, image := range r.Images {
		message.Content = append(message.Content, &mcp.ImageContent{Data: image.GetData(), MIMEType: image.GetMimeType()})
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
