package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const rootsTimeout = 3 * time.Second

// rootsOf returns what asks a server's one client for its workspace folders. Only a client on stdio is asked: it
// started the server, and has those folders anyway.
//
//nolint:staticcheck // Roots are deprecated from 2026-07-28, and clients of earlier revisions have nothing else.
func rootsOf(ctx context.Context, server *mcp.Server) func() []string {
	var silent atomic.Bool
	return func() (folders []string) {
		for session := range server.Sessions() {
			params := session.InitializeParams()
			if silent.Load() || params == nil || params.Capabilities == nil || params.Capabilities.RootsV2 == nil {
				return nil
			}
			limited, cancel := context.WithTimeout(ctx, rootsTimeout)
			listed, err := session.ListRoots(limited, nil)
			cancel()
			if err != nil {
				silent.Store(errors.Is(err, context.DeadlineExceeded))
				slog.Debug("the client did not list its roots", "error", err)
				return nil
			}
			for _, root := range listed.Roots {
				if folder := folderOf(root.URI); filepath.IsAbs(folder) {
					folders = append(folders, folder)
				}
			}
		}
		return folders
	}
}

// folderOf returns the path of a file: URL of this machine, and otherwise nothing.
func folderOf(uri string) string {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" || address.Host != "" && address.Host != "localhost" || address.Path == "" {
		return ""
	}
	if path := address.Path[1:]; filepath.VolumeName(path) != "" { // as in /C:/work
		return filepath.Clean(path)
	}
	return filepath.Clean(address.Path)
}
