// Package gateway offers a client's tools over MCP, on stdio and HTTP.
package gateway

import (
	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/files"
)

// Gateway serves MCP. It is safe for concurrent use.
type Gateway struct {
	Client *client.Client
	// Version is reported to MCP clients.
	Version string
	// Roots, if set, is granted the workspace folders of a client on stdio.
	Roots *files.Guard
	// AllowedHosts, if any, take the place of the rule that a request to a loopback address names a loopback host.
	AllowedHosts []string
	// ImagesAlone leaves out the notes beside a screenshot.
	ImagesAlone bool
}
