// Package gateway offers a client's tools over MCP, on stdio and HTTP.
package gateway

import "github.com/pagesift/pagesift/client"

// Gateway serves MCP. It is safe for concurrent use.
type Gateway struct {
	Client *client.Client
	// Version is reported to MCP clients.
	Version string
}
