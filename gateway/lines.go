package gateway

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// messageReader passes on only the lines that are JSON-RPC. On any other the SDK would end the connection,
// and the client's pages with it.
type messageReader struct {
	io.Closer
	lines  *bufio.Reader
	refuse func(error)
	rest   []byte
}

func (r *messageReader) Read(into []byte) (int, error) {
	for len(r.rest) == 0 {
		line, err := r.readLine()
		if err != nil && len(line) == 0 {
			return 0, err
		}
		if message := bytes.TrimSpace(line); len(line) >= mcp.DefaultMaxLineLength {
			r.refuse(fmt.Errorf("a message may be at most %d MiB", mcp.DefaultMaxLineLength>>20))
		} else if len(message) > 0 && !isMessage(message) {
			r.refuse(errors.New("each line must be one JSON-RPC 2.0 message"))
		} else if len(message) > 0 {
			r.rest = append(message, '\n')
		}
	}
	n := copy(into, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// readLine keeps no more of a line than it takes to see that it is too long.
func (r *messageReader) readLine() (line []byte, err error) {
	for {
		part, err := r.lines.ReadSlice('\n')
		if len(line) < mcp.DefaultMaxLineLength {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// isMessage also accepts the batches of older MCP revisions.
func isMessage(line []byte) bool {
	if !json.Valid(line) {
		return false
	}
	var batch []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &batch) != nil {
		batch = []json.RawMessage{line}
	}
	for _, message := range batch {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return false
		}
	}
	return len(batch) > 0
}
