package cdp

import "github.com/segmentio/encoding/json"

// The events of the tools that pages declare.
type (
	ToolsAdded struct {
		Tools []PageTool `json:"tools"`
	}
	ToolsRemoved struct {
		Tools []PageTool `json:"tools"`
	}
	PageTool struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Schema      json.RawMessage `json:"inputSchema"`
		FrameID     string          `json:"frameId"`
		// Form is set for a tool that a form declares.
		Form        DOMBackendNodeID `json:"backendNodeId"`
		Annotations struct {
			Autosubmit bool `json:"autosubmit"`
		} `json:"annotations"`
	}
	ToolResponded struct {
		ID        string          `json:"invocationId"`
		Status    string          `json:"status"`
		Output    json.RawMessage `json:"output"`
		Error     string          `json:"errorText"`
		Exception *Object         `json:"exception"`
	}
)
