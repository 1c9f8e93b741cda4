package cdp

import (
	"fmt"

	"github.com/segmentio/encoding/json"
)

// Reply is a call's result, not yet decoded.
type Reply []byte

// As decodes the results of Do or Wait. R is one of this package's types, or a struct with the fields that are needed.
func As[R any](reply Reply, err error) (result R, _ error) {
	if err != nil {
		return result, err
	}
	if _, err := json.Parse(reply, &result, json.DontCopyRawMessage|json.DontMatchCaseInsensitiveStructFields); err != nil {
		return result, fmt.Errorf("the browser's reply cannot be read: %w", err)
	}
	return result, nil
}

// Replies for which rod's type lacks a field, or has many that are dear to decode.
type (
	// Navigation is the reply to Page.navigate.
	Navigation struct {
		Error      string `json:"errorText"`
		IsDownload bool   `json:"isDownload"`
	}
	// AboutTarget is the reply to Target.getTargetInfo.
	AboutTarget struct {
		Info TargetInfo `json:"targetInfo"`
	}
	// FrameTree is the reply to Page.getFrameTree.
	FrameTree struct {
		Root FrameNode `json:"frameTree"`
	}
	FrameNode struct {
		Frame    Frame       `json:"frame"`
		Children []FrameNode `json:"childFrames"`
	}
	// Resolved is the reply to DOM.resolveNode.
	Resolved struct {
		Object Object `json:"object"`
	}
	// Encoded is a screenshot or a PDF, in base64.
	Encoded struct {
		Data string `json:"data"`
	}
)

// Find returns the frame at or under n that has an ID, or nil.
func (n *FrameNode) Find(id string) *Frame {
	if n.Frame.ID == id {
		return &n.Frame
	}
	for i := range n.Children {
		if found := n.Children[i].Find(id); found != nil {
			return found
		}
	}
	return nil
}
